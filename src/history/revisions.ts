/** An object's states, one for each write whose answer is logged, and what each write changed. */
import { type AuditEvent, createdObject, deletedObject, wrote } from '../audit/event.js';
import { metadataOf } from '../records/bodies.js';
import { type Fields, fields, integer, list, text } from '../records/json.js';
import { type Change, changesBetween, isMetadata, startingWith } from './fields.js';
import { isApply, reachOf } from './patches.js';

export interface Revision {
  event: AuditEvent;
  /** The object after the write. For a write to `/scale`, that is the one before it. */
  object: Fields;
  version: number;
  /** Counts the object's lives, each from one create to its removal. */
  life: number;
  /** The same as `object`, but with what a write to `/scale` set. */
  state: Fields;
  /** Undefined for a create, and where the log does not show the state that this write met. */
  previous: Revision | undefined;
  changes: Change[];
}

const versionOf = (body: unknown) => integer(metadataOf(body).resourceVersion);

export const generationOf = (body: unknown) => integer(metadataOf(body).generation);

function finalizersOf(body: unknown): unknown[] {
  return list(metadataOf(body).finalizers);
}

/** Leaves out the changes that this write cannot have made: the log may have missed a write before it. */
function madeBy(event: AuditEvent, changes: Change[]): Change[] {
  if (event.subresource === 'status')
    return changes.filter((change) => isMetadata(change) || change.key.startsWith('status'));
  const reach = changes.length > 0 ? reachOf(event) : undefined;
  if (!reach) return changes;
  const reached = startingWith(reach);
  return changes.filter(({ key }) => reached(key));
}

function revisionOf(
  event: AuditEvent,
  last: Revision | undefined,
  life: number,
  withStatus: boolean,
): Revision | undefined {
  let response = fields(event.content?.response);
  const version = versionOf(response);
  // An update names the version that it met.
  const missed =
    event.verb === 'update' && event.resourceVersion !== '' && Number(event.resourceVersion) !== last?.version;
  const previous = last?.life === life && !missed ? last : undefined;
  if (event.subresource === 'scale') {
    if (!previous) return undefined;
    const replicas = integer(fields(response.spec).replicas);
    const scaled = { ...previous.state, spec: { ...fields(previous.state.spec), replicas } };
    const changes = changesBetween(previous.state, scaled);
    const metadata = { ...metadataOf(scaled), generation: generationOf(scaled) + changes.length };
    return { event, object: previous.object, version, life, state: { ...scaled, metadata }, previous, changes };
  }
  // The garbage collector is answered with the metadata alone.
  if (response.kind === 'PartialObjectMetadata') response = { ...previous?.state, metadata: response.metadata };
  const changes = previous && !deletedObject(event) ? changesBetween(previous.state, response, withStatus) : [];
  return { event, object: response, version, life, state: response, previous, changes: madeBy(event, changes) };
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
  let [life, uid] = [0, ''];
  for (const { event, shown } of writes) {
    const own = text(metadataOf(event.content?.response).uid);
    if (createdObject(event) || (own && uid && own !== uid)) life++;
    uid = own || (createdObject(event) ? '' : uid);
    last = shown ? revisionOf(event, last, life, withStatus) : undefined;
    if (last) revisions.push(last);
  }
  return revisions;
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
