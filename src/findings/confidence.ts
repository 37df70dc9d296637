/** The one place that decides how much of a suspicion the log can carry. */
import { mayBeShared } from '../audit/client.js';
import { during } from '../audit/collections.js';
import { type AuditEvent, compareText } from '../audit/event.js';
import type { Gap } from '../audit/gap.js';
import { stopsOnError } from '../audit/programs.js';
import type { Coverage } from '../coverage/log-coverage.js';
import type { RequestContext } from '../history/context.js';
import { startOf } from '../history/order.js';
import { overdueAfter, SLOW_RETRY } from '../history/retry.js';
import type { Confidence, Outcome, Severity, Suspicion } from '../rules/shared/rule.js';
import { SECOND } from '../text/time.js';

/** With less log than this after a client's last step, its silence proves nothing. */
export const SILENCE_NEEDED = 10 * SECOND;

export const OUTCOMES: readonly Outcome[] = ['lost', 'exists', 'unknown', 'recovered'];
export const CONFIDENCES: readonly Confidence[] = ['confirmed', 'likely', 'possible'];

/** Why a finding is less sure. With the first four, a successful write may be missing. The last two only add a caveat. */
export type Doubt =
  | { kind: 'log-ends' }
  | { kind: 'not-due'; wait: number }
  | { kind: 'gap'; gap: Gap }
  | { kind: 'unanswered'; request: AuditEvent }
  | { kind: 'no-reads' }
  | { kind: 'shared-identity' }
  | { kind: 'later-gap'; gap: Gap }
  | { kind: 'one-user' };

export interface Certainty {
  confidence: Confidence;
  outcome: Outcome;
  severity: Severity;
  /** The request that the client's silence is counted from, and how long the log went on after it. */
  lastStep: AuditEvent;
  continued: number;
  doubt: Doubt | undefined;
  /** It is a warning only because the log ends or has a gap there. */
  undecided: boolean;
}

/** What the log can show, as a whole and around each write. */
export interface LogCoverage {
  coverage: Coverage;
  context: RequestContext;
}

export function byStrength(a: Certainty, b: Certainty): number {
  return (
    compareText(a.severity, b.severity) ||
    Number(b.undecided) - Number(a.undecided) ||
    OUTCOMES.indexOf(a.outcome) - OUTCOMES.indexOf(b.outcome) ||
    CONFIDENCES.indexOf(a.confidence) - CONFIDENCES.indexOf(b.confidence)
  );
}

/** How long the client may wait before a try that could succeed. */
function waitOf({ history, restsOn }: Suspicion, first: AuditEvent, last: AuditEvent): number {
  if (restsOn.loop || !last.failure) return 0;
  const own = history.requestsBy(last.client);
  const tries = own
    .slice(...during(own, first.start, last.start, startOf))
    .filter(({ verb, failure }) => verb === last.verb && failure?.cause === last.failure?.cause);
  return overdueAfter(tries, last.client);
}

function doubtOfSilence(
  suspicion: Suspicion,
  first: AuditEvent,
  { coverage, context }: LogCoverage,
): Doubt | undefined {
  const { writes, restsOn, outcome } = suspicion;
  const { silenceAfter, nothingSince = first } = restsOn;
  const last = writes.at(-1) ?? first;
  if (!silenceAfter || outcome === 'recovered') return undefined;
  // A futile loop is its own proof, and is often still running when the log is taken.
  const looped = restsOn.loop && last.start - first.start >= SILENCE_NEEDED;
  const until = silenceAfter.end + (looped ? 0 : SILENCE_NEEDED);
  const wait = waitOf(suspicion, first, last);
  const due = Math.max(until, last.end + wait);
  const gap = coverage.gapHiding(silenceAfter, Math.min(nothingSince.start, first.start), looped ? last.start : due);
  if (gap) return { kind: 'gap', gap };
  const { latest = due, recording } = coverage.extents.get(last.object.cluster) ?? {};
  if (latest < due && !recording?.exited) return due > until ? { kind: 'not-due', wait } : { kind: 'log-ends' };
  // That nobody else made the object is then the whole case.
  const others = outcome === 'exists' && !suspicion.winner && coverage.otherUsersGap;
  if (others) return { kind: 'gap', gap: others };
  const request = last.failure && context.unansweredAfter(last);
  return request && { kind: 'unanswered', request };
}

/** The confidence that is left if no write is missing from the log. */
function withEveryWrite({ confidence, restsOn, history }: Suspicion, coverage: Coverage): [Confidence, Doubt?] {
  const reads = coverage.readsLogged(history.object);
  if (confidence === 'possible' || (reads && restsOn.withReads)) return ['possible'];
  if (!reads && restsOn.withoutReads) return ['possible', { kind: 'no-reads' }];
  const shared = restsOn.oneProcess?.verb === 'get' && mayBeShared(restsOn.oneProcess.client);
  return shared ? ['likely', { kind: 'shared-identity' }] : [confidence];
}

function laterGap({ restsOn, outcome, creating }: Suspicion, coverage: Coverage): Doubt | undefined {
  if (creating && outcome === 'lost' && coverage.otherUsersGap) return { kind: 'one-user' };
  const step = restsOn.silenceAfter;
  if (!step || restsOn.loop || outcome !== 'lost' || stopsOnError(step.client)) return undefined;
  const gap = coverage.gapHiding(step, step.end, step.end + SLOW_RETRY);
  return gap && { kind: 'later-gap', gap };
}

function severityOf(confidence: Confidence, outcome: Outcome): Severity {
  return confidence === 'possible' || outcome === 'recovered' || outcome === 'unknown' ? 'warning' : 'error';
}

/** `first` is the client's first write in the finding. */
export function certaintyOf(suspicion: Suspicion, first: AuditEvent, logged: LogCoverage): Certainty {
  const lastStep = suspicion.restsOn.silenceAfter ?? suspicion.writes.at(-1) ?? first;
  const missing = doubtOfSilence(suspicion, first, logged);
  const ifWhole = withEveryWrite(suspicion, logged.coverage);
  const [confidence, doubt] = missing ? ['possible' as const, missing] : ifWhole;
  const outcome = missing ? 'unknown' : suspicion.outcome;
  return {
    confidence,
    outcome,
    severity: severityOf(confidence, outcome),
    lastStep,
    continued: logged.coverage.continuedAfter(lastStep),
    doubt: doubt ?? laterGap(suspicion, logged.coverage),
    undecided: missing !== undefined && severityOf(ifWhole[0], suspicion.outcome) === 'error',
  };
}
