/** Finds the objects, and the stretches of a namespace, that the candidates of needs.ts stand for. */
import { computedOnce, during, groupsOf, joinedSpans, type Span } from '../audit/collections.js';
import { SKEW } from '../audit/timing.js';
import { SECOND } from '../text/time.js';
import type { Candidate } from './needs.js';
import { causeOf, has, hasAny, hashCollection, hashPair, type Row, Trait } from './row.js';
import { mayBeCollection, shortLivesIn } from './short-lives.js';

const endOf = ({ end }: Row) => end;
const byEnd = (a: Row, b: Row) => a.end - b.end;
const byClient = (row: Row, traits: number) => has(row, traits) && !has(row, Trait.byComponent);
const countOf = (rows: Row[], fits: (row: Row) => boolean) => rows.reduce((sum, row) => sum + Number(fits(row)), 0);

/** Whether one of the `later` writes comes this soon after another client's edit. Both are in the order of their ends. */
function followsAnother(edits: Row[], later: Row[], seconds: number): boolean {
  let [latest, latestOfAnother]: (Row | undefined)[] = [];
  let next = 0;
  return later.some((write) => {
    // Writes that overlap are logged in either order.
    for (let rival = edits[next]; rival && rival.end - SKEW <= write.end; rival = edits[++next]) {
      if (rival.client !== latest?.client) latestOfAnother = latest;
      latest = rival;
    }
    const rival = latest?.client === write.client ? latestOfAnother : latest;
    return rival !== undefined && write.start - rival.end <= seconds * SECOND;
  });
}

function mayOverwrite(rows: Row[]): boolean {
  const deleters = new Set(rows.flatMap((row) => (has(row, Trait.delete) ? row.client : [])));
  const overwrites = (row: Row) =>
    byClient(row, Trait.hasResponse | Trait.landed) &&
    !has(row, Trait.subresource) &&
    (has(row, Trait.edit) || (has(row, Trait.create) && deleters.has(row.client)));
  const edits = rows.filter((row) => has(row, Trait.edit) && !has(row, Trait.status));
  return followsAnother(edits.sort(byEnd), rows.filter(overwrites).sort(byEnd), Infinity);
}

function mayAlternate(rows: Row[], seconds: number, times: number): boolean {
  const edits = rows.filter((row) => has(row, Trait.edit)).sort(byEnd);
  if (countOf(edits, (edit) => has(edit, Trait.byTool)) >= 2 * times) return true;
  // A user's runs of a tool are one side, in whichever pods.
  const sides = groupsOf(edits, (edit) => (has(edit, Trait.byTool) ? edit.user : edit.client));
  return (
    countOf(edits, (edit) => !has(edit, Trait.byComponent)) >= times &&
    sides.some(({ length }) => length >= times && edits.length - length >= times) &&
    followsAnother(edits, edits, seconds)
  );
}

function mayBeAbandoned(rows: Row[]): boolean {
  const isStale = (row: Row) => byClient(row, Trait.hasRequest) && causeOf(row) === 'stale-version';
  if (!rows.some(isStale)) return false;
  const last = new Map<number, Row>();
  for (const row of rows) {
    if (hasAny(row, Trait.subresource | Trait.dryRun | Trait.routine) || has(row, Trait.delete)) continue;
    if (isStale(row) || has(row, Trait.landed)) last.set(row.client, row);
  }
  return [...last.values()].some(isStale);
}

/** `rows` are the writes to one object, and the gets that missed it. */
export function fits(candidate: Candidate, rows: Row[]): boolean {
  switch (candidate.kind) {
    case 'overwritten':
      return mayOverwrite(rows);
    case 'contested':
      return mayAlternate(rows, candidate.seconds, candidate.times);
    case 'terminating':
      return rows.some((row) => byClient(row, Trait.edit | Trait.terminating));
    case 'recreated':
      return (
        countOf(rows, (row) => has(row, Trait.delete)) >= candidate.times &&
        countOf(rows, (row) => byClient(row, Trait.mayCreate)) >= candidate.times
      );
    case 'abandoned':
      return mayBeAbandoned(rows);
    case 'short-lived':
      return shortLivesIn(rows, candidate).length > 0;
    case 'missed':
      return (
        countOf(rows, (row) => byClient(row, Trait.missed)) >= candidate.times &&
        rows.some((row) => byClient(row, Trait.landed))
      );
    case 'surplus':
      return false;
  }
}

/** The traits that `mayFit` looks at. */
export const CANDIDATE_TRAITS = Trait.edit | Trait.delete | Trait.missed;

/** Whether a row's object is worth keeping the rows of. `seen` is for this function's own notes. */
export function mayFit(row: Row, object: number, seen: Set<number>): boolean {
  if (has(row, Trait.edit)) return byClient(row, Trait.hasResponse);
  if (mayBeCollection(row)) return true;
  // Nearly every object is deleted or missed once.
  const counts = has(row, Trait.delete) || byClient(row, Trait.missed);
  const key = has(row, Trait.delete) ? object : -object;
  return counts && seen.size === seen.add(key).size;
}

/** Equal for one user's requests on one resource in one namespace. */
export const hashCreator = (row: Row) => hashPair(hashCollection(row), row.user);

export const isCreatorsWrite = (row: Row) => hasAny(row, Trait.nameless | Trait.delete) && !has(row, Trait.byComponent);

/** By namespace. Each of `creators` has the rows that are `isCreatorsWrite` for one `hashCreator`. */
export function surplusSpans(creators: Iterable<Row[]>, candidates: readonly Candidate[]): Map<number, Span[]> {
  const reach =
    Math.max(...candidates.map((one) => (one.kind === 'surplus' ? one.seconds : -Infinity))) * SECOND + SKEW;
  const spans = new Map<number, Span[]>();
  for (const rows of reach > 0 ? creators : []) {
    const creates = rows.filter((row) => has(row, Trait.nameless)).sort(byEnd);
    for (const { end, namespace } of rows.filter((row) => has(row, Trait.delete))) {
      const [first, last] = during(creates, end - reach, end + SKEW, endOf);
      if (last - first >= 2) computedOnce(spans, namespace, () => []).push([end - reach, end + reach]);
    }
  }
  return new Map(Array.from(spans, ([namespace, own]) => [namespace, joinedSpans(own)]));
}
