import { computedOnce, groupsOf } from '../audit/collections.js';
import { type Activity, joinedTimes, MOST_NAMES, runsOf } from '../audit/survey.js';
import { RecordReader } from '../read/files/record-reader.js';
import { type RecordFacts, Surveyor } from '../read/files/surveyor.js';
import type { Frame } from '../read/framing/splitter.js';
import type { AuditRecord } from '../records/record.js';
import type { TimestampReader } from '../records/timestamps.js';
import { SECOND } from '../text/time.js';
import { Word } from './kernel/slots.js';
import type { IndexPage, PageWriter } from './pages.js';
import type { Recogniser } from './recogniser.js';
import { SkimmingSplitter } from './splitter.js';

type Times = Omit<Activity, 'seconds'> & { seconds: Set<number>; second: number };

/** Gives every record an entry in the index, and parses only those that it does not recognise. */
export class IndexingReader extends RecordReader {
  readonly splitter: SkimmingSplitter;
  readonly #file: string;
  readonly #recogniser: Recogniser;
  readonly #writer: PageWriter;
  readonly #surveyor = new Surveyor();
  /** Of the records that the Surveyor does not see. */
  readonly #times = new Map<string | undefined, Times>();
  #lastTimes: Times | undefined;
  #frameCluster: string | undefined;

  constructor(file: string, timestamps: TimestampReader, recogniser: Recogniser, writer: PageWriter, depth?: number) {
    super({ file, timestamps, content: false, onRecord: (record) => this.#parsed(record) });
    this.#file = file;
    this.#recogniser = recogniser;
    this.#writer = writer;
    this.splitter = new SkimmingSplitter(this, recogniser.kernel, depth);
  }

  protected override parse(frame: Frame, cluster: string | undefined) {
    this.#frameCluster = cluster;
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

  /** Takes the entries that the kernel has left. If there are several, the frame is that many lines. */
  #take(count: number): void {
    const { current, contents } = this;
    const { words, floats, run, entry } = this.#recogniser.kernel;
    const { dialect, cluster } = this.#recogniser.origin;
    const end = run + count * Word.count;
    this.#writer.add(count === 1 ? entry : words.subarray(run, end), current, this.#frameCluster, contents.verbatim);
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
      file: this.#file,
      cluster,
      earliest: Infinity,
      latest: -Infinity,
      second: Number.NaN,
      seconds: new Set<number>(),
    }));
    return this.#lastTimes;
  }

  #parsed(record: AuditRecord): void {
    this.#surveyor.add(record);
    this.#writer.add(this.#recogniser.learn(record), this.current, this.#frameCluster, this.contents.verbatim);
  }

  /** The failed writes are left to the index. */
  finish(): { facts: RecordFacts; index: IndexPage[] } {
    const facts = { ...this.#surveyor.finish(), failures: [] };
    facts.namespaces = [...new Set([...facts.namespaces, ...this.#recogniser.kernel.namespaces.splice(0)])].slice(
      0,
      MOST_NAMES,
    );
    for (const { second: _, seconds, ...times } of this.#times.values()) {
      facts.activity.push({ ...times, seconds: runsOf(seconds) });
    }
    return { facts: { ...facts, activity: joinActivity(facts.activity) }, index: this.#writer.finish() };
  }
}

/** Of one file: one for each cluster. */
export function joinActivity(parts: readonly Activity[]): Activity[] {
  return groupsOf(parts, ({ cluster }) => cluster).map((same) => ({ ...same[0], ...joinedTimes(same) }));
}
