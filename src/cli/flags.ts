import { type Command, Option } from 'commander';
import type { Input } from '../api/input.js';
import { checkTimezone, DEFAULT_WINDOW_SECONDS, type Options } from '../api/options.js';
import { KubemortemError } from '../audit/error.js';
import { COLOR_CHOICES, type ColorChoice } from './console.js';
import { type EngineFlags, tableInput, withEngineFlags } from './sql-flags.js';
import { notAnOption, parseMoment, parseSeconds, wholeNumber } from './values.js';

export interface TimeFlags {
  since?: string;
  until?: string;
  window: number;
  timezone: string;
}

/** The flags that `analyze` and `timeline` share. */
export interface ReadFlags
  extends TimeFlags,
    EngineFlags,
    Pick<Options, 'showValues' | 'redact' | 'strict' | 'dateOrder' | 'threads'> {
  color: ColorChoice;
}

export const choice = (flags: string, description: string, choices: readonly string[]) =>
  new Option(flags, description).choices(choices);

export const formatOption = (formats: readonly string[]) =>
  choice('-o, --format <format>', 'what to write to standard output', formats).default('text');

export const windowOption = (description: string) =>
  new Option('--window <duration>', description).argParser(parseSeconds).default(DEFAULT_WINDOW_SECONDS, '90s');

export function withReadFlags(command: Command): Command {
  command
    .argument('[paths...]', 'files, folders, archives, or - for standard input')
    .option('--since <time>', "from this time, this day, or this long before the log's end, such as 2h", notAnOption)
    .option('--until <time>', "up to this time, the end of this day, or this long before the log's end", notAnOption)
    .optionsGroup('Reading and showing:')
    .addOption(windowOption('how long a client must be quiet on an object for its episode to end'))
    .option('--timezone <zone>', 'IANA zone to show times in', 'UTC')
    .option('--redact', "replace users, clients' pods, IPs and clusters with aliases; object names stay")
    .option('--show-values', "show the values of changed fields in place of letters, but never a Secret's")
    .option('--strict', 'parse every record, and exit 2 if any input is damaged, cut or unread')
    .addOption(choice('--date-order <order>', 'how to read a date such as 5/6/2026 in a CSV export', ['mdy', 'dmy']))
    .option('--threads <count>', 'threads to read with (default: by the size of input and machine)', wholeNumber(1, 64))
    .addOption(choice('--color <when>', 'colour the text report', COLOR_CHOICES).default('auto'));
  return withEngineFlags(command);
}

export async function timeOptionsOf(flags: TimeFlags) {
  const timezone = checkTimezone(flags.timezone);
  const since = await parseMoment('--since', flags.since, timezone);
  const until = await parseMoment('--until', flags.until, timezone);
  return { timezone, since, until, windowSeconds: flags.window };
}

export async function optionsOf(flags: ReadFlags): Promise<Options> {
  const { redact, showValues, strict, dateOrder, threads } = flags;
  const redactKey = process.env.KUBEMORTEM_REDACT_KEY || undefined;
  return { redact, redactKey, showValues, strict, dateOrder, threads, ...(await timeOptionsOf(flags)) };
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
