/** The requests that an error may stand for. Narrowing one costs little, however many errors share it. */
import { computedOnce, during, gathered, groupBy, type Span } from '../../audit/collections.js';

interface Timed {
  /** When it ended. There are several times where one request stands for many. */
  times: readonly number[];
}

export class Pool<T extends Timed> {
  readonly members: T[];
  readonly #indexes = new Map<unknown, Map<string, T[]>>();
  readonly #narrowed = new Map<string, Pool<T>>();
  readonly #places: Map<T, number>;
  #byTime: { end: number; member: T }[] | undefined;

  /** `places` has the order of the members, which a pool passes on to its parts. */
  constructor(members: T[], places = new Map(members.map((member, at) => [member, at]))) {
    this.members = members;
    this.#places = places;
  }

  #part(key: string, membersOf: () => T[]): Pool<T> {
    const byPlace = (a: T, b: T) => (this.#places.get(a) ?? 0) - (this.#places.get(b) ?? 0);
    return computedOnce(this.#narrowed, key, () => new Pool([...new Set(membersOf())].sort(byPlace), this.#places));
  }

  get #timed() {
    this.#byTime ??= gathered(this.members, (member) => member.times.map((end) => ({ end, member }))).sort(
      (a, b) => a.end - b.end,
    );
    return this.#byTime;
  }

  /** From the end of the first to the end of the last. */
  get span(): Span {
    return [this.#timed[0]?.end ?? 0, this.#timed.at(-1)?.end ?? 0];
  }

  /** Those that `keysOf` gives one of these keys. Pass the same function each time. */
  having(keysOf: (member: T) => string[], wanted: ReadonlySet<string>): Pool<T> {
    const index = computedOnce(this.#indexes, keysOf, () => {
      const entries = gathered(this.members, (member) => keysOf(member).map((key) => ({ key, member })));
      return new Map(
        Array.from(
          groupBy(entries, ({ key }) => key),
          ([key, same]) => [key, same.map(({ member }) => member)],
        ),
      );
    });
    const [few, many] = wanted.size < index.size ? [wanted, index] : [index, wanted];
    const keys = [...few.keys()].filter((key) => many.has(key));
    return this.#part(`${keysOf.name} ${keys.join('\0')}`, () => gathered(keys, (key) => index.get(key) ?? []));
  }

  /** Those that ended in one of these spans. */
  during(spans: readonly Span[]): Pool<T> {
    const parts = spans
      .map(([from, to]) => during(this.#timed, from, to, ({ end }) => end))
      .filter(([start, end]) => start < end);
    if (parts[0]?.[0] === 0 && parts[0][1] === this.#timed.length) return this;
    return this.#part(parts.join(' '), () =>
      gathered(parts, (part) => this.#timed.slice(...part).map(({ member }) => member)),
    );
  }
}
