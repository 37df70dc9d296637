import { isKubernetesComponent } from '../audit/components.js';
import { type AuditEvent, isRefusal } from '../audit/event.js';
import { isRoutineTarget } from '../audit/routine.js';
import type { CountedRefusals } from '../audit/survey.js';
import type { Log } from '../history/log.js';
import type { Assessment } from './assess.js';

export type Fate = 'reported' | 'resolved' | 'routine' | 'dryRun' | 'unresolved';

/** One refused request, or several that were only counted, with the time at which each ended. */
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
export function refusalsOf(log: Log, counted: readonly CountedRefusals[], reported: FindingsOfWrites): Refusals[] {
  const fates = fatesOfUnreported(log, reported);
  const fateOf = (refusal: AuditEvent, otherwise: Fate): Fate => {
    if (refusal.dryRun) return 'dryRun';
    if (reported.has(refusal)) return 'reported';
    return (
      fates.get(refusal) ?? (isRoutineTarget(refusal) || isKubernetesComponent(refusal.client) ? 'routine' : otherwise)
    );
  };
  const single = log.events.filter((event) => isRefusal(event) && !isRoutineTarget(event));
  return [
    ...single.map((sample) => {
      return {
        sample,
        times: [sample.end],
        fate: fateOf(sample, log.namespaces.deletionFor(sample) ? 'routine' : 'unresolved'),
      };
    }),
    // The plan leaves a client's refusal unread only where rows show that it was resolved.
    ...counted.map((group) => ({ ...group, fate: fateOf(group.sample, 'resolved') })),
  ];
}
