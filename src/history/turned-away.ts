/** The 403s and 404s that can be one side of a race. Unlike refusals, the summary does not count them. */
import { isKubernetesComponent } from '../audit/components.js';
import { type AuditEvent, createdObject } from '../audit/event.js';

export function isTurnedAway({ verb, subresource, failure, client }: AuditEvent): boolean {
  if (!failure || (verb !== 'create' && verb !== 'patch') || subresource !== '') return false;
  const { cause, missing, messageLogged } = failure;
  const fits =
    cause === 'not-found' || cause === 'forbidden'
      ? missing !== undefined || !messageLogged
      : cause === 'quota-exceeded' || cause === 'namespace-terminating' || cause === 'account-missing';
  return fits && !isKubernetesComponent(client);
}

/** Whether another user made the object, after the client that was turned away had long been quiet. */
export function isRepair(landing: AuditEvent, { last }: { last: AuditEvent }, window: number): boolean {
  return createdObject(landing) && landing.client.user !== last.client.user && landing.start - last.end > window;
}
