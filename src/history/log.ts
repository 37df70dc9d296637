import { type Client, clientKey } from '../audit/client.js';
import { computedOnce, during, firstAfter, gathered, groupBy } from '../audit/collections.js';
import { type AuditEvent, byTime, createdObject, isRefusal, succeeded } from '../audit/event.js';
import { collectionKey, type ObjectRef, objectKey } from '../audit/object.js';
import { EXPECTED_CAUSES, isRoutineTarget } from '../audit/routine.js';
import { markCreatingApplies } from './applies.js';
import { RequestContext } from './context.js';
import { distinct } from './distinct.js';
import { type Episode, episodesOf } from './episode.js';
import { objectsToFollow } from './followed.js';
import { Namespaces } from './namespaces.js';
import { ObjectHistory } from './object-history.js';
import { startOf } from './order.js';
import { PortLedger } from './port-ledger.js';
import { removed } from './removals.js';

/** Of the deletecollections after an object's last request, only so many are tried, which keeps a long log linear. */
const LATER_DELETIONS = 50;

/** The requests of an excerpt, as rules see them. Histories and ledgers are worked out on first use. */
export class Log {
  readonly events: readonly AuditEvent[];
  readonly window: number;
  readonly #byObject: Map<string, AuditEvent[]>;
  readonly #inOrder = new Map<string, AuditEvent[]>();
  readonly #histories = new Map<string, ObjectHistory>();
  readonly namespaces: Namespaces;
  readonly #deletions = new Map<string, AuditEvent[]>();
  readonly #around: readonly AuditEvent[];
  #followedKeys: Map<string, ObjectRef> | undefined;
  #ports: PortLedger | undefined;
  #failures: Map<string, AuditEvent[]> | undefined;
  #episodes: Episode[] | undefined;
  #context: RequestContext | undefined;

  /**
   * `events` are distinct requests, in any order, among them every one on the objects of their failed writes. `around`
   * are more requests, for `context`.
   */
  constructor(events: readonly AuditEvent[], window: number, around: readonly AuditEvent[] = []) {
    this.events = events;
    this.window = window;
    this.#around = around;
    this.namespaces = new Namespaces(events);
    this.#byObject = groupBy(events, (event) => objectKey(event.object));
  }

  /** In time order, dry runs included. */
  requestsOn(object: ObjectRef): AuditEvent[] {
    const key = objectKey(object);
    return computedOnce(this.#inOrder, key, () => {
      const events = (this.#byObject.get(key) ?? []).sort(byTime);
      markCreatingApplies(events);
      return events;
    });
  }

  #realRequestsOn(object: ObjectRef): AuditEvent[] {
    const events = this.requestsOn(object);
    return events.some(({ dryRun }) => dryRun) ? events.filter(({ dryRun }) => !dryRun) : events;
  }

  historyOf(object: ObjectRef): ObjectHistory {
    return computedOnce(this.#histories, objectKey(object), () => {
      const events = this.#realRequestsOn(object);
      return new ObjectHistory(
        object,
        events,
        this.sweepsOver(object, events),
        this.namespaces.creationFor(events[0]) !== undefined,
      );
    });
  }

  get #followed(): Map<string, ObjectRef> {
    this.#followedKeys ??= new Map(objectsToFollow(this.events).map((object) => [objectKey(object), object]));
    return this.#followedKeys;
  }

  /** Undefined where the refusal is not worth following, so that the log may lack the other requests on its object. */
  followedHistoryOf({ object }: AuditEvent): ObjectHistory | undefined {
    return this.#followed.has(objectKey(object)) ? this.historyOf(object) : undefined;
  }

  /** Of every named object that two requests or more are on, routine targets left out. */
  get histories(): ObjectHistory[] {
    return [...this.#byObject.values()].flatMap(([first, second]) =>
      first && second && first.object.name !== '' && !isRoutineTarget({ ...first, verb: '', subresource: '' })
        ? this.historyOf(first.object)
        : [],
    );
  }

  /**
   * Requests that removed the object without naming it, from its first request to just after its last: a
   * deletecollection, or the making anew of its Namespace.
   */
  sweepsOver(object: ObjectRef, events: readonly AuditEvent[]): AuditEvent[] {
    if (object.name === '') return [];
    const deletions = computedOnce(this.#deletions, collectionKey(object), () =>
      this.#realRequestsOn({ ...object, name: '' }).filter(
        (event) => event.verb === 'deletecollection' && succeeded(event),
      ),
    );
    const around = (sorted: AuditEvent[], beyond: number) =>
      sorted.slice(
        firstAfter(sorted, events[0]?.start ?? 0, startOf),
        firstAfter(sorted, events.at(-1)?.end ?? 0, startOf) + beyond,
      );
    const candidates = around(deletions, LATER_DELETIONS);
    const labelled = candidates.length > 0 ? events.filter((event) => succeeded(event) && event.body?.labels) : [];
    const labelsAt = ({ start }: AuditEvent) => labelled[firstAfter(labelled, start, startOf) - 1];
    return [
      ...candidates.filter((deletion) => removed(deletion, object.name, labelsAt(deletion))),
      ...around(this.namespaces.changesAround(object), 3).filter(createdObject),
    ];
  }

  get ports(): PortLedger {
    this.#ports ??= new PortLedger(this.events, (service) => {
      const events = this.#realRequestsOn(service);
      return [...events, ...this.sweepsOver(service, events).filter(({ verb }) => verb === 'deletecollection')];
    });
    return this.#ports;
  }

  /** A client's failed writes that it did not make good, and that began in a stretch of time, on any object; at most `limit`. */
  failuresOf(client: Client, from: number, to: number, limit: number): AuditEvent[] {
    this.#failures ??= groupBy(
      this.events
        .filter((event) => event.failure && event.verb !== 'get' && !event.dryRun && !isRoutineTarget(event))
        .filter(({ failure }) => failure && !EXPECTED_CAUSES.has(failure.cause))
        .filter((event) => event.object.name === '' || !this.historyOf(event.object).writeAfter(event))
        .sort(byTime),
      (event) => clientKey(event.client),
    );
    const failures = this.#failures.get(clientKey(client)) ?? [];
    const [start, end] = during(failures, from, to, startOf);
    return failures.slice(start, Math.min(start + limit, end));
  }

  get context(): RequestContext {
    this.#context ??= new RequestContext(
      this.#around.length > 0 ? distinct(this.events.concat(this.#around)) : this.events,
      this.window,
    );
    return this.#context;
  }

  /** Every client's episodes of refusals, on each object that is followed. */
  get episodes(): readonly Episode[] {
    this.#episodes ??= gathered(this.#followed.values(), (object) => episodesOf(this.historyOf(object), this.window));
    return this.#episodes;
  }

  /** Contention that is how the thing works, or a write into a namespace that was being deleted. */
  excuses({ since, last }: Episode): boolean {
    // The rules on a 403 or a 404 tell an install from a teardown themselves.
    if (!isRefusal(last)) return isRoutineTarget(last);
    const turnedAway = since.some(({ failure }) => failure?.cause === 'namespace-terminating');
    return turnedAway || isRoutineTarget(last) || this.namespaces.deletionFor(last) !== undefined;
  }
}
