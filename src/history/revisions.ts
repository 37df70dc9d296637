/** An object's states, one for each write whose answer is logged, and what each write changed. */
import { type AuditEvent, createdObject, deletedObject, wrote } from '../audit/event.js';
import { Reread } from '../audit/reread.js';
import { metadataOf } from '../records/bodies.js';
import { type Fields, fields, integer, list, text } from '../records/json.js';
import { type Change, changesBetween, isMetadata, startingWith } from './fields.js';
import { isApply, reachOf } from './patches.js';

export const generationOf = (body: unknown) => integer(metadataOf(body).generation);

function finalizersOf(body: unknown): unknown[] {
  return list(metadataOf(body).finalizers);
}

/** Leaves out the changes that this write cannot have made: the log may have missed a write before it. */
function madeBy(event: AuditEvent, changes: Change[]): Change[] {
  if (event.subresource === 'status')
    return changes.filter((change) => isMetadata(change) || change.key.startsWith('status'));
  const reach = changes.length > 0 && event.subresource !== 'scale' ? reachOf(event) : undefined;
  if (!reach) return changes;
  const reached = startingWith(reach);
  return changes.filter(({ key }) => reached(key));
}

const responseOf = ({ content }: AuditEvent) => fields(content?.response);

/** It holds no body, and for a long history no change either, so that such a history need not fit in memory. */
export class Revision {
  readonly event: AuditEvent;
  readonly version: number;
  /** Counts the object's lives, each from one create to its removal. */
  readonly life: number;
  /** Undefined for a create, and where the log does not show the state that this write met. */
  readonly previous: Revision | undefined;
  readonly #withStatus: boolean;
  /** The last writes that were answered with the whole object, and with its metadata. */
  readonly #whole: AuditEvent;
  readonly #described: AuditEvent;
  /** What writes to `/scale` have set since then, and how many generations they added. */
  readonly #scaled: { replicas: number; generations: number } | undefined;
  #changes: Change[] | undefined;

  constructor(event: AuditEvent, version: number, life: number, previous: Revision | undefined, withStatus: boolean) {
    this.event = event;
    this.version = version;
    this.life = life;
    this.previous = previous;
    this.#withStatus = withStatus;
    this.#whole = this.#described = event;
    if (previous && event.subresource === 'scale') {
      const replicas = integer(fields(responseOf(event).spec).replicas);
      const generations =
        (previous.#scaled?.generations ?? 0) + Number(replicas !== fields(previous.state.spec).replicas);
      this.#whole = previous.#whole;
      this.#described = previous.#described;
      this.#scaled = { replicas, generations };
    } else if (previous && responseOf(event).kind === 'PartialObjectMetadata') {
      this.#whole = previous.#whole;
      this.#scaled = previous.#scaled && { ...previous.#scaled, generations: 0 };
    }
  }

  /** The object after the write. */
  get state(): Fields {
    const whole = responseOf(this.#whole);
    if (this.#whole === this.event) return whole;
    const { replicas, generations = 0 } = this.#scaled ?? {};
    const described = responseOf(this.#described);
    const metadata = { ...metadataOf(described), generation: generationOf(described) + generations };
    return { ...whole, metadata, ...(replicas !== undefined && { spec: { ...fields(whole.spec), replicas } }) };
  }

  get changes(): Change[] {
    if (this.#changes) return this.#changes;
    const { event, previous } = this;
    const changes =
      previous && !deletedObject(event)
        ? madeBy(event, changesBetween(previous.state, this.state, this.#withStatus))
        : [];
    if (!(event.content instanceof Reread)) this.#changes = changes;
    return changes;
  }

  /** The same write, as if it had changed this state. */
  after(previous: Revision | undefined): Revision {
    return new Revision(this.event, this.version, this.life, previous, this.#withStatus);
  }
}

/** `events` are the requests on one object, with their content, in time order. The result is in the order of versions. */
export function revisionsOf(events: readonly AuditEvent[], withStatus = false): Revision[] {
  // A write with no answer in the log keeps its place after the one before it.
  let version = 0;
  const writes = events
    .filter((event) => wrote(event) || deletedObject(event))
    .map((event) => {
      const { resourceVersion, uid } = metadataOf(event.content?.response);
      version = integer(resourceVersion) || version;
      return { event, version, uid: text(uid), shown: integer(resourceVersion) > 0 };
    })
    .sort((a, b) => a.version - b.version);
  const revisions: Revision[] = [];
  let last: Revision | undefined;
  let [life, lastUID] = [0, ''];
  for (const { event, version, uid, shown } of writes) {
    if (createdObject(event) || (uid && lastUID && uid !== lastUID)) life++;
    lastUID = uid || (createdObject(event) ? '' : lastUID);
    // An update names the version that it met.
    const missed =
      event.verb === 'update' && event.resourceVersion !== '' && Number(event.resourceVersion) !== last?.version;
    const previous: Revision | undefined = last?.life === life && !missed ? last : undefined;
    last =
      shown && (previous || event.subresource !== 'scale')
        ? new Revision(event, version, life, previous, withStatus)
        : undefined;
    if (last) revisions.push(last);
  }
  return revisions;
}

/** The answer to the write that takes the last one away is the object as it was, so the request is asked too. */
export function removesFinalizer({ event, state, previous }: Revision): boolean {
  const request = event.content?.request;
  const before = finalizersOf(previous?.state ?? state).length;
  if (finalizersOf(state).length < before || event.body?.finalizers === false) return true;
  if (event.verb === 'update') return request !== undefined && finalizersOf(request).length < before;
  return (
    !isApply(event) &&
    JSON.stringify(Array.isArray(request) ? request : Object.keys(metadataOf(request))).includes('finalizers')
  );
}
