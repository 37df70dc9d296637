/** An object's states, one for each write whose answer is logged, and what each write changed. */
import { type AuditEvent, createdObject, deletedObject, wrote } from '../audit/event.js';
import { metadataOf } from '../records/bodies.js';
import { type Fields, fields, integer, isFields, list, text } from '../records/json.js';
import { type Change, changesBetween, isMetadata, pathTo } from './fields.js';

export interface Revision {
  event: AuditEvent;
  /** The object after the write. For a write to `/scale`, that is the one before it. */
  object: Fields;
  version: number;
  /** The same as `object`, but with the replicas that a write to `/scale` set. */
  state: Fields;
  /** Undefined for a create, and where the log does not show the state that this write met. */
  previous: Revision | undefined;
  changes: Change[];
}

const versionOf = (body: unknown) => integer(metadataOf(body).resourceVersion);

function finalizersOf(body: unknown): unknown[] {
  return list(metadataOf(body).finalizers);
}

/** Server-side apply. GKE logs no query, but no other patch names its kind. */
export function isApply({ verb, apply, content }: AuditEvent): boolean {
  return apply || (verb === 'patch' && fields(content?.request).kind !== undefined);
}

/** The keys of the scalars and lists in a merge patch. A map with a directive, such as `$patch`, counts as one value. */
function keysInPatch(patch: unknown, key = '', found: string[] = []): string[] {
  if (!isFields(patch) || Object.keys(patch).some((name) => name.startsWith('$'))) found.push(key);
  else for (const name in patch) keysInPatch(patch[name], pathTo(key, name), found);
  return found;
}

/** The keys that a patch reaches, down to its lists. Undefined for a write that sends the whole object. */
function reachOf(event: AuditEvent): string[] | undefined {
  const request = event.content?.request;
  if (event.verb !== 'patch' || isApply(event) || !request) return undefined;
  if (!Array.isArray(request)) return keysInPatch(request);
  return request.map((operation) => {
    const names = text(fields(operation).path).split('/').slice(1);
    const inList = names.findIndex((name) => /^(\d+|-)$/.test(name));
    const upToList = inList < 0 ? names : names.slice(0, inList);
    return upToList.map((name) => name.replaceAll('~1', '/').replaceAll('~0', '~')).reduce(pathTo, '');
  });
}

/** Leaves out the changes that this write cannot have made: the log may have missed a write before it. */
function madeBy(event: AuditEvent, changes: Change[]): Change[] {
  if (event.subresource === 'status')
    return changes.filter((change) => isMetadata(change) || change.key.startsWith('status'));
  const reach = changes.length > 0 ? reachOf(event) : undefined;
  if (!reach) return changes;
  // Looking prefixes up by their length keeps a patch of many keys linear.
  const prefixes = new Set(reach);
  const lengths = [...new Set(reach.map(({ length }) => length))];
  return changes.filter(({ key }) => lengths.some((length) => prefixes.has(key.slice(0, length))));
}

function revisionOf(event: AuditEvent, last: Revision | undefined, withStatus: boolean): Revision | undefined {
  const response = fields(event.content?.response);
  const version = versionOf(response);
  // An update names the version that it met.
  const missed =
    event.verb === 'update' && event.resourceVersion !== '' && Number(event.resourceVersion) !== last?.version;
  const previous = createdObject(event) || missed ? undefined : last;
  if (event.subresource === 'scale') {
    if (!previous) return undefined;
    const replicas = integer(fields(response.spec).replicas);
    const state = { ...previous.state, spec: { ...fields(previous.state.spec), replicas } };
    return { event, object: previous.object, version, state, previous, changes: changesBetween(previous.state, state) };
  }
  const changes = previous && !deletedObject(event) ? changesBetween(previous.state, response, withStatus) : [];
  return { event, object: response, version, state: response, previous, changes: madeBy(event, changes) };
}

/** `events` are the requests on one object, with their content, in time order. The result is in the order of versions. */
export function revisionsOf(events: readonly AuditEvent[], withStatus = false): Revision[] {
  // A write with no answer in the log keeps its place after the one before it.
  let version = 0;
  const writes = events
    .filter((event) => wrote(event) || deletedObject(event))
    .map((event) => {
      const own = versionOf(event.content?.response);
      version = own || version;
      return { event, version, shown: own > 0 };
    })
    .sort((a, b) => a.version - b.version);
  const revisions: Revision[] = [];
  let last: Revision | undefined;
  for (const { event, shown } of writes) {
    last = shown ? revisionOf(event, last, withStatus) : undefined;
    if (last) revisions.push(last);
  }
  return revisions;
}

/** Whether a patch names any part of the object but its metadata and status. */
export function sendsContent(event: AuditEvent): boolean {
  const parts = reachOf(event) ?? Object.keys(fields(event.content?.request));
  return parts.some((part) => !/^(@type|kind|apiVersion|metadata|status)\b/.test(part));
}

/** The answer to the write that takes the last one away is the object as it was, so the request is asked too. */
export function removesFinalizer({ event, object, previous }: Revision): boolean {
  const request = event.content?.request;
  const before = finalizersOf(previous?.object ?? object).length;
  if (finalizersOf(object).length < before || event.body?.finalizers === false) return true;
  if (event.verb === 'update') return request !== undefined && finalizersOf(request).length < before;
  return (
    !isApply(event) &&
    JSON.stringify(Array.isArray(request) ? request : Object.keys(metadataOf(request))).includes('finalizers')
  );
}
