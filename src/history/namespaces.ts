import { clientKey } from '../audit/client.js';
import { firstAfter, groupBy } from '../audit/collections.js';
import { type AuditEvent, byTime, createdObject, deletedObject, wrote } from '../audit/event.js';
import { isNamespace, namespaceKey, type ObjectRef, objectKey } from '../audit/object.js';
import { markCreatingApplies } from './applies.js';
import { startOf } from './order.js';

/** When each Namespace was made and deleted. */
export class Namespaces {
  readonly #changes = new Map<string, AuditEvent[]>();
  /** By Namespace and client: the updates and patches that succeeded, and the creates that met the old one. */
  readonly #writes: Map<string, AuditEvent[]>;

  constructor(events: readonly AuditEvent[]) {
    const own = events.filter(({ object, dryRun }) => isNamespace(object) && object.name !== '' && !dryRun);
    for (const [key, requests] of groupBy(own, ({ object }) => objectKey(object))) {
      markCreatingApplies(requests.sort(byTime));
      this.#changes.set(
        key,
        requests.filter((event) => createdObject(event) || deletedObject(event)),
      );
    }
    const writes = own.filter(
      (event) => (wrote(event) && event.subresource === '') || event.failure?.reason === 'AlreadyExists',
    );
    this.#writes = groupBy(writes.sort(byTime), ({ object, client }) => objectKey(object) + clientKey(client));
  }

  /** The creates and deletes of the Namespace that an object is in. */
  changesAround(object: ObjectRef): AuditEvent[] {
    return (this.#changes.size > 0 && this.#changes.get(namespaceKey(object))) || [];
  }

  #changeBefore(request: AuditEvent | undefined): AuditEvent | undefined {
    const changes = request ? this.changesAround(request.object) : [];
    return changes[firstAfter(changes, request?.end ?? 0, startOf) - 1];
  }

  /** The delete that had the write's namespace terminating. */
  deletionFor(write: AuditEvent): AuditEvent | undefined {
    const last = this.#changeBefore(write);
    return last && !createdObject(last) ? last : undefined;
  }

  /** The same client's last write of its terminating Namespace before this request. A delete may be older than the log. */
  writeSinceDeletion(request: AuditEvent): AuditEvent | undefined {
    const writes = this.#writes.get(namespaceKey(request.object) + clientKey(request.client)) ?? [];
    const write = writes[firstAfter(writes, request.start, startOf) - 1];
    const change = this.#changeBefore(request);
    if (change) return write && !createdObject(change) && write.start > change.start ? write : undefined;
    return write?.failure?.cause === 'already-exists' ? undefined : write;
  }

  creationFor(request: AuditEvent | undefined): AuditEvent | undefined {
    const last = this.#changeBefore(request);
    return last && createdObject(last) ? last : undefined;
  }
}
