/**
 * The report: one plain JSON value that every format is rendered from. Times are RFC 3339 in UTC with six decimals.
 * Any string can hold text from a log, so a renderer escapes all of them. A stored report may lack any optional field.
 */
import type { Client } from '../audit/client.js';
import type { Source } from '../audit/event.js';
import type { Cause, FieldConflict } from '../audit/failure.js';
import type { Gap } from '../audit/gap.js';
import type { ObjectRef } from '../audit/object.js';
import type { RuleID } from '../rules/index.js';
import type { Advice, Confidence, Outcome, RelatedObject, Severity, StepRole } from '../rules/shared/rule.js';

export type {
  Advice,
  Cause,
  Client,
  Confidence,
  FieldConflict,
  ObjectRef,
  Outcome,
  RelatedObject,
  RuleID,
  Severity,
  Source,
  StepRole,
};

export interface Report {
  schemaVersion: 1;
  tool: { name: 'kubemortem'; version: string };
  settings: Settings;
  summary: Summary;
  /** Present when no new finding is an error, but the log is too partial for that to be an all-clear. */
  undecided?: Undecided;
  /** Worst first: what is missing, then the rest. */
  incidents: Incident[];
  /** In time order. */
  findings: Finding[];
  failedWrites?: FailedWrites[];
  /** The rows of `failedWrites` whose verb is create. */
  failedCreates: FailedCreates[];
  coverage: Coverage;
  /** One for each entry of the config file. */
  ignores: IgnoreUse[];
  /** Every rule, whether it fired or not. */
  rules: RuleSummary[];
  /** The findings that an entry of the config file hid. */
  ignoredFindings?: IgnoredFinding[];
  /** Signs that the question was put wrongly, such as a filter that matches nothing in the log. */
  warnings?: Warning[];
  /** What became of each error that was pasted in. */
  pastedErrors?: PastedError[];
  baseline?: BaselineComparison;
  /** Present when the input was judged as several runs. */
  runs?: Run[];
  /** With `runs`: each fault, and the runs that have it. */
  faults?: Fault[];
  /** Present when the log was recorded from a command, by `record` or `provoke`. */
  command?: CommandRun;
  /** With `command`: each write that a race hit. */
  provoked?: Provoked[];
  /** From `provoke`: the races that it was to make, and the findings of `--from` that none of them replays. */
  races?: Race[];
  notReplayed?: NotReplayed[];
  /** In a redacted report: for each user whose name has generated parts, aliases of the rest, which later runs share. */
  userPatterns?: Record<string, string>;
}

export interface CommandRun {
  /** 128 and its number for a signal, as in a shell. */
  exitCode: number;
  /** Present if it did not end by itself. */
  signal?: string;
  /** How many it sent through the proxy. */
  requests: number;
}

export type Race = 'quota-conflict' | 'create-race' | 'port-not-released' | 'stale-version' | 'timeout';

export interface Provoked {
  race: Race;
  /** A generateName create that made nothing has its prefix for a name. */
  object: ObjectRef;
  status: 'handled' | 'not-handled';
  /** What was done to the write, and what the client did next. */
  explanation: string;
  timeline: Step[];
}

export interface NotReplayed {
  rule: string;
  object: ObjectRef;
}

export interface Undecided {
  /** What could not be read or decided, in a sentence. */
  reason: string;
  /** What to do to get an answer. */
  remedy: Advice;
}

export interface Settings {
  windowSeconds: number;
  /** The IANA zone that rendered reports show times in. */
  timezone: string;
  redacted: boolean;
  /** In a redacted report: whether its aliases were made with the user's key, or with one that was not kept. */
  aliases?: 'keyed' | 'random';
}

export interface Summary {
  /** One sentence that opens every report. */
  verdict: string;
  /** Audit records read: every stage, duplicates included. */
  records: number;
  /** Records that were damaged or over a limit. */
  skipped: number;
  /** Distinct create, update, patch and delete requests answered 409 or 422. */
  refusedWrites: number;
  errors: number;
  warnings: number;
  /** Findings left out by an entry of the config file. */
  ignored: number;
  /** Findings left out by a filter. */
  filtered: number;
  start: string;
  end: string;
  /** Every refused write, and every 500 about a port, that the filters on object, user and time keep, by cause. */
  refusals: RefusalCount[];
}

