/** Pieces of SQL that every engine spells alike. */
import { groupBy } from '../audit/collections.js';
import type { Dialect } from './dialects.js';

/** Named queries, each of which reads those before it. */
export type Steps = Record<string, string>;

export const anyOf = (conditions: readonly string[]) =>
  conditions.length === 0 ? 'FALSE' : `(${conditions.join(' OR ')})`;
export const allOf = (conditions: readonly string[]) =>
  conditions.length === 0 ? 'TRUE' : `(${conditions.join(' AND ')})`;

/** Texts, none of them null, joined by line breaks. */
export const joined = (...texts: string[]) => `CONCAT(${texts.join(', CHR(10), ')})`;

export const indented = (sql: string) => sql.replace(/^/gm, '  ');

export function select(columns: Record<string, string>, ...rest: string[]): string {
  const list = Object.entries(columns).map(([name, value]) => (name === value ? name : `${value} AS ${name}`));
  return ['SELECT', indented(list.join(',\n')), ...rest].join('\n');
}

/** Columns that are passed on as they are. */
export const kept = (names: string) => Object.fromEntries(names.split(' ').map((name) => [name, name]));

/**
 * Makes a row for each branch whose `when` holds. A union would be plainer, but engines scan the table again for each
 * of its parts.
 */
export function branched<Column extends string>(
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
