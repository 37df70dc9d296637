/** An object's last life, where a delete ended it, and what else may account for that delete. */
import { sameClient } from '../audit/client.js';
import { isGarbageCollector } from '../audit/components.js';
import { type AuditEvent, createdObject, deletedObject, succeeded } from '../audit/event.js';
import { builtInKindOf } from '../audit/kinds.js';
import { collectionKey, isNamespace, objectKey, sameObject } from '../audit/object.js';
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

function mayBeOwnerOf({ create, owners }: EndedLife, { object, verb, client }: AuditEvent): boolean {
  if (sameObject(object, create.object)) return false;
  // The collector's other deletes are those of the object's siblings, or follow from a delete by someone else.
  if (owners.length === 0) return verb.startsWith('delete') && !isNamespace(object) && !isGarbageCollector(client);
  const kind = builtInKindOf(object);
  return owners.some((owner) => (kind ?? owner.kind) === owner.kind && (object.name || owner.name) === owner.name);
}

/** Whether an owner went during this life or was waiting to. Any edit of one may have taken its last finalizer away. */
function ownerWent(life: EndedLife, context: RequestContext): boolean {
  const { create, deletion, owners } = life;
  const writes = context
    .requestsNear(create.object, create.start - OWNER_DELETED_WITHIN, deletion.end)
    .filter((event) => succeeded(event) && event.subresource === '' && /^(update|patch|delete)/.test(event.verb))
    .filter((event) => !createdObject(event) && mayBeOwnerOf(life, event));
  if (writes.some(({ end }) => end >= create.start - CACHE_LAG)) return true;
  const dying = new Map(writes.flatMap(({ object, body }) => (body?.terminating ? [[objectKey(object), body]] : [])));
  return owners.length > 0 && [...dying.values()].some(({ finalizers }) => finalizers);
}

/** Whether the deleter listed the object, or a deletecollection had asked for its removal. */
function wasMeant({ create, deletion }: EndedLife, context: RequestContext): boolean {
  return context
    .requestsNear(create.object, create.start, deletion.end)
    .filter((event) => succeeded(event) && collectionKey(event.object) === collectionKey(create.object))
    .some(
      ({ verb, client, object }) =>
        object.name === '' && (verb === 'deletecollection' || (verb === 'list' && sameClient(client, deletion.client))),
    );
}

/** Whether a request on another object shows that the delete was meant for this life. */
export function isAccountedFor(life: EndedLife, context: RequestContext): boolean {
  return (isGarbageCollector(life.deletion.client) ? ownerWent : wasMeant)(life, context);
}
