/** Picks what the candidates of audit/needs.ts stand for, from two readings of a log's writes in any order. */
import { computedOnce, during, firstAfter, groupsOf, joinedSpans, type Span } from '../audit/collections.js';
import type { Batch } from '../excerpt/excerpt.js';
import { SECOND } from '../text/time.js';
import type { Candidate } from './needs.js';
import { hashObject, hashPair, type Preselection, type Summary, Trait } from './row.js';

type Write = Pick<Summary, 'time' | 'traits' | 'client' | 'namespace'>;

export interface Wanted {
  of: Batch['of'];
  among: Preselection;
  /** Equal for requests that must be in one batch, and undefined for one that is not wanted. */
  groupOf(request: Summary): number | undefined;
}

/** Writes that overlap are logged in either order. */
const SLACK = SECOND;
const BATCH_BYTES = 512 * 1024;

const timeOf = ({ time }: Write) => time;
const has = ({ traits }: Pick<Write, 'traits'>, all: number) => (traits & all) === all;
const isOwnEdit = (write: Write) => has(write, Trait.edit) && !has(write, Trait.byComponent);
const creatorOf = ({ user, resource, namespace }: Summary) => hashPair(hashPair(resource, namespace), user);

/** Only a request's end is known, and it may have taken about as long as the time that a candidate allows. */
const isSoon = (earlier: Write, later: Write, seconds: number) => later.time - earlier.time <= 2 * seconds * SECOND;

/** Whether one of the edits that are `wanted` comes soon after another client's. */
function follows(edits: Write[], seconds: number, wanted: (edit: Write) => boolean): boolean {
  // A controller's status follows nearly every edit, and gets no slack.
  const shifted = (edit: Write) => edit.time - (has(edit, Trait.byComponent | Trait.subresource) ? 0 : SLACK);
  const rivals = edits.toSorted((a, b) => shifted(a) - shifted(b));
  let [latest, latestOfAnother]: (Write | undefined)[] = [];
  let next = 0;
  return edits.some((edit) => {
    for (let rival = rivals[next]; rival && shifted(rival) <= edit.time; rival = rivals[++next]) {
      if (rival.client !== latest?.client) latestOfAnother = latest;
      latest = rival;
    }
    const rival = latest?.client === edit.client ? latestOfAnother : latest;
    return rival !== undefined && isSoon(rival, edit, seconds) && wanted(edit);
  });
}

function mayOverwrite(edits: Write[], seconds: number): boolean {
  const onItself = (edit: Write) => !has(edit, Trait.subresource);
  const shown = (edit: Write) => isOwnEdit(edit) && onItself(edit) && has(edit, Trait.hasResponse);
  return (
    follows(edits, seconds, (edit) => shown(edit) && !has(edit, Trait.patch)) ||
    follows(edits.filter(onItself), seconds, shown)
  );
}

function mayAlternate(edits: Write[], seconds: number, times: number): boolean {
  const sides = groupsOf(edits, ({ client }) => client);
  return (
    edits.filter(isOwnEdit).length >= times &&
    sides.some(({ length }) => length >= times && edits.length - length >= times) &&
    follows(edits, seconds, () => true)
  );
}

/** `writes` are those to one object, in order. */
function fits(candidate: Candidate, writes: Write[]): boolean {
  switch (candidate.kind) {
    case 'contested': {
      const { seconds, times } = candidate;
      const edits = writes.filter((write) => has(write, Trait.edit));
      return edits.length > 1 && (times ? mayAlternate(edits, seconds, times) : mayOverwrite(edits, seconds));
    }
    case 'terminating':
      return writes.some((write) => isOwnEdit(write) && has(write, Trait.terminating));
    case 'recreated':
      return (
        writes.filter((write) => has(write, Trait.delete)).length >= candidate.times &&
        writes.filter((write) => has(write, Trait.mayCreate) && !has(write, Trait.byComponent)).length >=
          candidate.times
      );
    case 'missed': {
      const own = writes.filter((write) => !has(write, Trait.byComponent));
      return (
        own.some((write) => has(write, Trait.landed)) &&
        own.filter((write) => has(write, Trait.missed)).length >= candidate.times
      );
    }
    case 'surplus':
      return false;
  }
}

/** `writes` are one user's nameless creates and deletes of one resource in one namespace, in order. */
function surplusSpans(writes: Write[], seconds: number): Span[] {
  const reach = seconds * SECOND + SLACK;
  const creates = writes.filter((write) => has(write, Trait.mayCreate));
  return writes.flatMap((write): Span[] => {
    const [first, end] = during(creates, write.time - reach, write.time + SLACK, timeOf);
    return has(write, Trait.delete) && end - first >= 2 ? [[write.time - reach, write.time + reach]] : [];
  });
}

