import type { AuditEvent, Content } from '../../audit/event.js';
import type { ObjectRef } from '../../audit/object.js';
import type { ProgramID } from '../../audit/programs.js';
import type { Field } from '../../history/fields.js';
import type { Log } from '../../history/log.js';
import type { ObjectHistory } from '../../history/object-history.js';
import type { EndedLife } from '../../history/short-lives.js';
import type { Needs } from '../../plan/needs.js';

export type Severity = 'error' | 'warning';

/**
 * `confirmed`: the log shows the wrong step, or the client is known to give the write up. `likely`: it rests on the
 * client's silence. `possible`: a correct client would leave the same trace.
 */
export type Confidence = 'confirmed' | 'likely' | 'possible';

/** `exists`: the object is there, but this client's write failed. */
export type Outcome = 'lost' | 'exists' | 'recovered' | 'unknown';

export type StepRole =
  'refusal' | 'wrong-step' | 'winner' | 'cause' | 'recovery' | 'affected' | 'next-step' | 'context';

export interface RelatedObject {
  /** A `dependent` needs the object that is missing. A `twin` is the copy that stayed. */
  role: 'port-holder' | 'root-cause' | 'quota' | 'dependent' | 'twin';
  object: ObjectRef;
}

export interface Advice {
  /** Ends in a colon when a command follows. */
  text: string;
  command?: string;
}

export interface Proof {
  event: AuditEvent;
  role: StepRole;
  note: string;
}

/** The absences that a suspicion rests on. Whether this log could have held them is decided in `findings`. */
export interface Absences {
  /** Nothing put the write right after this request. */
  silenceAfter?: AuditEvent;
  /** Nor is any request missing since this earlier one. Without it, since the first of the writes. */
  nothingSince?: AuditEvent | undefined;
  /** This request came from the very process that was refused. */
  oneProcess?: AuditEvent;
  /** Repeating the write is itself the fault, so a loop that has run long enough needs no silence. */
  loop?: true;
  /** Such refusals are routine, so there is no finding until the silence counts. */
  routine?: true;
  /** No request on another object, such as the delete of an owner, accounts for the end of this life. */
  unaccountedFor?: EndedLife;
  /** The most that can be said if reads of the resource are not logged, and if they are. */
  withoutReads?: 'possible' | 'nothing' | undefined;
  withReads?: 'possible' | undefined;
}

export type Writes = [AuditEvent, ...AuditEvent[]];

/** What a rule found in one client's writes to one object. It is data, and holds no function. */
export interface Suspicion<Facts = unknown> {
  history: ObjectHistory;
  /** In time order: the writes that were refused, or else those that were at fault. */
  writes: Readonly<Writes>;
  /** The label of each write in the timeline. Undefined if only the writes in `proof` are to be shown. */
  note: string | undefined;
  /** The confidence if the log is complete. `findings/confidence.ts` lowers it where the log is not. */
  confidence: Confidence;
  outcome: Outcome;
  restsOn: Absences;
  /** Whether the write was to make the object, as opposed to changing it. Undefined for an apply that may be either. */
  creating: boolean | undefined;
  /** The create that this client lost to. */
  winner?: AuditEvent | undefined;
  /** The fields in dispute, with the value that each write left. Replaced by `fromBodies` once the batch is done. */
  atStake?: { path: string; values: { event: AuditEvent; field: Field | undefined }[] }[];
  /** What is kept of the bodies: masked field values for the report, and outlines for the evidence file. */
  fromBodies?: {
    fields: { path: string; values: { event: AuditEvent; value: string | null }[]; omittedValues: number }[];
    omittedFields: number;
    outlines: Map<AuditEvent, Content>;
  };
  /** The other requests that prove it. */
  proof?: readonly Proof[] | undefined;
  related?: RelatedObject[] | undefined;
  /** What the rule's `explain` needs. Requests in it lose their `content` first, and nothing else of a body belongs here. */
  facts: Facts;
}

/** Ready-made parts of sentences about one finding, which may join several clients. */
export interface Phrases {
  /** "ci:provisioner", or "ci:provisioner and 2 other clients" */
  who: string;
  /** "Secret plugins/pull-secret" */
  what: string;
  /** Empty for one write, else " 5 times in 1.7 s". */
  times: string;
  /** "kubectl -n plugins get secret pull-secret" */
  check: string;
  /** The commands that print the object's content, and who owns its fields. */
  show: string;
  showManagers: string;
  /** Whether reads of the resource are logged. */
  reads: boolean;
  /** False where the log may lack the very request that put this right. */
  whole: boolean;
}

export interface Story {
  /** Why, in a few words, for the incident's one line. */
  because: string;
  explanation: string;
  /** The root cause, for the incident. */
  cause: string;
  caveats?: (string | false | undefined)[];
  now: Advice;
  /** Replaces the rule's `fix`, where that does not suit this client or this request. */
  fix?: string | undefined;
  /** What the client did after it abandoned the write, where the log shows that. */
  reaction?: 'stopped' | 'went-on' | undefined;
}

/** A client's last write in a finding. */
export interface LastWrite extends Pick<Suspicion, 'creating'> {
  write: AuditEvent;
  /** Whether it had sent that write before, and been refused. */
  retried: boolean;
}

export interface Rule<ID extends string = string, Facts = unknown> {
  id: ID;
  title: string;
  fix: string;
  /** What to add to the fix when the user agent names the client. */
  advice: Partial<Record<ProgramID, string | ((sent: LastWrite) => string | undefined)>>;
  /** What its writes contend for, which is what makes several findings one incident. */
  contended: 'quota' | 'port' | 'object';
  /** Ends the headline "X was ...", e.g. "fought over". Default: "not written". */
  headline?: string;
  /** The client took one answer for another. Such a finding is preferred as the lead of its incident. */
  misreading?: true;
  needs: Needs;
  find(log: Log): Iterable<Suspicion<Facts>>;
  /** Puts a finding into words, from the facts of its lead suspicion. */
  explain(facts: Facts, phrases: Phrases): Story;
}
