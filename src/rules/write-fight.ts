import { clientKey, sameClient, shortName } from '../audit/client.js';
import { groupBy, groupsOf } from '../audit/collections.js';
import { isKubernetesComponent } from '../audit/components.js';
import { type AuditEvent, byTime, createdObject, deletedObject } from '../audit/event.js';
import { type Change, pathOfChange } from '../history/fields.js';
import type { ObjectHistory } from '../history/object-history.js';
import { isApply } from '../history/revisions.js';
import { count, listed } from '../text/counts.js';
import { describeDuration, SECOND } from '../text/time.js';
import { CONTESTED } from './shared/candidates.js';
import type { Phrases, Rule, Story, Suspicion, Writes } from './shared/rule.js';
import { proof } from './shared/wording.js';

const ROUNDS = 3;
const STRAIGHT_AFTER = CONTESTED.seconds * SECOND;
/** With no bodies to show that it is the same object, only so quick an answer to a delete makes a round. */
const AT_ONCE = 10 * SECOND;
const LOCK = /(lock|leader|holder)[^./]*$/i;

interface Move {
  event: AuditEvent;
}

/** One client's move, and the other's that undoes it. */
type Round<T extends Move = Move> = [made: T, undone: T];
type FieldRound = Round<Change & Move>;

/** The longest run of rounds that one client ended in the same way, if it is long enough. */
function longestFight<T extends Move>(
  rounds: Round<T>[],
  wayOf: (round: Round<T>) => string,
  fights: (rounds: Round<T>[]) => boolean,
) {
  const runs = groupBy(rounds, (round) => `${clientKey(round[1].event.client)} ${wayOf(round)}`);
  return [...runs.values()].filter((run) => run.length >= ROUNDS && fights(run)).sort((a, b) => b.length - a.length)[0];
}

function roundsOf<T extends Move>(moves: readonly T[], undoes: (made: T, undone: T) => boolean): Round<T>[] {
  return moves.flatMap((undone, at): Round<T>[] => {
    const made = moves[at - 1];
    if (!made || sameClient(made.event.client, undone.event.client) || !undoes(made, undone)) return [];
    const ours = [made, undone].every(({ event }) => isKubernetesComponent(event.client));
    return !ours && undone.event.start - made.event.end <= STRAIGHT_AFTER ? [[made, undone]] : [];
  });
}

function fightOverField(moves: (Change & Move)[]): FieldRound[] | undefined {
  const rounds = roundsOf(moves, (made, undone) => made.from?.json === undone.to?.json);
  return longestFight(
    rounds,
    ([, undone]) => undone.to?.json ?? '',
    (run) => {
      const [[first, { event, to, key }], [, last]] = [run[0], run.at(-1)] as [FieldRound, FieldRound];
      // Whoever takes a lock also gives it back, and a queue gets new work each time. An autoscaler's numbers may vary.
      const givesBack = moves
        .slice(moves.indexOf(first), moves.indexOf(last))
        .some((move) => sameClient(move.event.client, event.client) && move.to?.json !== to?.json);
      const repeats = new Set(run.map(([made]) => made.to?.json)).size < run.length || key === 'spec.replicas';
      return !givesBack && repeats && !LOCK.test(key);
    },
  );
}

function fightOverExistence({ events }: ObjectHistory): Round[] | undefined {
  const moves = events.filter((event) => createdObject(event) || deletedObject(event)).map((event) => ({ event }));
  const rounds = roundsOf(
    moves,
    ({ event: deletion }, { event: create }) =>
      deletedObject(deletion) &&
      createdObject(create) &&
      !isKubernetesComponent(create.client) &&
      (create.body?.digest !== undefined || create.start - deletion.end <= AT_ONCE),
  );
  return longestFight(
    rounds,
    ([, { event }]) => event.body?.digest ?? '',
    () => true,
  );
}

/** `sides` are the names of the clients that made the change, and of those that undid it. */
export type Facts = { sides: string[][]; rounds: number; lasted: number } & (
  | { over: 'fields'; paths: string[]; signal: boolean }
  | { over: 'existence'; same: boolean; collected: boolean }
);

const writesOf = (rounds: Round[]) => [...new Set(rounds.flat().map(({ event }) => event))].sort(byTime) as Writes;

/** What the two kinds of fight share. */
function fightOf(history: ObjectHistory, rounds: Round[], notes: [made: string, undone: string]) {
  const writes = writesOf(rounds);
  const sides = ([0, 1] as const).map((side) => [
    ...new Set(rounds.map((round) => shortName(round[side].event.client))),
  ]);
  const shown = [...rounds.slice(0, ROUNDS), ...rounds.slice(-1)];
  return {
    history,
    writes,
    note: undefined,
    outcome: 'lost',
    restsOn: {},
    creating: false,
    proof: shown.flatMap((round) => round.flatMap(({ event }, side) => proof(event, 'wrong-step', notes[side] ?? ''))),
    facts: { sides, rounds: rounds.length, lasted: (writes.at(-1)?.end ?? 0) - writes[0].start },
  } as const;
}

