import { type Command, Option } from 'commander';
import { LAYOUTS, type StatementOptions, statement } from '../api/engine.js';
import { checkTimezone, DEFAULT_WINDOW_SECONDS } from '../api/options.js';
import { print } from './console.js';
import { withColumnFlags } from './sql-flags.js';
import { notAnOption, parseMoment, parseSeconds } from './values.js';

interface Flags extends Omit<StatementOptions, 'since' | 'until' | 'windowSeconds'> {
  since?: string;
  until?: string;
  timezone: string;
  window: number;
}

async function sqlCommand({ window, ...flags }: Flags): Promise<void> {
  const timezone = checkTimezone(flags.timezone);
  const since = await parseMoment('--since', flags.since, timezone);
  const until = await parseMoment('--until', flags.until, timezone);
  print(`${statement({ ...flags, since, until, windowSeconds: window })}\n`);
}

export function addSql(program: Command): void {
  const command = program
    .command('sql')
    .description('print one query for Trino, Athena or BigQuery, whose exported result is input like any other')
    .addOption(
      new Option('--engine <engine>', 'where it is to run').choices(Object.keys(LAYOUTS)).makeOptionMandatory(),
    )
    .requiredOption(
      '--table <table>',
      'the table that holds the log; repeat it for BigQuery',
      (name, earlier: string[] = []) => [...earlier, notAnOption(name)],
    )
    .addOption(
      new Option(
        '--layout <layout>',
        "how the table holds records (default: lines, or by a BigQuery table's name)",
      ).choices([...new Set(Object.values(LAYOUTS).flat())]),
    );
  withColumnFlags(command)
    .option('--no-file-column', 'for a view, or a table that is not kept in files')
    .option('--since <time>', 'read the log from a little before this time')
    .option('--until <time>', 'read the log up to a little after this time')
    .option('--timezone <zone>', 'IANA zone of those times', 'UTC')
    .addOption(
      new Option('--window <duration>', 'the --window that the result will be read with')
        .argParser(parseSeconds)
        .default(DEFAULT_WINDOW_SECONDS, '90s'),
    )
    .action(sqlCommand);
}
