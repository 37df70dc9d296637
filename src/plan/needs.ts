import type { Cause } from '../audit/failure.js';

/**
 * A pattern of successful writes that may be a race, told without reading a body. Dry runs, routine targets and writes
 * by Kubernetes' own components never make one, though the latter can be "another client's write".
 */
export type Candidate =
  /**
   * An object that a client updated or patched, with a response logged, this soon after another client did. The later
   * write is to the object itself, and where that is a patch, so is the earlier.
   *
   * With `times`: an object that clients updated or patched that often, as did each of two sides, of which one may be
   * a component. Two of those writes, by different senders, are this close.
   */
  | { kind: 'contested'; seconds: number; times?: number }
  /** An object that a client updated or patched, with a deletionTimestamp in the response. */
  | { kind: 'terminating' }
  /** An object that was deleted this often, and that a client made as often, by create or by an apply. */
  | { kind: 'recreated'; times: number }
  /** An object that a client wrote, and whose gets by clients were answered 404 this often. */
  | { kind: 'missed'; times: number }
  /**
   * A user sent two creates with no name, of one resource in one namespace, and deleted an object of that resource
   * there, all within this time. It stands for every write in that namespace within this time of the delete.
   */
  | { kind: 'surplus'; seconds: number };

/** What a rule wants of a refusal, besides the requests on its object. */
export type Context =
  /** Every write to each Service that ever asked for or held the refused port. */
  | 'port-holders'
  /** The API server's own writes that failed while it handled the request. */
  | 'server-requests'
  /** Whatever its user sent in the seconds after it. */
  | 'next-steps';

/** What a rule reads, as plain data. What is surveyed, what is fetched and what SQL asks for all follow from it. */
export interface Needs {
  /** Writes that failed for these causes, each with the requests on its object and on its Namespace, and this context. */
  failures?: Partial<Record<Cause, Context[]>>;
  /** The requests on these objects, with their bodies. */
  candidates?: Candidate[];
}

export function joinNeeds(all: readonly Needs[]): Required<Needs> {
  const failures: Needs['failures'] = {};
  for (const [cause, context] of all.flatMap((needs) => Object.entries(needs.failures ?? {}) as [Cause, Context[]][])) {
    failures[cause] = [...new Set([...(failures[cause] ?? []), ...context])];
  }
  return { failures, candidates: [...new Set(all.flatMap((needs) => needs.candidates ?? []))] };
}
