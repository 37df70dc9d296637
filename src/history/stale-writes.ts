/** Writes that undid another client's change, and are shown to have been made from a copy older than that change. */
import { computedOnce, remembered } from '../audit/collections.js';
import { isKubernetesComponent } from '../audit/components.js';
import { type AuditEvent, changesState, deletedObject, isCreate } from '../audit/event.js';
import { MINUTE } from '../text/time.js';
import { type Age, requestsBefore, Sender } from './copy-age.js';
import { type Change, type Field, fieldsOf, isMetadata, startingWith } from './fields.js';
import { editBetween, hasEdit, lacksEdit } from './items.js';
import { mannerOf, sameParty } from './manner.js';
import type { ObjectHistory } from './object-history.js';
import { isApply, replacedBy } from './patches.js';
import type { Revision } from './revisions.js';

/** A change to one field. */
export interface Move extends Change {
  by: Revision;
}

export interface Undone {
  /** The other client's change, and the one that undid it. */
  theirs: Move;
  ours: Move;
  /** The last change to the field before ours. It is `theirs` unless several were undone. */
  last: Move;
  /** The field is a list or a text, in which the stale write also made an edit of its own. */
  edited: boolean;
}

export interface StaleWrite extends Age {
  write: Revision;
  undone: [Undone, ...Undone[]];
  /** False for a write that only reverts, as restoring a backup does. */
  hasOwnEdit: boolean;
}

/** How many changes to one field a stale write can undo at once. */
const MOST_UNDONE = 10;
export const MOST_EXPLAINED = 10;
/** A cache lags by less than this. */
const CACHE_AGE = MINUTE;
const FINALIZERS = 'metadata.finalizers';

/** `before` are the last changes to its field, in order. */
function undoneBy(ours: Move, before: readonly Move[] = []): Undone | undefined {
  const last = before.at(-1);
  // The log has missed a write in between.
  if (!last || last.to?.json !== ours.from?.json) return undefined;
  const theirs = before.findLast(({ from }) => from?.json === ours.to?.json);
  if (theirs || !ours.to) return theirs && { theirs, ours, last, edited: false };
  // An editor sends whatever was typed over what it read. Otherwise only a text of several words shows what it came from.
  const typedOver = ours.by.event.command === 'edit';
  const shows = last.from !== undefined || Array.isArray(ours.to.value);
  return typedOver || (shows && lacksEdit(ours.to, editBetween(last.from, last.to)))
    ? { theirs: last, ours, last, edited: true }
    : undefined;
}

/** Whether the field has the change again. */
export function isRestored({ theirs, ours, edited }: Undone, field: Field | undefined): boolean {
  return field?.json === ours.from?.json || (edited && hasEdit(field, editBetween(theirs.from, theirs.to)));
}

/** A controller that reads from a cache leaves no read. It shows by adding to the list as it was before the change. */
function fromCache({ theirs, ours, edited }: Undone, moves: Move[], list: string): boolean {
  if (mannerOf(ours.by.event) !== 'controller' || ours.by.event.start - theirs.by.event.end > CACHE_AGE) return false;
  if (edited)
    return (
      ours.key === FINALIZERS || (theirs.from !== undefined && editBetween(theirs.from, ours.to).removed.length === 0)
    );
  const own = new Set(theirs.by.changes.map(({ key }) => key));
  const others = moves.filter(({ key }) => key.startsWith(`${list}[`) && !own.has(key));
  const hadItems = () => [...fieldsOf(theirs.by.previous?.state).keys()].some((key) => key.startsWith(`${list}[`));
  return !ours.to && others.length > 0 && others.every(({ from }) => !from) && hadItems();
}

/** How the age of the write shows for each change that it undid. */
function ageTest({ event }: Revision, moves: Move[], sender: Sender): (undone: Undone) => Age | undefined {
  const ages = new Map<Revision, Age | undefined>();
  if (event.verb !== 'patch' || isApply(event) || event.command === 'apply')
    return ({ theirs: { by } }) => computedOnce(ages, by, () => sender.ageOfCopy(by));
  const replaced = replacedBy(event);
  const isReplaced = startingWith(replaced);
  const cached = new Map<string, boolean>();
  return (undone) => {
    const { theirs, ours, edited } = undone;
    const whole = isReplaced(ours.key) || (edited && typeof ours.to?.value === 'string') || event.command === 'edit';
    if (!whole || !sender.unguarded || sender.saw(theirs.by)) return undefined;
    const list = edited ? ours.key : ours.key.slice(0, ours.key.indexOf('['));
    const uncached = () => !isReplaced(list) || !computedOnce(cached, list, () => fromCache(undone, moves, list));
    return (
      sender.readBefore(theirs.by, 'old-part') ?? (uncached() ? undefined : { sign: 'old-part', shownBy: undefined })
    );
  };
}

function staleWriteOf(
  write: Revision,
  moves: Move[],
  latest: ReadonlyMap<string, Move[]>,
  history: ObjectHistory,
): StaleWrite | undefined {
  const { event } = write;
  if (event.subresource !== '' || event.body?.terminating || isKubernetesComponent(event.client)) return undefined;
  const all = moves.flatMap((move) => undoneBy(move, latest.get(move.key)) ?? []);
  // A controller puts back what it writes with the status, and Kubernetes' own do so with any label or annotation.
  const kept = ({ by, key }: Move) =>
    by.event.subresource === 'status' || (isKubernetesComponent(by.event.client) && isMetadata({ key }));
  const isOthers = remembered((by: Revision) => !sameParty(by.event, event));
  const ofOthers = all.filter(({ last }) => isOthers(last.by) && !kept(last));
  if (ofOthers.length === 0) return undefined;
  const ageOf = ageTest(write, moves, new Sender(write, history));
  const [first, ...others] = ofOthers.filter(ageOf);
  const age = first && ageOf(first);
  const hasOwnEdit = all.length < moves.length || all.some(({ edited }) => edited);
  // To put the old list back and do nothing else is a revert, whatever was read.
  if (!age || (age.sign === 'old-part' && !hasOwnEdit)) return undefined;
  return { write, undone: [first, ...others], hasOwnEdit, ...age };
}

/** Whether a create follows its own client's delete, as in "kubectl replace --force". */
function isForced(create: AuditEvent, history: ObjectHistory): boolean {
  const last = requestsBefore(create, history).find(({ verb }) => changesState(verb));
  return isCreate(create) && last !== undefined && deletedObject(last) && create.start - last.end < MINUTE;
}

export function staleWritesOf(history: ObjectHistory): StaleWrite[] {
  const found: StaleWrite[] = [];
  const latest = new Map<string, Move[]>();
  let previous: Revision | undefined;
  for (const revision of history.revisions) {
    const reborn = previous !== undefined && revision.life !== previous.life;
    const forced = reborn && isForced(revision.event, history);
    if (reborn && !forced) latest.clear();
    const by = forced ? revision.after(previous) : revision;
    const moves = by.changes.map(({ key, from, to }) => ({ key, from, to, by }));
    const stale = moves.some(({ key }) => latest.has(key)) && staleWriteOf(by, moves, latest, history);
    // Only the last few are explained.
    if (stale && found.push(stale) > MOST_EXPLAINED) found.at(-MOST_EXPLAINED - 1)?.undone.splice(1);
    for (const move of moves) {
      const before = computedOnce(latest, move.key, () => []);
      if (before.push(move) > MOST_UNDONE) before.shift();
    }
    previous = revision;
  }
  return found;
}
