import type { AuditEvent, Content } from '../../audit/event.js';
import type { ObjectRef } from '../../audit/object.js';
import type { ProgramID } from '../../audit/programs.js';
import type { Field } from '../../history/fields.js';
import type { Log } from '../../history/log.js';
import type { ObjectHistory } from '../../history/object-history.js';
import type { Needs } from '../../plan/needs.js';

export type { RuleID } from '../index.js';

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
export interface Grounds {
  /** Nothing put the write right after this request. */
  silenceAfter?: AuditEvent;
  /** Nor is any request missing since this earlier one. Without it, since the first of the writes. */
  nothingSince?: AuditEvent | undefined;
  /** This request came from the very process that was refused. */
  oneProcess?: AuditEvent;
  /** Repeating the write is itself the fault, so a loop that has run long enough needs no silence. */
  loop?: true;
  /** The most that can be said if reads of the resource are not logged, and if they are. */
  withoutReads?: 'possible' | 'nothing' | undefined;
  withReads?: 'possible' | undefined;
}

/** What a rule says of one client's writes to one object. */
export interface Suspicion {
  history: ObjectHistory;
  /** In time order: the writes that were refused, or else those that did the harm. */
  writes: readonly [AuditEvent, ...AuditEvent[]];
  /** What each of them shows, in a few words. Undefined where `proof` picks those to show, and says it. */
  note: string | undefined;
  /** As it would be in a log that left nothing out. */
  confidence: Confidence;
  outcome: Outcome;
  restsOn: Grounds;
  /** Whether the write was to make the object, as opposed to changing it. Undefined for an apply that may be either. */
  creating: boolean | undefined;
  /** The create that this client lost to. */
  winner?: AuditEvent | undefined;
  /** The fields that it is about, and who left each how. */
  atStake?: { path: string; values: { event: AuditEvent; field: Field | undefined }[] }[];
  /** In place of those, once its bodies are dropped: what a report may show of them, and an evidence file hold. */
  fromBodies?: {
    fields: { path: string; values: { event: AuditEvent; value: string | null }[] }[];
    outlines: Map<AuditEvent, Content>;
  };
  /** The other requests that prove it. Like `tell`, it is called late, when the log has the context that the rule needs. */
  proof(): Proof[];
  /** Called only for the suspicion that speaks for a finding. */
  tell(names: Names): Story;
}

/** Words for the finding that a suspicion speaks for, which may join several clients. */
export interface Names {
  /** "ci:provisioner", or "ci:provisioner and 2 other clients" */
  who: string;
  /** "Secret plugins/pull-secret" */
  what: string;
  /** Empty for one write, else " 5 times in 1.7 s". */
  times: string;
  /** "kubectl -n plugins get secret pull-secret" */
  check: string;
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
  related?: RelatedObject[];
  caveats?: (string | false | undefined)[];
  now: Advice;
  /** In place of the rule's, where that does not suit this client or this request. */
  fix?: string | undefined;
  /** After a write that it abandoned, where the log shows which. */
  reaction?: 'stopped' | 'went-on' | undefined;
}

/** A client's last write in a finding. */
export interface Sent extends Pick<Suspicion, 'creating'> {
  write: AuditEvent;
  /** Whether it had sent that write before, and been refused. */
  retried: boolean;
}

export interface Rule<ID extends string = string> {
  id: ID;
  title: string;
  fix: string;
  /** What to add to the fix when the user agent names the client. */
  advice: Partial<Record<ProgramID, string | ((sent: Sent) => string | undefined)>>;
  /** What its writes contend for, which is what makes several findings one incident. */
  contended: 'quota' | 'port' | 'object';
  /** What befell the object, after "was", where that is not a write that failed. */
  harm?: string;
  /** Set where the client took one answer for another, which tells an incident best. */
  misreading?: true;
  needs: Needs;
  find(log: Log): Iterable<Suspicion>;
}
