/** Whether a fault of the baseline went away because the client now copes, or only because the refusal did not happen again. */
import { shortName } from '../../audit/client.js';
import { during, repeatedAmong } from '../../audit/collections.js';
import { type AuditEvent, createdObject, isCreate, wrote } from '../../audit/event.js';
import { type Cause, classifyFailure, describeCause } from '../../audit/failure.js';
import { describeObject } from '../../audit/kinds.js';
import type { Episode } from '../../history/episode.js';
import { startOf } from '../../history/order.js';
import { stepOf } from '../../report/steps.js';
import type { GoneFault } from '../../report/types.js';
import type { RuleID } from '../../rules/index.js';
import type { Rule } from '../../rules/shared/rule.js';
import { count } from '../../text/counts.js';
import { describeDuration, SECOND } from '../../text/time.js';
import type { Baseline } from './file.js';

/** The refusal that a client in the baseline mishandled. */
export interface BaselineRefusal {
  causes: Cause[];
  /** Whether the object that it wanted to create was there. */
  objectThere: boolean;
}

/** An episode of that client on that object in this log, and the rule that now reports it, if one does. */
export interface RefusedAgain {
  episode: Episode;
  reportedBy: RuleID | undefined;
}

export type FixVerdict = Omit<GoneFault, 'rule' | 'title'>;

/** After a longer silence, the next try may as well come from a second run of the client. */
const LONGEST_PAUSE = 10 * SECOND;
/** A client that backs off may wait this many times as long as it did before. */
const BACKOFF_FACTOR = 3;
/** Two requests this close are steps of one attempt. */
const AT_ONCE = SECOND;

export function refusalOf({ timeline, object, outcome }: Baseline['findings'][number], rule: Rule): BaselineRefusal {
  const causes = Object.keys(rule.needs.failures ?? {}) as Cause[];
  const step = timeline.findLast(({ role }) => role === 'refusal');
  const logged = step?.message && classifyFailure({ ...step, message: step.message }, { ...step, object }).cause;
  return {
    causes: logged && causes.includes(logged) ? [logged] : causes,
    objectThere: outcome === 'exists' || timeline.some(({ role }) => role === 'winner'),
  };
}

function objectWasThere({ history, last, cause }: Episode): boolean {
  if (!isCreate(last) || cause === 'quota-conflict' || cause === 'being-deleted') return false;
  if (history.presenceAt(last) === 'terminating') return false;
  return cause === 'already-exists' || history.existedFor(last) || history.winnerOver(last) !== undefined;
}

/** Only the client's own write counts: an object that someone else made proves nothing of it. */
function landedWriteOf(episode: Episode): AuditEvent | undefined {
  const { history, last, landing } = episode;
  const write = history.writeAfter(last);
  if (objectWasThere(episode)) return write;
  if (!episode.creating) return landing;
  if (!write || !landing) return undefined;
  return createdObject(write) || write.verb === last.verb ? write : undefined;
}

/** `steps` are the client's requests on the object, from its first refusal to the write that landed. */
function wrongStepIn(episode: Episode, steps: readonly AuditEvent[]): string | undefined {
  const { cause, history, first, last, refusals } = episode;
  if (cause === 'stale-version') {
    const versions = refusals.map(({ resourceVersion }) => resourceVersion).filter(Boolean);
    if (repeatedAmong(versions).size > 0) return 'sent the same stale resourceVersion again';
    const landed = steps.at(-1);
    if (last.resourceVersion && landed?.verb === 'update' && !landed.resourceVersion)
      return 'sent the update again with no resourceVersion';
  }
  if (steps.slice(0, -1).some((step) => step.subresource === '' && wrote(step)) && episode.creating)
    return 'wrote to the old object';
  const before = history.requestBefore(first);
  const waitsForDelete = cause === 'being-deleted' || history.presenceAt(first) === 'terminating';
  const missed = steps.find(({ verb, code, end }, at) => {
    // An apply that came too early is itself answered 404.
    if (cause === 'not-found') return false;
    if (code !== 404 || verb === 'create' || verb === 'delete' || (verb === 'get' && waitsForDelete)) return false;
    // A loop may open each try with a get, or with the patch that also opened its first.
    const opensTry = verb === 'get' || (before?.verb === verb && before.code === 404);
    const next = steps[at + 1];
    return !(opensTry && next?.verb === last.verb && next.start - end <= AT_ONCE);
  });
  return missed && `sent a ${missed.verb} as if the object were there (404)`;
}

/** The first silence among the steps that is too long for one run of the client. */
function pauseIn({ stopped }: Episode, steps: readonly AuditEvent[]): number | undefined {
  let longest = stopped ? AT_ONCE : LONGEST_PAUSE;
  for (const [at, step] of steps.entries()) {
    const pause = step.start - (steps[at - 1] ?? step).end;
    if (pause > longest) return pause;
    if (!stopped) longest = Math.max(longest, BACKOFF_FACTOR * pause);
  }
  return undefined;
}

/** Why a write that landed is no proof of a fix, if it is not. */
function doubtAbout(episode: Episode, write: AuditEvent): string | undefined {
  const own = episode.history.requestsBy(episode.client);
  const steps = own.slice(...during(own, episode.first.start, write.start, startOf));
  const wrongStep = wrongStepIn(episode, steps);
  if (wrongStep) return `The write landed, but only after the client ${wrongStep}`;
  const pause = pauseIn(episode, steps);
  if (pause === undefined) return undefined;
  return `The write landed after ${describeDuration(pause)} of silence, as it would if the client was only run again`;
}

function unproved(why: string): FixVerdict {
  return { status: 'not-met', explanation: `${why}, so the fix is unproven.`, timeline: [] };
}

export function judgeFix({ causes, objectThere }: BaselineRefusal, onObject: readonly RefusedAgain[]): FixVerdict {
  if (causes.length === 0) return unproved('This fault has no refused write that could show a client coping');
  const same = onObject.filter(
    ({ episode }) => causes.includes(episode.cause) && objectWasThere(episode) === objectThere,
  );
  if (same.length === 0) return unproved('The client was not refused in that way on that object in this run');
  const other = same.find(({ reportedBy }) => reportedBy)?.reportedBy;
  if (other) return unproved(`The client still fails on the same refusal (${other})`);
  const recovered = same.flatMap(({ episode }) => {
    const write = landedWriteOf(episode);
    return write ? [{ episode, write }] : [];
  });
  if (!recovered[0]) return unproved('The client was refused, and the log does not show it land the write');
  for (const { episode, write } of recovered) {
    const doubt = doubtAbout(episode, write);
    if (doubt) return unproved(doubt);
  }
  const { episode, write } = recovered[0];
  const { first, last, object } = episode;
  const cause = describeCause(last.failure);
  const note = objectWasThere(episode) ? 'writes to the object that is there' : 'the write lands';
  const rest = recovered.length > 1 ? ` It did so ${count(recovered.length, 'time')}.` : '';
  return {
    status: 'handled',
    explanation:
      `${shortName(last.client)} met the same refusal (${cause}) on ${describeObject(object)} and recovered: ` +
      `its ${write.verb} succeeded ${describeDuration(Math.max(0, write.start - last.start))} later.${rest}`,
    timeline: [
      ...[...new Set([first, last])].map((event) => stepOf({ event, role: 'refusal', note: cause })),
      stepOf({ event: write, role: 'recovery', note }),
    ],
  };
}
