import { MINUTE } from '../text/time.js';
import { indented, select } from './clauses.js';
import { classesOf } from './conditions.js';
import { resultRows } from './result.js';
import type { Table, TimeRange } from './table.js';
import { type Question, wantedKeys } from './wanted.js';

export interface Query extends Question {
  range: TimeRange;
}

/** Read beyond both ends of a time range, besides the window. A released port can stay taken for ten minutes. */
const MARGIN = 15 * MINUTE;

/** One statement that scans the table twice, and whose one column is the slice of the log that the rules need. */
export function statementFor(table: Table, query: Query): string {
  const { sql } = table;
  const { range, window } = query;
  const { result, ...steps } = {
    ...table.steps({ from: Math.floor(range.from - window - MARGIN), to: Math.ceil(range.to + window + MARGIN) }),
    classified: select({ '*': '*', ...classesOf(sql, query.also?.patterns ?? []) }, 'FROM records'),
    ...wantedKeys(sql, query),
    ...resultRows(sql),
  } as Record<string, string>;
  const named = Object.entries(steps).map(([name, step]) => `${name} AS (\n${indented(step)}\n)`);
  return `WITH ${named.join(',\n')}\n${result}`;
}
