import { Decompress } from 'fzstd';
import { describeError } from '../../audit/error.js';
import { ZSTD_WINDOW_BYTES } from '../../audit/limits.js';
import { BrokenStream, type Bytes } from './stream.js';

/** Four bytes can stand for 128 KiB, and one push returns all of its output at once. */
const INPUT_BYTES = 1024;

function windowBytes(header: Buffer): number {
  if (header.length < 18 || header.readUInt32LE(0) !== 0xfd2fb528) return 0;
  const flags = header.readUInt8(4);
  if ((flags & 0x20) === 0) return 2 ** (10 + (header.readUInt8(5) >> 3));
  const sizeAt = 5 + ([0, 1, 2, 4][flags & 3] ?? 0);
  return header.readUIntLE(sizeAt, Math.min(6, 1 << (flags >> 6)));
}

export async function* unzstd(bytes: Bytes, head: Buffer): Bytes {
  if (windowBytes(head) > ZSTD_WINDOW_BYTES) {
    throw new BrokenStream(
      'zstd window is larger than the limit of 128 MiB; unpack it with zstd -d --long=31',
      'over-limit',
    );
  }
  const ready: Buffer[] = [];
  const decoder = new Decompress((block) => ready.push(Buffer.from(block)));
  function* push(input: Uint8Array, last: boolean): Generator<Buffer> {
    try {
      decoder.push(input, last);
    } catch (error) {
      yield* ready.splice(0);
      throw new BrokenStream(`zstd data is ${last ? 'truncated' : `corrupt (${describeError(error)})`}`);
    }
    yield* ready.splice(0);
  }
  for await (const chunk of bytes) {
    const copy = new Uint8Array(chunk);
    for (let at = 0; at < copy.length; at += INPUT_BYTES) yield* push(copy.subarray(at, at + INPUT_BYTES), false);
  }
  yield* push(new Uint8Array(), true);
}
