import type { Command } from 'commander';
import type { StatementOptions } from '../api/engine.js';
import { LAYOUTS } from '../api/input.js';
import { print, warn } from './console.js';
import { choice, type TimeFlags, timeOptionsOf, windowOption } from './flags.js';
import { withColumnFlags } from './sql-flags.js';
import { notAnOption } from './values.js';

async function sqlCommand(flags: TimeFlags & Omit<StatementOptions, 'since' | 'until'>): Promise<void> {
  const { statement } = await import('../api/engine.js');
  print(`${statement({ ...flags, ...(await timeOptionsOf(flags)) })}\n`);
  if (flags.engine === 'athena' && (flags.since || flags.until) && !flags.dateColumn)
    warn('warning: without --date-column, Athena scans and bills the whole table, whatever the time range');
}

export function addSql(program: Command): void {
  const layouts = [...new Set(Object.values(LAYOUTS).flat())];
  const command = program
    .command('sql')
    .description('print one query for Trino, Athena or BigQuery, whose exported result is input like any other')
    .addOption(choice('--engine <engine>', 'where it is to run', Object.keys(LAYOUTS)).makeOptionMandatory())
    .requiredOption(
      '--table <table>',
      'the table that holds the log; repeat it for BigQuery',
      (name, earlier: string[] = []) => [...earlier, notAnOption(name)],
    )
    .addOption(
      choice(
        '--layout <layout>',
        "how the table holds records (default: lines, or by a BigQuery table's name)",
        layouts,
      ),
    );
  withColumnFlags(command)
    .option('--no-file-column', 'for a view, or a table that is not kept in files')
    .option('--since <time>', 'read the log from a little before this time')
    .option('--until <time>', 'read the log up to a little after this time')
    .option('--timezone <zone>', 'IANA zone of those times', 'UTC')
    .addOption(windowOption('the --window that the result will be read with'))
    .action(sqlCommand);
}
