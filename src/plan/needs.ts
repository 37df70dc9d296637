/** What a rule reads, as plain data. The plan and the SQL both follow from it. */
import type { Cause } from '../audit/failure.js';

/**
 * A pattern of successful writes that may be a race, told without reading a body. Dry runs, routine targets and writes
 * by Kubernetes' own components never make one, though the latter can be "another client's write".
 */
export type Candidate =
  /**
   * An object that a client wrote, with a response logged, after another client had updated or patched more than its
   * status. The later write is an update or a patch of the object itself, or a create after that client's own delete.
   */
  | { kind: 'overwritten' }
  /**
   * An object that clients updated or patched this often, as did each of two sides, of which one may be a component.
   * Two of those writes, by different senders, are this close. One user of a tool can be both sides, as of two releases.
   */
  | { kind: 'contested'; seconds: number; times: number }
  /** An object that a client updated or patched, with a deletionTimestamp in the response. */
  | { kind: 'terminating' }
  /** An object that was deleted this often, and that a client made as often, by create or by an apply. */
  | { kind: 'recreated'; times: number }
  /** An object on which a client's last update or patch has a body, and was refused for a stale version. */
  | { kind: 'abandoned' }
  /**
   * An object that was deleted this soon after it was last made. Either a client made it and the garbage collector
   * deleted it, or its creator and another deleter, who may be components, had each deleted it up to `predecessor`
   * seconds before. It also stands for the requests that may account for that delete.
   */
  | { kind: 'short-lived'; seconds: number; predecessor: number }
  /** An object that a client wrote, and whose gets by clients were answered 404 this often. */
  | { kind: 'missed'; times: number }
  /**
   * A user sent two creates with no name, of one resource in one namespace, and deleted an object of that resource
   * there, all within this time. It stands for every write in that namespace within this time of the delete.
   */
  | { kind: 'surplus'; seconds: number };

/** A shape of history without which a rule cannot fire on a failed write. Rows are enough to tell it. */
export type Screen =
  /** The client did not send the same write again, with success, within the window, nor was the object of a create there. */
  | 'not-landed'
  /** The same, of a patch whose message is not logged, so that its cause is a guess. */
  | 'unexplained-patch'
  /** As `not-landed`, and the client is not one of Kubernetes' own components. */
  | 'turned-away'
  /** The same, and the message is not logged. */
  | 'turned-away-unexplained'
  /** As `turned-away`, and the client is a tool or sent a write to the object's Namespace. */
  | 'install'
  /** The object was deleted before, and not made again since. */
  | 'after-delete'
  /** Another client, or another run of this one, made the object within seconds. */
  | 'near-create'
  /** This client made the object, and soon failed on some other write for a reason that a handler does not expect. */
  | 'own-create-then-failure'
  /** This client was answered 5xx for a create of the object. */
  | 'after-server-error';

/** What a rule wants of a failed write, besides the requests on its object and the writes to its Namespace. */
export type Context =
  /** Every write to each Service that ever asked for or held the refused port, and to the IPAddress of a refused IP. */
  | 'port-holders'
  /** The API server's own writes that failed while it handled the request. */
  | 'server-requests'
  /** The creates, around that time, of the CRD of its resource after a 404, or else of its namespace's ServiceAccounts. */
  | 'prerequisites'
  /** Whatever its client sent in the seconds after it. */
  | 'next-steps'
  /** Every other write that its namespace's quotas refused, and the times of all writes of those resources. */
  | 'quota-rivals';

export interface FailureNeeds {
  /** Without one, the rule is shown every failed write with this cause. */
  screen?: Screen;
  context?: Context[];
}

export interface Needs {
  failures?: Partial<Record<Cause, FailureNeeds>>;
  /** The requests on these objects, with their bodies. */
  candidates?: Candidate[];
}

export const candidatesOf = (all: readonly Needs[]) => [...new Set(all.flatMap((needs) => needs.candidates ?? []))];
