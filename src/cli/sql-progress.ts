import type { EngineProgress } from '../sql/trino.js';
import { count } from '../text/counts.js';
import { printable } from '../text/escape.js';
import { barOf, describeBytes } from './progress.js';

export function engineProgressLine({ state, done, bytesScanned, rowsReturned }: EngineProgress): string {
  const doing = `Trino ${printable(state).toLowerCase().replaceAll('_', ' ')}`;
  if (bytesScanned === 0 && rowsReturned === 0) return doing;
  const bar = done === undefined ? '' : ` ${barOf(done)}`;
  return `${doing}${bar} ${describeBytes(bytesScanned)} scanned, ${count(rowsReturned, 'row')} returned`;
}