/** A field that a patch clears on purpose may be a request that is being answered, as a refresh annotation is. */
function mayBeSignal([round]: FieldRound[]): boolean {
  const clears = ({ to, event }: Change & Move) => (to?.value ?? false) === false && !isApply(event);
  return round?.some(clears) === true && !round.some(({ event }) => isKubernetesComponent(event.client));
}

function overFields(history: ObjectHistory): Suspicion<Facts> | undefined {
  const moves = history.revisions.flatMap(({ event, changes }) => changes.map((change) => ({ ...change, event })));
  const fights = groupsOf(moves, ({ key }) => key)
    .flatMap((ofField) => {
      const rounds = ofField.length > ROUNDS ? fightOverField(ofField) : undefined;
      return rounds ? [rounds] : [];
    })
    .sort((a, b) => b.length - a.length);
  if (!fights[0]) return undefined;
  const atStake = fights.map((rounds) => ({
    path: pathOfChange((rounds[0] as FieldRound)[0]),
    values: rounds.flat().map(({ event, to }) => ({ event, field: to })),
  }));
  const signal = fights.every(mayBeSignal) ? fights[0][0]?.[0] : undefined;
  const suspicion = fightOf(history, fights[0], ['changes it', 'puts it back']);
  return {
    ...suspicion,
    writes: writesOf(fights.flat()),
    confidence: !signal ? 'confirmed' : signal.key.startsWith('metadata.annotations') ? 'possible' : 'likely',
    atStake,
    facts: { ...suspicion.facts, over: 'fields', paths: atStake.map(({ path }) => path), signal: signal !== undefined },
  };
}

function overExistence(history: ObjectHistory): Suspicion<Facts> | undefined {
  const rounds = fightOverExistence(history);
  if (!rounds?.[0]) return undefined;
  const [{ event: deletion }, { event: create }] = rounds[0];
  const suspicion = fightOf(history, rounds, ['deletes it', 'creates it again']);
  const same = create.body?.digest !== undefined;
  const collected = isKubernetesComponent(deletion.client);
  return {
    ...suspicion,
    confidence: same ? 'confirmed' : collected ? 'likely' : 'possible',
    facts: { ...suspicion.facts, over: 'existence', same, collected },
  };
}

function explain(facts: Facts, { what, check }: Phrases): Story {
  const { rounds, lasted } = facts;
  const [made, undone] = facts.sides.map((names) => listed(names));
  const rate = `${count(rounds, 'time')} in ${describeDuration(lasted)}, about once every ${describeDuration(lasted / rounds)}`;
  if (facts.over === 'fields') {
    const { paths, signal } = facts;
    const field = listed(paths, 2);
    return {
      because: `${made} and ${undone} undo each other on ${field}`,
      explanation: `${made} changed ${field}, and ${undone} put it back: ${rate}. Every write succeeded, so neither saw an error.`,
      caveats: [
        signal &&
          'A field that one client sets as a request, and the other clears when that is done, would look the same.',
      ],
      cause: `${made} and ${undone} each hold ${field} of ${what} to be theirs, and want different values.`,
      now: {
        text: 'Decide whose field it is, and stop the other from writing it. See who last did:',
        command: `${check} -o yaml --show-managed-fields`,
      },
      fix:
        paths[0] === 'spec.replicas'
          ? 'Leave spec.replicas out of the manifest of an object that something else scales. The first deploy without it can reset the count to 1, so look at a diff first. With client-side apply, prevent that by giving the new manifest to "kubectl apply set-last-applied".'
          : undefined,
    };
  }
  const { same, collected } = facts;
  return {
    because: `${made} keeps deleting what ${undone} keeps creating`,
    explanation: `${made} deleted it, and ${undone} created it again${same ? ' with the same content' : ''}: ${rate}. Every write succeeded, so neither saw an error.`,
    cause: `${undone} wants ${what} to exist, and ${made} takes it for left over.`,
    caveats: [
      !same &&
        'The log lacks the bodies, so that it is the same object each time, and not new work under one name, is inferred.',
    ],
    now: {
      text: `See why it is taken for left over, in its ${collected ? 'ownerReferences' : 'labels and annotations'}:`,
      command: `${check} -o yaml`,
    },
    fix: collected
      ? 'Give it an owner that exists, in its own namespace and with the right UID, or none.'
      : "Let one client own the object: exempt it from the other's pruning, or stop creating it.",
  };
}

export const writeFight: Rule<'write-fight', Facts> = {
  id: 'write-fight',
  title: 'Two clients keep undoing each other',
  fix: 'Give the field one owner. The other client must leave it alone: send only the fields that it owns, in a patch or a server-side apply without force.',
  advice: {},
  contended: 'object',
  headline: 'fought over',
  needs: {
    candidates: [
      { ...CONTESTED, times: ROUNDS },
      { kind: 'recreated', times: ROUNDS },
    ],
  },
  *find(log) {
    for (const history of log.histories) {
      const suspicion = overExistence(history) ?? overFields(history);
      if (suspicion) yield suspicion;
    }
  },
  explain,
};