export class CandidateFinder {
  readonly #objects = new Map<number, Write[] | null>();
  readonly #creators = new Map<number, Write[] | null>();
  readonly #deletes = new Set<number>();

  /** All that `note` looks at. */
  readonly toNote: Preselection = { traits: Trait.edit | Trait.delete | Trait.nameless | Trait.missed };

  /** The first reading notes where a candidate may be, so that the second keeps few writes. */
  note(write: Summary): void {
    if (has(write, Trait.nameless)) {
      if (!has(write, Trait.byComponent)) this.#creators.set(creatorOf(write), null);
    } else if (has(write, Trait.delete) || (has(write, Trait.missed) && !has(write, Trait.byComponent))) {
      const object = hashObject(write);
      if (this.#deletes.size === this.#deletes.add(object).size) this.#objects.set(object, null);
    } else if (isOwnEdit(write) && has(write, Trait.hasResponse)) {
      this.#objects.set(hashObject(write), null);
    }
  }

  /** All that `add` looks at. Undefined where there can be no candidate. */
  get toAdd(): Preselection | undefined {
    if (this.#objects.size + this.#creators.size === 0) return undefined;
    return { objects: this.#objects.keys(), traits: this.#creators.size > 0 ? Trait.delete | Trait.nameless : 0 };
  }

  add(write: Summary): void {
    if (write.traits & (Trait.landed | Trait.mayCreate | Trait.missed)) keep(this.#objects, hashObject(write), write);
    const createsOrDeletes = (write.traits & (Trait.delete | Trait.nameless)) !== 0;
    if (createsOrDeletes && !has(write, Trait.byComponent)) keep(this.#creators, creatorOf(write), write);
  }

  /** Leaves out a kind of batch of which nothing is wanted. */
  finish(candidates: readonly Candidate[]): Wanted[] {
    const objects = new Set<number>();
    for (const [object, writes] of inOrder(this.#objects)) {
      if (candidates.some((candidate) => fits(candidate, writes))) objects.add(object);
    }
    const spans = new Map<number, Span[]>();
    for (const [, writes] of inOrder(this.#creators)) {
      const found = candidates.flatMap((one) => (one.kind === 'surplus' ? surplusSpans(writes, one.seconds) : []));
      for (const span of found) computedOnce(spans, (writes[0] as Write).namespace, () => []).push(span);
    }
    for (const [namespace, own] of spans) spans.set(namespace, joinedSpans(own));
    for (const noted of [this.#objects, this.#creators, this.#deletes]) noted.clear();

    const ofObject = (request: Summary) => {
      const object = hashObject(request);
      return has(request, Trait.answered) && objects.has(object) ? object : undefined;
    };
    const ofNamespace = ({ traits, namespace, time }: Summary) => {
      const own = traits & Trait.write ? spans.get(namespace) : undefined;
      if (!own) return undefined;
      const at = firstAfter(own, time, ([from]) => from) - 1;
      return time <= (own[at]?.[1] ?? -Infinity) ? hashPair(namespace, at) : undefined;
    };
    const wanted: Wanted[] = [];
    if (objects.size > 0) wanted.push({ of: 'objects', among: { objects }, groupOf: ofObject });
    if (spans.size > 0) wanted.push({ of: 'namespaces', among: { traits: Trait.write }, groupOf: ofNamespace });
    return wanted;
  }
}

function keep(noted: Map<number, Write[] | null>, key: number, { time, traits, client, namespace }: Summary): void {
  const writes = noted.get(key);
  if (writes) writes.push({ time, traits, client, namespace });
  else if (writes === null) noted.set(key, [{ time, traits, client, namespace }]);
}

function* inOrder(noted: Map<number, Write[] | null>): Iterable<[number, Write[]]> {
  for (const [key, writes] of noted) if (writes) yield [key, writes.sort((a, b) => a.time - b.time)];
}

/** Holds a small handle for each wanted request, and packs whole groups into batches that are small enough to parse. */
export class Batches<T> {
  readonly #groups = new Map<number, { handles: T[]; bytes: number }>();

  add(key: number, handle: T, bytes: number): void {
    const group = computedOnce(this.#groups, key, () => ({ handles: [], bytes: 0 }));
    group.handles.push(handle);
    group.bytes += bytes;
  }

  *[Symbol.iterator](): Iterator<T[]> {
    let batch: T[][] = [];
    let size = 0;
    for (const { handles, bytes } of this.#groups.values()) {
      batch.push(handles);
      size += bytes;
      if (size < BATCH_BYTES) continue;
      yield batch.flat();
      [batch, size] = [[], 0];
    }
    if (batch.length > 0) yield batch.flat();
  }
}
