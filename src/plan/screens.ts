/** Tells from rows alone which failed writes no rule can fire on. In doubt, a screen lets the write through. */
import { computedOnce, firstAfter, groupsOf } from '../audit/collections.js';
import type { Cause } from '../audit/failure.js';
import { EXPECTED_CAUSES, LOOP_DURATION, LOOP_REFUSALS } from '../audit/routine.js';
import { RACE_WINDOW, SKEW } from '../audit/timing.js';
import type { FailureNeeds, Needs, Screen } from './needs.js';
import { byStart, causeOf, has, hasAny, hashNamespace, hashUnnamed, type Row, Trait } from './row.js';

/** By `hashObject`, in the order of their starts: the writes to each object, and the gets that missed it. */
export type RowsByObject = ReadonlyMap<number, Row[]>;

/** A failed write that a rule could fire on, or whose fate rows cannot tell. */
export interface OpenFailure {
  row: Row;
  /** Of the rules whose screens it passes. */
  needs: FailureNeeds[];
  /** Whether the client's next write was this one again, refused in the same way. */
  repeated: boolean;
}

const SAME_WRITE = Trait.create | Trait.update | Trait.patch | Trait.subresource | Trait.status;
const startOf = (row: Row) => row.start;
const lastBefore = (rows: readonly Row[], time: number) => rows[firstAfter(rows, time, startOf) - 1];
const overlap = (a: Row, b: Row) => a.start < b.end && b.start < a.end;
const isCreate = (row: Row) => has(row, Trait.create | Trait.landed);

/** Failures on routine targets and in dry runs are only ever counted. */
export const isJudged = (row: Row) => has(row, Trait.failedWrite) && !hasAny(row, Trait.routine | Trait.dryRun);

/** An update or a patch that got 404. */
const isMiss = (row: Row) => causeOf(row) === 'not-found' && !has(row, Trait.create);

/** A patch with a body may be an apply that put the old content back, and rows know no subresource but the status. */
function rowsCanShowRetry(failure: Row): boolean {
  return (
    has(failure, Trait.subresource) === has(failure, Trait.status) && !has(failure, Trait.patch | Trait.hasRequest)
  );
}

/** Adds the failures after which the client sent only the same write until it landed. `own` are its rows on one object. */
function addRetried(own: readonly Row[], window: number, settled: Set<Row>): void {
  let landed: Row | undefined;
  let kind: number | undefined;
  for (let at = own.length - 1; at >= 0; at--) {
    const row = own[at] as Row;
    if (has(row, Trait.edit) || isCreate(row)) {
      landed = row;
      kind = undefined;
    }
    if (!landed || !isJudged(row) || isMiss(row)) continue;
    kind ??= row.kind;
    const follows = landed.start > row.start && landed.start >= row.end && landed.start - row.end <= window;
    const sameWrite = ((landed.traits ^ row.traits) & SAME_WRITE) === 0;
    if (row.kind !== kind) landed = undefined;
    else if (follows && sameWrite && rowsCanShowRetry(row)) settled.add(row);
  }
}

/** Adds the creates that a quota refused while their object plainly existed. `endings` may have removed it unnamed. */
function addNeedless(rows: readonly Row[], endings: () => Row[], settled: Set<Row>): void {
  const made = rows.findLastIndex((row) => has(row, Trait.mayCreate | Trait.landed));
  const since = rows.slice(made + 1);
  const refused = since.filter((row) => has(row, Trait.create) && causeOf(row) === 'quota-conflict' && isJudged(row));
  const create = rows[made];
  const inDoubt = (row: Row) =>
    hasAny(row, Trait.missed | Trait.terminating) || isMiss(row) || causeOf(row) === 'being-deleted';
  if (!create || !isCreate(create) || refused.length === 0 || rows.some((row) => row.end >= create.end && inDoubt(row)))
    return;
  const ends = [...rows.filter((row) => has(row, Trait.delete)), ...endings()].filter(({ end }) => end >= create.end);
  const until = ends.reduce((time, { start }) => Math.min(time, start), Infinity);
  for (const row of refused) if (create.end <= row.start && row.end < until) settled.add(row);
}

/** What the screens ask about one client's failed writes to one object. Each list is in time order. */
interface Surroundings {
  /** The failed writes that plainly landed, or whose object was there. */
  settled: ReadonlySet<Row>;
  window: number;
  /** By anyone: the writes that made the object or may have, its deletes, and the deletecollections around it. */
  creates: Row[];
  deletes: Row[];
  sweeps: Row[];
  /** By this client: its rows that made the object or may have, and its gets that missed it. */
  ownCreates: Row[];
  misses: number;
  serverError: boolean;
  /** By anyone: the writes to the object's Namespace. */
  onNamespace: readonly Row[];
  /** This client's failed writes to any object that did not plainly land, and that a handler does not expect. */
  unexpected: Row[];
}

const turnedAway = (failure: Row, { settled }: Surroundings) =>
  !has(failure, Trait.byComponent) && !settled.has(failure);

