/** Whose failed writes are worth following through their object's history. */
import { clientKey } from '../audit/client.js';
import { groupBy, groupsOf } from '../audit/collections.js';
import { isKubernetesComponent } from '../audit/components.js';
import { type AuditEvent, isFailedWrite, isRefusal } from '../audit/event.js';
import { distinctObjects, type ObjectRef, objectKey } from '../audit/object.js';
import { isRoutineTarget, LOOP_DURATION, LOOP_REFUSALS } from '../audit/routine.js';

export function isLoop(refusals: readonly AuditEvent[]): boolean {
  return refusals.length >= LOOP_REFUSALS && (refusals.at(-1)?.start ?? 0) - (refusals[0]?.start ?? 0) >= LOOP_DURATION;
}

/** The objects that a client failed to write, or on which one of Kubernetes' own components may be in a loop. */
export function objectsToFollow(events: readonly AuditEvent[]): ObjectRef[] {
  const failed = events.filter(
    (event) => isFailedWrite(event.verb, event.code) && !event.dryRun && event.object.name && !isRoutineTarget(event),
  );
  const ofComponent = groupBy(failed, ({ client }) => isKubernetesComponent(client));
  const sameWrite = (event: AuditEvent) =>
    `${clientKey(event.client)} ${objectKey(event.object)} ${event.resourceVersion}`;
  const repeats = groupsOf(ofComponent.get(true)?.filter(isRefusal) ?? [], sameWrite);
  const looping = repeats.filter(({ length }) => length >= LOOP_REFUSALS).map(([first]) => first);
  return distinctObjects([...(ofComponent.get(false) ?? []), ...looping].map(({ object }) => object));
}
