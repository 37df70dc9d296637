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
const isCreate = (row: Row) => has(row, Trait.create | Trait.landed);

/** Failures on routine targets and in dry runs are only ever counted. */
export const isJudged = (row: Row) => has(row, Trait.failedWrite) && !hasAny(row, Trait.routine | Trait.dryRun);

/** A patch with a body may be an apply that put the old content back, and rows know no subresource but the status. */
function rowsCanShowRetry(failure: Row): boolean {
  return (
    has(failure, Trait.subresource) === has(failure, Trait.status) && !has(failure, Trait.patch | Trait.hasRequest)
  );
}

/** Adds the failures after which the client sent only the same write until it landed. `own` are its rows on one object. */
function addRetried(own: readonly Row[], window: number, retried: Set<Row>): void {
  let landed: Row | undefined;
  let kind: number | undefined;
  for (let at = own.length - 1; at >= 0; at--) {
    const row = own[at] as Row;
    if (has(row, Trait.edit) || isCreate(row)) {
      landed = row;
      kind = undefined;
    }
    if (!landed || !isJudged(row)) continue;
    kind ??= row.kind;
    const follows = landed.start > row.start && landed.start >= row.end && landed.start - row.end <= window;
    const sameWrite = ((landed.traits ^ row.traits) & SAME_WRITE) === 0;
    if (row.kind !== kind) landed = undefined;
    else if (follows && sameWrite && rowsCanShowRetry(row)) retried.add(row);
  }
}

/** What the screens ask about one client's failed writes to one object. Each list is in time order. */
interface Surroundings {
  retried: ReadonlySet<Row>;
  window: number;
  /** By anyone: the writes that made the object or may have, its deletes, and the deletecollections around it. */
  creates: Row[];
  deletes: Row[];
  sweeps: Row[];
  /** By this client: its rows that made the object or may have, and its gets that missed it. */
  ownCreates: Row[];
  misses: number;
  serverError: boolean;
  /** This client's failed writes to any object that did not plainly land, and that a handler does not expect. */
  unexpected: Row[];
}

const PASSES: Record<Screen, (failure: Row, around: Surroundings) => boolean> = {
  'not-retried': (failure, { retried }) => !retried.has(failure),
  'unexplained-patch': (failure, { retried }) => has(failure, Trait.patch | Trait.noMessage) && !retried.has(failure),
  'after-delete'({ start }, { creates, deletes, sweeps }) {
    const deleted = Math.max(lastBefore(deletes, start)?.start ?? -1, lastBefore(sweeps, start)?.start ?? -1);
    const created = lastBefore(creates, start);
    return deleted >= 0 && !(created && isCreate(created) && created.start > deleted);
  },
  'near-create'(failure, { creates, misses }) {
    const mayBeTwoRuns = has(failure, Trait.byTool) || misses > 1;
    for (let at = firstAfter(creates, failure.end + SKEW, startOf) - 1; at >= 0; at--) {
      const create = creates[at] as Row;
      const byAnother = mayBeTwoRuns || create.client !== failure.client || create.end + SKEW > failure.start;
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

/** Only a loop of Kubernetes' own components is ever judged. */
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

  const retried = new Set<Row>();
  const unexpected = new Map<number, Row[]>();
  const histories = Array.from(failing, (object) => {
    const rows = objects.get(object) ?? [];
    const clients = groupsOf(rows, ({ client }) => client);
    if (rows[0]?.name !== 0) for (const own of clients) addRetried(own, window, retried);
    for (const row of rows) {
      if (isJudged(row) && !retried.has(row) && !EXPECTED_CAUSES.has(causeOf(row)))
        computedOnce(unexpected, row.client, () => []).push(row);
    }
    return { rows, clients };
  });
  for (const rows of unexpected.values()) rows.sort(byStart);

  const [sweepsOf, livesOf] = [new Map<number, Row[]>(), new Map<number, Row[]>()];
  const among = (known: Map<number, Row[]>, object: number, fits: (row: Row) => boolean) =>
    computedOnce(known, object, () => objects.get(object)?.filter(fits) ?? []);
  const open: OpenFailure[] = [];
  for (const { rows, clients } of histories) {
    const creates = rows.filter((row) => has(row, Trait.mayCreate | Trait.landed));
    const deletes = rows.filter((row) => has(row, Trait.delete));
    for (const own of clients) {
      const failures = own.filter(isJudged);
      const [first] = failures;
      const component = first !== undefined && has(first, Trait.byComponent);
      if (!first || (component && (first.name === 0 || !mayBeLoop(failures)))) continue;
      const around = {
        ...{ retried, window, creates, deletes },
        sweeps: among(sweepsOf, hashUnnamed(first), (row) => has(row, Trait.deleteCollection | Trait.landed)),
        ownCreates: own.filter((row) => has(row, Trait.mayCreate | Trait.landed)),
        misses: own.filter((row) => has(row, Trait.missed)).length,
        serverError: failures.some((row) => has(row, Trait.mayCreate)),
        unexpected: unexpected.get(first.client) ?? [],
      };
      const namespace = among(livesOf, hashNamespace(first), (row) => has(row, Trait.delete) || isCreate(row));
      const writes = own.filter((row) => isJudged(row) || has(row, Trait.landed));
      for (const [at, row] of writes.entries()) {
        if (!isJudged(row)) continue;
        const cause = causeOf(row);
        const ofCause = (row.name !== 0 && needsByCause.get(cause)) || [];
        const needs = ofCause.filter(({ screen }) => !screen || PASSES[screen](row, around));
        // A write into a Namespace that is being deleted is routine, where any other would count as resolved.
        const change = lastBefore(namespace, row.end);
        const resolved = row.name !== 0 && (retried.has(row) || cause === 'already-exists');
        if (needs.length === 0 && (component || (resolved && (!change || isCreate(change))))) continue;
        const next = writes[at + 1];
        open.push({ row, needs, repeated: next?.kind === row.kind && next.start - row.end <= window });
      }
    }
  }
  return open;
}
