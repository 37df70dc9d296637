/** Conditions on a partition key that starts with the date, by which Trino and Athena skip the days outside a range. */

import { TRINO as sql } from './dialects.js';
import { HOUR } from './keys.js';
import { dateOf, onDays, type TimeRange } from './table.js';

const SEPARATORS = ['-', '/', ''];

/**
 * A metastore, and Athena's partition projection, are told only of comparisons between the key itself and a constant.
 * The key's spelling is not known, so these rule out the unwanted days of a year in each. The spellings sort apart
 * within a year, so what rules out days in one rules out none in another.
 */
function comparisons(key: string, { from, to }: TimeRange): string[] {
  const outside = (first: string[], end: string[]) =>
    SEPARATORS.map((by) => `(${key} < ${sql.string(first.join(by))} OR ${key} >= ${sql.string(end.join(by))})`);
  const notBefore = ([year, month, day]: ReturnType<typeof dateOf>) => [
    `${key} >= ${sql.string(year)}`,
    ...outside([year, '01', '01'], [year, month, day]),
  ];
  const before = ([year, month, day]: ReturnType<typeof dateOf>) => [
    `${key} < ${sql.string(`${year}~`)}`,
    ...outside([year, month, day], [year, '13']),
  ];
  return [
    ...(Number.isFinite(from) ? notBefore(dateOf(from)) : []),
    ...(Number.isFinite(to) ? before(dateOf(to + 24 * HOUR)) : []),
  ];
}

/** `column` is quoted. Planners drop the cast of a text. A key in any other spelling is compared by its digits. */
export function inPartitions(column: string, range: TimeRange): string[] {
  const key = sql.text(column);
  return [...comparisons(key, range), ...onDays(sql, `substr(regexp_replace(${key}, '\\D'), 1, 8)`, range)];
}
