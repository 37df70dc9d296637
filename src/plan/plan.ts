/** Decides which records the rules need, from the rows of a whole log. sql/wanted.ts is the same decision as SQL. */
import { firstAfter, groupsOf, isWithin, joinedSpans, repeatedAmong, type Span } from '../audit/collections.js';
import { CANDIDATE_TRAITS, fits, hashCreator, isCreatorsWrite, mayFit, surplusSpans } from './candidates.js';
import { contextOf, wants } from './context.js';
import { AlikeGroups, type AlikeRows, Batches } from './groups.js';
import { candidatesOf, type Needs } from './needs.js';
import {
  byStart,
  causeOf,
  copyOf,
  has,
  hasAny,
  hashCollection,
  hashNamespace,
  hashObject,
  hashPair,
  hashUnnamed,
  NAMESPACES,
  type Row,
  type Rows,
  SERVICES,
  Trait,
} from './row.js';
import { isJudged, type OpenFailure, openFailures, type RowsByObject } from './screens.js';
import { contextOfLives, shortLivesIn } from './short-lives.js';

export interface PlanOptions {
  needs: readonly Needs[];
  /** In microseconds. */
  window: number;
  /** Whether a failed write that no rule can fire on is only counted. If not, every one is read with its object. */
  screened: boolean;
  /** Whether those that are counted are told apart by namespace and name, as a filter on them needs. */
  countsByName: boolean;
}

/** `objects`: every request on each object that it has. `namespaces`: the writes in stretches of a namespace's time. */
export type BatchKind = 'objects' | 'namespaces';

/** Rows by their numbers. */
export interface Plan {
  /** The failed writes that are read, every request on their objects, and the writes that made or emptied their Namespaces. */
  events: number[];
  /** What else rules look at around those. */
  context: number[];
  /** The refusals that are not among `events`. */
  counted: AlikeRows[];
  /** The writes that contended for a quota, with those refused or not. */
  quotaWrites: AlikeRows[];
  /** The requests whose bodies the candidates need. */
  batches: { of: BatchKind; rows: number[] }[];
}

/** Two passes over the rows: where something may have happened, and then all that happened there. */
function gather(rows: Rows) {
  const failing = new Set<number>();
  const objects = new Map<number, Row[]>();
  const creators = new Map<number, Row[]>();
  const auditIDs: number[] = [];
  const seen = new Set<number>();
  const keep = (object: number) => objects.has(object) || objects.set(object, []);
  rows.each({ traits: Trait.failedWrite | Trait.nameless | CANDIDATE_TRAITS }, (row) => {
    const object = hashObject(row);
    if (has(row, Trait.failedWrite)) auditIDs.push(row.auditID);
    if (has(row, Trait.nameless) && isCreatorsWrite(row)) {
      creators.set(hashCreator(row), []);
      keep(hashNamespace(row));
    }
    if (isJudged(row)) {
      failing.add(object);
      keep(hashUnnamed(row));
    } else if (!mayFit(row, object, seen)) return;
    keep(object);
    keep(hashNamespace(row));
  });
  rows.each({ objects: objects.keys(), traits: creators.size > 0 ? Trait.nameless | Trait.delete : 0 }, (row) => {
    if (isCreatorsWrite(row)) creators.get(hashCreator(row))?.push(copyOf(row));
    const telling = row.name === 0 ? Trait.failedWrite | Trait.deleteCollection : Trait.write | Trait.missed;
    if (hasAny(row, telling)) objects.get(hashObject(row))?.push(copyOf(row));
  });
  for (const own of objects.values()) if (own.length > 1) own.sort(byStart);
  return { failing, objects, creators, repeatedIDs: repeatedAmong(auditIDs) };
}

/** The failed writes that no screen can clear, whatever their own object's rows show. */
function unscreenable(objects: RowsByObject, failing: Set<number>, open: OpenFailure[], repeatedIDs: Set<number>) {
  const onQuota = open.filter((failure) => wants(failure, 'quota-rivals')).map(({ row }) => row);
  const hashQuota = (row: Row) => (has(row, Trait.clusterQuota) ? 0 : row.namespace);
  const quotas = new Set(onQuota.map(hashQuota));
  // The table of failed writes says when refused creates used a quota up.
  const full = new Set(open.flatMap(({ row }) => (causeOf(row) === 'quota-exceeded' ? hashCollection(row) : [])));
  const failures: Row[] = [];
  for (const object of failing) {
    const rows = objects.get(object) ?? [];
    const collides = rows.some(({ name, namespace }) => name !== rows[0]?.name || namespace !== rows[0].namespace);
    for (const row of rows.filter(isJudged)) {
      const cause = causeOf(row);
      const rival = cause === 'quota-conflict' && quotas.has(hashQuota(row));
      const duplicate = cause === 'already-exists' && full.has(hashCollection(row));
      if (rival) onQuota.push(row);
      // Any Service may be read as the holder of a port, and only parsing tells copies of one request apart.
      if (rival || duplicate || collides || row.resource === SERVICES || repeatedIDs.has(row.auditID))
        failures.push(row);
    }
  }
  const storms = groupsOf(onQuota, hashQuota).map(
    (rows): Span => [
      rows.reduce((time, { start }) => Math.min(time, start), Infinity),
      rows.reduce((time, { end }) => Math.max(time, end), 0),
    ],
  );
  return { failures, storms, quotaScopes: new Set(onQuota.map(hashCollection)) };
}