/** What became of refused writes. */
export interface Fates {
  /** Part of a finding, whether shown, filtered or ignored. */
  reported: number;
  /** The write landed later, or the object that a create wanted was there. */
  resolved: number;
  /** By Kubernetes' own components, on Leases and Events, or in a namespace that was being deleted. */
  routine: number;
  dryRun: number;
  /** Not seen to land, and no rule fits: one conflict and then silence, or a plain validation error. */
  unresolved: number;
}

export interface RefusalCount extends Fates {
  cause: Cause;
  /** The cause in words. */
  label: string;
  total: number;
}

/** Findings on the same quota, the same port or the same root cause, close in time. */
export interface Incident {
  id: string;
  /** One line: what was lost and why. */
  title: string;
  /** The title's two halves: "10 Secrets in plugins", and why in a few words. */
  subject: string;
  because: string;
  /** The root cause, in a sentence or two. */
  cause: string;
  severity: Severity;
  /** The worst among its findings. */
  outcome: Outcome;
  /** The same as its impact's. */
  start: string;
  end: string;
  /** Finding IDs. The first is the one that tells the incident best. */
  findings: string[];
  impact?: Impact;
}

/** How big an incident was, and who set it off. Every number counts requests. */
export interface Impact {
  /** What the writes contended for, such as "ResourceQuota plugins/limits" or "nodePort 30001". */
  contended: { kind: 'quota' | 'port' | 'object'; label: string };
  start: string;
  end: string;
  /** It was still going when the log stopped. */
  ongoing: boolean;
  /** Present when the log has a gap in that time, so that every count is a lower bound. */
  partial?: true;
  /** The writes that contended between `start` and `end`, refused or not. */
  attempts: number;
  /** The sum of `landed`, `lost` and `unknown`. On a quota, only its own Conflicts count. */
  refused: number;
  /** The write landed later, or the object that a create wanted was there. */
  landed: number;
  /** Those of `landed` for which the object was there. */
  existed?: number;
  lost: number;
  unknown: number;
  /** Busiest first. */
  clients: { user: string; label: string; requests: number; refused: number }[];
  /** The first few refused generateName creates. They count as unknown, since a retry has another name. */
  unnamedCreates: Step[];
  firstLoss?: string;
  lastLoss?: string;
  /** For a storm: requests in equal steps of time from `start`, and the start of the step with most refusals. */
  rate?: { stepSeconds: number; attempts: number[]; refused: number[]; peak: string };
}

export interface Finding {
  /** The same for the same finding, whatever the order or container of the input. */
  id: string;
  rule: RuleID;
  severity: Severity;
  confidence: Confidence;
  outcome: Outcome;
  /** Present on a warning that would be an error if the log did not end or have a gap there. */
  undecided?: true;
  object: ObjectRef;
  /** The ID of its incident. */
  incident: string;
  /** "Secret plugins/pull-secret was not created" */
  title: string;
  /** Why, in a few words. */
  because?: string;
  /** What happened, in plain words. */
  explanation: string;
  /** What is inferred, and what this log cannot show. */
  caveats: string[];
  /** What to do now. */
  now: string;
  /** What to change in the client. */
  fix: string;
  /** `now` and `fix` in their parts (the rule's own fix, and what to add for each kind of client), and how to check the fix. */
  advice?: { now: Advice; fix: string; forClients: { text: string; clients: ReportClient[] }[]; verify?: Advice };
  /** Present when the log was too partial to decide: what to export to settle it. */
  settle?: Advice;
  /** After a write that it abandoned: whether the client stopped, or went on to other writes. */
  reaction?: 'stopped' | 'went-on';
  /** The fields at stake, where the finding rests on bodies. */
  fields?: FieldHistory[];
  /** How many more fields were at stake. */
  omittedFields?: number;
  /** Present when the report was compared with a baseline. */
  baseline?: 'new' | 'known';
  /** The name of its run, when the input was judged as several runs. */
  run?: string;
  /** The clients whose writes were refused. */
  clients: ReportClient[];
  /** Other clients that asked for the lost object and got 404. */
  affected: AffectedClient[];
  related: RelatedObject[];
  /** The node port or the cluster IP that was refused. */
  port?: number;
  clusterIP?: string;
  fieldConflicts?: FieldConflict[];
  /** Refused requests in this finding, or where none was refused, the writes at fault. */
  count: number;
  firstSeen: string;
  lastSeen: string;
  /** How long the log went on after the client's last step. */
  logContinuedSeconds: number;
  /** The few requests that prove it, in time order. */
  timeline: Step[];
  /** Those of `count` that the timeline leaves out. */
  omittedRefusals: number;
  /** The object, and the port where one is involved, over the time that the timeline covers. */
  states: StateSpan[];
}

