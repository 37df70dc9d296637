import { firstAfter } from '../audit/collections.js';
import { hashPair, type Preselection } from '../plan/row.js';
import type { FileRead } from '../read/files/read.js';
import type { Store, Stored } from '../read/files/store.js';
import type { Task } from '../read/files/task.js';
import type { Piece } from './indexer.js';
import { Word } from './kernel/slots.js';
import { ENTRY_BYTES, Entry, type IndexPage, NO_COPY } from './pages.js';

export interface PlacedPage extends IndexPage {
  task: Task;
  member: Piece;
  /** Among the members of its file. */
  place: number;
  /** How many entries all earlier pages have. */
  before: number;
}

/** Where one record stands. */
export interface Place {
  page: PlacedPage;
  position: number;
  /** Its place among the records of its frame. */
  nth: number;
  offset: number;
  length: number;
  line: number;
  time: number;
  /** Present where the store has a copy of the frame, from `copyAt` on. */
  copy: Stored | undefined;
  copyAt: number;
}

export const lacksCopy = ({ page, copy }: Place) => !copy && !page.member.verbatim;
export const numberOf = ({ page, position }: Place) => page.before + position;

/** Lets through even an entry with no trait. */
export const ANY_TRAIT = -1;
const OBJECT_BITS = 2 ** 22;
const bitOf = (object: number) => object & (OBJECT_BITS - 1);

/** The one loop that sees every entry, kept small so that it is compiled early. */
function next(words: Int32Array, from: number, traits: number, objects: Uint8Array | undefined): number {
  let at = from;
  for (; at < words.length && traits !== ANY_TRAIT; at += Word.count) {
    if ((words[at + Word.traits] as number) & traits) break;
    if (!objects) continue;
    const scope = hashPair(words[at + Word.resource] as number, words[at + Word.namespace] as number);
    const object = hashPair(scope, words[at + Word.name] as number);
    if ((objects[bitOf(object) >> 3] as number) & (1 << (object & 7))) break;
  }
  return at;
}

/** The entries of every file, in the order of the files. */
export class RecordIndex {
  readonly size: number = 0;
  readonly #pages: PlacedPage[] = [];
  readonly #store: Store;
  readonly #entry = new Entry();
  #page!: PlacedPage;
  #position = 0;

  constructor(reads: readonly FileRead<Piece>[], store: Store, keeps: (file: string) => boolean) {
    this.#store = store;
    for (const { task, members } of reads) {
      for (const [place, member] of members.entries()) {
        for (const page of member.diagnosis ? [] : member.index) {
          if (keeps(member.name)) this.#pages.push({ ...page, task, member, place, before: this.size });
          this.size += page.entries.length / ENTRY_BYTES;
        }
      }
    }
  }

  #open(page: PlacedPage): Int32Array {
    const { buffer, byteOffset, length } = this.#store.read(page.entries);
    const words = new Int32Array(buffer, byteOffset, length / 4);
    this.#page = page;
    this.#entry.open(words);
    return words;
  }

  /** An entry is valid only during its visit. */
  each({ traits = 0, objects }: Preselection, visit: (entry: Entry) => void): void {
    const bits = objects && new Uint8Array(OBJECT_BITS / 8);
    if (bits)
      for (const object of objects)
        bits[bitOf(object) >> 3] = (bits[bitOf(object) >> 3] as number) | (1 << (object & 7));
    for (const page of this.#pages) {
      const words = this.#open(page);
      for (let at = next(words, 0, traits, bits); at < words.length; at = next(words, at + Word.count, traits, bits)) {
        this.#position = at / Word.count;
        visit(this.#entry.moveTo(this.#position));
      }
    }
  }

  /** Of the entry that is being visited, as `numberOf` its place. */
  get number(): number {
    return this.#page.before + this.#position;
  }

  /** Of the entry that is being visited. */
  place(): Place {
    const [entry, page, position] = [this.#entry, this.#page, this.#position];
    const { offset, length, line, time, copy: copyAt } = entry;
    // The first entry of a frame, since a page's offsets only grow.
    let first = entry.moveTo(Math.max(0, position - 1)).offset === offset ? 0 : position;
    for (let high = position; first < high; ) {
      const middle = (first + high) >> 1;
      if (entry.moveTo(middle).offset < offset) first = middle + 1;
      else high = middle;
    }
    entry.moveTo(position);
    return {
      page,
      position,
      nth: position - first,
      offset: offset + (page.start?.offset ?? 0),
      length,
      line: line + (page.start?.line ?? 0),
      time,
      copy: copyAt === NO_COPY ? undefined : page.copies,
      copyAt,
    };
  }

  /** By `numberOf`, in its order. */
  placesAt(numbers: readonly number[]): Place[] {
    let end = 0;
    return numbers
      .toSorted((a, b) => a - b)
      .map((number) => {
        if (number >= end) {
          const page = this.#pages[firstAfter(this.#pages, number, ({ before }) => before) - 1] as PlacedPage;
          end = page.before + this.#open(page).length / Word.count;
        }
        this.#position = number - this.#page.before;
        this.#entry.moveTo(this.#position);
        return this.place();
      });
  }

  places(among: Preselection, wanted: (entry: Entry) => boolean): Place[] {
    const places: Place[] = [];
    this.each(among, (entry) => wanted(entry) && places.push(this.place()));
    return places;
  }
}
