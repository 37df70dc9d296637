/** Finds the deletes that make an object a `short-lived` candidate, and the rows that may account for them. */
import { computedOnce, during, isWithin, joinedSpans, type Span } from '../audit/collections.js';
import { COLLECTOR_USERS } from '../audit/components.js';
import { OWNER_DELETED_WITHIN, SKEW } from '../audit/timing.js';
import { SECOND } from '../text/time.js';
import type { Candidate } from './needs.js';
import { has, hasAny, hashCollection, hashPair, hashText, type Row, Trait } from './row.js';

type ShortLived = Extract<Candidate, { kind: 'short-lived' }>;

export interface ShortLife {
  create: Row;
  deletion: Row;
}

const COLLECTORS = COLLECTOR_USERS.map(hashText);
const NOT_A_DELETE = Trait.create | Trait.update | Trait.patch | Trait.deleteCollection | Trait.failedWrite;

export const mayBeCollection = (row: Row) =>
  has(row, Trait.delete | Trait.byComponent) && COLLECTORS.includes(row.user);

/** `rows` are the writes to one object, in the order of their starts. On GKE, any patch may have made it. */
export function shortLivesIn(rows: readonly Row[], { seconds, predecessor }: ShortLived): ShortLife[] {
  const made = rows.findLastIndex((row) => has(row, Trait.mayCreate | Trait.landed) && !has(row, Trait.edit));
  const lives: ShortLife[] = [];
  const deletedBefore = ({ client }: Row, { create, deletion }: ShortLife) =>
    rows
      .slice(...during(rows, deletion.start - 2 * predecessor * SECOND, create.start, ({ start }) => start))
      .some((row) => row.client === client && has(row, Trait.write) && !hasAny(row, NOT_A_DELETE));
  let creates: Row[] = [];
  for (const row of rows.slice(Math.max(0, made))) {
    if (has(row, Trait.mayCreate | Trait.landed)) creates.push(row);
    if (!has(row, Trait.delete)) continue;
    const found = creates
      .filter((create) => row.start - create.end <= seconds * SECOND)
      .map((create) => ({ create, deletion: row }))
      .find(
        (life) =>
          (mayBeCollection(row) && !has(life.create, Trait.byComponent)) ||
          (hasAny(row, Trait.hasRequest | Trait.hasResponse) &&
            life.create.client !== row.client &&
            deletedBefore(row, life) &&
            deletedBefore(life.create, life)),
      );
    if (found) lives.push(found);
    creates = [];
  }
  return lives;
}

/** The writes that may have removed an owner, and the deleter's lists. Namespace 0 has what is cluster-scoped. */
export function contextOfLives(lives: readonly ShortLife[]) {
  const [meanwhile, lately, lists] = [new Map<number, Span[]>(), new Map<number, Span[]>(), new Map<number, Span[]>()];
  const hashLister = (row: Row) => hashPair(hashCollection(row), row.client);
  const add = (spans: Map<number, Span[]>, key: number, span: Span) => computedOnce(spans, key, () => []).push(span);
  for (const { create, deletion } of lives) {
    add(lists, hashLister(deletion), [create.start, deletion.end]);
    for (const namespace of new Set([create.namespace, 0])) {
      add(meanwhile, namespace, [create.start - SKEW, deletion.end]);
      if (mayBeCollection(deletion)) add(lately, namespace, [create.start - OWNER_DELETED_WITHIN, deletion.end]);
    }
  }
  const all = [meanwhile, lately, lists];
  for (const spans of all) for (const [key, own] of spans) spans.set(key, joinedSpans(own));
  return {
    spans: all.flatMap((spans) => [...spans.values()].flat()),
    has(row: Row): boolean {
      if (lives.length === 0) return false;
      if (!has(row, Trait.write)) return row.name === 0 && isWithin(lists.get(hashLister(row)), row.end);
      if (!has(row, Trait.landed) || hasAny(row, Trait.create | Trait.subresource)) return false;
      return (
        isWithin(meanwhile.get(row.namespace), row.end) ||
        (has(row, Trait.terminating) && isWithin(lately.get(row.namespace), row.end))
      );
    },
  };
}
