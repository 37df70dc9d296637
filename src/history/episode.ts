import { type Client, clientKey } from '../audit/client.js';
import { during, gathered, groupsOf } from '../audit/collections.js';
import { type AuditEvent, createdObject, isRefusal, succeeded, wrote } from '../audit/event.js';
import type { Cause, Failure } from '../audit/failure.js';
import type { ObjectRef } from '../audit/object.js';
import { retriesOf, stopsOnError } from '../audit/programs.js';
import { SECOND } from '../text/time.js';
import type { ObjectHistory } from './object-history.js';
import { follows, isPoint, overlaps, startOf } from './order.js';
import { programKey } from './retry.js';
import { isForced, type Rollback } from './rollback.js';
import { isTurnedAway } from './turned-away.js';

/** Long enough for a delete to finish in between. */
const FALLBACK = 30 * SECOND;

/**
 * One client's refusals of one write, for one cause, and what that client sent for the object until it fell quiet,
 * succeeded, or was refused for something else.
 */
export class Episode {
  readonly history: ObjectHistory;
  readonly refusals: [AuditEvent, ...AuditEvent[]];
  /** The client's other requests since the first refusal. */
  since: AuditEvent[] = [];
  /** The 404s of this client's gets just before the first refusal, and among the refusals. */
  readonly #checks: readonly AuditEvent[];
  readonly #window: number;
  /** The same refusals again after a silence longer than the window. */
  earlier: Episode | undefined;
  resumed = false;

  constructor(history: ObjectHistory, first: AuditEvent, checks: AuditEvent[], window: number) {
    this.#window = window;
    this.history = history;
    this.refusals = [first];
    this.#checks = checks;
  }

  get first(): AuditEvent {
    return this.refusals[0];
  }

  get last(): AuditEvent {
    return this.refusals.at(-1) as AuditEvent;
  }

  get object(): ObjectRef {
    return this.history.object;
  }

  get client(): Client {
    return this.first.client;
  }

  get failure(): Failure {
    return this.last.failure as Failure;
  }

  get cause(): Cause {
    return this.failure.cause;
  }

  /** Whether the client ended its run on the refusal, so that nothing after it is a reaction. */
  get stopped(): boolean {
    return stopsOnError(this.client);
  }

  /** What the client sent after its last refusal. */
  get reaction(): AuditEvent[] {
    return this.stopped ? [] : this.since.filter((event) => follows(event, this.last));
  }

  get lastStep(): AuditEvent {
    return this.reaction.at(-1) ?? this.last;
  }

  /** Every refusal of this write, however slowly it was retried. Empty unless this is the last episode of them. */
  get streak(): AuditEvent[] {
    const episodes: Episode[] = [];
    for (let episode = this.resumed ? undefined : (this as Episode | undefined); episode; episode = episode.earlier) {
      episodes.push(episode);
    }
    return gathered(episodes.reverse(), (episode) => episode.refusals);
  }

  /** The client's gets that found nothing, from `time` up to its last refusal. */
  checksSince(time: number): AuditEvent[] {
    return this.#checks.slice(...during(this.#checks, time, this.last.start, startOf));
  }

  /** The same write sent again after the last refusal, whatever the answer but 404. */
  get retry(): AuditEvent | undefined {
    const { last } = this;
    const again = (event: AuditEvent) => event.verb === last.verb && event.subresource === last.subresource;
    const retry = this.since.find((event) => again(event) && event.code !== 404 && follows(event, last));
    return retry && retry !== this.rollback?.write ? retry : this.history.skewedRetryOf(last);
  }

  /** The read or write with which the client took the object for existing, and got 404. */
  get actedAsIfExists(): AuditEvent | undefined {
    const { reaction } = this;
    const foundIt = reaction.some((event) => succeeded(event) && event.verb !== 'list' && event.verb !== 'watch');
    // A program that is known to retry reads at the start of its next pass.
    if (this.retry || foundIt || retriesOf(this.client)) return undefined;
    const missed = reaction.filter(
      (event) => event.code === 404 && event.subresource === '' && event.verb !== 'create',
    );
    return (
      missed.find((event) => event.verb === 'patch' || event.verb === 'update') ??
      missed.find((event) => event.verb === 'get')
    );
  }

  /** Whether the client went on to the object that was there. Of threads that lost together, each must have. */
  wentOn(counts: (event: AuditEvent) => boolean): boolean {
    if (this.stopped) return false;
    const { first } = this;
    const losers = isPoint(first) ? [first] : this.refusals.filter((refusal) => overlaps(refusal, first));
    const steps = this.since.filter((event) => event.verb !== 'create' && event.start >= first.start && counts(event));
    return steps.filter((event) => losers.some((refusal) => follows(event, refusal))).length >= losers.length;
  }

