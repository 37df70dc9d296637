import { sameClient } from '../audit/client.js';
import { type AuditEvent, createdObject, deletedObject, isCreate, succeeded } from '../audit/event.js';
import { SKEW } from '../audit/timing.js';

/**
 * GKE logs no HTTP code, so a server-side apply that made its object looks like any other patch. This gives it the 201
 * that its client got. `events` are the requests on one object, in time order.
 */
export function markCreatingApplies(events: readonly AuditEvent[]): void {
  let state: 'other' | 'absent' | 'deleted' = 'other';
  let refused: AuditEvent | undefined;
  for (const event of events) {
    if (event.dryRun || event.subresource !== '') continue;
    const patched = event.body?.patched;
    // With no response to tell by, a patch after a delete may only take a finalizer away. But a client that was refused
    // its create wants a new object, unless it went straight on to the dying one.
    const wanted =
      refused !== undefined &&
      sameClient(refused.client, event.client) &&
      (refused.failure?.cause === 'quota-conflict' || event.start - refused.end > SKEW);
    if (patched && (state === 'absent' || (state === 'deleted' && (patched === 'live' || wanted)))) event.code = 201;

    if (createdObject(event)) [state, refused] = ['other', undefined];
    else if (deletedObject(event) || event.failure?.cause === 'being-deleted') state = 'deleted';
    else if (event.code === 404) state = isCreate(event) ? state : 'absent';
    else if (state === 'absent' && succeeded(event) && event.verb === 'get') state = 'other';
    if (isCreate(event) && event.failure) refused = event;
  }
}
