/** Writes that undid another client's change, and are shown to have been made from a copy older than that change. */
import { sameClient } from '../audit/client.js';
import { computedOnce, firstAfter } from '../audit/collections.js';
import { type AuditEvent, succeeded } from '../audit/event.js';
import { stopsOnError } from '../audit/programs.js';
import { metadataOf } from '../records/bodies.js';
import { fields, integer, isFields, list, sameJson } from '../records/json.js';
import { MINUTE } from '../text/time.js';
import { type Change, changesBetween, type Field, type FieldMap, fieldsOf, pathOfChange, pathTo } from './fields.js';
import type { ObjectHistory } from './object-history.js';
import { isPoint, startOf } from './order.js';
import { isApply, type Revision } from './revisions.js';

export interface Undone {
  path: string;
  /** The other client's write, and the field as that left it and as the stale write did. */
  by: Revision;
  theirs: Field | undefined;
  after: Field | undefined;
  /** Whether a later state has their change again. */
  isBackIn(revision: Revision): boolean;
}

export interface StaleWrite {
  write: Revision;
  undone: [Undone, ...Undone[]];
  /** How the copy's age shows, and the request that shows it. */
  sign: 'old-read' | 'resent' | 'old-copy' | 'old-list';
  shownBy: AuditEvent | undefined;
}

/** How many earlier states or requests are examined for one write, so that time stays linear. */
const MOST_LOOKED_AT = 100;
/** A read longer ago than this is not what a patch was made from. */
const RECENT_READ = MINUTE;

/** The states before a write, latest first, as far as the log has every one. */
function statesBefore({ previous }: Revision): Revision[] {
  const states: Revision[] = [];
  for (let state = previous; state && states.length < MOST_LOOKED_AT; state = state.previous) states.push(state);
  return states;
}

/** The client's own requests before a write, latest first. */
function ownBefore(history: ObjectHistory, write: AuditEvent): AuditEvent[] {
  const own = history.requestsBy(write.client);
  const place = firstAfter(own, write.start - 1, startOf);
  return own.slice(Math.max(0, place - MOST_LOOKED_AT), place).reverse();
}

/** Whether a read ended before a write began. Where the log has one timestamp for each, whether it came first. */
const sawNothingOf = (read: AuditEvent, { event }: Revision) =>
  read.end <= (isPoint(event) ? event.end - 1 : event.start);

function ageOfUpdate(
  write: Revision,
  change: Revision,
  own: AuditEvent[],
): Pick<StaleWrite, 'sign' | 'shownBy'> | undefined {
  const { event } = write;
  const request = event.content?.request;
  const managersOf = (body: unknown) => list(metadataOf(body).managedFields);
  const managers = managersOf(request);
  // A copy with the managers of a state since the change was read since the change, unless that left them as they were.
  const copied =
    managers.length === 0 ? [] : statesBefore(write).filter((state) => sameJson(managersOf(state.object), managers));
  const older = copied.find(({ version }) => version < change.version);
  if (copied.length > 0 && !older) return undefined;
  const refused = own.find(
    (other) =>
      other.failure?.cause === 'stale-version' &&
      other.resourceVersion !== '' &&
      Number(other.resourceVersion) < change.version &&
      other.content?.request !== undefined &&
      changesBetween(other.content.request, request).length === 0,
  );
  const generation = integer(metadataOf(request).generation);
  const oldGeneration = generation > 0 && generation < integer(metadataOf(change.object).generation);
  const freshGeneration = generation > integer(metadataOf(change.previous?.object).generation) && !oldGeneration;
  if (refused && !freshGeneration) return { sign: 'resent', shownBy: refused };
  const read = own.find(succeeded);
  if (event.resourceVersion === '' && read?.verb === 'get' && sawNothingOf(read, change))
    return { sign: 'old-read', shownBy: read };
  return oldGeneration || (older && older === copied[0]) ? { sign: 'old-copy', shownBy: older?.event } : undefined;
}

/** For each field that a write changed, the last change to it before that write. */
function earlierChanges(write: Revision): Map<string, [by: Revision, change: Change]> {
  const found = new Map<string, [Revision, Change]>();
  const sought = new Set(write.changes.map(({ key }) => key));
  for (const state of statesBefore(write)) {
    for (const change of state.changes) if (sought.delete(change.key)) found.set(change.key, [state, change]);
    if (sought.size === 0) break;
  }
  return found;
}

