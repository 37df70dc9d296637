/** Whether a report without errors is an all-clear, or only all that a partial log can say. */
import { basename } from 'node:path';
import { leavesUndecided } from '../audit/gap.js';
import { count, listed } from '../text/counts.js';
import type { CoverageGap, Report, Undecided } from './types.js';

const WHAT_HAPPENED: Partial<Record<CoverageGap['kind'], string>> = {
  unread: 'was not read',
  'reads-only': 'has no write to judge',
  'cut-export': 'is only part of an export',
  changed: 'changed while it was read',
};

/** Call it once the findings are compared with the baseline, since a known finding decides nothing. */
export function undecidedIn({ findings, coverage }: Report): Undecided | undefined {
  const counted = findings.filter(({ baseline }) => baseline !== 'known');
  if (counted.some(({ severity }) => severity === 'error')) return undefined;
  const open = counted.filter(({ undecided }) => undecided);
  const gaps = coverage.gaps?.filter(leavesUndecided) ?? [];
  const remedy = gaps[0]?.remedy ?? open[0]?.settle;
  if (!remedy) return undefined;
  const ofFiles = gaps.map(
    ({ kind, source }) =>
      `${source ? basename(source.file) : 'the log'} ${WHAT_HAPPENED[kind] ?? 'lost an unknown number of records'}`,
  );
  const ofFindings = `the log ends or has a gap too soon to tell whether ${count(open.length, 'warning is an error', 'warnings are errors')}`;
  const reasons = [
    ...(gaps.length > 0 ? [listed([...new Set(ofFiles)])] : []),
    ...(open.length > 0 ? [ofFindings] : []),
  ];
  return { reason: `${reasons.join('; ')}.`, remedy };
}

/** A command that follows the advice is too long for a verdict, and stands beside the gap or the finding. */
export function undecidedVerdict({ reason, remedy }: Undecided, verdict: string): string {
  return `Undecided: ${reason} ${remedy.text.replace(/:$/, '.')} ${verdict}`;
}
