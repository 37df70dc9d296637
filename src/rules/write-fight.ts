import { type Client, namesApart, shortName } from '../audit/client.js';
import { isKubernetesComponent } from '../audit/components.js';
import { type AuditEvent, byTime } from '../audit/event.js';
import { programOf } from '../audit/programs.js';
import { pathOfChange } from '../history/fields.js';
import {
  type FieldMove,
  fightOverExistence,
  fightsOverFields,
  REPLICAS,
  ROUNDS,
  type Round,
  STRAIGHT_AFTER,
} from '../history/fights.js';
import { mannerOf } from '../history/manner.js';
import type { ObjectHistory } from '../history/object-history.js';
import { isApply } from '../history/patches.js';
import { count, listed } from '../text/counts.js';
import { describeDuration, SECOND } from '../text/time.js';
import type { Confidence, Phrases, Rule, Story, Suspicion, Writes } from './shared/rule.js';
import { proof } from './shared/wording.js';

/** One side of a fight. The log seldom shows which of the two is wrong. */
interface Side {
  names: string[];
  /** It sends a manifest's state. */
  declares: boolean;
  builtIn: boolean;
  helm: boolean;
  mannerUnknown: boolean;
}

/** The first side made the change or the delete, and the second undid it. `apart` is the time from one round to the next. */
export type Facts = { sides: [Side, Side]; rounds: number; lasted: number; apart: number } & (
  | { over: 'fields'; paths: string[]; signal: boolean }
  | { over: 'existence'; same: boolean }
);

const writesOf = (rounds: Round[]) => [...new Set(rounds.flat().map(({ event }) => event))].sort(byTime) as Writes;

function sideOf(writes: AuditEvent[], nameOf: (client: Client) => string): Side {
  return {
    names: [...new Set(writes.map(({ client }) => nameOf(client)))],
    declares: writes.some((write) => mannerOf(write) === 'declared' || isApply(write)),
    builtIn: writes.every(({ client }) => isKubernetesComponent(client)),
    helm: writes.every(({ client }) => programOf(client) === 'helm'),
    mannerUnknown: writes.some((write) => mannerOf(write) === 'unknown'),
  };
}

/** What the two kinds of fight share. */
function fightOf(history: ObjectHistory, rounds: Round[], notes: [made: string, undone: string]) {
  const writes = writesOf(rounds);
  const [made, undone] = [rounds.map(([{ event }]) => event), rounds.map(([, { event }]) => event)];
  const users = new Set(made.map(({ client }) => client.user));
  const shareUser = undone.some(({ client }) => users.has(client.user));
  const nameOf = shareUser ? namesApart(writes.map(({ client }) => client)) : shortName;
  const sides: [Side, Side] = [sideOf(made, nameOf), sideOf(undone, nameOf)];
  const shown = [...rounds.slice(0, ROUNDS), ...rounds.slice(-1)];
  // A built-in controller does what it was set up to do.
  const stepOf = (event: AuditEvent, side: number) =>
    proof(event, sides[side]?.builtIn ? 'cause' : 'wrong-step', notes[side] ?? '');
  const apart = ((undone.at(-1)?.start ?? 0) - (undone[0]?.start ?? 0)) / (rounds.length - 1);
  return {
    history,
    writes,
    note: undefined,
    outcome: 'lost',
    restsOn: {},
    creating: false,
    proof: shown.flatMap((round) => round.flatMap(({ event }, side) => stepOf(event, side))),
    facts: { sides, rounds: rounds.length, lasted: (writes.at(-1)?.end ?? 0) - writes[0].start, apart },
  } as const;
}

/** How sure a fight is in which one controller only ever clears the field, which may be its answer to a request. */
function asSignal([round]: Round<FieldMove>[]): Confidence | undefined {
  const clearing = round?.find(
    ({ to, event }) => (to?.value ?? false) === false && mannerOf(event) === 'controller' && !isApply(event),
  );
  if (!clearing || round?.some(({ event }) => isKubernetesComponent(event.client))) return undefined;
  return clearing.to || clearing.key.startsWith('metadata.annotations') ? 'possible' : 'likely';
}

