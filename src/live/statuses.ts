/** The answers that the proxy gives by itself. Those of a race are the server's own, field by field. */
import type { Fields } from '../records/json.js';

export type Status = Fields & { code: number };

export function failure(code: number, reason: string, message: string, details?: Fields): Status {
  return { kind: 'Status', apiVersion: 'v1', metadata: {}, status: 'Failure', message, reason, details, code };
}

export function quotaConflict(quota = 'provoked-by-kubemortem'): Status {
  const message = `Operation cannot be fulfilled on resourcequotas "${quota}": the object has been modified; please apply your changes to the latest version and try again`;
  return failure(409, 'Conflict', message, { name: quota, kind: 'resourcequotas' });
}

/** `place` is that of the port among the Service's ports. */
export function portAllocated(name: string, place: number, nodePort: number): Status {
  const field = `spec.ports[${place}].nodePort`;
  const message = `Invalid value: ${nodePort}: provided port is already allocated`;
  const causes = [{ reason: 'FieldValueInvalid', message, field }];
  return failure(422, 'Invalid', `Service "${name}" is invalid: ${field}: ${message}`, {
    name,
    kind: 'Service',
    causes,
  });
}

export const timedOut = () =>
  failure(504, 'Timeout', 'Timeout: request did not complete within requested timeout - context deadline exceeded', {});
