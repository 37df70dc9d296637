/** A cluster IP that the server took for a Service which it then refused, and did not give back. */
import { during, firstAfter, remembered } from '../audit/collections.js';
import { isServer } from '../audit/components.js';
import { type AuditEvent, byTime, createdObject, deletedObject, isCreate } from '../audit/event.js';
import { addressObject, isService } from '../audit/object.js';
import { LONGEST_REQUEST, SKEW } from '../audit/timing.js';
import type { Log } from './log.js';
import type { ObjectHistory } from './object-history.js';
import { overlaps, startOf } from './order.js';

export interface Leak {
  /** The server's create of the IPAddress, and the create of a Service that it was handling. */
  made: AuditEvent;
  refused: AuditEvent;
}

/** A create that was answered 5xx may have landed. */
const refusedCreatesIn = remembered(({ events }: Log) =>
  events
    .filter((event) => isService(event.object) && isCreate(event) && event.failure && event.code < 500 && !event.dryRun)
    .sort(byTime),
);

const changesOf = remembered(({ events }: ObjectHistory) =>
  events.filter((event) => createdObject(event) || deletedObject(event)),
);

export function leakBefore(refusal: AuditEvent, log: Log): Leak | undefined {
  const { cluster } = refusal.object;
  const address = refusal.failure?.claim ?? '';
  const changes = changesOf(log.historyOf(addressObject(cluster, address)));
  const made = changes[firstAfter(changes, refusal.end, startOf) - 1];
  if (!made || !createdObject(made) || !isServer(made.client)) return undefined;
  if ((log.ports.holdingFor(refusal)?.heldBy ?? 'server') !== 'server') return undefined;
  const creates = refusedCreatesIn(log);
  const refused = creates
    .slice(...during(creates, made.start - LONGEST_REQUEST, made.end + SKEW, startOf))
    .findLast((create) => {
      const { object, end, failure, body } = create;
      const mayHaveTaken = failure?.claim !== address && body?.asked?.values.includes(address) !== false;
      const handled = object.cluster === cluster && overlaps(create, made) && end <= refusal.start;
      // The loser of a race is refused while the winner takes the address.
      return handled && mayHaveTaken && !log.historyOf(object).winnerOver(create);
    });
  return refused && { made, refused };
}
