import { clientKey, sameClient } from '../audit/client.js';
import { groupsOf } from '../audit/collections.js';
import { isKubernetesComponent } from '../audit/components.js';
import { type AuditEvent, deletedObject, wrote } from '../audit/event.js';
import { LOOP_REFUSALS } from '../audit/routine.js';
import type { Needs } from '../plan/needs.js';
import { isLoop } from './followed.js';
import type { ObjectHistory } from './object-history.js';

export const MISSED_READS: Needs = { candidates: [{ kind: 'missed', times: LOOP_REFUSALS }] };

/**
 * The gets of a client that keeps asking for an object which it used to write, and which has gone for good. Most
 * updates start with a get, so once that fails the write is never sent. A client that deleted the object is only
 * checking that it stays away.
 */
export function missedReadsOf({ events, sightings }: ObjectHistory): AuditEvent[] {
  const lastThere = sightings.findLast(({ before, presence }) => before === 'present' || presence !== 'absent');
  const missed = events.filter(
    ({ verb, code, subresource, start }) =>
      verb === 'get' && code === 404 && subresource === '' && start > (lastThere?.event.start ?? Infinity),
  );
  return groupsOf(missed, ({ client }) => clientKey(client)).flatMap((gets) => {
    const { client } = gets[0];
    if (!isLoop(gets) || isKubernetesComponent(client)) return [];
    const own = events.filter((event) => sameClient(event.client, client));
    const last = own.findLast((event) => wrote(event) || deletedObject(event));
    return last && wrote(last) ? gets.map((get) => ({ ...get, content: undefined })) : [];
  });
}
