/** The index: a row of fixed size for each record, in pages. */
import { accessSync, constants, statfsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { type ParsedRow, type Row, Trait } from '../plan/row.js';
import type { Store, Stored } from '../read/files/store.js';
import type { Frame } from '../read/framing/splitter.js';
import { LONGEST_RUN, LONGEST_TOOK, Word } from './kernel/slots.js';

export interface IndexPage {
  rows: Stored;
  /** When its first and last request ended. */
  earliest: number;
  latest: number;
  /** How many records of the text come before the page. */
  first: number;
  /** Where the range starts that its offsets and lines count from. */
  start?: { offset: number; line: number };
  /** As a wrapper around its frames names it. */
  cluster: string | undefined;
  /** Copies of frames that could otherwise be read again only by unpacking their file. */
  copies: Stored | undefined;
}

export const ROW_BYTES = 4 * Word.count;
export const NO_COPY = -1;
const PAGE_ROWS = 2048;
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

/** Moves over the rows of a page. */
export class RowCursor implements Row {
  #words: Int32Array = new Int32Array();
  #floats: Float64Array = new Float64Array();
  #firstRow = 0;
  #at = 0;

  open(words: Int32Array, firstRow = 0): void {
    this.#words = words;
    this.#floats = new Float64Array(words.buffer, words.byteOffset, words.length / 2);
    this.#firstRow = firstRow;
  }

  moveTo(position: number): this {
    this.#at = position * Word.count;
    return this;
  }

  #word(word: Word): number {
    return this.#words[this.#at + word] as number;
  }

  get number(): number {
    return this.#firstRow + this.#at / Word.count;
  }
  get start(): number {
    return this.end - this.#word(Word.took);
  }
  get end(): number {
    return this.#floats[this.#at >> 1] as number;
  }
  get offset(): number {
    return this.#floats[(this.#at >> 1) + 1] as number;
  }
  get traits(): number {
    return this.#word(Word.traits);
  }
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
  get auditID(): number {
    return this.#word(Word.auditID);
  }
  get bytes(): number {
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

const oneRow = new Int32Array(Word.count);
const oneRowsFloats = new Float64Array(oneRow.buffer);

/** The row of a parsed record, as the kernel would have left it. It is valid until the next call. */
export function wordsOf(row: ParsedRow): Int32Array {
  oneRowsFloats[Word.time / 2] = row.end;
  oneRow[Word.took] = Math.min(row.end - row.start, LONGEST_TOOK);
  oneRow[Word.traits] = row.traits;
  oneRow[Word.kind] = row.kind;
  oneRow[Word.resource] = row.resource;
  oneRow[Word.user] = row.user;
  oneRow[Word.client] = row.client;
  oneRow[Word.namespace] = row.namespace;
  oneRow[Word.name] = row.name;
  oneRow[Word.auditID] = row.auditID;
  return oneRow;
}

/** Most of a real log is what Kubernetes itself lists, watches and renews, and no rule asks for that. */
function mayBeAskedFor({ traits, name }: Row): boolean {
  if (!(traits & Trait.byComponent) || traits & Trait.failedWrite) return true;
  return !(traits & Trait.routine) && (name !== 0 || (traits & Trait.write) !== 0);
}

/** Writes the pages of one text after another. The records of one frame share a page. */
export class PageWriter {
  readonly #store: Store;
  readonly #cursor = new RowCursor();
  readonly #room = roomForCopies();
  #words = new Int32Array();
  #floats = new Float64Array();
  #copies = Buffer.alloc(0);
  #pages: IndexPage[] = [];
  #cluster: string | undefined;
  #earliest = Infinity;
  #latest = -Infinity;
  #first = 0;
  #count = 0;
  #copied = 0;
  #offset = -1;
  #lastCopy = { offset: -1, at: NO_COPY };

  constructor(store: Store) {
    this.#store = store;
  }

  /** The offsets and lines of `rows` count from the frame's start. */
  add(rows: Int32Array, frame: Frame, cluster: string | undefined, verbatim: boolean): void {
    const full = this.#count >= PAGE_ROWS || this.#copied >= PAGE_COPY_BYTES;
    if (frame.offset !== this.#offset && (full || cluster !== this.#cluster)) this.#flush();
    this.#offset = frame.offset;
    this.#cluster = cluster;
    const first = this.#count * Word.count;
    if (first + rows.length > this.#words.length) this.#grow();
    const words = this.#words;
    const floats = this.#floats;
    words.set(rows, first);
    for (let at = first; at < first + rows.length; at += Word.count) {
      const offset = floats[(at + Word.offset) >> 1] as number;
      floats[(at + Word.offset) >> 1] = offset + frame.offset;
      words[at + Word.line] = (words[at + Word.line] as number) + frame.line;
      words[at + Word.length] ||= frame.end - frame.start;
      const row = this.#cursor.moveTo(this.#count++);
      this.#earliest = Math.min(this.#earliest, row.end);
      this.#latest = Math.max(this.#latest, row.end);
      words[at + Word.copy] =
        verbatim || !mayBeAskedFor(row) ? NO_COPY : this.#copy(row, frame.bytes, frame.start + offset);
    }
  }

  #copy({ offset, bytes: length }: RowCursor, bytes: Buffer, start: number): number {
    if (offset === this.#lastCopy.offset) return this.#lastCopy.at;
    const at = this.#copied;
    this.#copied += length;
    if (this.#copied > this.#copies.length) this.#copies = Buffer.concat([this.#copies], 2 * this.#copied);
    bytes.copy(this.#copies, at, start, start + length);
    this.#lastCopy = { offset, at };
    return at;
  }

  #grow(): void {
    const words = new Int32Array(Math.max(2 * this.#words.length, (PAGE_ROWS + LONGEST_RUN) * Word.count));
    words.set(this.#words);
    this.#words = words;
    this.#floats = new Float64Array(words.buffer);
    this.#cursor.open(words);
  }

  #flush(): void {
    if (this.#count === 0) return;
    const store = this.#store;
    const rows = store.append(new Uint8Array(this.#words.buffer, 0, this.#count * ROW_BYTES));
    const kept = this.#copied > 0 && store.size < Math.max(this.#room, store.memory.byteLength / 4);
    const copies = kept ? store.append(this.#copies.subarray(0, this.#copied)) : undefined;
    this.#pages.push({
      rows,
      earliest: this.#earliest,
      latest: this.#latest,
      first: this.#first,
      cluster: this.#cluster,
      copies,
    });
    this.#first += this.#count;
    this.#count = this.#copied = 0;
    this.#earliest = Infinity;
    this.#latest = -Infinity;
  }

  /** Ends a text. */
  finish(): IndexPage[] {
    this.#flush();
    this.#first = 0;
    this.#offset = this.#lastCopy.offset = -1;
    return this.#pages.splice(0);
  }
}
