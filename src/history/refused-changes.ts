/** What a write with a stale resourceVersion would have changed, and whether any later state has that. */
import { firstAfter, remembered } from '../audit/collections.js';
import { type AuditEvent, succeeded, wrote } from '../audit/event.js';
import { SKEW } from '../audit/timing.js';
import { metadataOf } from '../records/bodies.js';
import { type Fields, fields, isFields } from '../records/json.js';
import { type Change, changesBetween, type Field, fieldsOf } from './fields.js';
import { editBetween, hasEdit } from './items.js';
import type { ObjectHistory } from './object-history.js';
import type { Revision } from './revisions.js';

export interface RefusedChanges {
  /** The request whose answer shows the object as the client had it. */
  base: AuditEvent;
  /** The first write after that version. */
  winner: AuditEvent;
  /** The states since that version. */
  since: readonly Revision[];
  /** The changes that none of those has. */
  missing: Change[];
}

/** The writes that succeeded with no state to show for it. */
const unshownIn = remembered(({ events, revisions }: ObjectHistory) => {
  const shown = new Set(revisions.map(({ event }) => event));
  return events.filter((event) => wrote(event) && !shown.has(event));
});

const readsByVersion = remembered(({ events }: ObjectHistory) => {
  const reads = events.filter((event) => event.verb === 'get' && event.subresource === '' && succeeded(event));
  return new Map(reads.map((read) => [metadataOf(read.content?.response).resourceVersion, read]));
});

/** The object as a merge patch leaves it. Directives, such as `$setElementOrder`, are left out. */
function patched(object: unknown, patch: unknown): unknown {
  if (!isFields(patch)) return patch;
  const old: Fields = fields(object);
  const keys = Object.keys(patch).filter((key) => !key.startsWith('$'));
  return { ...old, ...Object.fromEntries(keys.map((key) => [key, patched(old[key], patch[key])])) };
}

function changesOf({ verb }: AuditEvent, request: Fields, base: unknown): Change[] {
  if (verb === 'update') return changesBetween(base, request);
  // The log does not say whether a patch replaces a list or merges into it, so an item that it leaves out may stay.
  const inList = ({ key }: Change) => /\[[^"]/.test(key);
  return changesBetween(base, patched(base, request)).filter((change) => change.to || !inList(change));
}

/** Others may have changed the same list, so a list has the change once it has the new items, or else lacks the old. */
function hasChange(field: Field | undefined, { from, to }: Change): boolean {
  if (field?.json === to?.json || !Array.isArray((to ?? from)?.value)) return field?.json === to?.json;
  const { added, removed } = editBetween(from, to);
  return added.length + removed.length > 0 && hasEdit(field, { added, removed: added.length > 0 ? [] : removed });
}

/** The changes that none of these states has. */
function missingFrom(states: readonly Revision[], changes: Change[]): Change[] {
  let missing = changes;
  for (const { state } of states) {
    if (missing.length === 0) break;
    const now = fieldsOf(state);
    missing = missing.filter((change) => !hasChange(now.get(change.key), change));
  }
  return missing;
}

/** Undefined where the log does not show the write's body, the version that it names, or every state since. */
export function refusedChangesOf(refusal: AuditEvent, history: ObjectHistory): RefusedChanges | undefined {
  const request = refusal.content?.request;
  if (!isFields(request) || refusal.resourceVersion === '') return undefined;
  const { revisions } = history;
  const named = Number(refusal.resourceVersion);
  const place = firstAfter(revisions, named, ({ version }) => version);
  // A version that no answer shows came from a write to the status, which policies often log without a body.
  const before = revisions[place - 1];
  const read = before?.version === named ? undefined : readsByVersion(history).get(refusal.resourceVersion);
  const base = read ?? before?.event;
  if (!base) return undefined;
  const since = revisions.slice(place);
  const missing = missingFrom(since, changesOf(refusal, request, read ? read.content?.response : before?.state));
  const unshown = unshownIn(history).filter(({ start }) => start > base.start);
  const scales = missing.some(({ key }) => key === 'spec.replicas');
  if (unshown.some(({ subresource }) => subresource === '' || (subresource === 'scale' && scales))) return undefined;
  const next = since[0]?.event;
  const winner =
    next && next.start <= refusal.end + SKEW ? next : unshown.findLast(({ start }) => start <= refusal.end);
  // With no write that won, the log has missed some.
  return winner && { base, winner, since, missing };
}
