/** Pieces of SQL that every engine spells alike. */
import { groupBy } from '../audit/collections.js';
import type { Dialect } from './dialects.js';

/** The named queries of a WITH clause, in order. Each may read those before it. */
export type Steps = Record<string, string>;

export const anyOf = (conditions: readonly string[]) =>
  conditions.length === 0 ? 'FALSE' : `(${conditions.join(' OR ')})`;
export const allOf = (conditions: readonly string[]) =>
  conditions.length === 0 ? 'TRUE' : `(${conditions.join(' AND ')})`;

/** Joins SQL texts with line breaks. None of them may be null. */
export const joined = (...texts: string[]) => `CONCAT(${texts.join(', CHR(10), ')})`;

export const indented = (sql: string) => sql.replace(/^/gm, '  ');

export function select(columns: Record<string, string>, ...rest: string[]): string {
  const list = Object.entries(columns).map(([name, value]) => (name === value ? name : `${value} AS ${name}`));
  return ['SELECT', indented(list.join(',\n')), ...rest].join('\n');
}

/** Columns for `select` that are passed on as they are. `names` has a space between each two. */
export const unchanged = (names: string) => Object.fromEntries(names.split(' ').map((name) => [name, name]));

/**
 * Turns each row of `from` into one row for each branch whose `when` holds. A column that a branch does not set gets its
 * value from `otherwise`. A UNION would be plainer, but engines scan the table again for each of its parts.
 */
export function rowPerBranch<Column extends string>(
  sql: Dialect,
  from: string,
  shared: Record<string, string>,
  branches: Record<string, { when: string } & Partial<Record<NoInfer<Column>, string>>>,
  otherwise: Record<Column, string>,
): string {
  const all = Object.values(branches).map((branch, number) => ({ branch, number }));
  const choice = (column: Column | 'when', fallback: string) => {
    const cases = [...groupBy(all, ({ branch }) => branch[column])].flatMap(([value, same]) =>
      value === undefined ? [] : `  WHEN branch IN (${same.map(({ number }) => number).join(', ')}) THEN ${value}`,
    );
    return ['CASE', ...cases, `  ELSE ${fallback}`, 'END'].join('\n');
  };
  const columns = Object.entries<string>(otherwise).map(([name, value]) => [name, choice(name as Column, value)]);
  return select(
    { ...shared, ...Object.fromEntries(columns) },
    `FROM ${from}`,
    sql.each(sql.array(all.map(({ number }) => String(number))), 'branch'),
    `WHERE ${choice('when', 'FALSE')}`,
  );
}
