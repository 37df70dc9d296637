import type { Damage } from '../read/damage/damage.js';
import type { SurveyedMember } from '../read/files/provenance.js';
import { type FileRead, readFile, readMember } from '../read/files/read.js';
import type { Store } from '../read/files/store.js';
import { asInputError, type ReadContext, type Task } from '../read/files/task.js';
import { fileBytes } from '../read/unpack/stream.js';
import { TimestampReader } from '../records/timestamps.js';
import type { Kernel } from './kernel.js';
import { type IndexPage, PageWriter } from './pages.js';
import { ParsingReader, SkimmingReader } from './reader.js';
import { Recogniser } from './recogniser.js';

/** A part of a plain file that seems to start and end between two records. */
export interface Range {
  start: number;
  end: number;
  /** How many lists and wrappers are open at its start and its end. */
  depth: number;
}

/** What one thread reads at a time: a whole file, or a range of one. */
export interface Job extends Task {
  range?: Range;
}

/** A member of a file, or a range. Its lines, offsets and records count from its own start. */
export interface Piece extends SurveyedMember {
  index: IndexPage[];
  /** Of a range: its line ends, and whether it was read just as it would be in the whole file. */
  range?: { lines: number; standsAlone: boolean };
}

/** One thread's part in indexing. */
export class Indexer {
  readonly #context: ReadContext;
  readonly #writer: PageWriter;
  readonly #recogniser: Recogniser | undefined;

  /** With no kernel, every record is parsed. */
  constructor(kernel: Kernel | undefined, store: Store, context: ReadContext) {
    this.#context = context;
    this.#writer = new PageWriter(store);
    this.#recogniser = kernel && new Recogniser(kernel);
  }

  #reader(file: string, timestamps: TimestampReader, depth?: number): ParsingReader {
    return this.#recogniser
      ? new SkimmingReader(this.#recogniser, file, timestamps, this.#writer, depth)
      : new ParsingReader(file, timestamps, this.#writer, depth);
  }

  /** What was learned from records whose facts may not reach the survey must be learned again. */
  forget(): void {
    this.#recogniser?.forget();
    this.#writer.finish();
  }

  async run({ range, ...task }: Job): Promise<FileRead<Piece>> {
    if (range) return { task, members: [await this.#readRange(task, range)] };
    let attempts = 0;
    return readFile(task, this.#context, async (attempt) => {
      if (attempt.place === 0 && attempts++ > 0) this.forget();
      const reader = this.#reader(attempt.member.name, attempt.timestamps);
      const read = await readMember(attempt, reader, reader.splitter);
      const piece = { ...read, ...reader.finish() };
      if (piece.facts.slices.length > 0) this.forget();
      return piece;
    });
  }

  async #readRange({ file, dateOrder }: Task, { start, end, depth }: Range): Promise<Piece> {
    const timestamps = new TimestampReader(dateOrder);
    const reader = this.#reader(file.name, timestamps, start > 0 ? depth : undefined);
    const { splitter } = reader;
    try {
      for await (const chunk of fileBytes(file, start, end, this.#context.onRead)) splitter.push(chunk);
    } catch (error) {
      throw asInputError(error, file);
    }
    splitter.finish(end === file.size);
    reader.losses.finish();
    const { facts, index } = reader.finish();
    const { entries: damage, count: skipped } = reader.losses;
    const isPlaced = ({ before, after }: Damage) => (end === file.size ? (after ?? before) : after) !== undefined;
    const endsCleanly = damage.every(isPlaced) && (end === file.size || splitter.depth === depth);
    const namesCluster = depth > 0 && index.some(({ cluster }) => cluster !== undefined);
    const standsAlone = endsCleanly && !namesCluster && timestamps.ambiguous === undefined && facts.slices.length === 0;
    const range = { lines: splitter.line - 1, standsAlone };
    return {
      ...reader.contents,
      name: file.name,
      layers: [],
      skipped,
      damage,
      diagnosis: undefined,
      facts,
      index,
      range,
    };
  }
}
