/** Finds exports that stop short: a page says that the query matched more, and no other page holds the rest. */
import { groupBy } from '../../audit/collections.js';
import type { Gap } from '../../audit/gap.js';
import { fields, integer, text } from '../../records/json.js';
import { count, digits } from '../../text/counts.js';
import { SECOND } from '../../text/time.js';
import type { Page } from './pages.js';

export interface FilePage extends Page {
  file: string;
  cluster: string | undefined;
}

/** How far out of order the records of a sorted page may be. A log store sorts by when it received them. */
const DISORDER = 10 * SECOND;

const hasRecords = ({ earliest, latest }: Page) => earliest <= latest;
const rowsOf = (pages: Page[]) => pages.reduce((sum, { rows }) => sum + rows, 0);
const hasToken = ({ markers }: Page) => Boolean(markers.nextToken || markers.NextToken || markers.nextPageToken);

/** Undefined for an unsorted page, whose missing records may be from any time. */
function orderOf({ form, sorted, backward, forward }: Page): 'oldest-first' | 'newest-first' | undefined {
  if ((form === 'hits' && !sorted) || Math.min(backward, forward) > DISORDER) return undefined;
  return forward > 2 * backward ? 'oldest-first' : backward > 2 * forward ? 'newest-first' : undefined;
}

function totalOf({ form, markers }: Page): number {
  if (form === 'hits') return integer(fields(markers.total).value ?? markers.total);
  return form === 'results' ? integer(fields(markers.statistics).recordsMatched) : 0;
}

/** A query that did not finish may lack any record, however its rows are sorted. */
function failureOf({ form, markers }: Page): string | undefined {
  const failedShards = integer(fields(markers._shards).failed);
  const status = text(markers.status);
  if (markers.timed_out === true) return 'the search timed out';
  if (markers.terminated_early === true) return 'the search was terminated early';
  if (failedShards > 0) return `the search failed on ${count(failedShards, 'shard')}`;
  if (form === 'tables' && markers.error) return 'the query returned only part of its result (PartialError)';
  if (form !== 'results' || !/^(Scheduled|Running|Failed|Cancelled|Timeout|Unknown)$/.test(status)) return undefined;
  return `the query's status is ${status}, not Complete`;
}

/** The pages of one response format, which may be the successive pages of one query. */
class PagesOfOneForm {
  readonly #all: FilePage[];
  readonly #byTotal: Map<number, FilePage[]>;
  readonly #earliest: number;
  readonly #latest: number;
  /** The pages that have no token for a next page. */
  readonly #final: FilePage[];

  constructor(pages: FilePage[]) {
    this.#all = pages;
    this.#byTotal = groupBy(pages, totalOf);
    this.#earliest = pages.reduce((time, { earliest }) => Math.min(time, earliest), Infinity);
    this.#latest = pages.reduce((time, { latest }) => Math.max(time, latest), -Infinity);
    this.#final = pages.filter((page) => page.closed && !hasToken(page) && !('nextForwardToken' in page.markers));
  }

  #lacksNextPage(page: Page): boolean {
    if (!hasToken(page) || this.#final.some((other) => !hasRecords(other))) return false;
    const order = orderOf(page);
    if (!order) return this.#final.length === 0;
    return order === 'oldest-first' ? page.latest === this.#latest : page.earliest === this.#earliest;
  }

  /** Whether another page is the same query, run again from where this one ends. */
  #isResumed(page: Page): boolean {
    const order = orderOf(page);
    const resumes = (other: Page) =>
      order === 'oldest-first'
        ? other.latest > page.latest && (other.earliest <= page.latest || totalOf(other) === totalOf(page) - page.rows)
        : other.earliest < page.earliest &&
          (other.latest >= page.earliest || totalOf(other) === totalOf(page) - page.rows);
    return order !== undefined && this.#all.some((other) => totalOf(other) !== totalOf(page) && resumes(other));
  }

  /** Each sign that records are missing, with the pages that show it. */
  *cuts(): Iterable<[reason: string, pages: FilePage[]]> {
    const counted = [...(this.#byTotal.get(0) ?? [])];
    const short: [number, FilePage[]][] = [];
    for (const [total, pages] of this.#byTotal) {
      const rows = rowsOf(pages);
      const atLeast = pages.some(({ markers }) => fields(markers.total).relation === 'gte');
      // Paging past a lower bound has reached the end when a page comes back short.
      const ended = rows > total && pages.some((page) => page.rows !== pages[0]?.rows);
      if (atLeast && !ended) yield [`it holds ${digits(rows)} of more than ${count(total, 'match', 'matches')}`, pages];
      else if (rows < total && !pages.some((page) => this.#isResumed(page))) short.push([total, pages]);
    }
    // The total grows between the pages of a live index, and later pages need not ask for it.
    const together = rowsOf([...counted, ...short.flatMap(([, pages]) => pages)]);
    if (together !== Math.max(...short.map(([total]) => total))) {
      for (const [total, pages] of short) {
        yield [`it holds ${digits(rowsOf(pages))} of the ${digits(total)} records that the query matched`, pages];
      }
    }
    const unfollowed = counted.filter((page) => this.#lacksNextPage(page));
    const ordered = unfollowed.filter(orderOf);
    const last =
      ordered.length > 0 && unfollowed.every((page) => orderOf(page) || page.rows < 2) ? ordered : unfollowed;
    if (last.length > 0) yield ['it ends with a page token, and the next page is not in the input', last];
  }
}

function gapBeyond(reason: string, pages: FilePage[], anywhere: boolean): Gap {
  const filled = pages.filter(hasRecords).sort((a, b) => a.latest - b.latest);
  const orders = new Set(filled.filter(({ rows }) => rows > 1).map(orderOf));
  const [order] = anywhere || orders.size !== 1 ? [] : orders;
  const page = (order === 'newest-first' ? filled[0] : filled.at(-1)) ?? (pages[0] as FilePage);
  return {
    kind: 'cut-export',
    reason,
    source: { file: page.file, line: page.line },
    cluster: page.cluster,
    from: order === 'oldest-first' ? page.latest - page.backward : -Infinity,
    to: order === 'newest-first' ? page.earliest + page.forward : Infinity,
  };
}

export function cutExports(pages: FilePage[]): Gap[] {
  const gaps: Gap[] = [];
  const distinct = new Map<unknown, FilePage>();
  for (const page of pages) {
    const failure = failureOf(page);
    if (failure) gaps.push(gapBeyond(failure, [page], true));
    // A page that was given twice counts once.
    else distinct.set(hasRecords(page) ? JSON.stringify({ ...page, file: '', line: 0 }) : page, page);
  }
  for (const ofForm of groupBy([...distinct.values()], ({ form }) => form).values()) {
    const clusters = groupBy(ofForm.filter(hasRecords), ({ cluster }) => cluster);
    const empty = ofForm.filter((page) => !hasRecords(page));
    for (const ofCluster of clusters.size > 0 ? clusters.values() : [[]]) {
      for (const [reason, cut] of new PagesOfOneForm([...ofCluster, ...empty]).cuts())
        gaps.push(gapBeyond(reason, cut, false));
    }
  }
  return gaps;
}