const PASSES: Record<Screen, (failure: Row, around: Surroundings) => boolean> = {
  'not-landed': (failure, { settled }) => !settled.has(failure),
  'unexplained-patch': (failure, { settled }) => has(failure, Trait.patch | Trait.noMessage) && !settled.has(failure),
  'turned-away': turnedAway,
  'turned-away-unexplained': (failure, around) => has(failure, Trait.noMessage) && turnedAway(failure, around),
  install: (failure, around) =>
    turnedAway(failure, around) &&
    (has(failure, Trait.byTool) || around.onNamespace.some(({ client }) => client === failure.client)),
  'after-delete'({ start }, { creates, deletes, sweeps }) {
    const deleted = Math.max(lastBefore(deletes, start)?.start ?? -1, lastBefore(sweeps, start)?.start ?? -1);
    const created = lastBefore(creates, start);
    return deleted >= 0 && !(created && isCreate(created) && created.start > deleted);
  },
  'near-create'(failure, { creates, misses }) {
    const mayBeTwoRuns = has(failure, Trait.byTool) || misses > 1;
    for (let at = firstAfter(creates, failure.end + SKEW, startOf) - 1; at >= 0; at--) {
      const create = creates[at] as Row;
      const byAnother = mayBeTwoRuns || create.client !== failure.client || overlap(create, failure);
      if (byAnother && failure.start - create.end <= RACE_WINDOW) return true;
      if (create.start <= failure.end && isCreate(create)) break;
    }
    return false;
  },
  'own-create-then-failure'(_, { ownCreates, unexpected, window }) {
    const other = lastBefore(unexpected, (ownCreates.at(-1)?.end ?? -Infinity) + window);
    return other !== undefined && other.start >= (ownCreates[0] as Row).start;
  },
  'after-server-error': (_, { serverError }) => serverError,
};

function mayBeLoop(failures: readonly Row[]): boolean {
  return (
    failures.length >= LOOP_REFUSALS && (failures.at(-1) as Row).start - (failures[0] as Row).start >= LOOP_DURATION
  );
}

/** `failing` are the objects that have a failed write which is judged, by `hashObject`. */
export function openFailures(
  objects: RowsByObject,
  failing: Iterable<number>,
  allNeeds: readonly Needs[],
  window: number,
): OpenFailure[] {
  const needsByCause = new Map<Cause | undefined, FailureNeeds[]>();
  for (const [cause, needs] of allNeeds.flatMap(({ failures = {} }) => Object.entries(failures)))
    computedOnce(needsByCause, cause as Cause, () => []).push(needs);

  const [sweeps, lives] = [new Map<number, Row[]>(), new Map<number, Row[]>()];
  const among = (known: Map<number, Row[]>, object: number, fits: (row: Row) => boolean) =>
    computedOnce(known, object, () => objects.get(object)?.filter(fits) ?? []);
  const sweepsOver = (row: Row) =>
    among(sweeps, hashUnnamed(row), (sweep) => has(sweep, Trait.deleteCollection | Trait.landed));
  const namespaceOf = (row: Row) =>
    among(
      lives,
      hashNamespace(row),
      (change) => hasAny(change, Trait.delete | Trait.mayCreate) && has(change, Trait.landed),
    );

  const settled = new Set<Row>();
  const unexpected = new Map<number, Row[]>();
  const histories = Array.from(failing, (object) => {
    const rows = objects.get(object) ?? [];
    const clients = groupsOf(rows, ({ client }) => client);
    const [first] = rows;
    if (first?.name) {
      for (const own of clients) addRetried(own, window, settled);
      addNeedless(rows, () => sweepsOver(first).concat(namespaceOf(first)), settled);
    }
    for (const row of rows) {
      if (isJudged(row) && !settled.has(row) && !EXPECTED_CAUSES.has(causeOf(row)))
        computedOnce(unexpected, row.client, () => []).push(row);
    }
    return { rows, clients };
  });
  for (const rows of unexpected.values()) rows.sort(byStart);

  const open: OpenFailure[] = [];
  for (const { rows, clients } of histories) {
    const creates = rows.filter((row) => has(row, Trait.mayCreate | Trait.landed));
    const deletes = rows.filter((row) => has(row, Trait.delete));
    const wasThere = rows.some((row) => has(row, Trait.landed));
    for (const own of clients) {
      const failures = own.filter(isJudged);
      const [first] = failures;
      const component = first !== undefined && has(first, Trait.byComponent);
      // Of Kubernetes' own components, only a loop is judged.
      if (!first || (component && (first.name === 0 || !mayBeLoop(failures)))) continue;
      const around = {
        ...{ settled, window, creates, deletes },
        sweeps: sweepsOver(first),
        onNamespace: objects.get(hashNamespace(first)) ?? [],
        ownCreates: own.filter((row) => has(row, Trait.mayCreate | Trait.landed)),
        misses: own.filter((row) => has(row, Trait.missed)).length,
        serverError: failures.some((row) => has(row, Trait.mayCreate)),
        unexpected: unexpected.get(first.client) ?? [],
      };
      const namespace = namespaceOf(first);
      // The table of failed writes leaves out a few 404s on an object that is there at some time.
      const missesCount = mayBeLoop(failures.filter(isMiss)) || !wasThere;
      const writes = own.filter((row) => isJudged(row) || has(row, Trait.landed));
      for (const [at, row] of writes.entries()) {
        if (!isJudged(row) || (isMiss(row) && !missesCount)) continue;
        const cause = causeOf(row);
        const ofCause = (row.name !== 0 && needsByCause.get(cause)) || [];
        const needs = ofCause.filter(({ screen }) => !screen || PASSES[screen](row, around));
        // A write into a Namespace that is being deleted is routine, where any other would count as resolved.
        const change = lastBefore(namespace, row.end);
        const resolved = row.name !== 0 && (settled.has(row) || cause === 'already-exists');
        if (needs.length === 0 && (component || (resolved && (!change || isCreate(change))))) continue;
        const next = writes[at + 1];
        open.push({ row, needs, repeated: next?.kind === row.kind && next.start - row.end <= window });
      }
    }
  }
  return open;
}
