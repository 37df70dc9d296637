import type { EngineProgress } from '../sql/trino.js';
import { count } from '../text/counts.js';
import { printable } from '../text/escape.js';
import { barOf, CLEAR_LINE, describeBytes } from './progress.js';

export function engineProgressLine({ state, done, bytesScanned, rowsReturned }: EngineProgress): string {
  const doing = `Trino ${printable(state).toLowerCase().replaceAll('_', ' ')}`;
  if (bytesScanned === 0 && rowsReturned === 0) return doing;
  const bar = done === undefined ? '' : ` ${barOf(done)}`;
  return `${doing}${bar} ${describeBytes(bytesScanned)} scanned, ${count(rowsReturned, 'row')} returned`;
}

/** Draws on standard error, if that is a terminal. */
export function engineProgress(): ((progress: EngineProgress) => void) | undefined {
  const { stderr } = process;
  if (!stderr.isTTY || process.env.TERM === 'dumb') return undefined;
  return (progress) => {
    const line = progress.finished ? '' : engineProgressLine(progress);
    stderr.write(CLEAR_LINE + line.slice(0, (stderr.columns || 80) - 1));
  };
}
