/** Compares a report with an earlier one. */
import type { ReportedLog } from '../../report/examined-log.js';
import type { Report } from '../../report/types.js';
import { type CompareOptions, compare } from './compare.js';
import { nameSearchFor } from './names.js';

export { userPatternsOf } from './aliases.js';

/** `inTable` says that the log is a table in a query engine. */
export async function openBaseline(given: Report | string, options: CompareOptions, inTable: boolean) {
  // Its schema library is slow to load, and `userPatternsOf` does not need it.
  const baseline = await (await import('./file.js')).loadBaseline(given, options.redactKey);
  const search = nameSearchFor(baseline, inTable);
  return {
    /** The requests that the comparison needs from each log. */
    selection: search.selection,
    answer: (report: Report, logs: readonly ReportedLog[]) => compare(report, logs, baseline, search, options),
  };
}
