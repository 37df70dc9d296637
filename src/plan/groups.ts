import { computedOnce } from '../audit/collections.js';
import type { AuditEvent } from '../audit/event.js';
import type { Loader } from '../index/loader.js';
import type { Place, RecordIndex } from '../index/rows.js';
import { hashPair } from './row.js';

/** The first may turn out to be flawed. */
const SAMPLES = 2;

/** Requests that differ only in their times. One of each group is parsed, and stands for the rest. */
export class Groups {
  readonly #index: RecordIndex;
  readonly #groups = new Map<number, { places: Place[]; times: number[] }>();

  constructor(index: RecordIndex) {
    this.#index = index;
  }

  /** Takes the entry that is being visited. Four hashes tell its group. */
  add(time: number, a: number, b: number, c: number, d: number): void {
    const key = hashPair(hashPair(a, b), hashPair(c, d)) * 2 ** 23 + (hashPair(hashPair(d, b), hashPair(c, a)) >> 7);
    const { places, times } = computedOnce(this.#groups, key, () => ({ places: [], times: [] }));
    if (times.push(time) <= SAMPLES) places.push(this.#index.place());
  }

  async load(loader: Loader): Promise<{ sample: AuditEvent; times: number[] }[]> {
    const loaded: { sample: AuditEvent; times: number[] }[] = [];
    let waiting = [...this.#groups.values()];
    for (let attempt = 0; attempt < SAMPLES; attempt++) {
      const at = new Map(
        waiting.flatMap((group) => group.places.slice(attempt, attempt + 1).map((place) => [place, group])),
      );
      await loader.load([...at.keys()], {}, (sample, place) => {
        loaded.push({ sample, times: at.get(place)?.times.slice(attempt) ?? [] });
        at.delete(place);
      });
      waiting = [...at.values()];
    }
    return loaded;
  }
}
