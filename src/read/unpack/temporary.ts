/** Temporary files that have no name, so that none outlives the process, however it ends. */
import { randomUUID } from 'node:crypto';
import { createWriteStream, openSync, unlinkSync, type WriteStream, write, writev } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { describeError, KubemortemError } from '../../audit/error.js';

const WRITE_BEHIND_BYTES = 4 * 1024 * 1024;

export function temporaryFileError(error: unknown): KubemortemError {
  return new KubemortemError(
    `cannot write a temporary file in ${tmpdir()}: ${describeError(error)}`,
    'Free some space or point TMPDIR at another folder. A plain file given by its path needs little or none.',
  );
}

/** Its descriptor, which any thread can use. Closing that frees the space. */
export function openTemporary(): number {
  const path = join(tmpdir(), `kubemortem-${randomUUID()}`);
  try {
    const descriptor = openSync(path, 'wx+', 0o600);
    unlinkSync(path);
    return descriptor;
  } catch (error) {
    throw temporaryFileError(error);
  }
}

/**
 * Copies a stream to a temporary file, so that it can be read twice or out of order. The stream must not reuse its
 * chunks. The caller closes the descriptor, once it has awaited `stop`.
 */
export class Copy {
  readonly descriptor = openTemporary();
  readonly done: Promise<void>;
  readonly #file: WriteStream;

  constructor(stream: AsyncIterable<Uint8Array | string>) {
    const leavingOpen = { write, writev, close: (_: number, done: (error: null) => void) => done(null) };
    this.#file = createWriteStream('', { fd: this.descriptor, fs: leavingOpen, highWaterMark: WRITE_BEHIND_BYTES });
    this.done = pipeline(stream, this.#file).catch((error) => {
      throw /^writev?$/.test(error?.syscall) ? temporaryFileError(error) : error;
    });
  }

  /** Gives up, if it is not done yet. */
  async stop(): Promise<void> {
    if (this.#file.closed) return;
    const closed = new Promise<void>((resolve) => this.#file.once('close', resolve));
    this.#file.destroy();
    await closed;
  }
}
