/** Runs of rounds in which one party undoes what another has just done. */
import { groupBy, groupsOf } from '../audit/collections.js';
import { isGarbageCollector, isKubernetesComponent } from '../audit/components.js';
import { type AuditEvent, createdObject, deletedObject } from '../audit/event.js';
import { MINUTE, SECOND } from '../text/time.js';
import { type Change, isMetadata } from './fields.js';
import { mannerOf, partyOf, sameParty } from './manner.js';
import type { ObjectHistory } from './object-history.js';
import { isApply } from './patches.js';
import type { Revision } from './revisions.js';

export const ROUNDS = 3;
/** A party that undoes a change later than this may have had a reason of its own. */
export const STRAIGHT_AFTER = MINUTE;
/** With no bodies to show that it is the same object, only so quick an answer to a delete makes a round. */
const AT_ONCE = 10 * SECOND;
export const REPLICAS = 'spec.replicas';

export interface Move {
  event: AuditEvent;
}
export type FieldMove = Move & Change & Pick<Revision, 'life' | 'changes'>;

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

/** The other fields that each of these moves gave a value which none of the rest did. */
function advancedBy(moves: FieldMove[]): string[] {
  const changes = moves.flatMap(({ key, changes }) => changes.filter((change) => change.key !== key && change.to));
  return groupsOf(changes, ({ key }) => key)
    .filter((same) => new Set(same.map(({ to }) => to?.json)).size === moves.length)
    .map(([{ key }]) => key);
}

/** Whether the field is a lock or a queue. `moves` are all the changes to it. */
function isPassedOn(run: Round<FieldMove>[], moves: FieldMove[]): boolean {
  const [[first, { event, to, key }], [, last]] = [run[0], run.at(-1)] as [Round<FieldMove>, Round<FieldMove>];
  // Whoever takes a lock also gives it back.
  const during = moves.slice(moves.indexOf(first), moves.indexOf(last));
  if (during.some((move) => sameParty(move.event, event) && move.to?.json !== to?.json)) return true;
  if (key === REPLICAS) return false;
  // A queue gets new work each time: in this field, or in one beside it. A leader starts a new term.
  if (new Set(run.map(([made]) => made.to?.json)).size === run.length) return true;
  const cooperate = ({ event }: Move) =>
    mannerOf(event) === 'controller' && !isApply(event) && !isKubernetesComponent(event.client);
  const bringsWork = (side: 0 | 1) => advancedBy(run.map((round) => round[side])).some((key) => !isMetadata({ key }));
  return run.flat().every(cooperate) && (bringsWork(0) || bringsWork(1) || advancedBy(run.flat()).length > 0);
}

/** The longest fight over each field that has one, longest first. */
export function fightsOverFields({ revisions }: ObjectHistory): Round<FieldMove>[][] {
  const all = revisions.flatMap(({ event, life, changes }) =>
    changes.map(({ key, from, to }) => ({ key, from, to, event, life, changes })),
  );
  return groupsOf(all, ({ key }) => key)
    .filter(({ length }) => length > ROUNDS)
    .flatMap((moves) => {
      const rounds = moves.flatMap((undone, at): Round<FieldMove>[] => {
        const made = moves[at - 1];
        return made?.life === undone.life && made.from?.json === undone.to?.json ? [[made, undone]] : [];
      });
      const fight = runsOf(rounds, ({ life, to }) => `${life} ${to?.json}`).find((run) => !isPassedOn(run, moves));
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
