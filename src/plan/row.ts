/** A row is the little that planning needs of a record. The kernel makes most rows, and `rowOf` those of parsed records. */
import { clientKey } from '../audit/client.js';
import type { Span } from '../audit/collections.js';
import { isKubernetesComponent } from '../audit/components.js';
import {
  changesState,
  createdObject,
  isAnswered,
  isFailedWrite,
  isRefusal,
  isWriteVerb,
  succeeded,
} from '../audit/event.js';
import { CAUSE_LABELS, type Cause } from '../audit/failure.js';
import { qualifiedResource } from '../audit/kinds.js';
import type { ObjectRef } from '../audit/object.js';
import { stopsOnError } from '../audit/programs.js';
import { isRoutineTarget } from '../audit/routine.js';
import type { AuditRecord } from '../records/record.js';

/** The bits of a row's `traits`. Those above them number its cause. */
export enum Trait {
  answered = 1 << 0,
  /** Answered, with a verb that changes state. */
  write = 1 << 1,
  /** A write that was received, at a stage that has no answer yet. */
  pending = 1 << 2,
  failedWrite = 1 << 3,
  /** A failed write that the summary counts. */
  refusal = 1 << 4,
  /** A write that succeeded, and is neither a dry run nor on a routine target. */
  landed = 1 << 5,
  /** A landed write that made its object or may have, or a create that was answered 5xx. */
  mayCreate = 1 << 6,
  /** These three are kinds of landed write: an update or a patch of what was there, a delete, and a create with no name. */
  edit = 1 << 7,
  delete = 1 << 8,
  nameless = 1 << 9,
  /** A get that was answered 404, and is not on a routine target. */
  missed = 1 << 10,
  /** These four are verbs, whatever the answer. */
  create = 1 << 11,
  update = 1 << 12,
  patch = 1 << 13,
  deleteCollection = 1 << 14,
  routine = 1 << 15,
  dryRun = 1 << 16,
  subresource = 1 << 17,
  status = 1 << 18,
  hasRequest = 1 << 19,
  hasResponse = 1 << 20,
  /** The response has a deletionTimestamp. */
  terminating = 1 << 21,
  /** A failed write whose message is not logged, and one that a cluster quota refused. */
  noMessage = 1 << 22,
  clusterQuota = 1 << 23,
  /** These two are of the client. A tool ends its run on a refused write. */
  byComponent = 1 << 24,
  byTool = 1 << 25,
}

export const CLIENT_TRAITS = Trait.byComponent | Trait.byTool;

const CAUSE_SHIFT = 26;
const CAUSES = [undefined, ...Object.keys(CAUSE_LABELS)] as (Cause | undefined)[];

/** Texts are given by `hashText`. */
export interface Row {
  /** Its place among all the rows of the log. */
  readonly number: number;
  readonly start: number;
  readonly end: number;
  readonly traits: number;
  /** Equal for requests of one cluster, resource, verb and answer. */
  readonly kind: number;
  /** With its API group. */
  readonly resource: number;
  readonly namespace: number;
  readonly name: number;
  readonly user: number;
  readonly client: number;
  /** Given for a failed write only. */
  readonly auditID: number;
  /** The length of its record. */
  readonly bytes: number;
}

/** What a record says of its row. The rest follows from where it stands. */
export type ParsedRow = Omit<Row, 'number' | 'bytes'>;

/** The rows that have any of these traits, are on this resource or these objects, or end in any of these spans. More may pass. */
export interface RowFilter {
  traits?: number;
  resource?: number | undefined;
  /** By `hashObject`. */
  objects?: Iterable<number>;
  /** In order, and apart. */
  during?: readonly Span[];
}

export interface Rows {
  /** In the order of their numbers. A row is valid only during its visit: keep its `copyOf`. */
  each(filter: RowFilter, visit: (row: Row) => void): void;
}

export function copyOf(row: Row): Row {
  const { number, start, end, traits, kind, resource, namespace, name, user, client, auditID, bytes } = row;
  return { number, start, end, traits, kind, resource, namespace, name, user, client, auditID, bytes };
}

