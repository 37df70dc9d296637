/** A success that puts the old content back, as `kubectl apply --force` and Helm do after a refusal, lands nothing. */
import { sameClient } from '../audit/client.js';
import { firstAfter } from '../audit/collections.js';
import { type AuditEvent, claimsOf, deletedObject, isCreate, isWriteVerb } from '../audit/event.js';
import { isPort } from '../audit/failure.js';
import { stopsOnError } from '../audit/programs.js';
import { SECOND } from '../text/time.js';
import { startOf } from './order.js';

/** Nobody corrects a manifest and runs the tool again in less. */
const SAME_RUN = 5 * SECOND;
/** A client that waits for its delete reads the object this often at most. */
const MOST_STEPS = 50;

export interface Rollback {
  write: AuditEvent;
  /** Whether bodies show it. If not, it is inferred from a tool that cannot choose another port succeeding in the same run. */
  shown: boolean;
}

/** Whether a create follows its client's refused patch and its delete, as in `kubectl apply --force`. `own` are in time order. */
export function isForced(create: AuditEvent, own: readonly AuditEvent[], within: number): boolean {
  const place = firstAfter(own, create.start - 1, startOf);
  const writes = own.slice(Math.max(0, place - MOST_STEPS), place).filter(({ verb }) => isWriteVerb(verb));
  const [patch, deletion] = writes.slice(-2);
  if (!patch?.failure || !deletion) return false;
  return isCreate(create) && patch.verb === 'patch' && deletedObject(deletion) && create.start - patch.end < within;
}

function keeps(write: AuditEvent, claims: string[], old: string[]): boolean {
  const tellsAll = write.body?.held !== undefined || write.body?.asked?.complete || write.verb === 'create';
  return claims.every((claim) => old.includes(claim)) && (!tellsAll || claims.length === old.length);
}

/** `earlier` are the object's last successful writes and deletes before the refusal was given up, latest first. */
export function asRollback(
  write: AuditEvent,
  refusal: AuditEvent,
  earlier: readonly AuditEvent[],
): Rollback | undefined {
  const claim = refusal.failure?.claim;
  if (claim === undefined) {
    const old = earlier.find(({ client, body }) => body?.digest && sameClient(client, refusal.client))?.body?.digest;
    return old && old === write.body?.digest && old !== refusal.body?.digest ? { write, shown: true } : undefined;
  }
  // The node ports, or else the cluster IPs.
  const alike = (event: AuditEvent) => claimsOf(event)?.values.filter((other) => isPort(other) === isPort(claim)) ?? [];
  if (alike(write).includes(claim)) return undefined;
  const before = earlier.find((event) => event.body?.held ?? alike(event).length > 0);
  if (before && claimsOf(write)) return keeps(write, alike(write), alike(before)) ? { write, shown: true } : undefined;
  return stopsOnError(refusal.client) && write.start - refusal.end < SAME_RUN ? { write, shown: false } : undefined;
}
