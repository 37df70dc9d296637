/** What shows that the content of a write is older than another client's change. */
import { firstAfter } from '../audit/collections.js';
import { type AuditEvent, deletedObject, succeeded } from '../audit/event.js';
import { programOf } from '../audit/programs.js';
import { SKEW } from '../audit/timing.js';
import { metadataOf } from '../records/bodies.js';
import { type Fields, fields, integer, list, parsed, sameJson, text } from '../records/json.js';
import { lastAppliedIn, OUTLINE } from '../records/kubectl.js';
import { MINUTE, SECOND } from '../text/time.js';
import { changesBetween } from './fields.js';
import type { ObjectHistory } from './object-history.js';
import { isPoint, startOf } from './order.js';
import { isGuarded } from './patches.js';
import { mayBeTwoServers } from './retry.js';
import { generationOf, type Revision } from './revisions.js';

export interface Age {
  /** `old-read` is of a fetched copy with no version, and `old-part` of a patch. */
  sign: 'resent' | 'old-copy' | 'old-read' | 'old-part';
  shownBy: AuditEvent | undefined;
  /** Why the client may have seen the change after all: by another server's clock, or in a get taken for kubectl's own. */
  doubt?: 'clocks' | 'last-get' | undefined;
}

/** How many earlier states or requests are examined for one write, so that time stays linear. */
const MOST_LOOKED_AT = 100;
/** A read longer than this before a change is not what a write was made from. */
const RECENT_READ = MINUTE;
/** "kubectl replace" asks for the newest version this shortly before it writes. */
const OWN_GET = SECOND;

/** The metadata of the copy that a write sent. Client-side apply sends it inside an annotation. */
function copySentBy({ verb, command, content }: AuditEvent): Fields {
  const request = content?.request;
  const applied = verb === 'patch' && command === 'apply' ? metadataOf(parsed(lastAppliedIn(request))) : {};
  const { uid, generation, managedFields } = { ...applied, ...metadataOf(request) };
  return { uid, generation, managedFields };
}

/** `state` and those before it, latest first, as far as the log has every one. */
function statesFrom(state: Revision | undefined): Revision[] {
  const states: Revision[] = [];
  for (let one = state; one && states.length < MOST_LOOKED_AT; one = one.previous) states.push(one);
  return states;
}

/** The requests of the same client, latest first. */
export function requestsBefore({ client, start }: AuditEvent, history: ObjectHistory): AuditEvent[] {
  const own = history.requestsBy(client);
  const place = firstAfter(own, start - 1, startOf);
  return own.slice(Math.max(0, place - MOST_LOOKED_AT), place).reverse();
}

/** Whether this is the get that kubectl sends by itself, just before it writes. What it returns goes into no edit. */
function isOwnGet(get: AuditEvent | undefined, write: AuditEvent): boolean {
  if (get?.verb !== 'get' || programOf(write.client) !== 'kubectl' || write.apply) return false;
  if (write.verb === 'patch') return write.command === 'apply' || write.command === 'other';
  // It asks only when the file has no version, and the annotation is a copy of the file.
  const manifest = lastAppliedIn(write.content?.request);
  const versionInFile = text(metadataOf(parsed(manifest)).resourceVersion);
  return (
    write.verb === 'update' && (manifest ? versionInFile !== write.resourceVersion : write.start - get.end <= OWN_GET)
  );
}

/** The requests of a write's client before it, and what they show. */
export class Sender {
  readonly #write: Revision;
  readonly #copy: Fields;
  readonly #earlier: AuditEvent[];
  /** Whether the version that it sent, if any, did not come with its content. */
  readonly unguarded: boolean;
  /** The last request whose answer showed the object to whoever made this write. */
  readonly lastSight: AuditEvent | undefined;

  constructor(write: Revision, history: ObjectHistory) {
    const { event } = write;
    this.#write = write;
    this.#copy = copySentBy(event);
    this.#earlier = requestsBefore(event, history);
    const successes = this.#earlier.filter(succeeded);
    // A forced replace deletes the object, and waits until it has gone.
    const sights = successes.slice(event.verb === 'create' ? successes.findIndex(deletedObject) + 1 : 0);
    const ownGet = isOwnGet(sights[0], event);
    this.lastSight = sights[ownGet ? 1 : 0];
    this.unguarded = !isGuarded(event) || (ownGet && event.verb === 'update');
  }

  /** For a write that sends a whole copy. */
  ageOfCopy(change: Revision): Age | undefined {
    const generation = integer(this.#copy.generation);
    const oldGeneration = generation > 0 && generation < generationOf(change.state);
    if (!oldGeneration && generation > generationOf(change.previous?.state)) return undefined;
    const managers = list(this.#copy.managedFields);
    const withManagers = (from: Revision | undefined) =>
      statesFrom(managers.length > 0 ? from : undefined).find(({ state }) =>
        sameJson(metadataOf(state).managedFields, managers),
      );
    const latest = withManagers(this.#write.previous);
    const refused = this.#earlier.find((other) => this.#isRefusedCopy(other, change));
    // An evidence file may have left the UID out.
    const fetched = this.#copy.uid !== undefined || fields(this.#write.event.content?.request).kind === OUTLINE;
    const read = fetched ? this.readBefore(change, 'old-read') : undefined;
    // A copy with the managers of a state since the change was read since then, unless the change left them as they were.
    const newManagers = latest !== undefined && latest.version >= change.version;
    if (newManagers && !((refused || read || oldGeneration) && withManagers(change.previous))) return undefined;
    if (refused) return { sign: 'resent', shownBy: refused };
    const older = newManagers ? undefined : (latest ?? withManagers(change.previous));
    return oldGeneration || older ? { sign: 'old-copy', shownBy: read?.shownBy ?? older?.event } : read;
  }

  #isRefusedCopy({ failure, resourceVersion, content }: AuditEvent, change: Revision): boolean {
    const older =
      failure?.cause === 'stale-version' && resourceVersion !== '' && Number(resourceVersion) < change.version;
    return (
      older &&
      content?.request !== undefined &&
      changesBetween(content.request, this.#write.event.content?.request).length === 0
    );
  }

  /** Whether nothing guards the write, and its client last read the object shortly before the change. */
  readBefore(change: Revision, sign: Age['sign']): Age | undefined {
    const read = this.lastSight;
    const { event } = change;
    if (!this.unguarded || read?.verb !== 'get' || event.start - read.end > RECENT_READ || this.saw(change))
      return undefined;
    const byClocks = metadataOf(read.content?.response).resourceVersion === undefined && mayBeTwoServers(read, event);
    const { verb, content } = this.#write.event;
    // In "kubectl get | sed | kubectl replace" the last get is a real read, and only the annotation tells.
    const piped = verb === 'update' && isGuarded(this.#write.event) && !lastAppliedIn(content?.request);
    return {
      sign,
      shownBy: read,
      doubt: piped ? 'last-get' : byClocks && event.start - read.end < SKEW ? 'clocks' : undefined,
    };
  }

  /** Whether the last answer that the client had may have shown it the change. */
  saw({ event, version }: Revision): boolean {
    const sight = this.lastSight;
    const seen = integer(metadataOf(sight?.content?.response).resourceVersion);
    if (!sight || seen > 0) return seen >= version;
    return sight.end > (isPoint(event) ? event.end - 1 : event.start);
  }
}
