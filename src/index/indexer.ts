import type { Damage } from '../read/damage/damage.js';
import type { SurveyedMember } from '../read/files/provenance.js';
import { type FileRead, readFile, readMember } from '../read/files/read.js';
import type { Store } from '../read/files/store.js';
import { asInputError, type Task, type Workplace } from '../read/files/task.js';
import { fileBytes } from '../read/unpack/stream.js';
import { TimestampReader } from '../records/timestamps.js';
import type { Kernel } from './kernel.js';
import { type IndexPage, PageWriter } from './pages.js';
import { IndexingReader } from './reader.js';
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

/** One thread's part in the first pass. */
export class Indexer {
  readonly #workplace: Workplace;
  readonly #writer: PageWriter;
  readonly #recogniser: Recogniser;

  constructor(kernel: Kernel, store: Store, workplace: Workplace) {
    this.#workplace = workplace;
    this.#writer = new PageWriter(store);
    this.#recogniser = new Recogniser(kernel);
  }

  /** What was learned from records whose facts may not reach the survey must be learned again. */
  forget(): void {
    this.#recogniser.forget();
    this.#writer.finish();
  }

  async run({ range, ...task }: Job): Promise<FileRead<Piece>> {
    if (range) return { task, members: [await this.#readRange(task, range)] };
    let attempts = 0;
    return readFile(task, this.#workplace, async (attempt) => {
      if (attempt.place === 0 && attempts++ > 0) this.forget();
      const reader = new IndexingReader(attempt.member.name, attempt.timestamps, this.#recogniser, this.#writer);
      const read = await readMember(attempt, reader, reader.splitter);
      const piece = { ...read, ...reader.finish() };
      if (piece.facts.slices.length > 0) this.forget();
      return piece;
    });
  }

  async #readRange({ file, dateOrder }: Task, { start, end, depth }: Range): Promise<Piece> {
    const timestamps = new TimestampReader(dateOrder);
    const reader = new IndexingReader(
      file.name,
      timestamps,
      this.#recogniser,
      this.#writer,
      start > 0 ? depth : undefined,
    );
    const { splitter } = reader;
    try {
      for await (const chunk of fileBytes(file, start, end, this.#workplace.onRead)) splitter.push(chunk);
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
