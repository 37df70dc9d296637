import { type Client, clientKey, sameClient } from '../audit/client.js';
import { computedOnce } from '../audit/collections.js';
import type { AuditEvent } from '../audit/event.js';
import { type ObjectRef, objectKey, sameObject } from '../audit/object.js';

/** Keeps one copy of equal values. Building a key costs more than comparing, so the latest value is tried first. */
function sharing<T>(keyOf: (value: T) => string, same: (a: T, b: T) => boolean): (value: T) => T {
  const known = new Map<string, T>();
  let latest: T | undefined;
  return (value) => {
    if (latest === undefined || !same(latest, value)) latest = computedOnce(known, keyOf(value), () => value);
    return latest;
  };
}

/** Makes events share their clients and objects, which are much of their memory. */
export function interner(): (event: AuditEvent) => AuditEvent {
  const client = sharing<Client>(clientKey, sameClient);
  const object = sharing<ObjectRef>(objectKey, sameObject);
  return (event) => {
    event.client = client(event.client);
    event.object = object(event.object);
    return event;
  };
}