  /** A create that a client falls back on after a refused update is still that update. */
  get #write(): AuditEvent {
    return this.first.verb === this.last.verb ? this.last : this.first;
  }

  /** Whether the write was to make the object. */
  get creating(): boolean {
    return this.history.wasCreating(this.#write) && !this.#restored;
  }

  /** Whether the create stood in for a refused patch of a Service, and the client then put the old Service back. */
  get #restored(): boolean {
    const { history, first, last } = this;
    return (
      this.failure.claim !== undefined &&
      isForced(first, history.requestsBy(this.client), FALLBACK) &&
      history.sequelTo(last).rollback !== undefined
    );
  }

  /** The delete with which "kubectl apply --force" made room for a create, which was refused too. */
  get forcedDelete(): AuditEvent | undefined {
    const { history, last } = this;
    const forced = this.rollback && isForced(last, history.requestsBy(this.client), FALLBACK);
    return forced ? history.endingBefore(last) : undefined;
  }

  /** Whether the object that a create wanted was already there. */
  get existed(): boolean {
    return this.history.existedFor(this.#write);
  }

  /** What shows that the write took effect after all. */
  get landing(): AuditEvent | undefined {
    const { history, last } = this;
    const later = this.creating ? history.seenAliveAfter(last) : history.sequelTo(last).landing;
    return later ?? history.skewedRetryOf(last);
  }

  /** Somebody else's create after the episode. The object was missing until then, so the fault stands. */
  get repair(): AuditEvent | undefined {
    const landing = this.creating && !this.existed ? this.landing : undefined;
    return landing && this.isRepair(landing) ? landing : undefined;
  }

  isRepair(write: AuditEvent): boolean {
    const late = write.start - this.lastStep.end > this.#window;
    return createdObject(write) && late && programKey(write.client) !== programKey(this.client);
  }

  /** The client's success that put the old content back. */
  get rollback(): Rollback | undefined {
    return this.creating ? undefined : this.history.sequelTo(this.last).rollback;
  }

  /** Whether a refused create repeats this update, as `kubectl apply --force` and many scripts do. */
  fallsBackOn({ verb, failure, start }: AuditEvent): boolean {
    const same = failure?.cause === this.cause && failure.claim === this.failure.claim;
    return (
      same && verb === 'create' && this.first.verb !== 'create' && start - this.last.end < FALLBACK && !this.creating
    );
  }
}

/** Refusals with the same key are retries of one write. */
function writeKey(history: ObjectHistory, refusal: AuditEvent): string {
  const { cause, claim } = refusal.failure as Failure;
  const raced = refusal.verb === 'create' && (cause === 'already-exists' || cause === 'port-taken');
  const winner = raced ? history.winnerOver(refusal) : undefined;
  return `${refusal.verb} ${refusal.subresource} ${cause} ${claim} ${winner?.auditID} ${winner?.start}`;
}

function episodesOfClient(
  history: ObjectHistory,
  events: readonly AuditEvent[],
  window: number,
  refused = isRefusal,
): Episode[] {
  const episodes: Episode[] = [];
  /** By subresource: a status update does not end an episode about the object itself. */
  const open = new Map<string, { episode: Episode; key: string; quiet: boolean }>();
  let checks: AuditEvent[] = [];
  let lastEnd = -Infinity;
  const lastRefused = events.findLast(refused)?.start ?? -Infinity;
  for (const event of events) {
    if (event.start - lastEnd > window) {
      checks = [];
      for (const entry of open.values()) entry.quiet = true;
    }
    lastEnd = Math.max(lastEnd, event.end);
    const key = refused(event) ? writeKey(history, event) : undefined;
    const current = open.get(event.subresource);
    const continues =
      current !== undefined && (current.key === key || (key !== undefined && current.episode.fallsBackOn(event)));
    for (const entry of open.values()) {
      if (!entry.quiet) (continues && entry === current ? entry.episode.refusals : entry.episode.since).push(event);
    }
    if (key !== undefined && (!continues || current.quiet)) {
      const episode = new Episode(history, event, checks, window);
      if (continues) {
        episode.earlier = current.episode;
        current.episode.resumed = true;
      }
      episodes.push(episode);
      open.set(event.subresource, { episode, key, quiet: false });
    } else if (current && wrote(event) && follows(event, current.episode.last)) {
      open.delete(event.subresource);
      checks = [];
    }
    if (event.verb === 'delete') checks = [];
    // `checksSince` looks no further than a client's last refusal.
    else if (event.verb === 'get' && event.code === 404 && event.start <= lastRefused) checks.push(event);
  }
  // An array that was pushed to keeps spare room, which adds up over many episodes.
  for (const episode of episodes) episode.since = episode.since.slice();
  return episodes;
}

export function episodesOf(history: ObjectHistory, window: number): Episode[] {
  return gathered(
    groupsOf(history.events, ({ client }) => clientKey(client)),
    (events) => {
      const episodes = episodesOfClient(history, events, window);
      // A 403 or a 404 is also a step in the episode of a 409 before it, so it must not end that one.
      return events.some(isTurnedAway)
        ? episodes.concat(episodesOfClient(history, events, window, isTurnedAway))
        : episodes;
    },
  );
}
