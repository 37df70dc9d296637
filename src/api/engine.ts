import { KubemortemError } from '../audit/error.js';
import { timeRangeOf } from '../findings/filters.js';
import { NEEDS } from '../rules/index.js';
import { bigQueryTable } from '../sql/bigquery-table.js';
import { resultStream, type TrinoTable } from '../sql/index.js';
import { type Query, statementFor } from '../sql/statement.js';
import type { Table } from '../sql/table.js';
import { PATH_COLUMN, trinoTable, USUAL_COLUMNS } from '../sql/trino-table.js';
import { MILLISECOND, SECOND } from '../text/time.js';
import { demand } from './checks.js';
import { type Engine, LAYOUTS } from './input.js';
import { aliasAmong, type Options, settingsOf } from './options.js';

export interface StatementOptions extends Pick<Options, 'since' | 'until' | 'windowSeconds'> {
  engine: Engine;
  /** BigQuery takes several, since reads are kept in another table or bucket than writes. */
  table: string | readonly string[];
  /** By default `lines`, or on BigQuery what the table's name suggests. */
  layout?: (typeof LAYOUTS)[Engine][number] | undefined;
  /** One column of raw lines, by default `line`, or those that hold a record's fields. */
  columns?: readonly string[] | undefined;
  /** By default `$path`. False for a table or view that does not name its files. */
  fileColumn?: string | false | undefined;
  /** A partition key that starts with the date, to be pruned by `since` and `until`. */
  dateColumn?: string | undefined;
}

/** A table is taken to be written up to now. Its end is read whenever a time is counted back from it. */
function queryOf(options: Options): Omit<Query, 'needs'> {
  const { windowSeconds } = settingsOf(options);
  const { from, to } = timeRangeOf(options, Date.now() * MILLISECOND);
  const relative = [options.since, options.until].some((moment) => moment && !(moment instanceof Date));
  return { window: Math.ceil(windowSeconds * SECOND), range: { from, to: relative ? Infinity : to } };
}

export function tableAsStream(table: TrinoTable, options: Options, also: Query['also']) {
  const alias = options.redact && aliasAmong(also?.patterns?.flatMap(({ user }) => user ?? []));
  if (alias) throw new KubemortemError(`an engine cannot tell who is behind the alias ${alias}`, 'Give the real name.');
  return resultStream(table, { ...queryOf(options), needs: NEEDS, also });
}

function tableOf({ engine, table, layout, columns, fileColumn, dateColumn }: StatementOptions): Table {
  demand(
    Object.hasOwn(LAYOUTS, engine),
    `"${engine}" is not an engine`,
    `Give one of ${Object.keys(LAYOUTS).join(', ')}.`,
  );
  const layouts: readonly string[] = LAYOUTS[engine];
  demand(!layout || layouts.includes(layout), `${engine} has no layout "${layout}"`, `Give ${layouts.join(' or ')}.`);
  const [first, ...others] = [table].flat();
  demand(first, 'no table', 'Name one with --table.');
  if (engine === 'bigquery') {
    const named = columns || fileColumn || dateColumn;
    demand(!named, "BigQuery's columns are known, and cannot be named", 'Choose them with --layout.');
    const analytics = layout ? layout === 'log-analytics' : /\._(AllLogs|Default|Required)`?$/.test(first);
    return bigQueryTable([first, ...others], analytics ? 'log-analytics' : 'sink');
  }
  demand(others.length === 0, `${engine} takes one table`, 'Join the tables in a view.');
  return trinoTable({
    table: first,
    columns: columns ?? (layout === 'columns' ? USUAL_COLUMNS : ['line']),
    fileColumn: fileColumn === false ? undefined : (fileColumn ?? PATH_COLUMN),
    dateColumn,
  });
}

/** One query for an engine's console. Its exported result is input like any other. */
export function statement(options: StatementOptions): string {
  return statementFor(tableOf(options), { ...queryOf(options), needs: NEEDS });
}
