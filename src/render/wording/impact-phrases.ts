import type { Impact } from '../../report/types.js';
import { count, digits, listed } from '../../text/counts.js';
import { describeDuration, fromTimestamp, SECOND } from '../../text/time.js';
import type { Clock } from './clock.js';

export const BUSIEST_CLIENTS = 3;

/** Up to this many writes, the proof shows who sent them. */
const FEW_WRITES = 10;

const BARS = '▁▂▃▄▅▆▇█';

export type Rate = NonNullable<Impact['rate']>;

interface Series {
  values: number[];
  caption: string;
}

/** Whether the incident is too big, or too unsettled, to be told in one line. */
export const isLarge = ({ attempts, ongoing }: Impact) => attempts > FEW_WRITES || ongoing;

export const durationOf = ({ start, end }: Pick<Impact, 'start' | 'end'>) =>
  describeDuration(fromTimestamp(end) - fromTimestamp(start));

/** "The incident lasted 6 s, from 05:47:07 to 05:47:13." */
function describePeriod(impact: Impact, clock: Clock): string {
  const [from, to] = [clock.moment(impact.start), clock.moment(impact.end)];
  if (impact.ongoing) return `The incident began at ${from}, and was still going when the log stopped (last at ${to}).`;
  return `The incident lasted ${durationOf(impact)}, ${from === to ? `at ${from}` : `from ${from} to ${to}`}.`;
}

const were = (requests: number) => (requests === 1 ? 'was' : 'were');

/** What became of the refused writes, each as the end of a sentence about them. */
function fatesOf({ landed, existed, lost, unknown, contended }: Impact): [requests: number, words: string][] {
  // A stored report may not say for how many the object was there. On a quota, it seldom is.
  const later = existed === undefined && contended.kind !== 'quota' ? 'or found the object already there' : '';
  const fates: [number, string][] = [
    [landed - (existed ?? 0), `succeeded later ${later}`.trim()],
    [existed ?? 0, 'found the object already there'],
    [lost, `${were(lost)} lost`],
    [unknown, `${unknown === 1 ? 'has' : 'have'} no known outcome`],
  ];
  return fates.filter(([requests]) => requests > 0);
}

/** "64 got its 409 Conflict: 50 succeeded later, 11 were lost and 3 have no known outcome." */
function describeRefusals(impact: Impact): string {
  const { attempts, refused, contended, existed } = impact;
  if (refused === 0) return attempts === 1 ? 'It was not refused.' : 'None was refused.';
  const subject = refused < attempts ? digits(refused) : attempts === 1 ? 'It' : 'All';
  const opening = `${subject} ${contended.kind === 'quota' ? "got the quota's 409 Conflict" : `${were(refused)} refused`}`;
  if (existed === refused) return `${opening}; the object already existed.`;
  if (impact.lost === refused && contended.kind !== 'quota') return `${opening} and lost.`;
  const fates = fatesOf(impact);
  if (fates.length === 1) return `${opening} and ${fates[0]?.[1]}.`;
  return `${opening}: ${listed(
    fates.map(([requests, words]) => `${digits(requests)} ${words}`),
    Infinity,
  )}.`;
}

/** "1,208 writes needed ResourceQuota plugins/limits. 64 got ... The incident lasted ..." */
export function describeImpact(impact: Impact, clock: Clock): string {
  const { attempts, partial, contended } = impact;
  const verb = { quota: 'needed', port: 'asked for', object: 'went to' }[contended.kind];
  const traffic = `${count(attempts, partial ? 'logged write' : 'write')} ${verb} ${contended.label}.`;
  return `${traffic} ${describeRefusals(impact)} ${describePeriod(impact, clock)}`;
}

/** What the writes that an impact counts as refused are called. A quota's count leaves out other refusals. */
export const refusalsNoun = ({ contended }: Impact) => (contended.kind === 'quota' ? 'Conflict' : 'refusal');

/** Rounded down, so that 100% is all. */
export function shareOf(requests: number, { attempts }: Impact): string {
  const percent = Math.floor((100 * requests) / attempts);
  return percent === 0 ? 'under 1%' : `${percent}%`;
}

/** "86% of the writes came from a (600), b (300) and c (140)." */
export function describeSenders(impact: Impact): string {
  const { clients } = impact;
  const busiest = clients.slice(0, BUSIEST_CLIENTS);
  if (clients.length < 2) return clients.map(({ label }) => `The writes came from ${label}.`).join('');
  const names = listed(busiest.map(({ label, requests }) => `${label} (${digits(requests)})`));
  const sent = busiest.reduce((sum, { requests }) => sum + requests, 0);
  const all = `${sent < impact.attempts ? `${shareOf(sent, impact)} of the` : 'The'} writes came from ${names}.`;
  return impact.partial ? `${all} The log is partial here, so others may have sent more.` : all;
}

export const describeStepLength = ({ stepSeconds }: Rate) => describeDuration(stepSeconds * SECOND);

/** "412 writes and 30 Conflicts in 1 s" */
export function describeRateAt(impact: Impact, rate: Rate, at: number): string {
  const refused = count(rate.refused[at] ?? 0, refusalsNoun(impact));
  return `${count(rate.attempts[at] ?? 0, 'write')} and ${refused} in ${describeStepLength(rate)}`;
}

/** The two series of a chart, each with its tallest bar: "writes, at most 412 in 1 s". */
export function seriesOf(impact: Impact, rate: Rate): [writes: Series, refused: Series] {
  const series = (noun: string, values: number[]) => ({
    values,
    caption: `${noun}s, at most ${digits(Math.max(...values))} in ${describeStepLength(rate)}`,
  });
  return [series('write', rate.attempts), series(refusalsNoun(impact), rate.refused)];
}

/** A bar for each step of time, and a dot where nothing happened. */
export function sparkline(values: readonly number[]): string {
  const most = Math.max(...values);
  return values.map((value) => BARS[Math.ceil((BARS.length * value) / most) - 1] ?? '·').join('');
}
