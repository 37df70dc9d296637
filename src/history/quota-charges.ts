/** A create is charged to its quota before the server looks for the name, and AlreadyExists gives nothing back. */
import { during, groupBy, remembered } from '../audit/collections.js';
import { type AuditEvent, byTime } from '../audit/event.js';
import { collectionKey } from '../audit/object.js';
import { MINUTE } from '../text/time.js';
import type { Log } from './log.js';
import { startOf } from './order.js';

/** The quota controller counts anew this often, which gives back what refused creates were charged. */
const RECOUNT = 5 * MINUTE;

const duplicatesIn = remembered(({ events }: Log) =>
  groupBy(
    events.filter(({ failure, dryRun }) => failure?.cause === 'already-exists' && !dryRun).sort(byTime),
    ({ object }) => collectionKey(object),
  ),
);

/** How many creates of this resource in this namespace got AlreadyExists, and may still be charged. */
export function duplicatesCharged({ object, start }: AuditEvent, log: Log): number {
  const [from, to] = during(duplicatesIn(log).get(collectionKey(object)) ?? [], start - RECOUNT, start, startOf);
  return to - from;
}
