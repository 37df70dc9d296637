import { closeSync, openSync, type PathLike, readSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import type { Flaw } from '../../audit/flaw.js';

/** A chunk is valid only until the next is asked for: a reader that keeps one copies it. */
export type Bytes = AsyncIterable<Buffer>;

/** Small enough to stay in the processor's cache between the read and the scan. */
const CHUNK_BYTES = 256 * 1024;
const GROWTH_MILLISECONDS = 5;

/** Reads synchronously: from a warm cache that is several times faster than a read stream. */
export async function* fileBytes(
  file: { path: PathLike; descriptor?: number | undefined; growing?: Int32Array | undefined },
  start: number,
  end: number,
  onRead?: (bytes: number) => void,
): Bytes {
  const descriptor = file.descriptor ?? openSync(file.path, 'r');
  try {
    const buffer = Buffer.allocUnsafeSlow(Math.min(CHUNK_BYTES, end - start));
    for (let position = start, reads = 1; position < end; reads++) {
      const growing = file.growing !== undefined && Atomics.load(file.growing, 0) === 1;
      const length = readSync(descriptor, buffer, 0, Math.min(CHUNK_BYTES, end - position), position);
      if (length === 0 && !growing) return;
      if (length === 0) {
        await setTimeout(GROWTH_MILLISECONDS);
        continue;
      }
      position += length;
      onRead?.(length);
      yield buffer.subarray(0, length);
      // Lets the progress bar run.
      if (reads % 32 === 0) await new Promise(setImmediate);
    }
  } finally {
    if (file.descriptor === undefined) closeSync(descriptor);
  }
}

/** At least the first `length` bytes, if there are that many, and the whole stream again. */
export async function peek(bytes: Bytes, length: number): Promise<[head: Buffer, all: Bytes]> {
  const iterator = bytes[Symbol.asyncIterator]();
  const chunks: Buffer[] = [];
  let size = 0;
  let failure: { error: unknown } | undefined;
  try {
    while (size < length) {
      const next = await iterator.next();
      if (next.done) break;
      chunks.push(Buffer.from(next.value));
      size += next.value.length;
    }
  } catch (error) {
    // What came before the damage is still good.
    failure = { error };
  }
  const head = chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks);
  async function* all(): Bytes {
    try {
      if (head.length > 0) yield head;
      if (failure) throw failure.error;
      yield* { [Symbol.asyncIterator]: () => iterator };
    } finally {
      await iterator.return?.();
    }
  }
  return [head, all()];
}

/** A compressed stream or an archive that cannot be read to its end. */
export class BrokenStream extends Error {
  readonly flaw: Flaw;
  /** Whether records may be missing or altered before the end too. */
  readonly anywhere: boolean;

  constructor(reason: string, kind: Flaw['kind'] = 'bad-packing', { anywhere = false } = {}) {
    super(reason);
    this.flaw = { kind, reason };
    this.anywhere = anywhere;
  }
}

export function failing(error: BrokenStream): Bytes {
  return { [Symbol.asyncIterator]: () => ({ next: () => Promise.reject(error) }) };
}
