/** An object's last life, where a delete ended it, and what else may account for that delete. */
import { sameClient } from '../audit/client.js';
import { isGarbageCollector } from '../audit/components.js';
import { type AuditEvent, createdObject, deletedObject, succeeded, wrote } from '../audit/event.js';
import { builtInKindOf } from '../audit/kinds.js';
import { collectionKey, isNamespace, sameObject } from '../audit/object.js';
import { OWNER_DELETED_WITHIN } from '../audit/timing.js';
import { metadataOf } from '../records/bodies.js';
import { fields, list, text } from '../records/json.js';
import type { RequestContext } from './context.js';
import type { ObjectHistory } from './object-history.js';
import { CACHE_LAG } from './order.js';

export interface Owner {
  kind: string;
  name: string;
}

export interface EndedLife {
  create: AuditEvent;
  /** The first request that asked for its removal. */
  deletion: AuditEvent;
  /** Empty where no body shows any. */
  owners: Owner[];
}

const isSweep = ({ verb }: AuditEvent) => verb === 'deletecollection';
const isEviction = (event: AuditEvent) => event.subresource === 'eviction' && succeeded(event);

function ownersIn(events: readonly AuditEvent[]): Owner[] {
  const bodies = events.filter(succeeded).flatMap(({ content }) => [content?.request, content?.response]);
  const references = bodies.map((body) => list(metadataOf(body).ownerReferences)).findLast(({ length }) => length > 0);
  return (references ?? []).map(fields).map(({ kind, name }) => ({ kind: text(kind), name: text(name) }));
}

/** `during` are the requests between its create and its delete, and `before` those on its predecessor. */
export function lastLifeOf({ events, lastCreate: create }: ObjectHistory) {
  const born = create ? events.indexOf(create) : events.length;
  const ended = events.findIndex((event, at) => at > born && (deletedObject(event) || isEviction(event)));
  const deletion = events[ended];
  if (!create || !deletion || isEviction(deletion)) return undefined;
  const earlier = events.slice(0, born);
  const life: EndedLife = { create, deletion, owners: ownersIn(events.slice(born, ended + 1)) };
  return {
    life,
    during: events.slice(born + 1, ended),
    before: earlier.slice(earlier.findLastIndex(createdObject) + 1),
  };
}

/** Undefined where the log has no bodies to tell by. A delete with no options has only a response. */
export function hasPrecondition({ content }: AuditEvent): boolean | undefined {
  if (!content?.request && !content?.response) return undefined;
  return Object.values(fields(fields(content.request).preconditions)).some(Boolean);
}

/** Whether an owner went during this life or was waiting to. Any edit of one may have taken its last finalizer away. */
function ownerWent({ create, deletion, owners }: EndedLife, context: RequestContext): boolean {
  const { object } = create;
  const since = create.start - CACHE_LAG;
  // The collector's other deletes are those of the object's siblings, or follow from a delete by someone else.
  if (owners.length === 0)
    return context
      .deletesNear(object, since, deletion.end)
      .some((event) => !sameObject(event.object, object) && !isNamespace(event.object));
  return owners.some(({ kind, name }) => {
    const isOwner = (event: AuditEvent) =>
      !sameObject(event.object, object) && (builtInKindOf(event.object) ?? kind) === kind;
    const sweeps = context.successesNamed('', object, since, deletion.end).filter(isSweep);
    const writes = context
      .successesNamed(name, object, create.start - OWNER_DELETED_WITHIN, deletion.end)
      .filter((event) => (deletedObject(event) || (wrote(event) && !createdObject(event))) && isOwner(event));
    const dying = writes.findLast(({ body }) => body?.terminating);
    return sweeps.some(isOwner) || writes.some(({ end }) => end >= since) || dying?.body?.finalizers === true;
  });
}

/** Whether the deleter listed the object, or a deletecollection had asked for its removal. */
function wasMeant({ create, deletion }: EndedLife, context: RequestContext): boolean {
  return context
    .successesNamed('', create.object, create.start, deletion.end)
    .filter(({ object }) => collectionKey(object) === collectionKey(create.object))
    .some((event) => isSweep(event) || (event.verb === 'list' && sameClient(event.client, deletion.client)));
}

/** Whether a request on another object shows that the delete was meant for this life. */
export function isAccountedFor(life: EndedLife, context: RequestContext): boolean {
  return (isGarbageCollector(life.deletion.client) ? ownerWent : wasMeant)(life, context);
}
