import { type Client, clientKey, sameClient } from '../audit/client.js';
import { computedOnce, firstAfter, groupBy } from '../audit/collections.js';
import { type AuditEvent, createdObject, deletedObject, isCreate, succeeded, wrote } from '../audit/event.js';
import type { Cause } from '../audit/failure.js';
import type { ObjectRef } from '../audit/object.js';
import { SKEW } from '../audit/timing.js';
import { follows, isPoint, startOf } from './order.js';
import { impliedBy, meetsObject, type Presence, type Sighting, sightingsOf } from './presence.js';
import { mayRetry, programKey } from './retry.js';
import { type Revision, revisionsOf } from './revisions.js';
import { asRollback, type Rollback } from './rollback.js';

/** Keeps a question about one refusal from costing as much as the whole history. */
const MOST_LOOKED_AT = 100;

/** A patch gets these answers only where there is nothing to patch. */
const MEETS_NO_OBJECT = new Set<Cause | undefined>(['not-found', 'account-missing', 'namespace-terminating']);

const endOf = (sighting: Sighting) => sighting.event.end;

/** Every request on one object, dry runs left out, and the questions that rules ask of them. */
export class ObjectHistory {
  readonly object: ObjectRef;
  /** In time order. */
  readonly events: readonly AuditEvent[];
  readonly sightings: readonly Sighting[];
  /** The log shows its Namespace being made before its first request. */
  readonly #inNewNamespace: boolean;
  readonly #creates: AuditEvent[];
  readonly #alive: Sighting[];
  readonly #endings: Sighting[];
  #byClient: Map<string, AuditEvent[]> | undefined;
  #writes: Map<string, AuditEvent[]> | undefined;
  #writesOfPods: Map<string, AuditEvent[]> | undefined;
  #successes: Map<string, AuditEvent[]> | undefined;
  #revisions: Revision[] | undefined;
  #readers: Set<string> | undefined;
  #patches: Map<string, AuditEvent[]> | undefined;

  constructor(
    object: ObjectRef,
    events: readonly AuditEvent[],
    sweeps: readonly AuditEvent[],
    inNewNamespace: boolean,
  ) {
    this.object = object;
    this.events = events;
    this.#inNewNamespace = inNewNamespace;
    this.sightings = sightingsOf(events, sweeps);
    this.#creates = events.filter(createdObject);
    this.#alive = this.sightings.filter(({ presence }) => presence === 'exists');
    this.#endings = this.sightings.filter(({ event, presence }) => presence !== 'exists' && event.code !== 404);
  }

  /** Empty unless the requests have their content. */
  get revisions(): readonly Revision[] {
    this.#revisions ??= revisionsOf(this.events);
    return this.#revisions;
  }

  get lastCreate(): AuditEvent | undefined {
    return this.#creates.at(-1);
  }

  /** The first request after this one that shows the object gone. */
  goneAfter({ end }: AuditEvent): AuditEvent | undefined {
    return this.sightings.slice(firstAfter(this.sightings, end, endOf)).find(({ presence }) => presence === 'absent')
      ?.event;
  }

  /** Whether any request shows the object there. */
  get wasThere(): boolean {
    return this.#alive.length > 0 || this.#endings.length > 0;
  }

