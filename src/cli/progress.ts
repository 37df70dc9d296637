import type { Progress } from '../read/files/options.js';
import { textStart } from '../text/cut.js';
import { describeDuration, MILLISECOND } from '../text/time.js';

/** A run that is over sooner than this never shows a bar. */
const DELAY_MILLISECONDS = 500;
const BAR_WIDTH = 20;

export const canDraw = () => process.stderr.isTTY && process.env.TERM !== 'dumb';

/** Replaces the terminal's current line. */
export const draw = (line: string) =>
  process.stderr.write(`\r\x1b[K${textStart(line, (process.stderr.columns || 80) - 1)}`);

export function describeBytes(bytes: number): string {
  return bytes >= 1e9 ? `${(bytes / 1e9).toFixed(1)} GB` : `${(bytes / 1e6).toFixed(bytes < 1e7 ? 1 : 0)} MB`;
}

export const barOf = (share: number) => `[${'#'.repeat(Math.round(BAR_WIDTH * share)).padEnd(BAR_WIDTH, '-')}]`;

export function progressLine({ pass, bytes, totalBytes }: Progress, milliseconds: number): string {
  if (totalBytes === undefined)
    return `pass ${pass}/2 ${describeBytes(bytes)} read, ${describeBytes((1000 * bytes) / milliseconds)}/s`;
  const done = Math.min(bytes, totalBytes);
  const rate = (1000 * done) / milliseconds;
  const left = describeDuration(Math.ceil((totalBytes - done) / rate) * 1000 * MILLISECOND).replace('0 ms', '0 s');
  const bar = barOf(done / totalBytes);
  return `pass ${pass}/2 ${bar} ${describeBytes(done)} of ${describeBytes(totalBytes)}, ${describeBytes(rate)}/s, ${left} left`;
}

/** Runs `job`, with a progress bar on standard error if that is a terminal. */
export async function withProgress<T>(job: (onProgress?: (progress: Progress) => void) => Promise<T>): Promise<T> {
  if (!canDraw()) return job();
  const started = performance.now();
  let pass = { number: 1, started };
  let lastCall = started;
  let drawn = false;
  const clear = () => drawn && draw('');
  process.on('exit', clear);
  try {
    return await job((progress) => {
      const now = performance.now();
      if (progress.pass !== pass.number) pass = { number: progress.pass, started: lastCall };
      lastCall = now;
      if (now - started < DELAY_MILLISECONDS || progress.bytes === 0) return;
      drawn = true;
      draw(progressLine(progress, now - pass.started));
    });
  } finally {
    process.off('exit', clear);
    clear();
  }
}
