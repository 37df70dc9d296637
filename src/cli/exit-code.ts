import type { Report } from '../report/types.js';

export const EXIT_CLEAN = 0;
const EXIT_FINDINGS = 1;
export const EXIT_UNUSABLE = 2;
const EXIT_UNDECIDED = 3;

export const FAIL_LEVELS = ['error', 'warning', 'never'] as const;
export type FailLevel = (typeof FAIL_LEVELS)[number];

export function exitCodeOf({ findings, undecided }: Report, failOn: FailLevel): number {
  if (failOn === 'never') return EXIT_CLEAN;
  const counted = findings.filter(({ baseline }) => baseline !== 'known');
  if (counted.some(({ severity }) => severity === 'error' || failOn === 'warning')) return EXIT_FINDINGS;
  return undecided ? EXIT_UNDECIDED : EXIT_CLEAN;
}

export function exitCodeOfProvoking({ provoked = [], command }: Report): number {
  if (provoked.length === 0) return EXIT_UNDECIDED;
  return command?.exitCode === 0 && provoked.every(({ status }) => status === 'handled') ? EXIT_CLEAN : EXIT_FINDINGS;
}
