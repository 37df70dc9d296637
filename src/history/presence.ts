import { type AuditEvent, byTime, createdObject, deletedObject, succeeded } from '../audit/event.js';
import { SKEW } from '../audit/timing.js';
import { overlaps } from './order.js';

/** `deleted`: a delete was accepted, and the log does not show whether something still holds the object. */
export type Presence = 'unknown' | 'absent' | 'exists' | 'terminating' | 'deleted';

/** A request that shows whether its object was there, and the state that it leaves. */
export interface Sighting {
  event: AuditEvent;
  presence: Presence;
  /** What the request shows of the time just before it. */
  before: 'absent' | 'present';
}

/** Pods outlast their finalizers for a grace period, and Namespaces until they are empty. */
const LINGERING = new Set(['pods', 'namespaces']);

/** Whether a refusal could only come from an object that is there. */
export function meetsObject({ failure }: AuditEvent): boolean {
  const cause = failure?.cause;
  return (
    cause === 'already-exists' ||
    cause === 'field-manager' ||
    (cause === 'stale-version' && failure?.messageLogged === true)
  );
}

function shownBy(event: AuditEvent): Presence | undefined {
  const { verb, body, failure } = event;
  if (failure) {
    if (failure.cause === 'not-found') return event.subresource === '' && verb !== 'create' ? 'absent' : undefined;
    if (failure.cause === 'being-deleted') return 'terminating';
    return meetsObject(event) ? 'exists' : undefined;
  }
  // A list or watch that selects one name succeeds whether or not the object is there.
  if (!succeeded(event) || verb === 'list' || verb === 'watch') return undefined;
  if (body?.terminating) {
    const released = body.finalizers === false && verb !== 'get' && !LINGERING.has(event.object.resource);
    return released ? 'absent' : 'terminating';
  }
  if (deletedObject(event)) return body?.gone || (body?.held && !body.stripped) ? 'absent' : 'deleted';
  return 'exists';
}

/** What must have held before a sighting, for the time before the first one. */
export function impliedBy(next: Sighting | undefined): Presence {
  if (!next) return 'unknown';
  if (next.before === 'absent') return 'absent';
  return next.presence === 'terminating' && next.event.verb !== 'delete' ? 'terminating' : 'exists';
}

/**
 * The object's state, request by request. `sweeps` emptied its whole namespace, or made it anew, without naming it.
 */
export function sightingsOf(events: readonly AuditEvent[], sweeps: readonly AuditEvent[]): Sighting[] {
  const sightings: Sighting[] = [];
  const swept = new Set(sweeps);
  let change: Sighting | undefined;
  let state: Presence = 'unknown';
  for (const event of [...events, ...sweeps].sort((a, b) => a.end - b.end || byTime(a, b))) {
    // By another server's clock, a 404 or the making of the namespace can seem to come just after the create.
    const justCreated = change !== undefined && createdObject(change.event) && event.start - change.event.end < SKEW;
    if (justCreated && state === 'exists' && (event.code === 404 || (swept.has(event) && createdObject(event))))
      continue;
    if (swept.has(event)) {
      if (state === 'absent' || state === 'unknown') continue;
      state = createdObject(event) ? 'absent' : 'deleted';
      sightings.push({ event, presence: state, before: 'present' });
      continue;
    }
    let presence = shownBy(event);
    if (presence === undefined) continue;
    const created = createdObject(event);
    const changes = created || deletedObject(event) || (presence === 'absent' && !event.failure);
    // A request that was in flight during a create or a delete may have seen the state before it.
    const contradicts = change && (change.presence === 'absent') !== (presence === 'absent');
    if (!changes && change && contradicts && overlaps(event, change.event)) {
      if (change.presence === 'exists' || change.presence === 'absent') continue;
    }
    if (presence === 'exists' && !created && (state === 'terminating' || state === 'deleted')) presence = 'terminating';
    const sighting: Sighting = { event, presence, before: created || event.code === 404 ? 'absent' : 'present' };
    if (changes) change = sighting;
    sightings.push(sighting);
    state = presence;
  }
  // An array that was pushed to keeps spare room, and there is one of these for each object.
  return sightings.slice();
}
