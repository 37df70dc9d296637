/** Records as bytes, which can be handed to another thread without copying. */
import type { AuditEvent } from '../audit/event.js';
import { RecordReader } from '../read/files/record-reader.js';
import type { AuditRecord } from '../records/record.js';
import { withEntriesJoined } from '../records/split-entries.js';
import { type DateOrder, TimestampReader } from '../records/timestamps.js';

export interface Parcel {
  /** The frames, one after another. */
  bytes: ArrayBuffer;
  lengths: number[];
  /** Of the files that they came from. It is wrong for some where the files differ, and they may then not parse. */
  dateOrder: DateOrder | undefined;
}

/** Parses frames out of their order. */
export class FrameParser extends RecordReader {
  readonly #records: AuditRecord[];

  constructor(dateOrder: DateOrder | undefined, content: boolean, records: AuditRecord[] = []) {
    super({
      file: '',
      timestamps: new TimestampReader(dateOrder),
      content,
      onRecord: (record) => records.push(record),
    });
    this.#records = records;
  }

  recordsIn(bytes: Buffer, cluster: string | undefined): AuditRecord[] {
    this.current = { bytes, start: 0, end: bytes.length, offset: 0, line: 0, depth: 0, multiline: false };
    this.parse(this.current, cluster);
    return this.#records.splice(0);
  }
}

/** With their bodies, but with no place in their files. Undefined if any does not parse. */
export function eventsIn({ bytes, lengths, dateOrder }: Parcel): AuditEvent[] | undefined {
  const parser = new FrameParser(dateOrder, true);
  const events: AuditEvent[] = [];
  let start = 0;
  for (const length of lengths) {
    const records = parser.recordsIn(Buffer.from(bytes, start, length), undefined);
    if (records.length === 0) return undefined;
    for (const { event } of records) events.push(event);
    start += length;
  }
  return withEntriesJoined(events);
}
