/** Joins suspicions into one assessment for each finding. */
import { clientKey } from '../audit/client.js';
import { gathered, groupsOf } from '../audit/collections.js';
import { type AuditEvent, byTime, compareText } from '../audit/event.js';
import { type ObjectRef, objectKey } from '../audit/object.js';
import { isAccountedFor } from '../history/short-lives.js';
import type { RuleID } from '../rules/index.js';
import type { Rule, Suspicion } from '../rules/shared/rule.js';
import { byStrength, type Certainty, certaintyOf, type LogCoverage } from './confidence.js';
import type { Found } from './find.js';

/** One finding, before it is put into a report. */
export interface Assessment extends Certainty {
  rule: Rule<RuleID>;
  object: ObjectRef;
  /** The strongest suspicion, from which the finding is explained. */
  lead: Suspicion;
  /** In time order, as are the writes. */
  suspicions: Suspicion[];
  writes: [AuditEvent, ...AuditEvent[]];
  /** Its place among the findings of this rule on this object. */
  ordinal: number;
  /** Whether reads of the object's resource are logged. */
  reads: boolean;
}

export const lastWrite = ({ writes }: Pick<Suspicion, 'writes'>) => writes.at(-1) as AuditEvent;

/** A write belongs to at most one finding. The latest refusal wins, as it covers the retries before it, and then the first rule. */
function withoutOverlap(found: Found): Set<Suspicion> {
  const taken = new Set<AuditEvent>();
  const kept = new Set<Suspicion>();
  const latest = (suspicion: Suspicion) => (suspicion.fromBodies ? 0 : lastWrite(suspicion).start);
  for (const suspicion of gathered(found.values(), (own) => own).sort((a, b) => latest(b) - latest(a))) {
    if (suspicion.writes.some((write) => taken.has(write))) continue;
    for (const write of suspicion.writes) taken.add(write);
    kept.add(suspicion);
  }
  return kept;
}

/** Only a success in between starts a new finding. The create that both lost to is not one. */
function successBetween(earlier: Suspicion, next: Suspicion): boolean {
  const { history, winner } = earlier;
  const last = lastWrite(earlier);
  if (!last.failure) return false;
  if (winner && next.winner && winner !== next.winner) return true;
  return [history.createAfter(last.end), history.writeAfter(last)].some(
    (success) => success && success !== winner && success.start >= last.end && success.start < next.writes[0].start,
  );
}

function assessObject(rule: Rule<RuleID>, suspicions: Suspicion[], logged: LogCoverage): Assessment[] {
  const runs: Suspicion[][] = [];
  for (const suspicion of suspicions.sort((a, b) => byTime(a.writes[0], b.writes[0]))) {
    const run = runs.at(-1);
    if (run && !successBetween(run.at(-1) as Suspicion, suspicion)) run.push(suspicion);
    else runs.push([suspicion]);
  }
  return runs.map((run, ordinal) => {
    // One client's suspicions stand or fall by the last of them.
    const { lead, certainty } = groupsOf(run, ({ writes }) => clientKey(writes[0].client))
      .map((own) => {
        const lead = own.at(-1) as Suspicion;
        return { lead, certainty: certaintyOf(lead, own[0].writes[0], logged) };
      })
      .reduce((best, next) => (byStrength(next.certainty, best.certainty) < 0 ? next : best));
    const writes = gathered(run, (suspicion) => suspicion.writes).toSorted(byTime) as Assessment['writes'];
    const { object } = lead.history;
    const reads = logged.coverage.readsLogged(object);
    return { rule, object, lead, suspicions: run, writes, ordinal, reads, ...certainty };
  });
}

/** A rule that reads bodies sees one object at a time, so what the rest of the log says against it is asked here. */
function isCleared(suspicion: Suspicion, logged: LogCoverage): boolean {
  const { restsOn, writes } = suspicion;
  if (restsOn.unaccountedFor) return isAccountedFor(restsOn.unaccountedFor, logged.context);
  if (!restsOn.routine) return false;
  const inTeardown = logged.context.namespaces.deletionFor(lastWrite(suspicion)) !== undefined;
  return inTeardown || certaintyOf(suspicion, writes[0], logged).outcome === 'unknown';
}

/** The result is in time order. */
export function assess(found: Found, logged: LogCoverage): Assessment[] {
  const kept = withoutOverlap(found);
  const shows = ({ restsOn, history, writes }: Suspicion) =>
    (restsOn.withoutReads !== 'nothing' || logged.coverage.readsLogged(history.object)) &&
    (writes[0].failure || !logged.context.namespaces.deletionFor(writes[0]));
  return gathered(found, ([rule, suspicions]) => {
    const standing = suspicions.filter(
      (suspicion) => kept.has(suspicion) && shows(suspicion) && !isCleared(suspicion, logged),
    );
    return gathered(
      groupsOf(standing, ({ history }) => objectKey(history.object)),
      (same) => assessObject(rule, same, logged),
    );
  }).sort((a, b) => byTime(a.writes[0], b.writes[0]) || compareText(objectKey(a.object), objectKey(b.object)));
}
