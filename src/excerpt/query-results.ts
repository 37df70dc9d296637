/** What the rows of a query's result say only when they are all together, in however many files they came. */
import { groupBy } from '../audit/collections.js';
import { KubemortemError } from '../audit/error.js';
import type { Gap } from '../audit/gap.js';
import type { Activity, Survey } from '../audit/survey.js';
import type { RecordFacts } from '../read/files/surveyor.js';
import { count } from '../text/counts.js';

type Parts = Survey['slices'];

const sumOf = (parts: Parts, key: 'rows' | 'declaredRows' | 'records') =>
  parts.reduce((sum, part) => sum + part[key], 0);

/** Consoles export only so many rows, and do not say so. Too many can hide a shortfall, as when pages overlap. */
function shortfallOf(parts: Parts, file: string): Gap[] {
  const [held, declared] = [sumOf(parts, 'rows'), sumOf(parts, 'declaredRows')];
  if (held === declared) return [];
  const reason =
    declared === 0
      ? "it is part of a query's result, without the row that says how long that is"
      : `the query returned ${count(declared, 'row')}, and the export holds ${count(held, 'row')}`;
  return [{ kind: 'cut-export', reason, source: { file, line: 1 }, cluster: undefined, from: -Infinity, to: Infinity }];
}

/** An engine does not know a row's neighbours, so damage with no time of its own may be anywhere in its file. */
function narrowed(gap: Gap, file: readonly Activity[] | undefined): Gap {
  if (!file || Number.isFinite(gap.from)) return gap;
  const from = file.reduce((time, { earliest }) => Math.min(time, earliest), Infinity);
  return { ...gap, from, to: file.reduce((time, { latest }) => Math.max(time, latest), -Infinity) };
}

/** Makes the facts those of the log that the engine read. */
export function withQueryResults(facts: RecordFacts): RecordFacts {
  const survey = { ...facts, slices: facts.slices.map((slice) => ({ ...slice })) };
  const parts = survey.slices.filter(({ rows }) => rows > 0);
  const last = parts.at(-1);
  if (!last) return facts;
  const activity = groupBy(
    parts.flatMap((part) => part.activity),
    ({ file }) => file,
  );
  for (const part of parts) part.gaps = part.gaps.map((gap) => narrowed(gap, activity.get(gap.source.file)));
  last.gaps = [...last.gaps, ...shortfallOf(parts, last.file)];
  // Where the rows that tell of a cluster's activity were cut off, its records are all there is to go by.
  const told = new Set([...activity.values()].flat().map(({ cluster }) => cluster));
  const files = new Set(parts.map(({ file }) => file));
  last.activity = [
    ...last.activity,
    ...survey.activity.filter(({ file, cluster }) => files.has(file) && !told.has(cluster)),
  ];
  if (told.size === 0 && survey.activity.length === 0) {
    const unread = parts.flatMap(({ gaps }) => gaps).find(({ kind }) => kind === 'unread');
    throw new KubemortemError(
      `no audit record in ${last.file}, as the query read it`,
      unread
        ? `${unread.source.file} was not read: ${unread.reason}.`
        : 'Check the table and the time that were asked for; docs/engines.md has the layouts that are read.',
    );
  }
  survey.received ||= parts.some(({ received }) => received);
  survey.logged = [...survey.logged, ...parts.flatMap(({ logged }) => logged ?? [])];
  for (const key of ['users', 'namespaces'] as const) {
    survey[key] = [...new Set([survey, ...parts].flatMap((part) => part[key]))];
  }
  return survey;
}

/** How many records a file stands for, beyond those that it holds. */
export function recordsLeftOut({ slices }: Survey, file: string): number {
  const parts = slices.filter((slice) => slice.file === file);
  return sumOf(parts, 'records') - sumOf(parts, 'rows');
}
