import type { Source } from './event.js';

export const GAP_KINDS = [
  /** Records, or a stretch of a file, that cannot be read. */
  'damage',
  /** A whole file. */
  'unread',
  /** The export says that there is more. */
  'cut-export',
  /** A table lacks a column that verdicts rest on. */
  'column',
  /** The file changed while it was read. */
  'changed',
  /** A stream pauses, ends or starts far out of its rhythm. */
  'silence',
  'stream-ends',
  'stream-starts',
  /** A query left out the successes, whole verbs, every write, or all users but one. */
  'failures-only',
  'verbs',
  'reads-only',
  'one-user',
] as const;

/** Something that a log plainly lacks, and what can still be told of the requests that it may have held. */
export interface Gap {
  kind: (typeof GAP_KINDS)[number];
  /** For people, to follow "FILE: ", as in "it is packed with xz". */
  reason: string;
  source: Source;
  /** Undefined where it may be any. */
  cluster: string | undefined;
  /** Infinite where there is no telling. */
  from: number;
  to: number;
  /** On damage that is not a record here and there: nobody can tell how many records it took. */
  unknownLength?: true | undefined;
  /** Each is present where the remains of a record show it. */
  resource?: string | undefined;
  namespace?: string | undefined;
  name?: string | undefined;
}

/** Whether it may hide any number of records that were in the input, so that finding nothing proves nothing. */
export function leavesUndecided({ kind, unknownLength }: Pick<Gap, 'kind' | 'unknownLength'>): boolean {
  return ['unread', 'cut-export', 'changed', 'reads-only'].includes(kind) || unknownLength === true;
}
