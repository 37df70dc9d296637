import type { Impact } from '../../report/types.js';
import { count, digits, listed } from '../../text/counts.js';
import { describeDuration, fromTimestamp, SECOND } from '../../text/time.js';
import type { Clock } from './clock.js';

export const BUSIEST_CLIENTS = 3;

/** Up to this many writes, the proof shows who sent them. */
const FEW_WRITES = 10;

const BARS = '▁▂▃▄▅▆▇█';

export type Rate = NonNullable<Impact['rate']>;

/** Whether the incident is too big, or too unsettled, to be told in one line. */
export const isLarge = ({ attempts, ongoing }: Impact) => attempts > FEW_WRITES || ongoing;

export const durationOf = ({ start, end }: Pick<Impact, 'start' | 'end'>) =>
  describeDuration(fromTimestamp(end) - fromTimestamp(start));

/** "Began at 05:47:07 and stopped at 05:47:13." */
export function describePeriod({ start, end, ongoing }: Impact, clock: Clock): string {
  const [from, to] = [clock.moment(start), clock.moment(end)];
  if (ongoing) return `Began at ${from}, and was still going when the log stopped (last at ${to}).`;
  return from === to ? `At ${from}.` : `Began at ${from} and stopped at ${to}.`;
}

/** To follow the writes: "; 64 refused: 50 landed, 11 lost, 3 unknown", or ", all refused and lost". */
function describeFates(impact: Impact): string {
  const { attempts, refused, contended } = impact;
  // Elsewhere than on a quota, a create is often refused for an object that is there.
  const words = {
    landed: contended.kind === 'quota' ? 'landed' : 'landed or existed',
    lost: 'lost',
    unknown: 'unknown',
  };
  const fates = (['landed', 'lost', 'unknown'] as const).filter((fate) => impact[fate] > 0);
  if (refused === 0) return attempts === 1 ? ', not refused' : ', none refused';
  if (impact.lost === attempts) return attempts === 1 ? ', refused and lost' : ', all refused and lost';
  return `; ${digits(refused)} refused: ${fates.map((fate) => `${digits(impact[fate])} ${words[fate]}`).join(', ')}`;
}

/** "1,208 writes in 6 s" */
function describeAttempts(impact: Impact): string {
  return `${count(impact.attempts, impact.partial ? 'logged write' : 'write')}${impact.attempts > 1 ? ` in ${durationOf(impact)}` : ''}`;
}

/** "1,208 writes in 6 s needed ResourceQuota plugins/limits" */
export function describeTraffic(impact: Impact): string {
  const { kind, label } = impact.contended;
  return `${describeAttempts(impact)} ${kind === 'object' ? 'went to' : 'needed'} ${label}`;
}

export const describeSize = (impact: Impact) => `${describeTraffic(impact)}${describeFates(impact)}.`;

/** The same, where it is known what the writes needed. */
export const describeCounts = (impact: Impact) => describeAttempts(impact) + describeFates(impact);

export const describeBriefly = (impact: Impact, clock: Clock) =>
  `${describeCounts(impact)}. ${describePeriod(impact, clock)}`;

/** Rounded down, so that 100% is all. */
export function shareOf(requests: number, { attempts }: Impact): string {
  const percent = Math.floor((100 * requests) / attempts);
  return percent === 0 ? 'under 1%' : `${percent}%`;
}

/** "86% of the writes came from a (600), b (300) and c (140)." */
export function describeSenders(impact: Impact): string {
  const { clients } = impact;
  const busiest = clients.slice(0, BUSIEST_CLIENTS);
  if (clients.length < 2) return clients.map(({ label }) => `Sent by ${label}.`).join('');
  const names = listed(busiest.map(({ label, requests }) => `${label} (${digits(requests)})`));
  const sent = busiest.reduce((sum, { requests }) => sum + requests, 0);
  const all =
    sent < impact.attempts ? `${shareOf(sent, impact)} of the writes came from ${names}.` : `Sent by ${names}.`;
  return impact.partial ? `${all} The log is partial here, so others may have sent more.` : all;
}

export const describeStepLength = ({ stepSeconds }: Rate) => describeDuration(stepSeconds * SECOND);

/** "412 writes in 1 s, 30 refused" */
export function describeRateAt(rate: Rate, at: number): string {
  return `${count(rate.attempts[at] ?? 0, 'write')} in ${describeStepLength(rate)}, ${digits(rate.refused[at] ?? 0)} refused`;
}

export function describePeak({ start }: Impact, rate: Rate): string {
  return describeRateAt(
    rate,
    Math.round((fromTimestamp(rate.peak) - fromTimestamp(start)) / SECOND / rate.stepSeconds),
  );
}

/** A bar for each step of time, and a dot where nothing happened. */
export function sparkline(values: readonly number[]): string {
  const most = Math.max(...values);
  return values.map((value) => BARS[Math.ceil((BARS.length * value) / most) - 1] ?? '·').join('');
}
