import type { AuditEvent } from '../audit/event.js';
import type { Survey, WriteScope, WriteTimes } from '../audit/survey.js';
import type { Candidate, Needs } from '../plan/needs.js';
import type { Selection } from './selection.js';

export interface Batch {
  /**
   * `objects`: every request on each object that it has, and no object in two batches. `namespaces`, for `surplus`: a
   * namespace's writes, cut only where none of them is wanted.
   */
  of: 'objects' | 'namespaces';
  events: AuditEvent[];
}

/**
 * Where records come from. The survey is asked for first. Any other answer may hold more than was asked for,
 * and copies of one request.
 */
export interface LogSource {
  /** Damage that only a later question brings to light is added to this same value. */
  survey(needs: Needs): Promise<Survey>;
  /** It may leave out a record that the survey or an earlier fetch returned, unless `content` is asked for. */
  fetch(selection: Selection): Promise<AuditEvent[]>;
  /**
   * The answered requests that these candidates stand for, with their `content`, in batches small enough to hold.
   */
  bodies(candidates: readonly Candidate[]): AsyncIterable<Batch>;
  /** When each user sent the writes in these scopes. */
  writeTimes(scopes: readonly WriteScope[]): Promise<WriteTimes[]>;
  /** From now on it stands for these of its files alone, and its survey is asked for anew. */
  keepOnly?(files: ReadonlySet<string>): void;
  close(): Promise<void>;
}