export const has = ({ traits }: Row, all: number) => (traits & all) === all;
export const hasAny = ({ traits }: Row, any: number) => (traits & any) !== 0;
export const causeOf = ({ traits }: Row) => CAUSES[traits >>> CAUSE_SHIFT];
export const byStart = (a: Row, b: Row) => a.start - b.start;

/** Four characters at a time, and cut to fit a small integer. Only the empty text gives 0. The kernel has the same. */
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

type ObjectHashes = Pick<Row, 'resource' | 'namespace' | 'name'>;

export const hashCollection = ({ resource, namespace }: Omit<ObjectHashes, 'name'>) => hashPair(resource, namespace);
/** The same in every cluster. Among many objects, a few share one. */
export const hashObject = (row: ObjectHashes) => hashPair(hashCollection(row), row.name);

export function hashesOf(object: ObjectRef): ObjectHashes {
  const { namespace, name } = object;
  return { resource: hashText(qualifiedResource(object)), namespace: hashText(namespace), name: hashText(name) };
}

/** The `hashObject` of the Namespace that a row is in, and of the requests on its collection that name no object. */
export const hashNamespace = ({ namespace }: Row) =>
  hashObject({ resource: NAMESPACES, namespace: 0, name: namespace });
export const hashUnnamed = (row: Row) => hashPair(hashCollection(row), 0);

export const NAMESPACES = hashText('namespaces');
export const SERVICES = hashText('services');

function traitsOf({ dialect, event, hasRequest, hasResponse }: AuditRecord): number {
  const { verb, code, failure, dryRun, subresource, client } = event;
  const write = isAnswered(event) && changesState(verb);
  const routine = isRoutineTarget(event);
  const counts = write && !routine && !dryRun;
  const landed = counts && succeeded(event);
  // GKE logs no code, so any of its patches may have been an apply that made the object.
  const mayCreate = landed
    ? createdObject(event) || (verb === 'patch' && dialect === 'GKE')
    : counts && verb === 'create' && code >= 500;
  const when = (holds: unknown, trait: number) => (holds ? trait : 0);
  return (
    when(isAnswered(event), Trait.answered) |
    when(write, Trait.write) |
    when(!isAnswered(event) && isWriteVerb(verb), Trait.pending) |
    when(isFailedWrite(verb, code), Trait.failedWrite | (CAUSES.indexOf(failure?.cause) << CAUSE_SHIFT)) |
    when(isRefusal(event), Trait.refusal) |
    when(landed, Trait.landed) |
    when(mayCreate, Trait.mayCreate) |
    when(landed && (verb === 'update' || verb === 'patch') && code !== 201, Trait.edit) |
    when(landed && verb === 'delete', Trait.delete) |
    when(mayCreate && event.object.name === '', Trait.nameless) |
    when(verb === 'get' && code === 404 && !routine, Trait.missed) |
    when(verb === 'create', Trait.create) |
    when(verb === 'update', Trait.update) |
    when(verb === 'patch', Trait.patch) |
    when(verb === 'deletecollection', Trait.deleteCollection) |
    when(routine, Trait.routine) |
    when(dryRun, Trait.dryRun) |
    when(subresource, Trait.subresource) |
    when(subresource === 'status', Trait.status) |
    when(hasRequest, Trait.hasRequest) |
    when(hasResponse, Trait.hasResponse) |
    when(event.body?.terminating, Trait.terminating) |
    when(isFailedWrite(verb, code) && !failure?.messageLogged, Trait.noMessage) |
    when(failure?.quota?.resource === 'clusterresourcequotas', Trait.clusterQuota) |
    when(isKubernetesComponent(client), Trait.byComponent) |
    when(stopsOnError(client), Trait.byTool)
  );
}

export function rowOf(record: AuditRecord): ParsedRow {
  const { auditID, start, end, object, subresource, verb, code, client } = record.event;
  const traits = traitsOf(record);
  const ofRequest = traits & ~(CLIENT_TRAITS | Trait.terminating);
  return {
    start,
    end,
    traits,
    kind: hashText(`${record.cluster} ${qualifiedResource(object)} ${subresource} ${verb} ${code} ${ofRequest}`),
    ...hashesOf(object),
    user: hashText(client.user),
    client: hashText(clientKey(client)),
    auditID: hashText(auditID),
  };
}
