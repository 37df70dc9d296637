/** Which requests must be fetched, given the failed writes of a log and what the rules need. */
import { clientKey } from '../audit/client.js';
import { distinctBy, groupBy, groupsOf } from '../audit/collections.js';
import { isKubernetesComponent } from '../audit/components.js';
import { type AuditEvent, isRefusal } from '../audit/event.js';
import { collectionKey, namespaceOf, type ObjectRef, objectKey } from '../audit/object.js';
import { isRoutineTarget, LOOP_REFUSALS } from '../audit/routine.js';
import type { Selection } from '../excerpt/selection.js';
import type { Context, Needs } from '../plan/needs.js';
import { SECOND } from '../text/time.js';
import { serverSpan } from './context.js';

const LOOP_DURATION = 10 * SECOND;

export function isLoop(refusals: readonly AuditEvent[]): boolean {
  return refusals.length >= LOOP_REFUSALS && (refusals.at(-1)?.start ?? 0) - (refusals[0]?.start ?? 0) >= LOOP_DURATION;
}

export function wants(needs: Needs, context: Context, { failure }: AuditEvent): boolean {
  return failure !== undefined && needs.failures?.[failure.cause]?.includes(context) === true;
}

/** The failed writes whose object's whole history is needed. The report accounts for every one. */
export function failuresToFollow(failures: readonly AuditEvent[]): AuditEvent[] {
  const failed = failures.filter((event) => !event.dryRun && event.object.name && !isRoutineTarget(event));
  const ofComponent = groupBy(failed, ({ client }) => isKubernetesComponent(client));
  const sameWrite = (event: AuditEvent) =>
    `${clientKey(event.client)} ${objectKey(event.object)} ${event.resourceVersion}`;
  const repeats = groupsOf(ofComponent.get(true)?.filter(isRefusal) ?? [], sameWrite);
  return [...(ofComponent.get(false) ?? []), ...repeats.filter((refusals) => refusals.length >= LOOP_REFUSALS).flat()];
}

export function distinctObjects(objects: readonly ObjectRef[]): ObjectRef[] {
  return distinctBy(objects, objectKey);
}

/** Also their Namespaces, whose deletion excuses a write, and the deletecollections that may have removed them. */
function withSurroundings(objects: readonly ObjectRef[]): ObjectRef[] {
  const collections = distinctBy(objects, collectionKey).map((object) => ({ ...object, name: '' }));
  const namespaces = collections.filter(({ namespace }) => namespace !== '').map(namespaceOf);
  return [...objects.filter(({ name }) => name !== ''), ...collections, ...distinctObjects(namespaces)];
}

export function selectionFor(failures: readonly AuditEvent[], needs: Needs): Selection {
  const unnamed = failures.filter(
    (event) => event.object.name === '' && !isRoutineTarget(event) && !isKubernetesComponent(event.client),
  );
  const followed = failuresToFollow(failures);
  const objects = distinctObjects([...followed, ...unnamed].map(({ object }) => object));
  const claims = failures.flatMap((event) => (wants(needs, 'port-holders', event) && event.failure?.claim) || []);
  // With no message, the server's own requests are what tells the cause of a Conflict on a patch.
  const unexplained = followed.filter(
    (event) => event.verb === 'patch' && !event.failure?.messageLogged && wants(needs, 'server-requests', event),
  );
  return {
    objects: withSurroundings(objects),
    claims: [...new Set(claims)],
    serverFailures: unexplained.map(serverSpan),
  };
}
