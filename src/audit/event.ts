import type { Client } from './client.js';
import type { Failure } from './failure.js';
import type { ObjectRef } from './object.js';

/** Where a record stands in the input. */
export interface Source {
  /** A member of an archive is `archive.zip!/member`. */
  file: string;
  /** The line that the record starts on, from 1. */
  line: number;
  /** The record's place among the file's audit records, from 0. Present where records are not lines. */
  index?: number;
}

/** What a Service body says of the cluster-wide things that the Service claims. */
export interface Claims {
  /** Node ports as decimal strings, and cluster IPs. */
  values: string[];
  /** A node port that the body asks for twice in a way that the server cannot grant. */
  repeated?: string;
  /** The request leaves the Service no node port besides these. */
  complete?: true;
}

/** What a deletecollection removed: by its answer, or else by its label selector, which is empty for everything. */
export type Removal = { items: { name: string; finalizers: boolean }[] } | { selector: string };

/** The few fields of a request's bodies that rules use. Nothing else of a body outlives parsing. */
export interface BodyFacts {
  /** What a write to a Service asked for. */
  asked?: Claims;
  /** What the Service held in the response. */
  held?: Claims;
  /** A shipper took the metadata out of that response, so it says nothing of finalizers or deletion. */
  stripped?: true;
  /** The response has a deletionTimestamp. */
  terminating?: true;
  /** The response has finalizers, or the request took the last of them away (false). */
  finalizers?: boolean;
  /** A delete answered with a Success Status, which proves that the object is gone. */
  gone?: true;
  /** On a successful patch that may have created the object: whether a response shows a live one, or none is logged. */
  patched?: 'live' | 'unseen';
  /** What the Pods of the object that was sent cannot start without, as `resource/name`. */
  needs?: string[];
  /** Of a create or an apply, and never shown: its owners' UIDs, its labels, and a hash of all that it sent. */
  owners?: string[];
  labels?: [key: string, value: string][];
  digest?: string;
  removal?: Removal;
}

/** A request's bodies, as they were logged. They can hold secrets, so they are read only when asked for, and soon dropped. */
export interface Content {
  request: unknown;
  response: unknown;
}

/** `apply` is of either kind. `other` is any of the rest, such as create, scale, label or rollout. */
export type KubectlCommand = 'apply' | 'edit' | 'other';
/** One of the entries that Cloud Logging split a large one into, with its share of the bodies. */
export interface Piece extends Content {
  uid: string;
  index: number;
  /** Undefined where the export left it out. */
  total: number | undefined;
  /** The event of the whole entry, if these are its bodies. */
  eventWith(bodies: Content): AuditEvent;
}

/** One request, with only the fields that rules use. Times are microseconds since the epoch. */
export interface AuditEvent {
  auditID: string;
  verb: string;
  object: ObjectRef;
  subresource: string;
  client: Client;
  start: number;
  /** Equal to `start` where the log gives one timestamp. */
  end: number;
  /** 0 at a stage that has no answer yet. */
  code: number;
  failure: Failure | undefined;
  dryRun: boolean;
  /** The query has `force=`, which only server-side apply sends. */
  apply: boolean;
  /** Of a write by kubectl, where the record shows it. */
  command: KubectlCommand | undefined;
  /** The version that an update was based on, or empty. */
  resourceVersion: string;
  body: BodyFacts | undefined;
  source: Source;
  content?: Content | undefined;
  /** Present only until the pieces are joined, which they are before any rule sees them. */
  piece?: Piece;
  /** In a slice of a log: the file that the record first stood in. */
  firstFile?: string;
}

export function isWriteVerb(verb: string): boolean {
  return verb === 'create' || verb === 'update' || verb === 'patch' || verb === 'delete';
}

export function changesState(verb: string): boolean {
  return isWriteVerb(verb) || verb === 'deletecollection';
}

/** A delete that gets 404 has what it wanted. */
export function isFailedWrite(verb: string, code: number): boolean {
  return code >= 400 && isWriteVerb(verb) && (code !== 404 || verb !== 'delete');
}

export function isAnswered(event: AuditEvent): boolean {
  return event.code !== 0;
}

export function succeeded(event: AuditEvent): boolean {
  return event.code >= 200 && event.code < 300;
}

/** A write answered 409 or 422: what `summary.refusedWrites` counts. */
export function isRefusedWrite(event: AuditEvent): boolean {
  return (event.code === 409 || event.code === 422) && isWriteVerb(event.verb);
}

/** A refused write, or a 500 about a port: what the rules judge. */
export function isRefusal(event: AuditEvent): boolean {
  const cause = event.failure?.cause;
  return isRefusedWrite(event) || cause === 'port-taken' || cause === 'port-invalid';
}

/** A create on a subresource (binding, eviction, token) creates nothing. */
export function isCreate(event: AuditEvent): boolean {
  return event.verb === 'create' && event.subresource === '';
}

/** Also server-side apply and PUT, where they answer 201. */
export function createdObject(event: AuditEvent): boolean {
  return event.subresource === '' && (event.code === 201 || (event.verb === 'create' && succeeded(event)));
}

/** A successful create, update or patch. */
export function wrote(event: AuditEvent): boolean {
  return succeeded(event) && isWriteVerb(event.verb) && event.verb !== 'delete';
}

export function deletedObject(event: AuditEvent): boolean {
  return event.verb === 'delete' && event.subresource === '' && succeeded(event);
}

/** What a Service holds after the request, by the response if that is logged, and else by the request. */
export function claimsOf({ body }: AuditEvent): Claims | undefined {
  return body?.held ?? body?.asked;
}

export function compareText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

/** A total order that owes nothing to the order of the input. */
export function byTime(a: AuditEvent, b: AuditEvent): number {
  return a.start - b.start || a.end - b.end || compareText(a.auditID, b.auditID) || compareText(a.verb, b.verb);
}
