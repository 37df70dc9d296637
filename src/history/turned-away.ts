/** The 403s and 404s that can be one side of a race. Unlike refusals, the summary does not count them. */
import { isKubernetesComponent } from '../audit/components.js';
import type { AuditEvent } from '../audit/event.js';

export function isTurnedAway({ verb, subresource, failure, client }: AuditEvent): boolean {
  if (!failure || (verb !== 'create' && verb !== 'patch') || subresource !== '') return false;
  const { cause, missing, messageLogged } = failure;
  const fits =
    cause === 'not-found' || cause === 'forbidden'
      ? missing !== undefined || !messageLogged
      : cause === 'quota-exceeded' || cause === 'namespace-terminating' || cause === 'account-missing';
  return fits && !isKubernetesComponent(client);
}