function staleUpdate(
  write: Revision,
  history: ObjectHistory,
  recent: (state: Revision) => boolean,
): StaleWrite | undefined {
  const earlier = earlierChanges(write);
  const laterFields = new Map<Revision, FieldMap>();
  const undone = write.changes.flatMap((change): Undone[] => {
    const [by, theirs] = earlier.get(change.key) ?? [];
    if (!by || !theirs || !recent(by) || theirs.from?.json !== change.to?.json) return [];
    const isBackIn = (later: Revision) =>
      computedOnce(laterFields, later, () => fieldsOf(later.state)).get(change.key)?.json === theirs.to?.json;
    return [{ path: pathOfChange(change), by, theirs: theirs.to, after: change.to, isBackIn }];
  });
  const own = undone.length > 0 ? ownBefore(history, write.event) : [];
  const ages = new Map([...new Set(undone.map(({ by }) => by))].map((by) => [by, ageOfUpdate(write, by, own)]));
  const [first, ...others] = undone.filter(({ by }) => ages.get(by));
  const age = first && ages.get(first.by);
  return age && { write, undone: [first, ...others], ...age };
}

/** The keys that lead to each list of a merge patch. */
function listsIn(patch: unknown, keys: string[] = []): string[][] {
  if (Array.isArray(patch)) return [keys];
  return isFields(patch) ? Object.keys(patch).flatMap((key) => listsIn(patch[key], [...keys, key])) : [];
}

function missingFrom(items: string[], wanted: string[]): string[] {
  const present = new Set(items);
  return wanted.filter((item) => !present.has(item));
}

function stalePatch(
  write: Revision,
  history: ObjectHistory,
  recent: (state: Revision) => boolean,
): StaleWrite | undefined {
  const { event } = write;
  const request = event.content?.request;
  if (!isFields(request) || isApply(event) || event.resourceVersion !== '') return undefined;
  for (const keys of listsIn(request)) {
    const listAt = (body: unknown) => list(keys.reduce((value, key) => fields(value)[key], body));
    const itemsOf = (state: Revision | undefined) => listAt(state?.object).map((item) => JSON.stringify(item));
    const by = statesBefore(write).find(
      ({ object, previous }) => previous && !sameJson(listAt(object), listAt(previous.object)),
    );
    if (!by || !recent(by) || keys[0] === 'status') continue;
    const [old, theirs, ours] = [by.previous, by, write].map(itemsOf) as [string[], string[], string[]];
    const dropped = missingFrom([...old, ...ours], theirs);
    // A strategic merge patch keeps the items that it leaves out, so a list that is longer than the one sent was merged.
    if (dropped.length === 0 || ours.length !== listAt(request).length) continue;
    const read = ownBefore(history, event).find(succeeded);
    if (read && !sawNothingOf(read, by)) continue;
    const path = keys.reduce(pathTo, '');
    const adds = missingFrom(theirs, ours).length > 0 && missingFrom(ours, old).length === 0;
    const fromCache = adds && (old.length > 0 || path === 'metadata.finalizers') && !stopsOnError(event.client);
    // To put the old list back and do nothing else is a revert, whatever was read.
    const ownAim = ours.join() !== old.join() || write.changes.some(({ key }) => !key.startsWith(path));
    const oldRead = read?.verb === 'get' && ownAim && by.event.start - read.end < RECENT_READ;
    if (!oldRead && !fromCache) continue;
    const fieldOf = (state: Revision) => ({ path, value: listAt(state.object), json: `[${itemsOf(state)}]` });
    const isBackIn = (later: Revision) => missingFrom(itemsOf(later), dropped).length === 0;
    const undone = { path, by, theirs: fieldOf(by), after: ours.length > 0 ? fieldOf(write) : undefined, isBackIn };
    return { write, undone: [undone], sign: 'old-list', shownBy: oldRead ? read : undefined };
  }
  return undefined;
}

/** `within` is how lately the other client's change must have been made. */
export function staleWriteOf(write: Revision, history: ObjectHistory, within: number): StaleWrite | undefined {
  const { event, changes } = write;
  if (changes.length === 0 || event.subresource !== '') return undefined;
  const recent = (state: Revision) =>
    !sameClient(state.event.client, event.client) && event.start - state.event.end <= within;
  return (event.verb === 'update' ? staleUpdate : stalePatch)(write, history, recent);
}
