import { closeSync, readSync, writeSync } from 'node:fs';
import { KubemortemError } from '../../audit/error.js';
import { openTemporary, temporaryFileError } from '../unpack/temporary.js';

const MEMORY_BYTES = 64 * 1024 * 1024;
/** So that any typed array can be laid over what was appended. */
const ALIGNMENT = 8;

/** What one append left in a store. */
export interface Stored {
  address: number;
  length: number;
}

/** What another thread needs to use the same store. */
export interface SharedStore {
  memory: SharedArrayBuffer;
  descriptor: number;
}

/** Bytes that are appended and read back: the first in memory, and the rest in a temporary file. */
export class Store {
  /** It starts with the next free address. */
  readonly memory: SharedArrayBuffer;
  readonly #next: BigInt64Array;
  #descriptor: number | undefined;
  #buffer = Buffer.alloc(0);

  constructor(shared?: SharedStore) {
    this.memory = shared?.memory ?? new SharedArrayBuffer(MEMORY_BYTES);
    this.#descriptor = shared?.descriptor;
    this.#next = new BigInt64Array(this.memory, 0, 1);
  }

  get shared(): SharedStore {
    return { memory: this.memory, descriptor: this.#file };
  }

  get size(): number {
    return Number(Atomics.load(this.#next, 0));
  }

  get #file(): number {
    this.#descriptor ??= openTemporary();
    return this.#descriptor;
  }

  #fitsMemory(address: number, length: number): boolean {
    return address + length <= this.memory.byteLength;
  }

  append(bytes: Uint8Array): Stored {
    const { length } = bytes;
    const address = ALIGNMENT + Number(Atomics.add(this.#next, 0, BigInt(length + (-length & (ALIGNMENT - 1)))));
    try {
      // `set` would copy into shared memory a word at a time.
      if (this.#fitsMemory(address, length)) Buffer.from(this.memory, address, length).fill(bytes);
      else for (let at = 0; at < length; ) at += writeSync(this.#file, bytes, at, length - at, address + at);
    } catch (error) {
      throw error instanceof KubemortemError ? error : temporaryFileError(error);
    }
    return { address, length };
  }

  /** The result is valid until the next read. */
  read(stored: Stored, offset = 0, length = stored.length): Buffer {
    const address = stored.address + offset;
    if (this.#fitsMemory(stored.address, stored.length)) return Buffer.from(this.memory, address, length);
    if (length > this.#buffer.length) this.#buffer = Buffer.allocUnsafeSlow(length);
    return this.#buffer.subarray(0, readSync(this.#file, this.#buffer, 0, length, address));
  }

  close(): void {
    if (this.#descriptor !== undefined) closeSync(this.#descriptor);
    this.#descriptor = undefined;
  }
}
