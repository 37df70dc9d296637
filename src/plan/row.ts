import { clientKey } from '../audit/client.js';
import { isKubernetesComponent } from '../audit/components.js';
import { createdObject, isAnswered, succeeded } from '../audit/event.js';
import { isService } from '../audit/object.js';
import { isRoutineTarget } from '../audit/routine.js';
import { changesState, isFailedWrite } from '../excerpt/selection.js';
import type { AuditRecord } from '../records/record.js';

export enum Trait {
  answered = 1 << 0,
  /** Answered, with a verb that changes state. */
  write = 1 << 1,
  failedWrite = 1 << 2,
  /** A write that succeeded, and is neither a dry run nor on a routine target. */
  landed = 1 << 3,
  /** Such a write that made its object or may have, or a create that was answered 5xx. */
  mayCreate = 1 << 4,
  /** These three are kinds of such writes: an update or a patch of what was there, a delete, and a create with no name. */
  edit = 1 << 5,
  delete = 1 << 6,
  nameless = 1 << 7,
  deleteCollection = 1 << 8,
  routine = 1 << 9,
  subresource = 1 << 10,
  service = 1 << 11,
  hasResponse = 1 << 12,
  terminating = 1 << 13,
  byComponent = 1 << 14,
  patch = 1 << 15,
  /** A get that was answered 404, and is not on a routine target. */
  missed = 1 << 16,
}

/** The requests that have any of these traits or are on any of these objects, by `hashObject`. */
export interface Preselection {
  traits?: number;
  objects?: Iterable<number>;
}

/** A request in a few numbers. The texts are hashed, so two that look equal may differ: it serves only to preselect. */
export interface Summary {
  /** When it ended. */
  readonly time: number;
  readonly traits: number;
  readonly resource: number;
  readonly namespace: number;
  readonly name: number;
  readonly user: number;
  readonly client: number;
}

/** Four characters at a time, and cut to fit a small integer. Only the empty text gives 0. */
export function hashText(text: string): number {
  let hash = 0;
  for (let at = 0; at < text.length; at += 4) {
    let bytes = 0;
    for (let n = Math.min(at + 4, text.length) - 1; n >= at; n--) bytes = (bytes << 8) ^ text.charCodeAt(n);
    hash = Math.imul(hash ^ bytes, 0x9e3779b1);
    hash ^= hash >>> 15;
  }
  return text === '' ? 0 : Math.imul(hash, 0x85ebca6b) >>> 2 || 1;
}

export function hashPair(a: number, b: number): number {
  const hash = Math.imul(a, 0x9e3779b1) + b;
  return Math.imul(hash ^ (hash >>> 15), 0x85ebca6b) >>> 2;
}

/** The same in every cluster and API group. */
export function hashObject({ resource, namespace, name }: Pick<Summary, 'resource' | 'namespace' | 'name'>): number {
  return hashPair(hashPair(resource, namespace), name);
}

function traitsOf({ event, hasResponse }: AuditRecord): number {
  const { verb, code } = event;
  const write = isAnswered(event) && changesState(verb);
  const routine = isRoutineTarget(event);
  const counts = write && !routine && !event.dryRun;
  const landed = counts && succeeded(event);
  const mayCreate = landed ? createdObject(event) || verb === 'patch' : counts && verb === 'create' && code >= 500;
  return (
    (isAnswered(event) ? Trait.answered : 0) |
    (write ? Trait.write : 0) |
    (isFailedWrite(verb, code) ? Trait.failedWrite : 0) |
    (landed ? Trait.landed : 0) |
    (mayCreate ? Trait.mayCreate : 0) |
    (mayCreate && event.object.name === '' ? Trait.nameless : 0) |
    (landed && (verb === 'update' || verb === 'patch') && code !== 201 ? Trait.edit : 0) |
    (landed && verb === 'delete' ? Trait.delete : 0) |
    (verb === 'deletecollection' ? Trait.deleteCollection : 0) |
    (verb === 'patch' ? Trait.patch : 0) |
    (verb === 'get' && code === 404 && !routine ? Trait.missed : 0) |
    (routine ? Trait.routine : 0) |
    (event.subresource === '' ? 0 : Trait.subresource) |
    (isService(event.object) ? Trait.service : 0) |
    (hasResponse ? Trait.hasResponse : 0) |
    (event.body?.terminating ? Trait.terminating : 0) |
    (isKubernetesComponent(event.client) ? Trait.byComponent : 0)
  );
}

export function summarise(record: AuditRecord): Summary {
  const { end, object, client } = record.event;
  return {
    time: end,
    traits: traitsOf(record),
    resource: hashText(object.resource),
    namespace: hashText(object.namespace),
    name: hashText(object.name),
    user: hashText(client.user),
    client: hashText(clientKey(client)),
  };
}
