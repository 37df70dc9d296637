/** Chooses the writes to hit, and keeps what their clients sent next. */
import { hash } from 'node:crypto';
import type { AuditEvent } from '../audit/event.js';
import { collectionKey, type ObjectRef, objectKey } from '../audit/object.js';
import { isRoutineTarget } from '../audit/routine.js';
import { metadataOf } from '../records/bodies.js';
import { text } from '../records/json.js';
import type { Race } from '../report/types.js';
import { type Outcome, STAGINGS, type Stage } from './races.js';
import type { Exchange } from './recording.js';
import { type ApiRequest, isDryRun, sentMetadata } from './request.js';

export interface Aim {
  race: Race;
  /** The name of a generateName create is its prefix. */
  fits(object: ObjectRef): boolean;
}

export interface Hit {
  race: Race;
  /** The write, with the answer that its client got. */
  write: AuditEvent;
  /** Of a generateName create: its prefix, and the name of what it made unseen. */
  prefix: string;
  made: string | undefined;
  /** The later requests on its object. With generateName: the same create again, each with the name that it got. */
  later: AuditEvent[];
  /** With generateName: the other later requests on that resource in its namespace. */
  around: AuditEvent[];
}

/** A create in these groups asks a question, and makes no object. */
const REVIEWS = ['authentication.k8s.io', 'authorization.k8s.io'];

const prefixOf = (request: ApiRequest) => (request.object.name === '' ? sentMetadata(request, 'generateName') : '');
const named = (request: ApiRequest) => ({ ...request.object, name: request.object.name || prefixOf(request) });
const digestOf = ({ body }: ApiRequest) => hash('sha256', body?.bytes ?? '');

export class Provoker {
  readonly hits: Hit[] = [];
  readonly #aims: readonly Aim[];
  /** The objects that were hit, or are being hit now. */
  readonly #taken = new Set<string>();
  readonly #byObject = new Map<string, Hit>();
  readonly #generated = new Map<string, { hit: Hit; digest: string }[]>();

  constructor(aims: readonly Aim[]) {
    this.#aims = aims;
  }

  /** Undefined for a write that is to be passed on. */
  raceFor(write: ApiRequest): Race | undefined {
    const object = named(write);
    const spared =
      write.subresource !== '' || isDryRun(write) || isRoutineTarget(write) || REVIEWS.includes(object.group);
    if (spared || object.name === '' || this.#taken.has(objectKey(object))) return undefined;
    return this.#aims.find(({ race, fits }) => fits(object) && STAGINGS[race].fits(write))?.race;
  }

  async play(race: Race, write: ApiRequest, stage: Stage): Promise<Outcome> {
    const key = objectKey(named(write));
    let outcome: Outcome | undefined;
    this.#taken.add(key);
    try {
      outcome = await STAGINGS[race].play(write, stage);
      return outcome;
    } finally {
      if (!outcome?.hit) this.#taken.delete(key);
    }
  }

  noteHit(race: Race, request: ApiRequest, write: AuditEvent, made: string | undefined): void {
    const hit = { race, write, prefix: prefixOf(request), made, later: [], around: [] };
    this.hits.push(hit);
    if (hit.prefix === '') this.#byObject.set(objectKey(write.object), hit);
    else
      this.#generated.set(collectionKey(write.object), [
        ...(this.#generated.get(collectionKey(write.object)) ?? []),
        { hit, digest: digestOf(request) },
      ]);
  }

  note({ request, answer }: Exchange, event: AuditEvent): void {
    const follows = (hit: Hit) => event.start >= hit.write.end && !event.dryRun && event.subresource === '';
    const own = this.#byObject.get(objectKey(event.object));
    if (own && follows(own)) own.later.push(event);
    for (const { hit, digest } of this.#generated.get(collectionKey(event.object)) ?? []) {
      if (!follows(hit)) continue;
      if (event.verb !== 'create') hit.around.push(event);
      else if (digestOf(request) === digest)
        hit.later.push({ ...event, object: { ...event.object, name: text(metadataOf(answer?.content).name) } });
    }
  }
}
