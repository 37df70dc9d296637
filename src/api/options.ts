import { randomBytes } from 'node:crypto';
import { KubemortemError } from '../audit/error.js';
import type { Filters } from '../findings/filters.js';
import type { Ignore } from '../findings/ignores.js';
import type { SameNames } from '../questions/faults/fault-index.js';
import type { ReadOptions } from '../read/files/options.js';
import type { RedactOptions } from '../report/examined-log.js';
import type { Report, Settings } from '../report/types.js';
import { checkFilters, checkInputs, demand } from './checks.js';
import { checkConfig } from './config.js';
import type { Input } from './input.js';

export interface Options extends ReadOptions, Filters, RedactOptions {
  /** How long a client must be quiet on an object for its episode to end. Default 90. */
  windowSeconds?: number | undefined;
  /** The IANA zone that rendered reports show times in. Default UTC. */
  timezone?: string | undefined;
  ignore?: readonly Ignore[] | undefined;
  /** Show the values of changed fields, which are otherwise letters. A Secret's are never shown. */
  showValues?: boolean | undefined;
  /** An earlier JSON report, or the path of one, to mark each finding as new or known by. */
  baseline?: Report | string | undefined;
  /** Patterns for names that change from run to run, for `baseline` and `separate`. */
  sameNames?: SameNames | undefined;
  /** True takes each input for a run of its own, and false all for one log. By default, files that are plainly of different runs are judged apart. */
  separate?: boolean | undefined;
  /** What clients printed. Only the incidents behind the errors in these texts are kept. */
  errors?: readonly string[] | undefined;
}

/** The options of one call. */
export interface CallOptions extends Options {
  /** What all its aliases are made with: the user's key, or else a random one. */
  aliasKey: string;
}

export function forOneCall<T extends Options>(options: T): T & CallOptions {
  const redactKey = options.redactKey || undefined;
  return { ...options, redactKey, aliasKey: redactKey ?? randomBytes(32).toString('hex') };
}

/** The first of these patterns that has the form of a user's alias, and is not among `realUsers`. */
export function aliasAmong(patterns: readonly string[] = [], realUsers: readonly string[] = []): string | undefined {
  return patterns
    .map((pattern) => pattern.replace(/^!/, ''))
    .find((user) => /^(user|system:node:node)-[\da-f]{10}$/.test(user) && !realUsers.includes(user));
}

export const DEFAULT_WINDOW_SECONDS = 90;

export function checkTimezone(timezone: string): string {
  if (timezone === 'UTC') return timezone;
  try {
    return new Intl.DateTimeFormat('en', { timeZone: timezone }).resolvedOptions().timeZone && timezone;
  } catch {
    throw new KubemortemError(`unknown time zone "${timezone}"`, 'Give an IANA name, such as Europe/Berlin or UTC.');
  }
}

export function settingsOf(options: Options): Settings {
  const { windowSeconds = DEFAULT_WINDOW_SECONDS, timezone = 'UTC', threads = 1 } = options;
  const { dateOrder, rangeBytes, redact, showValues } = options;
  const validWindow = windowSeconds > 0 && Number.isFinite(windowSeconds);
  demand(validWindow, `the window must be longer than zero, and is ${windowSeconds}`, 'Give a duration such as 90s.');
  const validThreads = Number.isInteger(threads) && threads >= 1 && threads <= 64;
  demand(validThreads, `cannot read with ${threads} threads`, 'Give a whole number from 1 to 64.');
  demand(!dateOrder || ['mdy', 'dmy'].includes(dateOrder), `"${dateOrder}" is not a date order`, 'Give mdy or dmy.');
  demand((rangeBytes ?? 1) >= 1, 'rangeBytes is under 1', 'Give a size in bytes.');
  demand(!(redact && showValues), '--show-values would show what --redact hides', 'Leave one of them out.');
  checkFilters(options);
  return {
    windowSeconds,
    timezone: checkTimezone(timezone),
    redacted: redact ?? false,
    ...(redact && { aliases: options.redactKey ? 'keyed' : 'random' }),
  };
}

/** Checks what can be checked before any input is read, and gives the inputs as a list. */
export async function checkRequest(inputs: Input | readonly Input[], options: Options): Promise<readonly Input[]> {
  settingsOf(options);
  const all: readonly Input[] = Array.isArray(inputs) ? inputs : [inputs];
  checkInputs(all);
  await checkConfig(options.ignore, options.sameNames);
  return all;
}
