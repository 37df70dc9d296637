/** Reads and parses the records behind rows. */
import { readSync } from 'node:fs';
import { groupBy, groupsOf } from '../audit/collections.js';
import type { AuditEvent, Content } from '../audit/event.js';
import { Reread } from '../audit/reread.js';
import { asJsonText } from '../read/containers/index.js';
import type { FileSet } from '../read/files/file-set.js';
import { withDescriptor } from '../read/files/open-file.js';
import type { Stored } from '../read/files/store.js';
import { asInputError, membersOfTask } from '../read/files/task.js';
import { Splitter } from '../read/framing/splitter.js';
import { BrokenStream, type Bytes } from '../read/unpack/stream.js';
import type { AuditRecord } from '../records/record.js';
import { FrameParser, type Parcel } from './parcel.js';
import type { Place, RowIndex } from './rows.js';

export interface Loading {
  content?: boolean | undefined;
  /** A frame whose text fails this is not parsed. */
  mayMatter?: ((text: string) => boolean) | undefined;
}

/** Reading this much more costs what another call does. */
const WIDEST_GAP = 16 * 1024;
const LONGEST_READ = 256 * 1024;

/** The bodies of more than this are not kept, but read again. Parsed, they take several times as much. */
const MOST_HELD_BYTES = 4 * 1024 * 1024;

const eventAt = (records: AuditRecord[], { nth, time }: Place) =>
  // A flawed record before it in the frame moves it up.
  (records[nth]?.event.end === time ? records[nth] : records.find(({ event }) => event.end === time))?.event;

export class Loader {
  readonly #files: FileSet;
  readonly #rows: RowIndex;
  /** By row: frames of packed files that the index kept no copy of. */
  readonly #copies = new Map<number, Stored>();
  readonly #flawed = new Set<number>();
  #buffer = Buffer.alloc(0);

  constructor(files: FileSet, rows: RowIndex) {
    this.#files = files;
    this.#rows = rows;
  }

