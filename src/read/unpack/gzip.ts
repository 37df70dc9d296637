import { setImmediate } from 'node:timers/promises';
import { MessageChannel, type MessagePort } from 'node:worker_threads';
import { constants, createGunzip, type Gunzip, gunzipSync } from 'node:zlib';
import { BrokenStream, type Bytes, peek } from './stream.js';

const MAGIC = Buffer.from([0x1f, 0x8b, 0x08]);
const TRAILER_BYTES = 8;
/** This much other text may follow the last member without being damage, such as a shell prompt. */
const TAIL_BYTES = 64;
/**
 * zlib's thread waits for this one whenever it has filled a buffer, so a long stream gets large ones. A short one does
 * not, because its last buffer is left to the collector.
 */
const OUTPUT_BYTES = { long: 8 * 1024 * 1024, short: 256 * 1024 };
const LONG_STREAM_BYTES = 512 * 1024;
/** How many chunks zlib's thread may inflate before the reader has asked for them. */
const CHUNKS_AHEAD = 4;
/** The reader gets this much at a time. Only between two slices can zlib's thread be given its next piece. */
const SLICE_BYTES = 128 * 1024;

export function isGzip(head: Buffer): boolean {
  return head.subarray(0, MAGIC.length).equals(MAGIC);
}

/**
 * Cuts the input into pieces for zlib, which drops the output of a piece that fails. To lose little, a piece is small
 * next to what came before it, and a member's data never shares one with its checksum or with what follows.
 */
async function* piecesOf(bytes: Bytes): Bytes {
  let rest = Buffer.alloc(0);
  let done = 0;
  function* cut(kept: number) {
    while (rest.length > kept) {
      const share = Math.min(Math.max(1024, Math.floor(done / 16)), 64 * 1024, rest.length - kept);
      const most = kept > 0 ? share : rest.length % TRAILER_BYTES || TRAILER_BYTES;
      const member = rest.subarray(0, most + TRAILER_BYTES + MAGIC.length).indexOf(MAGIC, 1);
      const length = member < 0 ? most : member > TRAILER_BYTES ? member - TRAILER_BYTES : member;
      yield rest.subarray(0, length);
      rest = rest.subarray(length);
      done += length;
    }
  }
  try {
    for await (const chunk of bytes) {
      rest = Buffer.concat([rest, chunk]);
      yield* cut(TAIL_BYTES);
    }
  } finally {
    yield* cut(0);
  }
}

let closedPort: MessagePort | undefined;

/** Sending a buffer to a closed port frees it at once. Left to the collector, they make inflating 40% slower. */
function free(buffer: ArrayBuffer): void {
  closedPort ??= new MessageChannel().port1;
  closedPort.close();
  closedPort.postMessage(undefined, [buffer]);
}

/** One zlib stream. It reads member after member, until one fails or is padded with zeros. */
class Inflater {
  readonly output: Buffer[] = [];
  readonly stream: Gunzip;
  #fed = 0;

  constructor(chunkSize: number) {
    this.stream = createGunzip({ chunkSize })
      .on('data', (chunk: Buffer) => this.output.push(chunk))
      .on('error', () => {});
  }

  /** How many input bytes zlib has not consumed. Above zero between pieces, it means that zlib has stopped. */
  get unconsumed(): number {
    return this.#fed - this.stream.bytesWritten;
  }

  /** Whether a member is corrupt. Bytes with a wrong header are not a member, and are only skipped. */
  get failed(): boolean {
    return this.stream.errored !== null && this.stream.errored.message !== 'incorrect header check';
  }

  /** Ends the stream when there is no piece. */
  async feed(piece?: Buffer): Promise<void> {
    const stopped = this.unconsumed > 0;
    this.#fed += piece?.length ?? 0;
    if (stopped) return;
    await new Promise<void>((resolve) => {
      this.stream.once('close', resolve);
      if (piece) this.stream.write(piece, () => resolve(void this.stream.off('close', resolve)));
      else this.stream.end();
    });
  }
}

/**
 * Whether zlib took the start of a new member for more of the last one, as it does without an error when the last was
 * cut. A gzip file that is stored inside the stream, as in a tar, appears in the output and does not count.
 */
function missedMemberStart(piece: Buffer, output: Buffer): boolean {
  if (output.includes(MAGIC) || output.includes(piece.subarray(10, 18))) return false;
  try {
    const start = gunzipSync(piece.subarray(0, 512), { finishFlush: constants.Z_SYNC_FLUSH });
    return !output.subarray(0, start.length).equals(start);
  } catch {
    return false;
  }
}

/** Inflates every member. After a corrupt one it goes on at the next, and throws BrokenStream only at the end. */
async function* inflateMembers(packed: Bytes): AsyncGenerator<Buffer, void> {
  const [head, bytes] = await peek(packed, LONG_STREAM_BYTES);
  const outputBytes = head.length < LONG_STREAM_BYTES ? OUTPUT_BYTES.short : OUTPUT_BYTES.long;
  let inflater = new Inflater(outputBytes);
  let passedOver = 0;
  let corrupt = false;
  try {
    for await (const piece of piecesOf(bytes)) {
      const stopped = inflater.unconsumed > 0;
      const inflating = inflater.feed(piece);
      yield* inflater.output.splice(0);
      await inflating;
      corrupt ||= inflater.failed;
      if (isGzip(piece) && (stopped || missedMemberStart(piece, Buffer.concat(inflater.output)))) {
        corrupt ||= !stopped && inflater.stream.errored === null && inflater.unconsumed === 0;
        inflater.stream.destroy();
        inflater = new Inflater(outputBytes);
        await inflater.feed(piece);
      } else if (inflater.unconsumed > 0 && piece.subarray(-inflater.unconsumed).some(Boolean)) {
        passedOver += piece.length;
      }
    }
    if (corrupt || inflater.failed || passedOver > TAIL_BYTES)
      throw new BrokenStream('gzip data is corrupt', 'bad-packing', { anywhere: true });
    await inflater.feed();
    if (inflater.failed) throw new BrokenStream('gzip data is truncated');
  } finally {
    inflater.stream.destroy();
    yield* inflater.output;
  }
}

/** Inflates on zlib's thread while the caller works on the bytes that it already has. */
export async function* gunzip(packed: Bytes): Bytes {
  const chunks = inflateMembers(packed);
  const requestChunk = () => {
    const chunk = chunks.next();
    // An error is thrown below, after the chunks that came before it.
    chunk.catch(() => {});
    return chunk;
  };
  const requested = Array.from({ length: CHUNKS_AHEAD }, requestChunk);
  try {
    for (let next = await requested.shift(); next?.value; next = await requested.shift()) {
      requested.push(requestChunk());
      const chunk = next.value;
      for (let at = 0; at < chunk.length; at += SLICE_BYTES) {
        if (at > 0) await setImmediate();
        yield chunk.subarray(at, at + SLICE_BYTES);
      }
      if (chunk.byteOffset + chunk.length === chunk.buffer.byteLength) free(chunk.buffer as ArrayBuffer);
    }
  } finally {
    await chunks.return();
  }
}