  /** Whether the object was deleted or seen to be gone after this request. */
  wentAfter({ end }: AuditEvent): boolean {
    const last = this.sightings.at(-1);
    return (this.#endings.at(-1)?.event.end ?? 0) > end || (last?.presence === 'absent' && last.event.end > end);
  }

  /** The same client's request before this one. */
  requestBefore(event: AuditEvent): AuditEvent | undefined {
    const own = this.requestsBy(event.client);
    return own[firstAfter(own, event.start - 1, startOf) - 1];
  }

  /** The last request that showed the object's state and was over when this one began. */
  sightingBefore(event: AuditEvent): Sighting | undefined {
    const place = firstAfter(this.sightings, event.start, endOf) - 1;
    return this.sightings[this.sightings[place]?.event === event ? place - 1 : place];
  }

  /** From what came before, corrected by what came next: objects also come and go in ways that a log misses. */
  presenceAt(event: AuditEvent): Presence {
    const before = this.sightingBefore(event)?.presence ?? 'unknown';
    const next = this.sightings[firstAfter(this.sightings, event.start, endOf)];
    if (!next || before === 'absent') return before;
    // A delete's answer can reach its client, and the next request the server, before the delete's end is stamped.
    if (deletedObject(next.event) && next.event.start < event.start) return next.presence;
    if (before === 'unknown') return impliedBy(next);
    if (before === 'exists') return next.before === 'absent' ? 'absent' : 'exists';
    return next.before === 'present' && next.presence !== 'deleted' ? 'terminating' : before;
  }

  /** The latest delete, or other sign of an ending, before this request. */
  endingBefore(event: AuditEvent): AuditEvent | undefined {
    const endings = this.#endings;
    let place = firstAfter(endings, event.start, endOf) - 1;
    const earliest = Math.max(0, place - MOST_LOOKED_AT);
    while (place >= earliest && !endings[place]?.event.verb.startsWith('delete')) place--;
    const ending = place >= earliest ? endings[place]?.event : undefined;
    const remade = this.#creates[firstAfter(this.#creates, event.start, startOf) - 1];
    return ending && !(remade && remade.start > ending.start) ? ending : undefined;
  }

  /** The successful create that a refused one ran into. It may still have been in flight, or be logged a little later. */
  winnerOver(refusal: AuditEvent): AuditEvent | undefined {
    const place = firstAfter(this.#creates, refusal.end, startOf);
    const earlier = this.#creates[place - 1];
    const ending = this.#endings[firstAfter(this.#endings, refusal.start, endOf) - 1];
    const isOwnRetry = (create: AuditEvent) => sameClient(create.client, refusal.client) && follows(create, refusal);
    const endedSince = earlier && ending && ending.event.end > earlier.end;
    if (earlier && !endedSince && !(isOwnRetry(earlier) && !isPoint(refusal))) return earlier;
    const later = this.#creates[place];
    if (!later || later.start > refusal.end + SKEW) return undefined;
    if (endedSince && this.sightingBefore(refusal)?.presence !== 'absent') return undefined;
    return !isOwnRetry(later) || (isPoint(refusal) && refusal.failure?.cause === 'already-exists') ? later : undefined;
  }

  /** The first request after a refusal that shows the object alive. */
  seenAliveAfter(refusal: AuditEvent): AuditEvent | undefined {
    const place = firstAfter(this.#alive, refusal.start - 1, endOf);
    return this.#alive.slice(place, place + 2).find(({ event }) => event !== refusal)?.event;
  }

  #writesLike({ subresource }: AuditEvent, client: Client): AuditEvent[] {
    this.#writes ??= groupBy(this.events.filter(wrote), (event) => `${clientKey(event.client)}\0${event.subresource}`);
    return (this.#writes.size > 0 && this.#writes.get(`${clientKey(client)}\0${subresource}`)) || [];
  }

  /** The first write of the same user and program from a later pod. A replica that was at work here already is none. */
  #writeOfLaterPod({ subresource, start }: AuditEvent, client: Client): AuditEvent | undefined {
    if (client.pod === undefined) return undefined;
    this.#writesOfPods ??= groupBy(
      this.events.filter((event) => event.client.pod !== undefined && wrote(event)),
      (event) => `${programKey(event.client)}\0${event.subresource}`,
    );
    const writes = this.#writesOfPods.get(`${programKey(client)}\0${subresource}`) ?? [];
    const place = firstAfter(writes, start - 1, startOf);
    if (place === writes.length) return undefined;
    const own = this.requestsBy(client);
    const lastSeen = own[firstAfter(own, start, startOf) - 1]?.end ?? start;
    return writes
      .slice(place, place + MOST_LOOKED_AT)
      .find((write) => (this.requestsBy(write.client)[0] ?? write).start > lastSeen + SKEW);
  }

  /** A client's first successful write to a subresource after a refusal, or else that of a pod which took its place. */
  writeAfter(refusal: AuditEvent, client: Client = refusal.client): AuditEvent | undefined {
    const writes = this.#writesLike(refusal, client);
    return writes[firstAfter(writes, refusal.start - 1, startOf)] ?? this.#writeOfLaterPod(refusal, client);
  }

  /** The client's success that is not stamped after a refusal, and may be its retry all the same, since clocks differ. */
  skewedRetryOf(refusal: AuditEvent): AuditEvent | undefined {
    const writes = this.#writesLike(refusal, refusal.client);
    const write = writes[firstAfter(writes, refusal.end, startOf) - 1];
    if (!write || refusal.start - write.start > SKEW || !mayRetry(write, refusal)) return undefined;
    const place = firstAfter(this.#endings, write.start, endOf);
    const ending = this.#endings.slice(place, place + MOST_LOOKED_AT).find(({ event }) => !event.failure);
    return ending && ending.event.start < refusal.end ? undefined : write;
  }

  /** The client's first success after a refused update that did land it, and before that the first that did not. */
  sequelTo(refusal: AuditEvent): { landing?: AuditEvent; rollback?: Rollback | undefined } {
    const first = this.writeAfter(refusal);
    if (!first) return {};
    const place = firstAfter(this.events, refusal.start, startOf);
    const before = this.events.slice(Math.max(0, place - MOST_LOOKED_AT), place);
    const earlier = before.filter((event) => succeeded(event) && event.subresource === '').reverse();
    const rollback = asRollback(first, refusal, earlier);
    const writes = this.#writesLike(refusal, first.client);
    const next = firstAfter(writes, first.start, startOf);
    const landing = rollback
      ? writes.slice(next, next + MOST_LOOKED_AT).find((write) => !asRollback(write, refusal, earlier))
      : first;
    return landing ? { landing, rollback } : { rollback };
  }

  requestsBy(client: Client): readonly AuditEvent[] {
    this.#byClient ??= groupBy(this.events, (event) => clientKey(event.client));
    return this.#byClient.get(clientKey(client)) ?? [];
  }

  lastFailureBy(client: Client): AuditEvent | undefined {
    return this.requestsBy(client).findLast((event) => event.failure && event.verb !== 'get');
  }

  wasReadBy(client: Client): boolean {
    this.#readers ??= new Set(this.events.filter(({ verb }) => verb === 'get').map((event) => clientKey(event.client)));
    return this.#readers.has(clientKey(client));
  }

  /** The client's first successful request of any kind, reads too, after this one. */
  successAfter(event: AuditEvent): AuditEvent | undefined {
    const key = clientKey(event.client);
    this.#successes ??= new Map();
    const successes = computedOnce(this.#successes, key, () => this.requestsBy(event.client).filter(succeeded));
    return successes[firstAfter(successes, event.start, startOf)];
  }

  /** The successful patches of a user, from whichever program or pod, that began after this request. */
  patchesByUserAfter(event: AuditEvent): AuditEvent[] {
    this.#patches ??= groupBy(
      this.events.filter((other) => other.verb === 'patch' && wrote(other)),
      ({ client, subresource }) => `${client.user}\0${subresource}`,
    );
    const patches = this.#patches.get(`${event.client.user}\0${event.subresource}`) ?? [];
    const first = firstAfter(patches, event.start, startOf);
    return patches.slice(first, first + MOST_LOOKED_AT);
  }

  /** The first successful create that began after `time`. */
  createAfter(time: number): AuditEvent | undefined {
    return this.#creates[firstAfter(this.#creates, time, startOf)];
  }

  /** Whether the write was an attempt to make the object. Server-side apply does that with a patch. */
  wasCreating(write: AuditEvent): boolean {
    if (isCreate(write)) return true;
    if (write.subresource !== '' || write.verb !== 'patch' || meetsObject(write)) return false;
    if (MEETS_NO_OBJECT.has(write.failure?.cause)) return true;
    const presence = this.presenceAt(write);
    return presence === 'absent' || (presence === 'unknown' && this.#inNewNamespace);
  }

  /** What shows that a failed write took effect after all. An update lands only through its own client, in any later pod too. */
  landingOf(write: AuditEvent): AuditEvent | undefined {
    const later = this.wasCreating(write) ? this.seenAliveAfter(write) : this.sequelTo(write).landing;
    return later ?? this.skewedRetryOf(write);
  }

  /** Whether the object that a failed create wanted was already there. */
  existedFor(write: AuditEvent): boolean {
    return isCreate(write) && this.presenceAt(write) === 'exists';
  }
}
