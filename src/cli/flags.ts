import { type Command, Option } from 'commander';
import type { Input } from '../api/input.js';
import { checkTimezone, DEFAULT_WINDOW_SECONDS, type Options } from '../api/options.js';
import { KubemortemError } from '../audit/error.js';
import { COLOR_CHOICES, type ColorChoice } from './console.js';
import { type EngineFlags, tableInput, withEngineFlags } from './sql-flags.js';
import { notAnOption, parseMoment, parseSeconds, wholeNumber } from './values.js';

/** The flags that `analyze` and `timeline` share. */
export interface ReadFlags extends EngineFlags {
  since?: string;
  until?: string;
  showValues?: true;
  window: number;
  timezone: string;
  color: ColorChoice;
  redact?: true;
  strict?: true;
  dateOrder?: 'mdy' | 'dmy';
  threads?: number;
}

export function withReadFlags(command: Command): Command {
  command
    .argument('[paths...]', 'files, folders, archives, or - for standard input')
    .option('--since <time>', "from this time, this day, or this long before the log's end, such as 2h", notAnOption)
    .option('--until <time>', "up to this time, the end of this day, or this long before the log's end", notAnOption)
    .optionsGroup('Reading and showing:')
    .addOption(
      new Option('--window <duration>', 'how long a client must be quiet on an object for its episode to end')
        .argParser(parseSeconds)
        .default(DEFAULT_WINDOW_SECONDS, '90s'),
    )
    .option('--timezone <zone>', 'IANA zone to show times in', 'UTC')
    .option('--redact', 'replace user names, pod names, IPs and cluster names with aliases')
    .option('--show-values', "show the values of changed fields in place of letters, but never a Secret's")
    .option('--strict', 'parse every record, and exit 2 if any input is damaged, cut or unread')
    .addOption(
      new Option('--date-order <order>', 'how to read a date such as 5/6/2026 in a CSV export').choices(['mdy', 'dmy']),
    )
    .option('--threads <count>', 'threads to read with (default: by the size of input and machine)', wholeNumber(1, 64))
    .addOption(new Option('--color <when>', 'colour the text report').choices(COLOR_CHOICES).default('auto'));
  return withEngineFlags(command);
}

export async function optionsOf(flags: ReadFlags): Promise<Options> {
  const { window, redact, showValues, strict, dateOrder, threads } = flags;
  const timezone = checkTimezone(flags.timezone);
  return {
    ...{ timezone, redact, showValues, strict, dateOrder, threads },
    since: await parseMoment('--since', flags.since, timezone),
    until: await parseMoment('--until', flags.until, timezone),
    windowSeconds: window,
    redactKey: process.env.KUBEMORTEM_REDACT_KEY || undefined,
  };
}

export function inputsOf(paths: string[], flags: EngineFlags): Input[] {
  const table = tableInput(paths, flags);
  if (table) return [table];
  if (paths.length > 0) return paths;
  if (!process.stdin.isTTY) return ['-'];
  throw new KubemortemError(
    'no input',
    'Give a log file, a folder or an archive, or pipe a log in; --help has the rest.',
  );
}
