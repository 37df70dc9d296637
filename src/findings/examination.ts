import type { AuditEvent } from '../audit/event.js';
import type { CountedRefusals, WriteTimes } from '../audit/survey.js';
import type { Coverage } from '../coverage/log-coverage.js';
import type { Log } from '../history/log.js';
import type { Assessment } from './assess.js';

/** All that is known of a log once the rules have run. */
export interface Examination {
  log: Log;
  coverage: Coverage;
  /** In time order. */
  assessments: Assessment[];
  /** Gets that keep failing on an object which their client used to write. */
  missedReads: AuditEvent[];
  /** When each write that contended for the quota of a finding ended. */
  writeTimes: WriteTimes[];
  /** The refusals that are not judged: those on routine targets, and those that the log does not hold. */
  counted: CountedRefusals[];
}