/** A number, a boolean, a finalizer's name, or a letter that stands for any other value. Null where the field is absent. */
export type ShownValue = string | null;

export interface FieldHistory {
  /** "spec.replicas" */
  path: string;
  /** Who set it to what, in time order. A long fight is cut to its start. */
  values: { time: string; value: ShownValue; client: ReportClient; auditID: string }[];
  /** How many later values were cut. */
  omittedValues?: number;
}

export interface FieldChange {
  path: string;
  from: ShownValue;
  to: ShownValue;
}

export interface ReportClient extends Client {
  /** A short name for people, such as "ci:provisioner". Two clients can share one. */
  label: string;
}

export interface AffectedClient {
  client: ReportClient;
  requests: number;
  firstSeen: string;
}

export interface Step {
  time: string;
  /** Equal to `time` where the log gives one timestamp. */
  end: string;
  auditID: string;
  verb: string;
  subresource?: string;
  code: number;
  /** Status.reason, such as "Conflict". */
  reason?: string;
  /** The server's message, rebuilt from its recognised parts. */
  message?: string;
  resourceVersion?: string;
  dryRun?: true;
  client: ReportClient;
  object: ObjectRef;
  role: StepRole;
  /** What this request shows, in a few words. */
  note: string;
  source: Source;
  /** The first few fields that the write changed, where bodies show it, and how many more it did. */
  changes?: FieldChange[];
  omittedChanges?: number;
  /** In a `Timeline`: this step stands for `count` requests that went alike, the last of them at `until`. */
  repeats?: { count: number; until: string };
}

export interface StateSpan {
  /** Spans of one subject follow each other without overlap. */
  subject: 'object' | 'port';
  /** The object is absent, exists or is terminating. The port is free, held, or given up but unreleased. */
  state: 'unknown' | 'absent' | 'exists' | 'terminating' | 'free' | 'held' | 'unreleased';
  from: string;
  to: string;
  /** "exists", or "30001 held by default/api" */
  label: string;
  holder?: ObjectRef;
}

/** Creates that failed for a reason other than a race and were not seen to land. They are not findings. */
export interface FailedCreates {
  client: ReportClient;
  cause: Cause;
  label: string;
  code: number;
  requests: number;
  /** How many objects; all creates of one resource that have no name in the log count as one. */
  objectCount: number;
  /** The first few. */
  objects: ObjectRef[];
  firstSeen: string;
  source: Source;
}

/** The same for any verb. A row of gets is a client that keeps asking for an object which it used to write. */
export interface FailedWrites extends FailedCreates {
  verb: string;
  /** The server's message, rebuilt from its recognised parts, where all these requests got the same. */
  message?: string;
  lastSeen: string;
}

export interface Coverage {
  /** False when records are plainly missing. */
  complete?: boolean;
  /** What is missing, and when. Of each kind, the first hundred. */
  gaps?: CoverageGap[];
  /** Whether every cluster's log holds reads. */
  reads: boolean;
  /** Whether successful Service writes have their bodies. Null where there are none to tell by. */
  bodies: boolean | null;
  /** Whether refusals have their messages. Null where there are none to tell by. */
  messages: boolean | null;
  clusters: string[];
  sources: SourceSummary[];
  /** Files that are not audit logs. */
  passedOver: PassedOver[];
  /** The first hundred of each file; `summary.skipped` counts all. */
  skipped: SkippedRecord[];
  notes: CoverageNote[];
}

