/** The flags that put a table in Trino in the place of files. */
import type { Command } from 'commander';
import { KubemortemError } from '../audit/error.js';
import type { TrinoTable } from '../sql/index.js';
import { interruptible } from './interrupt.js';
import { canDraw, draw } from './progress.js';
import { engineProgressLine } from './sql-progress.js';
import { collect, notAnOption } from './values.js';

export interface EngineFlags {
  trino?: string;
  table?: string;
  columns?: string[];
  fileColumn?: string;
  dateColumn?: string;
}

export function withColumnFlags(command: Command): Command {
  return command
    .option('--columns <names>', 'the column of raw lines, or those that hold the fields of a record', collect)
    .option('--file-column <name>', 'the column that names the file of each row (default: $path)', notAnOption)
    .option('--date-column <name>', 'a partition key that starts with the date, for --since and --until', notAnOption);
}

export function withEngineFlags(command: Command): Command {
  return withColumnFlags(
    command
      .optionsGroup('A table in place of files (log in with TRINO_USER and TRINO_PASSWORD, or TRINO_TOKEN):')
      .option('--trino <url>', 'the Trino server that is to do the scan', notAnOption)
      .option('--table <catalog.schema.table>', 'the table that holds the log', notAnOption),
  );
}

/** Undefined when the log is in files. */
export function tableInput(paths: string[], flags: EngineFlags): TrinoTable | undefined {
  const { trino, table, columns, fileColumn, dateColumn } = flags;
  if ((trino ?? table ?? columns ?? fileColumn ?? dateColumn) === undefined) return undefined;
  if (trino === undefined || table === undefined) {
    throw new KubemortemError(
      `${trino === undefined ? '--trino' : '--table'} is missing`,
      'Give --trino URL --table CATALOG.SCHEMA.TABLE, or print a query for a console with "kubemortem sql".',
    );
  }
  if (paths.length > 0) throw new KubemortemError('both a table and files are given', 'Leave one of them out.');
  const { TRINO_USER: user, TRINO_PASSWORD: password, TRINO_TOKEN: token } = process.env;
  const { signal, release } = interruptible();
  const query = new AbortController();
  signal.addEventListener('abort', () =>
    query.abort(new KubemortemError('the query was cancelled', 'Nothing was reported.')),
  );
  return {
    ...{ trino, table, columns, fileColumn, dateColumn, user, password, token, signal: query.signal },
    onProgress(progress) {
      if (progress.finished) release();
      if (canDraw()) draw(progress.finished ? '' : engineProgressLine(progress));
    },
  };
}
