/** Runs of rounds in which one party undoes what another has just done. */
import { computedOnce, gathered, groupBy, groupsOf } from '../audit/collections.js';
import { isGarbageCollector, isKubernetesComponent } from '../audit/components.js';
import { type AuditEvent, createdObject, deletedObject } from '../audit/event.js';
import { MINUTE, SECOND } from '../text/time.js';
import { type Change, type Field, isMetadata } from './fields.js';
import { mannerOf, partyOf, sameParty } from './manner.js';
import type { ObjectHistory } from './object-history.js';
import { isApply } from './patches.js';
import type { Revision } from './revisions.js';

export const ROUNDS = 3;
/** A party that undoes a change later than this may have had a reason of its own. */
export const STRAIGHT_AFTER = MINUTE;
/** With no bodies to show that it is the same object, only so quick an answer to a delete makes a round. */
const AT_ONCE = 10 * SECOND;
/** Of one object, only so many fields that go back and forth are examined, and of each only so many runs of rounds. */
const MOST_FIELDS = 100;
const MOST_RUNS = 10;
export const REPLICAS = 'spec.replicas';

export interface Move {
  event: AuditEvent;
}
/** `place` counts the changes to its field. */
export type FieldMove = Move & Change & { by: Revision; place: number };

/** One party's move, and the other's that undoes it. */
export type Round<T extends Move = Move> = [made: T, undone: T];

function isRound([{ event: made }, { event: undone }]: Round): boolean {
  const sides = [made, undone];
  return (
    undone.start - made.end <= STRAIGHT_AFTER &&
    !sameParty(made, undone) &&
    !sides.some((event) => mannerOf(event) === 'by-hand') &&
    !sides.every(({ client }) => isKubernetesComponent(client))
  );
}

/** The runs of rounds that one party ended in the same way, if they are long enough, longest first. */
function runsOf<T extends Move>(rounds: Round<T>[], wayOf: (undone: T) => string): Round<T>[][] {
  const runs = groupBy(rounds.filter(isRound), ([, undone]) => `${partyOf(undone.event)} ${wayOf(undone)}`);
  return [...runs.values()].filter(({ length }) => length >= ROUNDS).sort((a, b) => b.length - a.length);
}

/** The fields that each of these writes gave a value which none of the others did. */
function advancedBy(writes: Change[][]): string[] {
  return groupsOf(
    gathered(writes, (changes) => changes.filter(({ to }) => to)),
    ({ key }) => key,
  )
    .filter((same) => new Set(same.map(({ to }) => to?.json)).size === writes.length)
    .map(([{ key }]) => key);
}

/** Whether two controllers hand work or leadership to each other: one brings new work each time, or each a new term. */
function cooperate(rounds: Round<FieldMove>[]): boolean {
  const isPlain = ({ event }: Move) =>
    mannerOf(event) === 'controller' && !isApply(event) && !isKubernetesComponent(event.client);
  if (!rounds.flat().every(isPlain)) return false;
  const changes = rounds.map(([made, undone]): [Change[], Change[]] => [made.by.changes, undone.by.changes]);
  const bringsWork = (side: 0 | 1) =>
    advancedBy(changes.map((round) => round[side])).some((key) => !isMetadata({ key }));
  return bringsWork(0) || bringsWork(1) || advancedBy(changes.flat()).length > 0;
}

/** Whether the field is a lock or a queue. `moves` are all the changes to it. The fields of one fight share `known`. */
function isPassedOn(run: Round<FieldMove>[], moves: FieldMove[], known: Map<string, boolean>): boolean {
  const [[first, { event, to, key }], [, last]] = [run[0], run.at(-1)] as [Round<FieldMove>, Round<FieldMove>];
  // Whoever takes a lock also gives it back.
  if (moves.slice(first.place, last.place).some((move) => move.to?.json !== to?.json && sameParty(move.event, event)))
    return true;
  if (key === REPLICAS) return false;
  if (new Set(run.map(([made]) => made.to?.json)).size === run.length) return true;
  const opening = run.slice(0, ROUNDS);
  return computedOnce(
    known,
    opening
      .flat()
      .map(({ by }) => by.version)
      .join(),
    () => cooperate(opening),
  );
}

/** The keys of the fields that often go back to the value before. It keeps only the last change to each. */
function revertedOften(revisions: readonly Revision[]): Set<string> {
  const latest = new Map<string, { from: string | undefined; reverts: number }>();
  const keys = new Set<string>();
  for (const { changes } of revisions) {
    for (const { key, from, to } of changes) {
      const last = latest.get(key);
      const reverts = (last?.reverts ?? 0) + Number(last !== undefined && last.from === to?.json);
      latest.set(key, { from: from?.json, reverts });
      if (reverts >= ROUNDS && keys.size < MOST_FIELDS) keys.add(key);
    }
  }
  return keys;
}

/** Every change to each of these fields. Equal values are kept once. */
function movesOn(keys: Set<string>, revisions: readonly Revision[]): FieldMove[][] {
  const [byKey, values] = [new Map<string, FieldMove[]>(), new Map<string, Field>()];
  const once = (field: Field | undefined) => field && computedOnce(values, `${field.path} ${field.json}`, () => field);
  for (const by of keys.size > 0 ? revisions : []) {
    for (const { key, from, to } of by.changes) {
      const moves = keys.has(key) ? computedOnce(byKey, key, () => []) : undefined;
      moves?.push({ key, from: once(from), to: once(to), event: by.event, by, place: moves.length });
    }
  }
  return [...byKey.values()];
}

/** The longest fight over each field that has one, longest first. */
export function fightsOverFields({ revisions }: ObjectHistory): Round<FieldMove>[][] {
  const known = new Map<string, boolean>();
  return movesOn(revertedOften(revisions), revisions)
    .flatMap((moves) => {
      const rounds = moves.flatMap((undone, at): Round<FieldMove>[] => {
        const made = moves[at - 1];
        return made?.by.life === undone.by.life && made.from?.json === undone.to?.json ? [[made, undone]] : [];
      });
      const runs = runsOf(rounds, ({ by, to }) => `${by.life} ${to?.json}`).slice(0, MOST_RUNS);
      const fight = runs.find((run) => !isPassedOn(run, moves, known));
      return fight ? [fight] : [];
    })
    .sort((a, b) => b.length - a.length);
}

/** Each round is the first delete of a life, by a rival of its creator, and the create that starts the next. */
export function fightOverExistence({ events }: ObjectHistory): Round[] | undefined {
  const rounds: Round[] = [];
  let [creation, deletion]: (AuditEvent | undefined)[] = [];
  for (const event of events) {
    if (deletedObject(event)) deletion ??= event;
    if (!createdObject(event)) continue;
    // Kubernetes' other controllers delete what has finished or expired, as they were asked to.
    const byRival =
      deletion &&
      (!isKubernetesComponent(deletion.client) || isGarbageCollector(deletion.client)) &&
      !(creation && sameParty(creation, deletion));
    const same = event.body?.digest !== undefined || event.start - (deletion?.end ?? 0) <= AT_ONCE;
    if (deletion && byRival && same && !isKubernetesComponent(event.client))
      rounds.push([{ event: deletion }, { event }]);
    [creation, deletion] = [event, undefined];
  }
  return runsOf(rounds, ({ event }) => event.body?.digest ?? '')[0];
}