export interface CoverageGap {
  kind: Gap['kind'];
  /** One sentence on what is missing. */
  text: string;
  /** Present on damage that may have taken any number of records. */
  unknownLength?: true;
  /** Absent where the gap has no known start, or no known end. */
  from?: string;
  to?: string;
  cluster?: string;
  source?: Source;
  /** How to get what is missing. */
  remedy: Advice;
}

export interface SourceSummary {
  file: string;
  /** The container and the dialect, such as "gzip, JSON, GKE". */
  format: string;
  records: number;
  skipped: number;
  start?: string;
  end?: string;
}

export interface PassedOver {
  file: string;
  /** What it looks like instead. */
  reason: string;
}

export interface SkippedRecord {
  source: Source;
  reason: string;
}

export interface CoverageNote {
  id:
    | 'no-reads'
    | 'no-bodies'
    | 'no-object-bodies'
    | 'no-messages'
    | 'skipped'
    | 'unread'
    | 'short-log'
    | 'point-timestamps'
    | 'apiservers'
    | 'recording';
  /** True where the log is blind to something, so that having no findings proves less. */
  blind: boolean;
  /** What the log cannot show, what that leaves undecided, and which setting turns it on. */
  text: string;
  /** The lines of an audit policy that would log it, as YAML. */
  policy?: string;
}

export interface IgnoreUse {
  /** The entry's place in the config file, from 0. */
  index: number;
  reason: string;
  expires?: string;
  status: 'used' | 'unused' | 'expired';
  /** How many findings it hid. */
  findings: number;
}

export interface RuleSummary {
  id: RuleID;
  title: string;
}

export interface IgnoredFinding {
  id: string;
  rule: RuleID;
  object: ObjectRef;
  title: string;
  /** From the entry that hid it. */
  reason: string;
}

export interface Warning {
  kind: 'unmatched-filter' | 'mixed-runs' | 'baseline-key' | 'recording';
  text: string;
}

export interface PastedError {
  /** `finding`: it belongs to `findings`. `no-finding`: the log holds the request, and no rule fires on it. */
  status: 'finding' | 'no-finding' | 'not-in-log';
  /** The text has no known error, so nothing was looked for. */
  unrecognised?: true;
  /** The error as it was understood, never as it was pasted: "409 Conflict on Secret plugins/pull-secret". */
  subject: string;
  /** What became of it, in a sentence or two. */
  explanation: string;
  findings: string[];
  /** For `no-finding`: the request, and the one that shows what came next. */
  timeline: Step[];
}

export interface BaselineComparison {
  /** How many findings are new, and how many known. */
  new: number;
  known: number;
  /** The baseline's faults that this log does not have. */
  gone: GoneFault[];
}

export interface GoneFault {
  rule: RuleID;
  /** The fault in a line, under the names that the baseline has. */
  title: string;
  /** `handled`: the client met the same refusal on that object, took no wrong step and landed the write. `not-met`: nothing is proved. */
  status: 'handled' | 'not-met';
  explanation: string;
  /** For `handled`: the requests that prove it. */
  timeline: Step[];
}

export interface Run {
  name: string;
  verdict: string;
  errors: number;
  warnings: number;
}

export interface Fault {
  rule: RuleID;
  title: string;
  severity: Severity;
  /** The names of the runs that have it. */
  runs: string[];
  findings: string[];
}

/** What `timeline` finds: every request on one object or one node port. */
export interface Timeline {
  schemaVersion: 1;
  settings: Settings;
  /** What was asked for, in words. */
  subject: string;
  /** Empty when the log never mentions the subject. Several when a name fits more than one cluster or group. */
  histories: SubjectHistory[];
  /** When there is none: the objects of that name, of another resource or namespace, as `--object` takes them. */
  namesakes: string[];
  /** The findings on the subject. */
  findings: Finding[];
  coverage: Coverage;
  warnings?: Warning[];
}

export interface SubjectHistory {
  title: string;
  steps: Step[];
  states: StateSpan[];
}
