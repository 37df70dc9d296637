/** Checks inputs and filters. A JavaScript caller can pass anything, and a bad filter would give a clean-looking report. */
import { KubemortemError } from '../audit/error.js';
import { matchesGlob } from '../audit/patterns.js';
import { CONFIDENCES } from '../findings/confidence.js';
import { type Filters, timeRangeOf } from '../findings/filters.js';
import { RULES } from '../rules/index.js';
import { type Input, isTable } from './input.js';

/** Throws a KubemortemError unless the condition holds. */
export function demand(holds: unknown, message: string, hint: string): asserts holds {
  if (!holds) throw new KubemortemError(message, hint);
}

const isPattern = (value: unknown) => typeof value === 'string' && value !== '' && value !== '!';

export function checkInputs(inputs: readonly Input[]): void {
  for (const input of inputs) {
    if (isTable(input)) {
      demand(typeof input.table === 'string', 'no table is named', 'Give it as CATALOG.SCHEMA.TABLE.');
      demand(inputs.length === 1, 'a table is given beside other input', 'Read it on its own.');
      continue;
    }
    const readable = typeof input === 'string' || typeof input?.[Symbol.asyncIterator] === 'function';
    demand(
      readable,
      `cannot read ${String(input)}: it is not a path or a stream`,
      'Give a string, or a stream of bytes.',
    );
  }
}

export function checkRulePattern(pattern: string, place = ''): void {
  const known = RULES.some(({ id }) => matchesGlob(pattern.replace(/^!/, ''), id));
  demand(known, `${place}no rule is called "${pattern}"`, 'Run "kubemortem explain" for the list of rules.');
}

export function checkFilters(filters: Filters): void {
  const { minConfidence = 'possible', since, until } = filters;
  for (const key of ['namespace', 'resource', 'name', 'user', 'rule'] as const) {
    const patterns = filters[key] ?? [];
    demand(Array.isArray(patterns), `the ${key} filter is not a list`, 'Give an array of patterns.');
    demand(
      patterns.every(isPattern),
      `the ${key} filter has an empty pattern`,
      'Give a name, or leave the filter out.',
    );
  }
  for (const pattern of filters.rule ?? []) checkRulePattern(pattern);
  demand(
    CONFIDENCES.includes(minConfidence),
    `"${minConfidence}" is not a confidence`,
    `Give one of ${CONFIDENCES.join(', ')}.`,
  );
  for (const [key, time] of Object.entries({ since, until })) {
    const valid =
      time instanceof Date ? !Number.isNaN(time.getTime()) : time === undefined || time?.secondsBeforeEnd >= 0;
    demand(valid, `${key} is not a time`, 'Give a valid Date, or { secondsBeforeEnd }.');
  }
  // A date and a duration can be compared only once the log's end is known.
  const { from, to } = timeRangeOf(filters, 0);
  const comparable = since instanceof Date === until instanceof Date;
  demand(!comparable || from <= to, '--since is later than --until', 'Swap them, or leave one out.');
}
