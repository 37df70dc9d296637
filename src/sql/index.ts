/** A table in Trino as a source. The engine is asked once, and its result is then read like any export. */
import { KubemortemError } from '../audit/error.js';
import type { Input } from '../read/inputs/input.js';
import { text } from '../records/json.js';
import { listed } from '../text/counts.js';
import { type Query, statementFor } from './statement.js';
import { pagesOf, QueryFailed, rowsOf, type TrinoServer } from './trino.js';
import { PATH_COLUMN, type TrinoLayout, tableName, trinoTable } from './trino-table.js';

export interface TrinoTable extends TrinoServer, Pick<TrinoLayout, 'table' | 'dateColumn'> {
  /** By default those that are named after a record's fields, or else the one that holds text. */
  columns?: readonly string[] | undefined;
  /** By default `$path`, if the table has it. */
  fileColumn?: string | undefined;
}

async function columnsOf(server: TrinoServer, table: string): Promise<string[]> {
  const described = (await rowsOf(server, `DESCRIBE ${tableName(table)}`)).map((row) => row.map(text));
  const names = described.map(([name = '']) => name);
  if (names.some((name) => /^(audit_?id|verb|proto_?payload)$/i.test(name))) return names;
  const texts = described.flatMap(([name = '', type = '', extra]) =>
    type.startsWith('varchar') && extra !== 'partition key' ? name : [],
  );
  const lines = texts.length === 1 ? texts : texts.filter((name) => /^(line|message|log)$/.test(name));
  if (lines.length === 1) return lines;
  throw new KubemortemError(
    `cannot tell which column of ${table} holds the audit records: it has ${listed(names)}`,
    'Name a column of raw lines with --columns; docs/engines.md has the layouts that are read.',
  );
}

/** Views, and tables that are not kept in files, have none. */
async function pathColumnOf(server: TrinoServer, table: string): Promise<string | undefined> {
  try {
    await rowsOf(server, `SELECT "${PATH_COLUMN}" FROM ${tableName(table)} WHERE FALSE`);
    return PATH_COLUMN;
  } catch (error) {
    if (error instanceof QueryFailed && error.kind === 'COLUMN_NOT_FOUND') return undefined;
    throw error;
  }
}

async function* resultOf(input: TrinoTable, query: Query): AsyncGenerator<string> {
  const { table, dateColumn } = input;
  const asking = { ...input, onProgress: undefined };
  const columns = input.columns ?? (await columnsOf(asking, table));
  const fileColumn = input.fileColumn ?? (await pathColumnOf(asking, table));
  const statement = statementFor(trinoTable({ table, columns, fileColumn, dateColumn }), query);
  for await (const page of pagesOf(input, statement)) {
    yield page.map(([row]) => `${text(row)}\n`).join('');
  }
}

/** The result of the statement, as a stream that is read like any export. The engine is asked when it is first read. */
export function resultStream(input: TrinoTable, query: Query): Input {
  return { name: input.table, [Symbol.asyncIterator]: () => resultOf(input, query) };
}
