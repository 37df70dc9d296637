import { readSync } from 'node:fs';
import { groupBy } from '../audit/collections.js';
import type { AuditEvent } from '../audit/event.js';
import { asJsonText } from '../read/containers/index.js';
import type { FileSet } from '../read/files/file-set.js';
import { withDescriptor } from '../read/files/open-file.js';
import { RecordReader } from '../read/files/record-reader.js';
import type { Store } from '../read/files/store.js';
import { asInputError, membersOfTask } from '../read/files/task.js';
import { type Frame, Splitter } from '../read/framing/splitter.js';
import { BrokenStream, type Bytes } from '../read/unpack/stream.js';
import type { AuditRecord } from '../records/record.js';
import { TimestampReader } from '../records/timestamps.js';
import { lacksCopy, numberOf, type Place, type PlacedPage } from './rows.js';

export interface Loading {
  content?: boolean | undefined;
  /** A frame whose text fails this is not parsed. */
  mayMatter?: ((text: string) => boolean) | undefined;
}

type Take = (event: AuditEvent, place: Place) => void;

/** Holds the frames of a list of places up to `until`. */
interface Stretch {
  until: number;
  bytesOf(place: Place): Buffer | undefined;
}

/** Reading this much more costs what another call does. */
const WIDEST_GAP = 16 * 1024;
const LONGEST_READ = 256 * 1024;

/** Parses frames out of their order. */
class FrameParser extends RecordReader {
  readonly #records: AuditRecord[];

  constructor({ member, task }: PlacedPage, content: boolean, records: AuditRecord[] = []) {
    const timestamps = new TimestampReader(task.dateOrder);
    super({ file: member.name, timestamps, content, onRecord: (record) => records.push(record) });
    this.#records = records;
  }

  recordsIn(bytes: Buffer, { line, page }: Place): AuditRecord[] {
    const frame: Frame = { bytes, start: 0, end: bytes.length, offset: 0, line, depth: 0, multiline: false };
    this.current = frame;
    this.parse(frame, page.cluster);
    return this.#records.splice(0);
  }
}

/** Gives each place a copy of its frame. */
async function copyFrom(bytes: Bytes, places: Place[], store: Store): Promise<void> {
  let next = 0;
  let offset = 0;
  let parts: Buffer[] = [];
  try {
    for await (const chunk of bytes) {
      for (let place = places[next]; place && place.offset < offset + chunk.length; place = places[++next]) {
        const last = places[next - 1];
        place.copyAt = 0;
        if (place.offset === last?.offset) {
          place.copy = last.copy;
          continue;
        }
        const end = place.offset + place.length - offset;
        parts.push(Buffer.from(chunk.subarray(Math.max(0, place.offset - offset), end)));
        if (end > chunk.length) break;
        place.copy = store.append(Buffer.concat(parts));
        parts = [];
      }
      if (next === places.length) return;
      offset += chunk.length;
    }
  } catch (error) {
    // The first pass reported it.
    if (!(error instanceof BrokenStream)) throw error;
  }
}

const inOrder = (places: readonly Place[]) => places.toSorted((a, b) => numberOf(a) - numberOf(b));

/** Reads and parses the records at places that the index gave. */
export class Loader {
  readonly #files: FileSet;
  readonly #flawed = new Set<number>();
  #buffer = Buffer.alloc(0);

  constructor(files: FileSet) {
    this.#files = files;
  }

  /** Unpacks, once, each file in which one of these frames has no copy, and makes the copies. */
  async copy(places: readonly Place[]): Promise<void> {
    const lacking = inOrder(places.filter(lacksCopy));
    if (lacking.length === 0) return;
    const workplace = this.#files.workplace(2);
    for (const [task, ofFile] of groupBy(lacking, ({ page }) => page.task)) {
      if (!this.#files.isIntact(task.file)) continue;
      const byMember = groupBy(ofFile, ({ page }) => page.place);
      let at = 0;
      try {
        for await (const member of membersOfTask(task, workplace)) {
          const own = byMember.get(at);
          if (own) await copyFrom((await asJsonText(member.bytes, () => {})).bytes, own, this.#files.store);
          if (at++ === ofFile.at(-1)?.page.place) break;
        }
      } catch (error) {
        throw asInputError(error, task.file);
      }
    }
  }

  async load(places: readonly Place[], loading: Loading, take: Take): Promise<void> {
    await this.copy(places);
    for (const own of groupBy(inOrder(places), ({ page }) => page.member).values()) {
      const { file } = own[0].page.task;
      if (own[0].page.member.verbatim && !this.#files.isIntact(file)) continue;
      try {
        if (own[0].page.member.verbatim)
          withDescriptor(file, (descriptor) => this.#parse(own, descriptor, loading, take));
        else this.#parse(own, undefined, loading, take);
      } catch (error) {
        throw asInputError(error, file);
      }
    }
  }

  /** With one read, the frame at `first` and those close behind it. */
  #stretchFrom(places: readonly Place[], first: number, descriptor: number | undefined): Stretch {
    const { copy } = places[first] as Place;
    const startOf = (place: Place) => (descriptor === undefined ? place.copyAt : place.offset);
    const start = startOf(places[first] as Place);
    let [last, end] = [first, start];
    for (let place = places[last]; place && place.copy === copy; place = places[++last]) {
      if (startOf(place) - end > WIDEST_GAP || end - start > LONGEST_READ) break;
      end = startOf(place) + place.length;
    }
    if (descriptor !== undefined && end - start > this.#buffer.length)
      this.#buffer = Buffer.allocUnsafeSlow(2 * (end - start));
    const bytes =
      descriptor === undefined
        ? copy && this.#files.store.read(copy, start, end - start)
        : this.#buffer.subarray(0, readSync(descriptor, this.#buffer, 0, end - start, start));
    return {
      until: last,
      bytesOf: (place) => bytes?.subarray(startOf(place) - start, startOf(place) - start + place.length),
    };
  }

  #parse(
    places: [Place, ...Place[]],
    descriptor: number | undefined,
    { content = false, mayMatter }: Loading,
    take: Take,
  ): void {
    const { member } = places[0].page;
    const parser = new FrameParser(places[0].page, content);
    let offset = -1;
    let records: AuditRecord[] | undefined;
    let stretch: Stretch | undefined;
    for (let at = 0; at < places.length; at++) {
      const place = places[at] as Place;
      if (!stretch || at === stretch.until) stretch = this.#stretchFrom(places, at, descriptor);
      if (place.offset !== offset) {
        offset = place.offset;
        const bytes = stretch.bytesOf(place);
        records = bytes && mayMatter?.(bytes.toString('latin1')) !== false ? parser.recordsIn(bytes, place) : undefined;
      }
      if (!records) continue;
      const isIt = (record: AuditRecord | undefined) => record?.event.end === place.time;
      // A flawed record before it in the frame moves it up.
      const event = (isIt(records[place.nth]) ? records[place.nth] : records.find(isIt))?.event;
      if (!event) {
        this.#noteFlaw(place, stretch.bytesOf(place) as Buffer);
        continue;
      }
      const [file, { line }] = [member.name, place];
      event.source = member.recordsAreLines ? { file, line } : { file, line, index: place.page.first + place.position };
      take(event, place);
    }
  }

  /** The first pass took it for a record. It is framed again, to give the damage that the plain path would report. */
  #noteFlaw(place: Place, bytes: Buffer): void {
    if (this.#flawed.size === this.#flawed.add(numberOf(place)).size) return;
    const { member, task } = place.page;
    const reader = new FrameParser(place.page, false);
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
