import { computedOnce } from '../audit/collections.js';
import { isKubernetesComponent } from '../audit/components.js';
import { type AuditEvent, isRefusal } from '../audit/event.js';
import { isRoutineTarget } from '../audit/routine.js';
import type { Survey } from '../audit/survey.js';
import { keyAnywhere } from '../excerpt/selection.js';
import type { Log } from '../history/log.js';
import type { Assessment } from './assess.js';

export type Fate = 'reported' | 'resolved' | 'routine' | 'dryRun' | 'unresolved';

/** One refused request, or several routine ones that a source counted, with the time at which each ended. */
export interface Refusals {
  sample: AuditEvent;
  times: readonly number[];
  fate: Fate;
}

export type FindingsOfWrites = ReadonlyMap<AuditEvent, Assessment>;

export function findingsOfWrites(assessments: readonly Assessment[]): FindingsOfWrites {
  const findings = new Map<AuditEvent, Assessment>();
  for (const one of assessments) for (const write of one.writes) findings.set(write, one);
  return findings;
}

function fatesOfUnreported(log: Log, reported: FindingsOfWrites): Map<AuditEvent, Fate> {
  const fates = new Map<AuditEvent, Fate>();
  for (const episode of log.episodes) {
    const refusals = episode.refusals.filter((refusal) => !reported.has(refusal));
    if (refusals.length === 0) continue;
    const routine = isKubernetesComponent(episode.client) || log.excuses(episode);
    const resolved = episode.cause === 'already-exists' || episode.landing || episode.existed;
    for (const refusal of refusals) fates.set(refusal, routine ? 'routine' : resolved ? 'resolved' : 'unresolved');
  }
  return fates;
}

/** What became of every refusal, so that none is dropped in silence. */
export function refusalsOf(log: Log, survey: Survey, reported: FindingsOfWrites): Refusals[] {
  const fates = fatesOfUnreported(log, reported);
  const fateOf = (refusal: AuditEvent): Fate => {
    if (refusal.dryRun) return 'dryRun';
    if (reported.has(refusal)) return 'reported';
    const routine = isRoutineTarget(refusal) || isKubernetesComponent(refusal.client);
    return fates.get(refusal) ?? (routine || log.namespaces.deletionFor(refusal) ? 'routine' : 'unresolved');
  };
  const counted = [survey, ...survey.slices]
    .flatMap(({ routine }) => routine)
    .filter(({ sample }) => isRefusal(sample));
  // A request that was counted may have been fetched as well.
  const countedTimes = new Map<string, (readonly number[])[]>();
  for (const { sample, times } of counted) computedOnce(countedTimes, keyAnywhere(sample.object), () => []).push(times);
  const sets = new Map<string, Set<number>>();
  // One that the survey returned was not counted, though another may have ended at the same instant.
  const returned = new Set(survey.failures.filter(isRoutineTarget).map(({ auditID }) => auditID));
  const wasCounted = (event: AuditEvent) => {
    if (returned.has(event.auditID)) return false;
    const key = keyAnywhere(event.object);
    return computedOnce(sets, key, () => new Set(countedTimes.get(key)?.flat())).has(event.end);
  };
  const single = log.events.filter((event) => isRefusal(event) && !(isRoutineTarget(event) && wasCounted(event)));
  return [
    ...single.map((sample) => ({ sample, times: [sample.end], fate: fateOf(sample) })),
    ...counted.map((group) => ({ ...group, fate: fateOf(group.sample) })),
  ];
}
