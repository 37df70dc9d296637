/** The requests that an error may stand for. Narrowing one costs little, however many errors share it. */
import { computedOnce, during, gathered, groupBy, remembered, type Span } from '../../audit/collections.js';

interface Timed {
  /** When it ended. There are several times where one request stands for many. */
  times: readonly number[];
}

/** Some requests, and the indexes on them that many errors share. */
class Indexed<T extends Timed> {
  readonly members: T[];
  readonly #places: Map<T, number>;
  readonly #lookups = new Map<unknown, (wanted: ReadonlySet<string>) => Indexed<T>>();
  readonly #parts = new Map<string, Indexed<T>>();
  #byTime: { end: number; member: T; nextOther: number }[] | undefined;

  /** `places` has the order of the members, which is passed on to the parts. */
  constructor(members: T[], places = new Map(members.map((member, at) => [member, at]))) {
    this.members = members;
    this.#places = places;
  }

  #part(key: string, membersOf: () => T[]): Indexed<T> {
    const byPlace = (a: T, b: T) => (this.#places.get(a) ?? 0) - (this.#places.get(b) ?? 0);
    return computedOnce(this.#parts, key, () => new Indexed([...new Set(membersOf())].sort(byPlace), this.#places));
  }

  /** `nextOther` is the place of the next entry that has another member. */
  get byTime() {
    if (this.#byTime) return this.#byTime;
    const entries = gathered(this.members, (member) => member.times.map((end) => ({ end, member, nextOther: 0 })));
    entries.sort((a, b) => a.end - b.end);
    entries.reduceRight((nextOther, entry, at) => {
      entry.nextOther = entries[at + 1]?.member === entry.member ? nextOther : at + 1;
      return entry.nextOther;
    }, 0);
    this.#byTime = entries;
    return entries;
  }

  /** All the words of a text are one large set, which every error in it asks about. */
  #lookupBy(keysOf: (member: T) => string[]): (wanted: ReadonlySet<string>) => Indexed<T> {
    const entries = gathered(this.members, (member) => keysOf(member).map((key) => ({ key, member })));
    const index = groupBy(entries, ({ key }) => key);
    return remembered((wanted: ReadonlySet<string>) => {
      const [few, many] = wanted.size < index.size ? [wanted, index] : [index, wanted];
      const keys = [...few.keys()].filter((key) => many.has(key));
      return this.#part(`${keysOf.name} ${keys.join('\0')}`, () =>
        gathered(keys, (key) => index.get(key) ?? []).map(({ member }) => member),
      );
    });
  }

  having(keysOf: (member: T) => string[], wanted: ReadonlySet<string>): Indexed<T> {
    return computedOnce(this.#lookups, keysOf, () => this.#lookupBy(keysOf))(wanted);
  }

  /** The stretches of `byTime` that lie in these spans. */
  stretchesIn(spans: readonly Span[]): [start: number, end: number][] {
    return spans
      .map(([from, to]) => during(this.byTime, from, to, ({ end }) => end))
      .filter(([start, end]) => start < end);
  }

  during(spans: readonly Span[]): Indexed<T> {
    const stretches = this.stretchesIn(spans);
    return this.#part(stretches.join(' '), () =>
      gathered(stretches, (stretch) => this.byTime.slice(...stretch).map(({ member }) => member)),
    );
  }
}

/** Where two lists of spans overlap. Each is in time order. */
function overlapOf(these: readonly Span[], those: readonly Span[]): Span[] {
  const overlap: Span[] = [];
  for (let [a, b] = [0, 0]; a < these.length && b < those.length; ) {
    const [[from, to], [otherFrom, otherTo]] = [these[a], those[b]] as [Span, Span];
    if (from <= otherTo && otherFrom <= to) overlap.push([Math.max(from, otherFrom), Math.min(to, otherTo)]);
    if (to < otherTo) a++;
    else b++;
  }
  return overlap;
}

/** Each error has times of its own, so a limit in time is only noted, until the members are asked for. */
export class Pool<T extends Timed> {
  readonly #all: Indexed<T>;
  readonly #spans: readonly Span[] | undefined;

  private constructor(all: Indexed<T>, spans?: readonly Span[]) {
    this.#all = all;
    this.#spans = spans;
  }

  static of<T extends Timed>(members: T[]): Pool<T> {
    return new Pool(new Indexed(members));
  }

  get members(): T[] {
    return (this.#spans ? this.#all.during(this.#spans) : this.#all).members;
  }

  hasAtLeast(count: 1 | 2): boolean {
    if (!this.#spans) return this.#all.members.length >= count;
    const { byTime } = this.#all;
    const stretches = this.#all.stretchesIn(this.#spans);
    if (count === 1) return stretches.length > 0;
    const first = byTime[stretches[0]?.[0] ?? 0]?.member;
    return stretches.some(([start, end]) => byTime[start]?.member !== first || (byTime[start]?.nextOther ?? end) < end);
  }

  /** No member ended outside it. */
  get span(): Span {
    const { byTime } = this.#all;
    return [byTime[0]?.end ?? 0, byTime.at(-1)?.end ?? 0];
  }

  /** Those that `keysOf` gives one of these keys. Pass the same function each time. */
  having(keysOf: (member: T) => string[], wanted: ReadonlySet<string>): Pool<T> {
    return new Pool(this.#all.having(keysOf, wanted), this.#spans);
  }

  /** Those that ended in one of these spans, which are in time order. */
  during(spans: readonly Span[]): Pool<T> {
    return new Pool(this.#all, this.#spans ? overlapOf(this.#spans, spans) : spans);
  }
}