/** `received` says whether the log has the stage RequestReceived. */
export function planOf(rows: Rows, { needs, window, screened, countsByName }: PlanOptions, received: boolean): Plan {
  const { failing, objects, creators, repeatedIDs } = gather(rows);
  const open = openFailures(objects, failing, needs, window);
  const { failures, storms, quotaScopes } = unscreenable(objects, failing, open, repeatedIDs);
  const read = screened
    ? [...open.map(({ row }) => row), ...failures]
    : [...failing].flatMap((object) => objects.get(object)?.filter(isJudged) ?? []);

  const followed = new Set(read.map(hashObject));
  const collections = new Set(read.map(hashUnnamed));
  const namespaces = new Set(read.map(hashNamespace));
  // On GKE, only the reads before a patch show whether it made the Namespace.
  const mayBeApplied = (row: Row) => has(row, Trait.patch | Trait.mayCreate);
  for (const namespace of namespaces) if (objects.get(namespace)?.some(mayBeApplied)) followed.add(namespace);

  const candidates = candidatesOf(needs);
  const withBodies = new Set<number>();
  const deletedNamespaces = new Set<number>();
  const noteNamespace = (namespace: number) => {
    if (objects.get(namespace)?.some((row) => has(row, Trait.delete))) deletedNamespaces.add(namespace);
  };
  for (const [object, own] of objects) {
    if (!own[0]?.name || !candidates.some((candidate) => fits(candidate, own))) continue;
    withBodies.add(object);
    noteNamespace(hashNamespace(own[0]));
  }
  const shortLived = candidates.filter((candidate) => candidate.kind === 'short-lived');
  const aroundLives = contextOfLives(
    [...withBodies].flatMap((object) => shortLived.flatMap((one) => shortLivesIn(objects.get(object) ?? [], one))),
  );
  const surplus = surplusSpans(creators.values(), candidates);
  for (const name of surplus.keys()) noteNamespace(hashObject({ resource: NAMESPACES, namespace: 0, name }));

  const isEvent = (row: Row, object: number): boolean => {
    if (
      has(row, Trait.failedWrite) &&
      !isJudged(row) &&
      (repeatedIDs.has(row.auditID) || (!screened && !has(row, Trait.routine)))
    )
      return true;
    if (row.name !== 0)
      return has(row, Trait.answered) && (followed.has(object) || (has(row, Trait.landed) && namespaces.has(object)));
    return (
      has(row, Trait.write) &&
      (has(row, Trait.deleteCollection) ? collections.has(object) : isJudged(row) && followed.has(object))
    );
  };
  const [events, context]: [number[], number[]] = [[], []];
  const [counted, quotaWrites] = [new AlikeGroups(), new AlikeGroups()];
  const [ofObjects, ofNamespaces] = [new Batches(), new Batches()];
  const around = contextOf(open, window, received);
  const filter = {
    objects: [followed, collections, namespaces, withBodies, deletedNamespaces].flatMap((set) => [...set]),
    traits: Trait.failedWrite,
    during: joinedSpans([around.spans, aroundLives.spans, storms, ...surplus.values()].flat()),
  };
  rows.each(filter, (row) => {
    const object = hashObject(row);
    if (isEvent(row, object)) events.push(row.number);
    else {
      if (has(row, Trait.refusal)) counted.add(row, countsByName ? object : 0, row.traits & Trait.byComponent);
      if (around.has(row) || aroundLives.has(row) || (has(row, Trait.landed) && deletedNamespaces.has(object)))
        context.push(row.number);
    }
    if (has(row, Trait.answered) && withBodies.has(object)) ofObjects.add(object, row);
    if (!has(row, Trait.write)) return;
    if (!hasAny(row, Trait.subresource | Trait.dryRun) && quotaScopes.has(hashCollection(row)))
      quotaWrites.add(row, row.namespace, 0);
    const spans = surplus.get(row.namespace);
    if (isWithin(spans, row.end))
      ofNamespaces.add(
        hashPair(
          row.namespace,
          firstAfter(spans ?? [], row.end, ([from]) => from),
        ),
        row,
      );
  });
  return {
    events,
    context,
    counted: counted.all,
    quotaWrites: quotaWrites.all,
    batches: [
      ...ofObjects.all.map((rows) => ({ of: 'objects' as const, rows })),
      ...ofNamespaces.all.map((rows) => ({ of: 'namespaces' as const, rows })),
    ],
  };
}
