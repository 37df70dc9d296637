/** Two ways of keeping little of many rows. */
import { computedOnce } from '../audit/collections.js';
import { hashPair, type Row } from './row.js';

/** Requests that differ only in their times. One is parsed, and stands for the rest. */
export interface AlikeRows {
  /** The numbers of the first few, since a record may turn out not to parse. */
  samples: number[];
  /** When each ended. */
  times: number[];
}

const SAMPLES = 2;

export class AlikeGroups {
  readonly #groups = new Map<number, AlikeRows>();

  /** Rows are alike when they share their kind, their user and these two hashes. */
  add({ number, end, kind, user }: Row, first: number, second: number): void {
    const key =
      hashPair(hashPair(kind, user), hashPair(first, second)) * 2 ** 23 +
      (hashPair(hashPair(second, kind), hashPair(user, first)) >> 7);
    const { samples, times } = computedOnce(this.#groups, key, () => ({ samples: [], times: [] }));
    if (times.push(end) <= SAMPLES) samples.push(number);
  }

  get all(): AlikeRows[] {
    return [...this.#groups.values()];
  }
}

const BATCH_BYTES = 512 * 1024;

/** Packs whole groups of rows into batches that are small enough to parse at once. */
export class Batches {
  readonly #groups = new Map<number, { numbers: number[]; bytes: number }>();

  add(key: number, { number, bytes }: Row): void {
    const group = computedOnce(this.#groups, key, () => ({ numbers: [], bytes: 0 }));
    group.numbers.push(number);
    group.bytes += bytes;
  }

  get all(): number[][] {
    const batches: number[][][] = [];
    let size = BATCH_BYTES;
    for (const { numbers, bytes } of this.#groups.values()) {
      if (size >= BATCH_BYTES) {
        batches.push([]);
        size = 0;
      }
      batches.at(-1)?.push(numbers);
      size += bytes;
    }
    return batches.map((groups) => groups.flat());
  }
}
