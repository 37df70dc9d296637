import { computedOnce } from '../../audit/collections.js';
import { isAnswered, type Source, succeeded } from '../../audit/event.js';
import { isNamespace } from '../../audit/object.js';
import { type Activity, type Logged, MOST_NAMES, runsOf, type Slice, type Survey } from '../../audit/survey.js';
import type { AuditRecord } from '../../records/record.js';
import { RESULT_ROW } from '../../records/slice.js';
import { SECOND } from '../../text/time.js';

/** The part of a survey that follows from the records alone. */
export type RecordFacts = Omit<Survey, 'files' | 'passedOver' | 'gaps'>;

/** Takes every record of a log, in any order. */
export class Surveyor {
  readonly #facts: Pick<Survey, 'slices' | 'received'> = { slices: [], received: false };
  readonly #activity = new Map<string, Omit<Activity, 'seconds'> & { seconds: Set<number> }>();
  readonly #logged = new Map<string, Logged>();
  readonly #users = new Set<string>();
  readonly #namespaces = new Set<string>();

  /** Takes what a stored excerpt says of the log that it was cut from. */
  addSlice(slice: Slice, { file, line }: Source, cluster: string | undefined): void {
    const last = slice === RESULT_ROW ? this.#facts.slices.at(-1) : undefined;
    if (last?.file === file) last.rows++;
    else this.#facts.slices.push({ ...slice, file, line, cluster });
  }

  add({ cluster, time, event, hasRequest, hasResponse, slice }: AuditRecord): void {
    const { verb, object, source } = event;
    const { file } = source;
    if (slice) this.addSlice(slice, source, cluster);
    const activity = computedOnce(this.#activity, `${file}\0${cluster}`, () => ({
      file,
      cluster,
      earliest: time,
      latest: time,
      seconds: new Set<number>(),
    }));
    activity.earliest = Math.min(activity.earliest, time);
    activity.latest = Math.max(activity.latest, time);
    activity.seconds.add(Math.floor(time / SECOND));
    if (!isAnswered(event)) {
      this.#facts.received = true;
      return;
    }
    if (this.#users.size < MOST_NAMES) this.#users.add(event.client.user);
    if (this.#namespaces.size < MOST_NAMES) this.#namespaces.add(isNamespace(object) ? object.name : object.namespace);

    const { resource } = object;
    if (resource === '' || event.subresource !== '') return;
    const none = { successes: false, failures: false, requests: false, responses: false, bare: false };
    const logged = computedOnce(this.#logged, `${cluster} ${resource} ${verb}`, () => ({
      cluster,
      resource,
      verb,
      ...none,
    }));
    logged.failures ||= event.failure !== undefined;
    if (!succeeded(event)) return;
    logged.successes = true;
    logged.requests ||= hasRequest;
    logged.responses ||= hasResponse;
    logged.bare ||= !hasResponse && !event.piece;
  }

  finish(): RecordFacts {
    return {
      ...this.#facts,
      activity: [...this.#activity.values()].map((activity) => ({ ...activity, seconds: runsOf(activity.seconds) })),
      logged: [...this.#logged.values()],
      users: [...this.#users],
      namespaces: [...this.#namespaces].filter(Boolean),
    };
  }
}
