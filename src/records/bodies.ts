import type { BodyFacts, Claims } from '../audit/event.js';
import { isService, type ObjectRef } from '../audit/object.js';
import { type Fields, fields, integer, isFields, list, text } from './json.js';
import { relationsOf, removalOf } from './relations.js';

const IP_ADDRESS = /^(\d{1,3}(\.\d{1,3}){3}|[\da-f]{0,4}(:[\da-f]{0,4}){2,7})$/i;

function claimsOfSpec(spec: Fields): Claims {
  const values = new Set<string>();
  const servedPorts = new Map<number, number>();
  let repeated: string | undefined;
  for (const entry of list(spec.ports).map(fields)) {
    const nodePort = integer(entry.nodePort);
    if (nodePort === 0) continue;
    // One number may serve TCP and UDP of the same port.
    if ((servedPorts.get(nodePort) ?? integer(entry.port)) !== integer(entry.port)) repeated = String(nodePort);
    servedPorts.set(nodePort, integer(entry.port));
    values.add(String(nodePort));
  }
  const healthCheck = integer(spec.healthCheckNodePort);
  if (servedPorts.has(healthCheck)) repeated = String(healthCheck);
  if (healthCheck !== 0) values.add(String(healthCheck));
  for (const address of [spec.clusterIP, ...list(spec.clusterIPs)].map(text))
    if (IP_ADDRESS.test(address)) values.add(address);
  return repeated ? { values: [...values], repeated } : { values: [...values] };
}

/** Whether the request lists all of the Service's node ports. An update that leaves one out keeps the one it has. */
function namesEveryPort(verb: string, spec: Fields): boolean {
  if (verb === 'create') return false;
  if (spec.type === 'ClusterIP' || spec.type === 'ExternalName') return true;
  const ports = list(spec.ports).map((port) => integer(fields(port).nodePort));
  const keepsHealthCheck = spec.externalTrafficPolicy === 'Local' && integer(spec.healthCheckNodePort) === 0;
  return verb === 'update' && ports.length > 0 && !ports.includes(0) && !keepsHealthCheck;
}

/** A JSON Patch as the merge patch that sets the same ports and finalizers. */
function asMergePatch(operations: unknown[]): Fields {
  const ports: unknown[] = [];
  const spec: Fields = { ports };
  const metadata: Fields = {};
  for (const { op, path, value } of operations.map(fields)) {
    const at = text(path);
    if (op === 'test') continue;
    if (at === '/metadata/finalizers') metadata.finalizers = value ?? null;
    else if (at === '/spec/ports') ports.push(...list(value));
    else if (/^\/spec\/ports\/[^/]+$/.test(at)) ports.push(value);
    else if (/^\/spec\/ports\/[^/]+\/nodePort$/.test(at)) ports.push({ nodePort: value });
    else if (at === '/spec/healthCheckNodePort') spec.healthCheckNodePort = value;
  }
  return { metadata, spec };
}

interface LoggedBodies {
  verb: string;
  object: ObjectRef;
  succeeded: boolean;
  request: unknown;
  response: unknown;
  /** responseStatus, or the response when it is a Status. */
  status: Fields;
  /** Undefined where the log has no URI. */
  query: string | undefined;
}

/** What rules use of a request's bodies. Undefined when there is nothing. */
export function bodyFacts(bodies: LoggedBodies): BodyFacts | undefined {
  const { verb, object, succeeded, request, response, status, query } = bodies;
  // Of patches, only an apply names its kind.
  const whole = verb === 'create' || (verb === 'patch' && fields(request).kind !== undefined);
  const facts: BodyFacts = isFields(request) && !verb.startsWith('delete') ? relationsOf(request, whole) : {};
  const removal = succeeded && verb === 'deletecollection' && removalOf(fields(response), query);
  if (removal) facts.removal = removal;
  const sent = Array.isArray(request) ? asMergePatch(request) : request;
  const returned = succeeded && isFields(response) && response.kind !== 'Status' ? response : undefined;
  if (isService(object)) {
    if (isFields(sent) && !verb.startsWith('delete')) {
      facts.asked = claimsOfSpec(fields(sent.spec));
      if (namesEveryPort(verb, fields(sent.spec))) facts.asked.complete = true;
    }
    if (isFields(returned?.spec)) facts.held = claimsOfSpec(returned.spec);
    if (facts.held && returned?.kind && !returned.metadata) facts.stripped = true;
  }
  const metadata = fields(returned?.metadata);
  if (metadata.deletionTimestamp) facts.terminating = true;
  const sentMetadata = fields(fields(sent).metadata);
  const removesFinalizers = 'finalizers' in sentMetadata && list(sentMetadata.finalizers).length === 0;
  if (facts.terminating) facts.finalizers = list(metadata.finalizers).length > 0 && !removesFinalizers;
  else if (!returned && isService(object) && 'finalizers' in sentMetadata) facts.finalizers = !removesFinalizers;
  if (succeeded && verb === 'delete' && status.status === 'Success') facts.gone = true;
  for (const _ in facts) return facts;
  return undefined;
}

/** The version that the client based its write on. It is opaque to clients, but has always been a number. */
export function sentVersion(logged: unknown, request: unknown): string {
  const version = text(logged) || text(metadataOf(request).resourceVersion);
  return /^\d{1,20}$/.test(version) ? version : '';
}

/** A delete that has a body takes its options from there, and not from its query. */
export function isDryRunDelete(verb: string, request: unknown): boolean {
  return verb.startsWith('delete') && list(fields(request).dryRun).length > 0;
}

export function metadataOf(body: unknown): Fields {
  return fields(fields(body).metadata);
}

/** AKS puts a string in the place of a body that is too large. */
export function isBody(value: unknown): boolean {
  return typeof value === 'object' && value !== null;
}
