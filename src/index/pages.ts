/** The index: an entry of fixed size for each record, in pages. */
import { accessSync, constants, statfsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { type Summary, Trait } from '../plan/row.js';
import type { Store, Stored } from '../read/files/store.js';
import type { Frame } from '../read/framing/splitter.js';
import { LONGEST_RUN, Word } from './kernel/slots.js';

export interface IndexPage {
  entries: Stored;
  /** How many records of the text come before the page. */
  first: number;
  /** Where the range starts that its offsets and lines count from. */
  start?: { offset: number; line: number };
  /** As a wrapper around its frames names it. */
  cluster: string | undefined;
  /** Copies of frames that could otherwise be read again only by unpacking their file. */
  copies: Stored | undefined;
}

export const ENTRY_BYTES = 4 * Word.count;
export const NO_COPY = -1;
const PAGE_ENTRIES = 2048;
const PAGE_COPY_BYTES = 1024 * 1024;
/** Beyond this, the copies would leave the system's cache, and unpacking again is as quick as the disk. */
const MOST_STORED_BYTES = 4 * 1024 * 1024 * 1024;

/** Copies only save time, so they never need a disk, and never fill one. */
function roomForCopies(): number {
  try {
    accessSync(tmpdir(), constants.W_OK);
    const { bavail, bsize } = statfsSync(tmpdir());
    return Math.min(MOST_STORED_BYTES, (bavail * bsize) / 2);
  } catch {
    return 0;
  }
}

/** Moves over entries. */
export class Entry implements Summary {
  #words: Int32Array = new Int32Array();
  #floats: Float64Array = new Float64Array();
  #at = 0;

  open(words: Int32Array): void {
    this.#words = words;
    this.#floats = new Float64Array(words.buffer, words.byteOffset, words.length / 2);
  }

  moveTo(position: number): this {
    this.#at = position * Word.count;
    return this;
  }

  #word(word: Word): number {
    return this.#words[this.#at + word] as number;
  }

  get time(): number {
    return this.#floats[this.#at >> 1] as number;
  }
  get offset(): number {
    return this.#floats[(this.#at >> 1) + 1] as number;
  }
  get traits(): number {
    return this.#word(Word.traits);
  }
  /** Equal for requests of one cluster, resource, verb and answer. */
  get kind(): number {
    return this.#word(Word.kind);
  }
  get resource(): number {
    return this.#word(Word.resource);
  }
  get namespace(): number {
    return this.#word(Word.namespace);
  }
  get name(): number {
    return this.#word(Word.name);
  }
  get user(): number {
    return this.#word(Word.user);
  }
  get client(): number {
    return this.#word(Word.client);
  }
  /** These two are given for a failed write only. With `kind`, `answer` tells the cause. */
  get auditID(): number {
    return this.#word(Word.auditID);
  }
  get answer(): number {
    return this.#word(Word.answer);
  }
  get length(): number {
    return this.#word(Word.length);
  }
  get line(): number {
    return this.#word(Word.line);
  }
  /** Where the frame starts in the page's copies, or NO_COPY. */
  get copy(): number {
    return this.#word(Word.copy);
  }
}

/** Most of a real log is what Kubernetes itself lists, watches and renews, and no rule asks for that. */
function mayBeAskedFor({ traits, name }: Summary): boolean {
  if (!(traits & Trait.byComponent) || traits & Trait.failedWrite) return true;
  return !(traits & Trait.routine) && (name !== 0 || (traits & Trait.write) !== 0);
}

/** Writes the pages of one text after another. The records of one frame share a page. */
export class PageWriter {
  readonly #store: Store;
  readonly #entry = new Entry();
  readonly #room = roomForCopies();
  #words = new Int32Array();
  #floats = new Float64Array();
  #copies = Buffer.alloc(0);
  #pages: IndexPage[] = [];
  #cluster: string | undefined;
  #first = 0;
  #count = 0;
  #copied = 0;
  #offset = -1;
  #lastCopy = { offset: -1, at: NO_COPY };

  constructor(store: Store) {
    this.#store = store;
  }

  /** The offsets and lines of `entries` count from the frame's start. */
  add(entries: Int32Array, frame: Frame, cluster: string | undefined, verbatim: boolean): void {
    const full = this.#count >= PAGE_ENTRIES || this.#copied >= PAGE_COPY_BYTES;
    if (frame.offset !== this.#offset && (full || cluster !== this.#cluster)) this.#flush();
    this.#offset = frame.offset;
    this.#cluster = cluster;
    const first = this.#count * Word.count;
    if (first + entries.length > this.#words.length) this.#grow();
    const words = this.#words;
    const floats = this.#floats;
    words.set(entries, first);
    for (let at = first; at < first + entries.length; at += Word.count) {
      const offset = floats[(at + Word.offset) >> 1] as number;
      floats[(at + Word.offset) >> 1] = offset + frame.offset;
      words[at + Word.line] = (words[at + Word.line] as number) + frame.line;
      words[at + Word.length] ||= frame.end - frame.start;
      const entry = this.#entry.moveTo(this.#count++);
      words[at + Word.copy] =
        verbatim || !mayBeAskedFor(entry) ? NO_COPY : this.#copy(entry, frame.bytes, frame.start + offset);
    }
  }

  #copy({ offset, length }: Entry, bytes: Buffer, start: number): number {
    if (offset === this.#lastCopy.offset) return this.#lastCopy.at;
    const at = this.#copied;
    this.#copied += length;
    if (this.#copied > this.#copies.length) this.#copies = Buffer.concat([this.#copies], 2 * this.#copied);
    bytes.copy(this.#copies, at, start, start + length);
    this.#lastCopy = { offset, at };
    return at;
  }

  #grow(): void {
    const words = new Int32Array(Math.max(2 * this.#words.length, (PAGE_ENTRIES + LONGEST_RUN) * Word.count));
    words.set(this.#words);
    this.#words = words;
    this.#floats = new Float64Array(words.buffer);
    this.#entry.open(words);
  }

  #flush(): void {
    if (this.#count === 0) return;
    const store = this.#store;
    const entries = store.append(new Uint8Array(this.#words.buffer, 0, this.#count * ENTRY_BYTES));
    const kept = this.#copied > 0 && store.size < Math.max(this.#room, store.memory.byteLength / 4);
    const copies = kept ? store.append(this.#copies.subarray(0, this.#copied)) : undefined;
    this.#pages.push({ entries, first: this.#first, cluster: this.#cluster, copies });
    this.#first += this.#count;
    this.#count = this.#copied = 0;
  }

  /** Ends a text. */
  finish(): IndexPage[] {
    this.#flush();
    this.#first = 0;
    this.#offset = this.#lastCopy.offset = -1;
    return this.#pages.splice(0);
  }
}
