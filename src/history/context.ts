import { clientKey } from '../audit/client.js';
import { computedOnce, during, groupBy } from '../audit/collections.js';
import { isGarbageCollector, isServer } from '../audit/components.js';
import { type AuditEvent, byTime, createdObject, isAnswered, isWriteVerb, succeeded } from '../audit/event.js';
import { collectionKey, namespaceKey, type ObjectRef, objectKey } from '../audit/object.js';
import { isQuotaStatus, isRoutineTarget } from '../audit/routine.js';
import { NEXT_STEPS, SKEW } from '../audit/timing.js';
import { Namespaces } from './namespaces.js';
import { follows, isPoint, startOf } from './order.js';

const MOST_NEXT_STEPS = 200;

function whileHandled(request: AuditEvent): { from: number; to: number } {
  const slack = isPoint(request) ? SKEW / 4 : 0;
  return { from: request.start - slack, to: request.end + slack };
}

const placeKey = ({ cluster }: ObjectRef, namespace: string, name: string) => `${cluster} ${namespace} ${name}`;

function endedNear(byPlace: Map<string, AuditEvent[]>, name: string, near: ObjectRef, from: number, to: number) {
  return [...new Set([near.namespace, ''])].flatMap((namespace) => {
    const events = byPlace.get(placeKey(near, namespace, name)) ?? [];
    return events.slice(...during(events, from, to, ({ end }) => end));
  });
}

/** The requests around a refusal that are not on its object. */
export class RequestContext {
  readonly #events: readonly AuditEvent[];
  readonly #window: number;
  readonly namespaces: Namespaces;
  #creates: Map<string, AuditEvent[]> | undefined;
  readonly #conflictsOnQuota = new Map<string, AuditEvent[]>();
  #quotaConflicts: Map<string, AuditEvent[]> | undefined;
  #byClient: Map<string, AuditEvent[]> | undefined;
  #unanswered: Map<string, AuditEvent[]> | undefined;
  #byName: Map<string, AuditEvent[]> | undefined;
  #deletes: Map<string, AuditEvent[]> | undefined;

  constructor(events: readonly AuditEvent[], window: number) {
    this.#events = events;
    this.#window = window;
    this.namespaces = new Namespaces(events);
  }

  /** In time order. On GKE only the reads before a patch show that it made its object, and those are not at hand. */
  createsOf(object: ObjectRef): AuditEvent[] {
    this.#creates ??= groupBy(
      this.#events.filter((event) => createdObject(event) && !event.body?.patched && !event.dryRun).sort(byTime),
      (event) => objectKey(event.object),
    );
    return this.#creates.get(objectKey(object)) ?? [];
  }

  /** The server's own lost attempts to charge a quota for the request's namespace, while it handled the request. */
  quotaConflictsDuring(refusal: AuditEvent): { first: AuditEvent | undefined; count: number } {
    this.#quotaConflicts ??= groupBy(
      this.#events.filter((event) => event.code === 409 && isQuotaStatus(event) && isServer(event.client)),
      ({ object }) => namespaceKey(object),
    );
    if (this.#quotaConflicts.size === 0) return { first: undefined, count: 0 };
    const quota = refusal.failure?.quota;
    const scope = namespaceKey(
      quota?.resource === 'clusterresourcequotas' ? { ...refusal.object, namespace: '' } : refusal.object,
    );
    const conflicts = computedOnce(this.#conflictsOnQuota, `${scope}\0${quota?.name ?? ''}`, () =>
      (this.#quotaConflicts?.get(scope) ?? [])
        .filter(({ object }) => (quota?.name ?? object.name) === object.name)
        .sort(byTime),
    );
    const handled = whileHandled(refusal);
    const [from, to] = during(conflicts, handled.from, handled.to, startOf);
    return { first: from < to ? conflicts[from] : undefined, count: to - from };
  }

  /** The first answered requests that the client sent after this one and that fit, on any object but a routine target. */
  nextSteps(request: AuditEvent, fits: (step: AuditEvent) => boolean, most = MOST_NEXT_STEPS): AuditEvent[] {
    this.#byClient ??= groupBy(
      this.#events
        .filter((event) => isAnswered(event) && event.object.resource && !isRoutineTarget(event))
        .sort(byTime),
      ({ client }) => clientKey(client),
    );
    const own = this.#byClient.get(clientKey(request.client)) ?? [];
    const to = request.end + NEXT_STEPS;
    const [start, end] = during(own, request.start, to, startOf);
    const steps: AuditEvent[] = [];
    for (let at = start; at < Math.min(end, start + MOST_NEXT_STEPS) && steps.length < most; at++) {
      const step = own[at] as AuditEvent;
      if (fits(step) && step.end <= to && step.object.cluster === request.object.cluster && follows(step, request))
        steps.push(step);
    }
    return steps;
  }

  /** The requests with this name, on any resource, that succeeded in a stretch of time, in the object's namespace or in none. */
  successesNamed(name: string, near: ObjectRef, from: number, to: number): AuditEvent[] {
    this.#byName ??= groupBy(this.#successes(), ({ object }) => placeKey(object, object.namespace, object.name));
    return endedNear(this.#byName, name, near, from, to);
  }

  /** The same for the deletes and deletecollections of any name, but for the garbage collector's. */
  deletesNear(near: ObjectRef, from: number, to: number): AuditEvent[] {
    this.#deletes ??= groupBy(
      this.#successes().filter(({ verb, client }) => verb.startsWith('delete') && !isGarbageCollector(client)),
      ({ object }) => placeKey(object, object.namespace, ''),
    );
    return endedNear(this.#deletes, '', near, from, to);
  }

  #successes(): AuditEvent[] {
    return this.#events
      .filter((event) => succeeded(event) && event.subresource === '' && !event.dryRun && !isRoutineTarget(event))
      .sort((a, b) => a.end - b.end || byTime(a, b));
  }

  /** A later write of the client that may be on the same object, and that was received but has no answer logged. */
  unansweredAfter(refusal: AuditEvent): AuditEvent | undefined {
    const keyOf = ({ client, object }: AuditEvent) => `${clientKey(client)}\0${collectionKey(object)}`;
    this.#unanswered ??= groupBy(
      this.#events.filter((event) => !isAnswered(event) && isWriteVerb(event.verb) && !event.dryRun).sort(byTime),
      keyOf,
    );
    if (this.#unanswered.size === 0) return undefined;
    const own = this.#unanswered.get(keyOf(refusal)) ?? [];
    const [start, end] = during(own, refusal.start + 1, refusal.end + this.#window, startOf);
    return own
      .slice(start, Math.min(end, start + MOST_NEXT_STEPS))
      .find(({ object }) => object.name === '' || object.name === refusal.object.name);
  }
}
