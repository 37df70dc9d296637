import { createWriteStream, mkdtempSync, openSync, rmSync, type WriteStream } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { describeError, KubemortemError } from '../../audit/error.js';

const WRITE_BEHIND_BYTES = 4 * 1024 * 1024;
const live = new Set<string>();

function removeAll(): void {
  for (const folder of live) rmSync(folder, { recursive: true, force: true });
}

export function spoolError(error: unknown): KubemortemError {
  return new KubemortemError(
    `cannot write a temporary file in ${tmpdir()}: ${describeError(error)}`,
    'Free some space or point TMPDIR at another folder. A plain file given by its path needs little or none.',
  );
}

/** A private folder for one run's temporary files. It is made on first use, and removed at the latest on exit. */
export class Spool {
  #folder: string | undefined;

  get folder(): string {
    if (this.#folder === undefined) {
      try {
        this.#folder = mkdtempSync(join(tmpdir(), 'kubemortem-'));
      } catch (error) {
        throw spoolError(error);
      }
      if (live.size === 0) process.on('exit', removeAll);
      live.add(this.#folder);
    }
    return this.#folder;
  }

  remove(): void {
    if (this.#folder === undefined) return;
    rmSync(this.#folder, { recursive: true, force: true });
    live.delete(this.#folder);
    if (live.size === 0) process.off('exit', removeAll);
  }
}

/** Copies a stream to a file, so that it can be read twice or out of order. The stream must not reuse its chunks. */
export class Copy {
  readonly path: string;
  readonly done: Promise<void>;
  readonly #file: WriteStream;

  constructor(stream: AsyncIterable<Uint8Array | string>, folder: string) {
    this.path = join(folder, crypto.randomUUID());
    try {
      const fd = openSync(this.path, 'w', 0o600);
      this.#file = createWriteStream(this.path, { fd, highWaterMark: WRITE_BEHIND_BYTES });
    } catch (error) {
      throw spoolError(error);
    }
    this.done = pipeline(stream, this.#file).catch((error) => {
      throw /^(writev?|close)$/.test(error?.syscall) ? spoolError(error) : error;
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
