import { during, firstAfter, groupsOf } from '../audit/collections.js';
import { type AuditEvent, createdObject, deletedObject, isAnswered, isRefusal, isWriteVerb } from '../audit/event.js';
import { pathOf } from '../audit/kinds.js';
import { type ObjectRef, sameObject } from '../audit/object.js';
import type { ObjectHistory } from '../history/object-history.js';
import { overlaps, startOf } from '../history/order.js';
import { LONGEST_LEAK, type Tenure } from '../history/port-ledger.js';
import { impliedBy, type Presence, type Sighting, sightingsOf } from '../history/presence.js';
import { count } from '../text/counts.js';
import { toTimestamp } from '../text/time.js';
import type { StateSpan } from './types.js';

export interface Stretch {
  from: number;
  to: number;
}

type Change = { time: number } & Pick<StateSpan, 'state' | 'label' | 'holder'>;

/** The first change says what held at the start. */
function spansOf(subject: StateSpan['subject'], changes: Change[], { from, to }: Stretch): StateSpan[] {
  const real = changes.filter(({ time, label }, at) => time <= to && label !== changes[at - 1]?.label);
  let reached = from;
  return real.flatMap(({ state, label, holder }, at) => {
    const start = reached;
    reached = Math.max(start, real[at + 1]?.time ?? to);
    const empty = reached === start && at < real.length - 1;
    return empty
      ? []
      : [{ subject, state, label, ...(holder && { holder }), from: toTimestamp(start), to: toTimestamp(reached) }];
  });
}

const STATE_OF: Record<Presence, Pick<StateSpan, 'state' | 'label'>> = {
  unknown: { state: 'unknown', label: 'the log does not show whether it exists' },
  absent: { state: 'absent', label: 'absent' },
  exists: { state: 'exists', label: 'exists' },
  terminating: { state: 'terminating', label: 'terminating' },
  deleted: { state: 'terminating', label: 'deleted, perhaps still terminating' },
};

/** For a stretch in which requests are missing. */
export function unknownState(stretch: Stretch): StateSpan[] {
  return spansOf('object', [{ time: -Infinity, state: 'unknown', label: 'not known from this log' }], stretch);
}

/** How far to look for a create or a delete that was answered after the requests which saw its effect. */
const MOST_IN_FLIGHT = 100;

/** A write that timed out, or failed inside the server, can land all the same. */
const mayHaveLanded = (event: AuditEvent) =>
  isWriteVerb(event.verb) && event.subresource === '' && (!isAnswered(event) || event.code >= 500) && !isRefusal(event);

function racesWithChange(sightings: readonly Sighting[], at: number, request: AuditEvent): boolean {
  return sightings
    .slice(at + 1, at + MOST_IN_FLIGHT)
    .some(({ event }) => (createdObject(event) || deletedObject(event)) && overlaps(event, request));
}

/**
 * Where the sighting `at` contradicts the one before it, the object came or went between them, and no answer says when.
 * The state is then unknown from the first write that may have done it or, with none, from the earlier sighting.
 */
function unseenChange(sightings: readonly Sighting[], at: number, events: readonly AuditEvent[]): Change | undefined {
  const [last, next] = [sightings[at - 1], sightings[at]];
  if (!next || last?.presence === 'deleted') return undefined;
  const appeared = next.before === 'present';
  if (appeared !== (!last || last.presence === 'absent')) return undefined;
  if ((last && overlaps(last.event, next.event)) || racesWithChange(sightings, at, next.event)) return undefined;
  if (last?.presence === 'terminating')
    return { time: last.event.end, state: 'terminating', label: 'terminating, or already gone' };
  const suspect = events
    .slice(...during(events, last?.event.start ?? -Infinity, next.event.end, startOf))
    .find(
      (event) => mayHaveLanded(event) && (event.verb === 'delete') !== appeared && (last || event.verb === 'create'),
    );
  const time = (suspect ?? last) && Math.max(suspect?.start ?? -Infinity, last?.event.end ?? -Infinity);
  const label = `${appeared ? 'created' : 'deleted'} at an unknown time`;
  return time === undefined ? undefined : { time, state: 'unknown', label };
}

/** `by` is the request that shows the new state. */
type ObjectChange = Change & { by?: AuditEvent };

