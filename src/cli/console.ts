import { fstatSync, writeFileSync } from 'node:fs';
import { describeError, KubemortemError } from '../audit/error.js';
import { describeSkipped } from '../report/gaps.js';
import type { Coverage, CoverageGap, Warning } from '../report/types.js';
import { count, listed } from '../text/counts.js';
import { printable } from '../text/escape.js';

export const COLOR_CHOICES = ['auto', 'always', 'never'] as const;
export type ColorChoice = (typeof COLOR_CHOICES)[number];

export function textStyle(
  choice: ColorChoice,
  stream: NodeJS.WriteStream = process.stdout,
): { color: boolean; width: number | undefined } {
  const { env } = process;
  const suitsColor = Boolean(stream.isTTY) && !env.NO_COLOR && env.TERM !== 'dumb';
  return {
    color: choice === 'auto' ? suitsColor : choice === 'always',
    width: Number(env.COLUMNS) || stream.columns || undefined,
  };
}

/** To a file, `process.stdout` writes once and takes a short write for success. */
export function print(text: string): void {
  try {
    if (fstatSync(1).isFile()) writeFileSync(1, text);
    else process.stdout.write(text);
  } catch (error) {
    throw new KubemortemError(`cannot write the report: ${describeError(error)}`, 'What was written is cut short.');
  }
}

export function warn(message: string): void {
  process.stderr.write(`kubemortem: ${printable(message).replaceAll('##[', '#\u266f[')}\n`);
}

export function warnOfQuestion(warnings: readonly Warning[] = []): void {
  for (const { text } of warnings) warn(`warning: ${text}`);
}

/** The gaps that reading ran into, as opposed to those that the records' times suggest. */
const UNREAD: readonly CoverageGap['kind'][] = ['unread', 'cut-export', 'column', 'changed', 'damage'];
const MOST_WARNINGS = 10;

/** Says on standard error what could not be read. Returns whether there was any. */
export function warnOfUnread({ sources, skipped, passedOver, gaps = [] }: Coverage, paths: string[], strict = false) {
  const level = strict ? '--strict' : 'warning';
  const total = sources.reduce((sum, source) => sum + source.skipped, 0);
  const [first] = skipped;
  if (first) {
    const place = `${total > 1 ? 'the first ' : ''}at ${first.source.file}:${first.source.line}`;
    warn(`${level}: skipped ${describeSkipped(total, { gaps })}, ${place}: ${first.reason}`);
  }
  const damaged = new Set(skipped.map(({ source }) => source.file));
  const unread = gaps.filter(({ kind }) => UNREAD.includes(kind));
  const untold = unread.filter(({ kind, source }) => kind !== 'damage' || !damaged.has(source?.file ?? ''));
  for (const { source, text } of untold.slice(0, MOST_WARNINGS))
    warn(`${level}: ${source ? `${source.file}: ` : ''}${text}`);
  if (untold.length > MOST_WARNINGS) warn(`${level}: and ${count(untold.length - MOST_WARNINGS, 'more gap')}`);
  // In a folder other files are expected. One that was named was meant to be read.
  const told = new Set(untold.map(({ source }) => source?.file));
  const named = new Set(paths);
  const others = passedOver.filter(({ file }) => named.has(file) && !told.has(file));
  if (others[0]) warn(`warning: no audit record in ${listed(others.map(({ file, reason }) => `${file} (${reason})`))}`);
  return total > 0 || unread.length > 0;
}
