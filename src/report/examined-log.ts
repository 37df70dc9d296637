/** One log after the rules have run, as the questions receive it. */

import type { Assessment } from '../findings/assess.js';
import type { Examination } from '../findings/examination.js';
import type { Unmask } from '../findings/filters.js';
import type { Redactor } from './redaction/redactor.js';
import type { Finding, Report } from './types.js';

export interface RedactOptions {
  /** Replace user names, pod names, IPs and cluster names with aliases. */
  redact?: boolean | undefined;
  /** A secret for those aliases. Without one, or with an empty one, each call has aliases of its own. */
  redactKey?: string | undefined;
}

export interface ExaminedLog extends Examination {
  /** The real client or object behind an alias. */
  unmask: Unmask;
  showValues: boolean;
  redactor: Redactor | undefined;
  /** The times of the log's first and last record. */
  start: number;
  end: number;
}

export interface ReportedLog {
  examination: ExaminedLog;
  report: Report;
  /** The assessments that pass the filters and ignores. */
  shown: Assessment[];
  /** The report's finding for each of `shown`. */
  findings: Map<Assessment, Finding>;
}
