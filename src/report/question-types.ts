/** The parts of a report that answer a question beyond the log: about an error, a baseline, or several runs. */
import type { ObjectRef } from '../audit/object.js';
import type { RuleID, Severity } from '../rules/shared/rule.js';
import type { Step } from './types.js';

export interface IgnoredFinding {
  id: string;
  rule: RuleID;
  object: ObjectRef;
  title: string;
  /** From the entry that hid it. */
  reason: string;
}

export interface Warning {
  kind: 'unmatched-filter' | 'mixed-runs' | 'baseline-key';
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
