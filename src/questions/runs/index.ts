/** Judges the logs of several runs apart, and reports on them together. */
import type { Report } from '../../report/types.js';
import type { SameNames } from '../faults/fault-index.js';
import type { ReportedRun } from './join.js';

export { describeRuns, findRuns } from './find.js';

interface RunOptions {
  separate?: boolean | undefined;
  sameNames?: SameNames | undefined;
}

/** A single run's report stays as it is, unless `separate` asks for the list of runs. */
export async function reportOfRuns(runs: readonly ReportedRun[], { separate, sameNames }: RunOptions): Promise<Report> {
  if (runs[0] && runs.length === 1 && !separate) return runs[0].report;
  return (await import('./join.js')).joinRuns(runs, sameNames);
}
