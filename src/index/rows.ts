/** The rows of every file, in the order of the files, and where the record behind each stands. */
import { firstAfter, type Span } from '../audit/collections.js';
import { hashPair, type Row, type RowFilter, type Rows } from '../plan/row.js';
import type { FileRead } from '../read/files/read.js';
import type { Store, Stored } from '../read/files/store.js';
import type { Task } from '../read/files/task.js';
import type { Piece } from './indexer.js';
import { Word } from './kernel/slots.js';
import { type IndexPage, NO_COPY, ROW_BYTES, RowCursor } from './pages.js';

export interface PlacedPage extends IndexPage {
  task: Task;
  member: Piece;
  /** The member's place among those of its file. */
  memberNumber: number;
  /** The number of its first row. */
  firstRow: number;
}

/** Where one record stands. Its frame is the JSON value that holds it, and may hold others. */
export interface Place {
  page: PlacedPage;
  row: number;
  /** Its place among the records of its member, and among those of its frame. */
  index: number;
  nth: number;
  offset: number;
  length: number;
  line: number;
  time: number;
  /** Present where the index has a copy of the frame, from `copyAt` on. */
  copy: Stored | undefined;
  copyAt: number;
}

const OBJECT_BITS = 2 ** 21;
const byteOf = (object: number) => (object & (OBJECT_BITS - 1)) >> 3;

/** The one loop that sees every row. It leaves the positions of those that pass in `found`, and returns how many. */
function findPassing(
  words: Int32Array,
  traits: number,
  resource: number,
  objects: Uint8Array,
  found: Int32Array,
): number {
  let count = 0;
  for (let at = 0; at < words.length; at += Word.count) {
    const own = words[at + Word.resource] as number;
    const object = hashPair(hashPair(own, words[at + Word.namespace] as number), words[at + Word.name] as number);
    const passes =
      ((words[at + Word.traits] as number) & traits) | ((objects[byteOf(object)] as number) & (1 << (object & 7)));
    found[count] = at / Word.count;
    count += Number(passes !== 0) | Number(own === resource);
  }
  return count;
}

function overlaps({ earliest, latest }: IndexPage, spans: readonly Span[]): boolean {
  return earliest <= (spans[firstAfter(spans, latest, ([from]) => from) - 1]?.[1] ?? -Infinity);
}

export class RowIndex implements Rows {
  readonly hasPackedFiles: boolean;
  readonly #pages: PlacedPage[] = [];
  readonly #store: Store;
  readonly #cursor = new RowCursor();

  constructor(reads: readonly FileRead<Piece>[], store: Store, keeps: (file: string) => boolean) {
    this.#store = store;
    let firstRow = 0;
    for (const { task, members } of reads) {
      for (const [memberNumber, member] of members.entries()) {
        for (const page of member.diagnosis || !keeps(member.name) ? [] : member.index) {
          this.#pages.push({ ...page, task, member, memberNumber, firstRow });
          firstRow += page.rows.length / ROW_BYTES;
        }
      }
    }
    this.hasPackedFiles = this.#pages.some(({ member }) => !member.verbatim);
  }

  #open(page: PlacedPage): Int32Array {
    const { buffer, byteOffset, length } = this.#store.read(page.rows);
    const words = new Int32Array(buffer, byteOffset, length / 4);
    this.#cursor.open(words, page.firstRow);
    return words;
  }

  each({ traits = 0, resource = -1, objects = [], during = [] }: RowFilter, visit: (row: Row) => void): void {
    const bits = new Uint8Array(OBJECT_BITS / 8);
    for (const object of objects) bits[byteOf(object)] = (bits[byteOf(object)] as number) | (1 << (object & 7));
    let found = new Int32Array();
    for (const page of this.#pages) {
      const words = this.#open(page);
      const size = words.length / Word.count;
      if (size > found.length) found = new Int32Array(2 * size);
      const all = overlaps(page, during);
      const count = all ? size : findPassing(words, traits, resource, bits, found);
      for (let at = 0; at < count; at++) visit(this.#cursor.moveTo(all ? at : (found[at] as number)));
    }
  }

  /** In the order of the rows. */
  placesOf(rows: readonly number[]): Place[] {
    const cursor = this.#cursor;
    let page!: PlacedPage;
    let end = 0;
    return Array.from(Float64Array.from(rows).sort(), (row): Place => {
      if (row >= end) {
        page = this.#pages[firstAfter(this.#pages, row, ({ firstRow }) => firstRow) - 1] as PlacedPage;
        end = page.firstRow + this.#open(page).length / Word.count;
      }
      const position = row - page.firstRow;
      const { offset, bytes: length, line, end: time, copy: copyAt } = cursor.moveTo(position);
      // The first row of its frame, since a page's offsets only grow.
      let first = cursor.moveTo(Math.max(0, position - 1)).offset === offset ? 0 : position;
      for (let high = position; first < high; ) {
        const middle = (first + high) >> 1;
        if (cursor.moveTo(middle).offset < offset) first = middle + 1;
        else high = middle;
      }
      return {
        page,
        row,
        index: page.first + position,
        nth: position - first,
        offset: offset + (page.start?.offset ?? 0),
        length,
        line: line + (page.start?.line ?? 0),
        time,
        copy: copyAt === NO_COPY ? undefined : page.copies,
        copyAt,
      };
    });
  }
}
