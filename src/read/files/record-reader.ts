import type { Source } from '../../audit/event.js';
import { FLAWS, type Flaw } from '../../audit/flaw.js';
import type { Dialect } from '../../audit/survey.js';
import { clusterInHead } from '../../records/cluster.js';
import { parseJson } from '../../records/json.js';
import type { AuditRecord, Header, Reading } from '../../records/record.js';
import { type Columns, joinColumns } from '../../records/required-fields.js';
import { closesRecord } from '../../records/signs.js';
import type { TimestampReader } from '../../records/timestamps.js';
import { type Unwrapper, unwrap } from '../../records/unwrap.js';
import { DamageList } from '../damage/damage-list.js';
import { type Page, PageList } from '../damage/pages.js';
import type { Frame, FrameSink } from '../framing/splitter.js';

/** What a text holds besides its records' own content. */
export interface Contents {
  records: number;
  dialects: Set<Dialect>;
  recordsAreLines: boolean;
  /** Whether an offset in the text is one in the file. */
  verbatim: boolean;
  /** Of the last record in file order. */
  lastTime: number | undefined;
  foreignService: string | undefined;
  pages: Page[];
  columns: Columns;
}

export interface ReaderSetup {
  file: string;
  timestamps: TimestampReader;
  /** Whether events are to keep their `content`. */
  content: boolean;
  onRecord(record: AuditRecord): void;
  onHeader?(header: Header, source: Source): void;
}

/** The fields of a parsed record that say what it was about. */
function shallowText(record: unknown): string {
  return JSON.stringify(record, [
    'requestURI',
    'objectRef',
    'resource',
    'namespace',
    'name',
    'protoPayload',
    'resourceName',
  ]);
}

/** The one place where frames become records and damage. */
export class RecordReader implements FrameSink, Unwrapper {
  readonly timestamps: TimestampReader;
  readonly content: boolean;
  readonly #pages = new PageList();
  readonly contents: Contents = {
    records: 0,
    dialects: new Set(),
    recordsAreLines: true,
    verbatim: true,
    lastTime: undefined,
    foreignService: undefined,
    pages: this.#pages.pages,
    columns: {},
  };
  readonly losses = new DamageList(this.contents);
  readonly #setup: ReaderSetup;
  protected current!: Frame;
  #wrapperCluster: string | undefined;
  #lastLine = 0;
  #lastDialect: Dialect | undefined;

  constructor(setup: ReaderSetup) {
    this.#setup = setup;
    this.timestamps = setup.timestamps;
    this.content = setup.content;
  }

  frame(frame: Frame): 'record' | 'other' | 'invalid' {
    this.current = frame;
    if (this.losses.waiting) this.losses.catchUp(frame.line);
    this.#pages.frame(frame);
    return this.parse(frame, frame.depth > 0 ? this.#wrapperCluster : undefined);
  }

  protected parse(frame: Frame, cluster: string | undefined): ReturnType<FrameSink['frame']> {
    const value = parseJson(frame.bytes.toString('utf8', frame.start, frame.end));
    if (value === undefined) return 'invalid';
    const before = this.contents.records;
    unwrap(value, cluster, this);
    if (this.contents.records !== before + 1) this.#pages.value(value, frame.line);
    return this.contents.records > before ? 'record' : 'other';
  }

  token(text: string, depth: number, line: number): void {
    this.#pages.token(text, depth, line);
  }

  wrapper(head: string, depth: number): void {
    this.#wrapperCluster = clusterInHead(head) ?? (depth > 0 ? this.#wrapperCluster : undefined);
  }

  reading(reading: Reading, record: unknown): void {
    if ('service' in reading) {
      this.contents.foreignService ??= reading.service;
    } else if ('unusable' in reading) {
      this.losses.add(this.current.line, reading.unusable, `"auditID":${shallowText(record)}`);
    } else if ('header' in reading) {
      this.count(reading.dialect, reading.time);
      this.#setup.onHeader?.(reading, { file: this.#setup.file, line: this.current.line });
    } else {
      reading.event.source = { file: this.#setup.file, line: this.current.line };
      if (reading.columns) joinColumns(this.contents.columns, reading.columns);
      this.count(reading.dialect, reading.time);
      this.#setup.onRecord(reading);
    }
  }

  broken(json: string): void {
    const truncated = /\[Truncated\.\.\.\]\s*$/.test(json.slice(-32));
    const headless = closesRecord(json) || json.includes('\0');
    const flaw = truncated ? FLAWS.truncatedByEks : headless ? FLAWS.headless : FLAWS.invalidInWrapper;
    const hasEnd = /\}\s*$/.test(json.slice(-32));
    this.losses.add(this.current.line, hasEnd ? { ...flaw, afterHole: true } : flaw, json);
  }

  damage(line: number, flaw: Flaw, text: string): void {
    this.#pages.damagedRow();
    this.losses.add(line, flaw, text);
  }

  /** Counts one more record of the current frame. */
  protected count(dialect: Dialect, time: number): void {
    const { contents } = this;
    const { line, multiline } = this.current;
    if (multiline || line === this.#lastLine) contents.recordsAreLines = false;
    this.#lastLine = line;
    contents.records++;
    if (dialect !== this.#lastDialect) contents.dialects.add(dialect);
    this.#lastDialect = dialect;
    contents.lastTime = time;
    this.losses.followWith(time);
    this.#pages.record(time);
  }
}
