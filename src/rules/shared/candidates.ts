import type { Candidate } from '../../plan/needs.js';

/** A client that undoes a change later than this has had time to see it. */
export const CONTESTED = { kind: 'contested', seconds: 60 } as const satisfies Candidate;
