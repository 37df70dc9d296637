import { computedOnce, groupsOf } from '../audit/collections.js';
import { type Activity, joinedTimes, MOST_NAMES, runsOf } from '../audit/survey.js';
import { type ParsedRow, rowOf } from '../plan/row.js';
import { RecordReader } from '../read/files/record-reader.js';
import { type RecordFacts, Surveyor } from '../read/files/surveyor.js';
import { type Frame, Splitter } from '../read/framing/splitter.js';
import type { AuditRecord } from '../records/record.js';
import type { TimestampReader } from '../records/timestamps.js';
import { SECOND } from '../text/time.js';
import { Word } from './kernel/slots.js';
import { type IndexPage, type PageWriter, wordsOf } from './pages.js';
import type { Recogniser } from './recogniser.js';
import { SkimmingSplitter } from './splitter.js';

type Times = Omit<Activity, 'seconds'> & { seconds: Set<number>; second: number };

/** Parses every record, and gives it a row. */
export class ParsingReader extends RecordReader {
  splitter: Splitter;
  protected readonly file: string;
  protected readonly writer: PageWriter;
  /** As a wrapper around the current frame names it. */
  protected frameCluster: string | undefined;
  readonly #surveyor = new Surveyor();

  /** `depth` is given for a range that starts in the middle of its file. */
  constructor(file: string, timestamps: TimestampReader, writer: PageWriter, depth?: number) {
    super({
      file,
      timestamps,
      content: false,
      onRecord: (record) => this.parsed(record, rowOf(record)),
      onHeader: ({ header, cluster }, source) => this.#surveyor.addSlice(header, source, cluster),
    });
    this.file = file;
    this.writer = writer;
    this.splitter = new Splitter(this, depth);
  }

  protected override parse(frame: Frame, cluster: string | undefined) {
    this.frameCluster = cluster;
    return super.parse(frame, cluster);
  }

  protected parsed(record: AuditRecord, row: ParsedRow): void {
    this.#surveyor.add(record);
    this.writer.add(wordsOf(row), this.current, this.frameCluster, this.contents.verbatim);
  }

  finish(): { facts: RecordFacts; index: IndexPage[] } {
    return { facts: this.#surveyor.finish(), index: this.writer.finish() };
  }
}

/** Lets the kernel make the row of each record that it recognises, and parses only the rest. */
export class SkimmingReader extends ParsingReader {
  declare splitter: SkimmingSplitter;
  readonly #recogniser: Recogniser;
  /** Of the records that the Surveyor does not see. */
  readonly #times = new Map<string | undefined, Times>();
  #lastTimes: Times | undefined;

  constructor(
    recogniser: Recogniser,
    ...[file, timestamps, writer, depth]: ConstructorParameters<typeof ParsingReader>
  ) {
    super(file, timestamps, writer, depth);
    this.#recogniser = recogniser;
    this.splitter = new SkimmingSplitter(this, recogniser.kernel, depth);
  }

  protected override parse(frame: Frame, cluster: string | undefined) {
    this.frameCluster = cluster;
    const { skimmed, lines } = this.splitter;
    if (lines > 0) this.#take(lines);
    else if (this.#recogniser.recognise(skimmed, cluster)) this.#take(1);
    else return super.parse(frame, cluster);
    return 'record';
  }

  shortcut(json: string, cluster: string | undefined): boolean {
    const recognised = this.#recogniser.recognise(this.#recogniser.kernel.skimText(json), cluster);
    if (recognised) this.#take(1);
    return recognised;
  }

  /** Takes the rows that the kernel has left. If there are several, the frame is that many lines. */
  #take(count: number): void {
    const { current, contents } = this;
    const { words, floats, run, entry } = this.#recogniser.kernel;
    const { dialect, cluster } = this.#recogniser.origin;
    const end = run + count * Word.count;
    this.writer.add(count === 1 ? entry : words.subarray(run, end), current, this.frameCluster, contents.verbatim);
    const times = this.#lastTimes && this.#lastTimes.cluster === cluster ? this.#lastTimes : this.#timesOf(cluster);
    if (count > 1) current.multiline = false;
    for (let at = run; at < end; at += Word.count) {
      if (at > run) current.line++;
      const time = floats[(at + Word.time) >> 1] as number;
      this.count(dialect, time);
      if (time < times.earliest) times.earliest = time;
      if (time > times.latest) times.latest = time;
      const second = Math.floor(time / SECOND);
      if (second !== times.second) times.seconds.add(second);
      times.second = second;
    }
  }

  #timesOf(cluster: string | undefined): Times {
    // One literal: a spread gives each a new shape, and `#take` is then compiled again for every range.
    this.#lastTimes = computedOnce(this.#times, cluster, () => ({
      file: this.file,
      cluster,
      earliest: Infinity,
      latest: -Infinity,
      second: Number.NaN,
      seconds: new Set<number>(),
    }));
    return this.#lastTimes;
  }

  protected override parsed(record: AuditRecord, row: ParsedRow): void {
    this.#recogniser.learn(record, row);
    super.parsed(record, row);
  }

  override finish(): { facts: RecordFacts; index: IndexPage[] } {
    const { facts, index } = super.finish();
    const namespaces = [...new Set([...facts.namespaces, ...this.#recogniser.kernel.namespaces.splice(0)])];
    const skimmed = [...this.#times.values()].map(({ second: _, seconds, ...times }) => ({
      ...times,
      seconds: runsOf(seconds),
    }));
    const activity = joinActivity([...facts.activity, ...skimmed]);
    return { facts: { ...facts, namespaces: namespaces.slice(0, MOST_NAMES), activity }, index };
  }
}

/** Of one file: one for each cluster. */
export function joinActivity(parts: readonly Activity[]): Activity[] {
  return groupsOf(parts, ({ cluster }) => cluster).map((same) => ({ ...same[0], ...joinedTimes(same) }));
}
