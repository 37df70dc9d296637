import type { RecordReader } from '../read/files/record-reader.js';
import { type Grammar, QUOTE, SPACE } from '../read/framing/grammar.js';
import { Splitter } from '../read/framing/splitter.js';
import { INCOMPLETE, TAIL_BYTES, Word } from './kernel/slots.js';
import type { Kernel } from './kernel.js';

/** A value that is still open after this much may be damage, which only the grammar can tell. */
const LONGEST_WAIT = 16 * 1024;

/** Finds the end of a whole value with the kernel, and leaves all else to the grammar. */
export class SkimmingSplitter extends Splitter {
  readonly #reader: RecordReader;
  readonly #kernel: Kernel;
  readonly #grammar: Grammar = { status: 'whole', end: 0, lines: 0, open: [] };
  /** Whether the kernel's slots are those of the frame. */
  skimmed = false;
  /** Above 0 where the frame is not one value, but this many lines that the kernel has recognised. */
  lines = 0;

  constructor(reader: RecordReader, kernel: Kernel, depth?: number) {
    super(reader, depth);
    this.#reader = reader;
    this.#kernel = kernel;
  }

  protected override enlarge(_: Buffer, length: number): Buffer {
    return this.#kernel.window(length);
  }

  protected override check(bytes: Buffer, start: number, limit: number, more: boolean): Grammar {
    const kernel = this.#kernel;
    const end = bytes[start] === QUOTE ? 0 : kernel.skim(start, limit);
    const mayRun = end > 0 && this.depth === 0 && !this.#reader.losses.waiting;
    this.lines = mayRun ? kernel.recogniseLines(start, end, limit) : 0;
    if (this.lines > 0) {
      const last = kernel.run + (this.lines - 1) * Word.count;
      const length = (kernel.floats[(last + Word.offset) / 2] as number) + (kernel.words[last + Word.length] as number);
      return this.#answer('whole', (start + length) | 0, this.lines - 1);
    }
    const atTail = end > 0 && limit - end < TAIL_BYTES;
    // A line that was cut outside a string runs on into the next, and two cuts can even balance.
    this.skimmed = end > 0 && !atTail && (kernel.lines === 0 || (bytes[start + 1] as number) <= SPACE);
    if (this.skimmed) return this.#answer('whole', end, kernel.lines);
    const waits = more && (atTail || (end === INCOMPLETE && limit - start < LONGEST_WAIT));
    return waits ? this.#answer('incomplete', limit, 0) : super.check(bytes, start, limit, more);
  }

  #answer(status: Grammar['status'], end: number, lines: number): Grammar {
    const grammar = this.#grammar;
    grammar.status = status;
    grammar.end = end;
    grammar.lines = lines;
    return grammar;
  }
}
