/** Finds the requests and findings behind the errors that a client printed. */
import type { ExaminedLog, ReportedLog } from '../../report/examined-log.js';
import type { Report } from '../../report/types.js';
import { answerPasted } from './answers.js';
import { PastedSearch } from './fetching.js';
import { type TraceOptions, trace } from './tracing.js';

export type { PastedSearch };

export function readErrors(texts: readonly string[], options: TraceOptions) {
  const search = new PastedSearch(texts);
  return {
    search,
    /** `wanted` are the findings to narrow the report to. `answer` adds what became of each error to that report. */
    traceIn(logs: readonly ExaminedLog[]) {
      const { traced, wanted } = trace(search, logs, options);
      const answer = (report: Report, runs: readonly ReportedLog[]) => {
        const { pastedErrors, verdict } = answerPasted(traced, runs);
        report.pastedErrors = pastedErrors;
        report.summary.verdict = `${verdict} ${report.summary.verdict}`;
      };
      return { wanted, answer };
    },
  };
}