function overFields(history: ObjectHistory): Suspicion<Facts> | undefined {
  const fights = fightsOverFields(history);
  if (!fights[0]) return undefined;
  const atStake = fights.map((rounds) => ({
    path: pathOfChange((rounds[0] as Round<FieldMove>)[0]),
    values: rounds.flat().map(({ event, to }) => ({ event, field: to })),
  }));
  const signals = fights.map(asSignal);
  const signal = signals.includes(undefined) ? undefined : signals.includes('likely') ? 'likely' : 'possible';
  const path = atStake[0]?.path;
  const suspicion = fightOf(history, fights[0], [`changes ${path}`, `changes ${path} back`]);
  return {
    ...suspicion,
    writes: writesOf(fights.flat()),
    confidence: suspicion.facts.sides.some((side) => side.mannerUnknown) ? 'possible' : (signal ?? 'confirmed'),
    atStake,
    facts: { ...suspicion.facts, over: 'fields', paths: atStake.map(({ path }) => path), signal: signal !== undefined },
  };
}

function overExistence(history: ObjectHistory): Suspicion<Facts> | undefined {
  const rounds = fightOverExistence(history);
  if (!rounds?.[0]) return undefined;
  const create = rounds[0][1].event;
  const suspicion = fightOf(history, rounds, ['deletes it', 'creates it again']);
  const same = create.body?.digest !== undefined;
  return {
    ...suspicion,
    confidence: same && mannerOf(create) === 'controller' ? 'confirmed' : 'possible',
    facts: { ...suspicion.facts, over: 'existence', same },
  };
}

function fixOfField({ sides }: Facts, path: string | undefined): string | undefined {
  const declaring = sides.filter(({ declares }) => declares).length;
  if (sides.every(({ helm }) => helm))
    return 'Let one release own the object. Helm deletes what a chart no longer has, so before taking it out of the other chart, give it the annotation helm.sh/resource-policy: keep.';
  if (declaring === 2)
    return 'Make the two manifests agree, or keep the object in one of them. Before taking it out of the other, make sure that its tool will not delete it.';
  if (path !== REPLICAS)
    return declaring === 0
      ? undefined
      : "Decide which value is wanted. Put that in the manifest, or have the manifest's tool leave the field to the other client.";
  return declaring === 0
    ? 'Let one scaler manage it: exclude it from the other, or set their limits so that they agree.'
    : 'Leave spec.replicas out of the manifest of an object that something else scales. The first deploy without it can reset the count to 1, so look at a diff first. With client-side apply, prevent that by giving the new manifest to "kubectl apply set-last-applied".';
}

function explain(facts: Facts, { what, show, showManagers }: Phrases): Story {
  const { rounds, lasted, apart, sides } = facts;
  const [one, other] = sides.map(({ names }) => listed(names)) as [string, string];
  const both =
    one !== other ? `${one} and ${other}` : `two ${sides[0].helm ? 'Helm releases' : 'clients'} run as ${one}`;
  const rate = `${count(rounds, 'round')} in ${describeDuration(lasted)}, about ${describeDuration(apart)} apart`;
  const byHand =
    sides.some(({ mannerUnknown }) => mannerUnknown) &&
    'The log does not show which kubectl command this was. If it was not "apply", it may have been meant.';
  if (facts.over === 'fields') {
    const { paths, signal } = facts;
    const field = listed(paths, 2);
    return {
      because: `${both} undo each other on ${field}`,
      explanation: `The writes of ${both} took turns on ${field}, each putting its own value back: ${rate}. Every write succeeded, so neither saw an error.`,
      caveats: [
        byHand,
        signal &&
          'A field that one client sets as a request, and the other clears when that is done, would look the same.',
      ],
      cause: `On ${what}, ${both} want different values for ${field}.`,
      now: {
        text: 'Decide whose field it is, and stop the other from writing it. See who last did:',
        command: showManagers,
      },
      fix: fixOfField(facts, paths[0]),
    };
  }
  const { same } = facts;
  const collected = sides[0].builtIn;
  return {
    because: `${one} keeps deleting what ${other} keeps creating`,
    explanation: `${one} deleted it, and ${other} created it again${same ? ' with the same content' : ''}: ${rate}. Every write succeeded, so neither saw an error.`,
    cause: `${other} wants ${what} to exist, and ${one} does not.`,
    caveats: [
      byHand,
      sides[1].declares &&
        'An object that is meant to expire, and that each later deploy makes again, would look the same.',
      !same && 'The log lacks the bodies, so new work under one name would look the same.',
    ],
    now: {
      text: collected
        ? 'See which owner is missing, in its ownerReferences:'
        : `Find out why ${one} deletes it. Its labels and annotations may show that:`,
      command: show,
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
      { kind: 'contested', seconds: STRAIGHT_AFTER / SECOND, times: ROUNDS },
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