function changesOf(sightings: readonly Sighting[], events: readonly AuditEvent[], stretch: Stretch): ObjectChange[] {
  const first = firstAfter(sightings, stretch.from, ({ event }) => event.end);
  const beforeAny = (): Presence => {
    const [next] = sightings;
    if (unseenChange(sightings, 0, events)) return 'unknown';
    const inFlight = sightings.slice(1, MOST_IN_FLIGHT).find(({ before }) => before === 'absent')?.event;
    return next && inFlight && createdObject(inFlight) && overlaps(inFlight, next.event) ? 'absent' : impliedBy(next);
  };
  const changes: ObjectChange[] = [{ time: -Infinity, ...STATE_OF[sightings[first - 1]?.presence ?? beforeAny()] }];
  for (let at = first; at < sightings.length; at++) {
    const { event, presence } = sightings[at] as Sighting;
    const unseen = unseenChange(sightings, at, events);
    if (unseen) changes.push(unseen);
    if (event.end > stretch.to) break;
    const state = STATE_OF[presence];
    if (state.label !== changes.at(-1)?.label) changes.push({ time: event.end, ...state, by: event });
  }
  return changes;
}

export function objectStates({ sightings, events }: ObjectHistory, stretch: Stretch): StateSpan[] {
  return spansOf('object', changesOf(sightings, events, stretch), stretch);
}

/** For showing beside a few of the object's requests. A change that none of those explains says so. */
export function objectStatesBeside(history: ObjectHistory, stretch: Stretch, listed: AuditEvent[]): StateSpan[] {
  const isAmong = (all: readonly AuditEvent[], { auditID, start }: AuditEvent) =>
    all.some((event) => event.auditID === auditID && event.start === start);
  // The log files a generateName create under no name, and a rule may have matched it with this object.
  const matched = listed.filter((event) => {
    const atItsTime = history.events.slice(...during(history.events, event.start, event.start, startOf));
    return sameObject(event.object, history.object) && !event.dryRun && !isAmong(atItsTime, event);
  });
  const events =
    matched.length > 0 ? [...matched, ...history.events].sort((a, b) => a.start - b.start) : history.events;
  const sightings = matched.length > 0 ? sightingsOf(events, []) : history.sightings;
  const isUnlisted = ({ by }: ObjectChange) => by !== undefined && !isAmong(listed, by);
  // Each group holds the changes that follow one listed request.
  const groups = groupsOf(changesOf(sightings, events, stretch), ({ time }) =>
    String(time === -Infinity ? -1 : listed.filter(({ end }) => end <= time).length),
  );
  const changes = groups.flatMap((group): ObjectChange[] => {
    const [first, ...others] = group.filter(isUnlisted);
    if (!first) return group;
    const last = others.at(-1);
    if (!last)
      return group.map((one) =>
        one === first ? { ...one, label: `${one.label}, from an unlisted ${one.by?.verb}` } : one,
      );
    const label = `${count(others.length + 1, 'change')} by unlisted requests`;
    return [
      ...group.slice(0, group.indexOf(first)),
      { time: first.time, state: 'unknown', label },
      ...group.slice(group.indexOf(last)),
    ];
  });
  return spansOf('object', changes, stretch);
}

/** The server does not log when it frees a port. Refusals show that it had not yet. */
export function portStates(
  claim: string,
  tenures: readonly Tenure[],
  stretch: Stretch,
  refusals: readonly AuditEvent[],
): StateSpan[] {
  const changes: Change[] = [{ time: -Infinity, state: 'unknown', label: `${claim}: no holder in the log` }];
  const held = (time: number, holder: ObjectRef, state: 'held' | 'unreleased', words: string) =>
    changes.push({ time, state, label: `${claim} ${words} ${pathOf(holder)}`, holder });
  for (const [at, { service, taken, givenUp, finalizer }] of tenures.entries()) {
    // The port is allocated early in a create, which is why a rival is refused while that is in flight.
    held(taken?.start ?? -Infinity, service, 'held', 'held by');
    if (!givenUp) continue;
    let free = givenUp.end;
    if (finalizer) {
      held(free, service, 'unreleased', 'kept by the finalizer of');
      free = finalizer.removed?.end ?? Infinity;
    }
    const retaken = tenures[at + 1]?.taken?.start ?? Infinity;
    const lastRefusal = refusals[firstAfter(refusals, Math.min(retaken, free + LONGEST_LEAK) - 1, startOf) - 1];
    const refused = Math.min(lastRefusal?.end ?? -Infinity, retaken);
    if (refused > free) held(free, service, 'unreleased', 'not yet released by');
    free = Math.max(free, refused);
    if (free < retaken) changes.push({ time: free, state: 'free', label: `${claim}: no Service holds it` });
  }
  return spansOf('port', changes, stretch);
}
