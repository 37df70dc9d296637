/** The one value between reading and judging, whether it came from files, from an engine or from an evidence file. */
import type { AuditEvent } from '../audit/event.js';
import type { CountedRefusals, Survey, WriteTimes } from '../audit/survey.js';
import type { BatchKind, PlanOptions } from '../plan/plan.js';
import type { Selection } from './selection.js';

/** Requests with their bodies, few enough to hold at once. No object is in two batches of one kind. */
export interface Batch {
  of: BatchKind;
  events: AuditEvent[];
}

/** Any list may hold copies of one request. */
export interface Excerpt {
  /** The failed writes that rules judge, with every request on their objects and the holders of their ports. */
  events: AuditEvent[];
  /** What else rules look at around those. */
  context: AuditEvent[];
  /** The refusals that are not among `events`, since no rule can fire on them. */
  counted: CountedRefusals[];
  /** Of the writes that contended for a quota. */
  writeTimes: WriteTimes[];
  /** Less those in which another thread has run the rules and found nothing. They can be gone through once. */
  batches: AsyncIterable<Batch>;
  /** What the whole log showed. Loading a batch can bring more damage to light, so ask again afterwards. */
  survey(): Survey;
}

/** A log that has been read once. */
export interface AuditLog extends Pick<Excerpt, 'survey'> {
  excerpt(options: PlanOptions): Promise<Excerpt>;
  /** For a question that goes beyond the rules, such as a timeline. */
  lookUp(selection: Selection): Promise<AuditEvent[]>;
  /** The same log, as if it had only these files. */
  only(files: ReadonlySet<string>): AuditLog;
}