  /** `places` are in order, and `bytes` is the text that they are in. */
  async #copyFrom(bytes: Bytes, places: Place[]): Promise<void> {
    let next = 0;
    let offset = 0;
    let parts: Buffer[] = [];
    let copy: Stored | undefined;
    try {
      for await (const chunk of bytes) {
        for (let place = places[next]; place && place.offset < offset + chunk.length; place = places[++next]) {
          if (!copy || place.offset !== places[next - 1]?.offset) {
            const end = place.offset + place.length - offset;
            parts.push(Buffer.from(chunk.subarray(Math.max(0, place.offset - offset), end)));
            if (end > chunk.length) break;
            copy = this.#files.store.append(Buffer.concat(parts));
            parts = [];
          }
          this.#copies.set(place.row, copy);
        }
        if (next === places.length) return;
        offset += chunk.length;
      }
    } catch (error) {
      // Indexing has reported it.
      if (!(error instanceof BrokenStream)) throw error;
    }
  }

  /** Unpacks, once for all these rows, each file in which the frame of one has no copy. */
  async prepare(lists: readonly (readonly number[])[]): Promise<void> {
    if (!this.#rows.hasPackedFiles) return;
    const places = this.#rows.placesOf([...new Set(lists.flat())]);
    const lacking = places.filter(({ row, page, copy }) => !copy && !page.member.verbatim && !this.#copies.has(row));
    const context = this.#files.readContext(2);
    for (const [task, ofFile] of groupBy(lacking, ({ page }) => page.task)) {
      if (!this.#files.isIntact(task.file)) continue;
      const byMember = groupBy(ofFile, ({ page }) => page.memberNumber);
      let at = 0;
      try {
        for await (const member of membersOfTask(task, context)) {
          const own = byMember.get(at);
          if (own) await this.#copyFrom((await asJsonText(member.bytes, () => {})).bytes, own);
          if (at++ === ofFile.at(-1)?.page.memberNumber) break;
        }
      } catch (error) {
        throw asInputError(error, task.file);
      }
    }
  }

  /** Frames that stand close together in a plain file are read with one call. */
  #eachInFile(places: Place[], descriptor: number, visit: (bytes: Buffer, place: Place) => void): void {
    for (let first = 0, last = 0; first < places.length; first = last) {
      const start = (places[first] as Place).offset;
      let end = start;
      for (let next = places[last]; next && next.offset - end <= WIDEST_GAP && end - start <= LONGEST_READ; ) {
        end = next.offset + next.length;
        next = places[++last];
      }
      if (end - start > this.#buffer.length) this.#buffer = Buffer.allocUnsafeSlow(2 * (end - start));
      const bytes = this.#buffer.subarray(0, readSync(descriptor, this.#buffer, 0, end - start, start));
      for (const place of places.slice(first, last))
        visit(bytes.subarray(place.offset - start, place.offset - start + place.length), place);
    }
  }

  /** The places are of one member, and prepared. */
  #eachAt(places: Place[], visit: (bytes: Buffer, place: Place) => void): void {
    const { member, task } = (places[0] as Place).page;
    try {
      if (!member.verbatim) {
        for (const place of places) {
          const copy = place.copy ?? this.#copies.get(place.row);
          if (copy) visit(this.#files.store.read(copy, place.copy ? place.copyAt : 0, place.length), place);
        }
      } else if (this.#files.isIntact(task.file)) {
        withDescriptor(task.file, (descriptor) => this.#eachInFile(places, descriptor, visit));
      }
    } catch (error) {
      throw asInputError(error, task.file);
    }
  }

  /** In the order of the rows. The bytes are valid only during the visit. */
  async #eachFrame(rows: readonly number[], visit: (bytes: Buffer, place: Place) => void): Promise<void> {
    await this.prepare([rows]);
    for (const places of groupsOf(this.#rows.placesOf(rows), ({ page }) => page.member)) this.#eachAt(places, visit);
  }

  #reread(place: Place): Reread {
    return new Reread(() => {
      let content: Content | undefined;
      this.#eachAt([place], (bytes) => {
        content = eventAt(
          new FrameParser(place.page.task.dateOrder, true).recordsIn(bytes, place.page.cluster),
          place,
        )?.content;
      });
      return content ?? { request: undefined, response: undefined };
    });
  }

  /** Whether all their bodies can be held at once. */
  fitsMemory(rows: readonly number[]): boolean {
    return this.#rows.placesOf(rows).reduce((sum, { length }) => sum + length, 0) <= MOST_HELD_BYTES;
  }

  load(rows: readonly number[], loading: Loading, take: (event: AuditEvent, row: number) => void): Promise<void> {
    const { content = false, mayMatter } = loading;
    const reread = content && !this.fitsMemory(rows);
    let last: Place | undefined;
    let parser: FrameParser | undefined;
    let records: AuditRecord[] | undefined;
    return this.#eachFrame(rows, (bytes, place) => {
      const { page, line } = place;
      const sameMember = page.member === last?.page.member;
      if (!parser || !sameMember) parser = new FrameParser(page.task.dateOrder, content);
      if (!sameMember || place.offset !== last?.offset)
        records = mayMatter?.(bytes.toString('latin1')) === false ? undefined : parser.recordsIn(bytes, page.cluster);
      last = place;
      if (!records) return;
      const event = eventAt(records, place);
      if (!event) return this.#noteFlaw(place, bytes);
      const file = page.member.name;
      event.source = page.member.recordsAreLines ? { file, line } : { file, line, index: place.index };
      if (reread && !event.piece) event.content = this.#reread(place);
      take(event, place.row);
    });
  }

  async pack(rows: readonly number[]): Promise<Parcel> {
    const places = this.#rows.placesOf(rows);
    const all = Buffer.allocUnsafeSlow(places.reduce((sum, { length }) => sum + length, 0));
    const lengths: number[] = [];
    let end = 0;
    await this.#eachFrame(rows, (bytes) => {
      end += bytes.copy(all, end);
      lengths.push(bytes.length);
    });
    return { bytes: all.buffer as ArrayBuffer, lengths, dateOrder: places[0]?.page.task.dateOrder };
  }

  /** The kernel took it for a record. It is framed again, to give the damage that parsing every record would report. */
  #noteFlaw(place: Place, bytes: Buffer): void {
    if (this.#flawed.size === this.#flawed.add(place.row).size) return;
    const { member, task } = place.page;
    const reader = new FrameParser(task.dateOrder, false);
    const splitter = new Splitter(reader, 0);
    splitter.push(bytes);
    splitter.finish(true);
    const [damage] = reader.losses.entries;
    if (!damage) {
      this.#files.noteChange(task.file);
      return;
    }
    member.damage.push({ ...damage, line: place.line, before: place.time, after: place.time });
    member.records--;
    member.skipped++;
  }
}
