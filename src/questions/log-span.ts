import type { ExaminedLog } from '../report/examined-log.js';
import { toTimestamp } from '../text/time.js';

/** "from 2026-12-25T05:00:00Z to 2026-12-25T06:00:00Z", over all the logs. */
export function describeSpan(logs: readonly ExaminedLog[]): string {
  const toSecond = (time: number) => `${toTimestamp(time).slice(0, 19)}Z`;
  return `from ${toSecond(Math.min(...logs.map(({ start }) => start)))} to ${toSecond(Math.max(...logs.map(({ end }) => end)))}`;
}
