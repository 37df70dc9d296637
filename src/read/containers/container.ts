import type { Flaw } from '../../audit/flaw.js';
import type { Bytes } from '../unpack/stream.js';

/** `text` is what could be read of the record, which may show what it was about. */
export type OnDamage = (line: number, flaw: Flaw, text: string) => void;

/** A file format that the splitter cannot read, such as CSV. It is rewritten as JSON, keeping line numbers. */
export interface Container {
  name: string;
  /** `head` is the start of the file, as latin1. */
  fits(head: string): boolean;
  toJson(bytes: Bytes, onDamage: OnDamage): Bytes;
}

/** Collects JSON texts, each on the line where its original started. */
export class JsonOutput {
  #parts: string[] = [];
  #line = 1;

  /** `text` is latin1, one character for each byte. */
  add(line: number, text: string): void {
    if (line > this.#line) {
      this.#parts.push('\n'.repeat(line - this.#line));
      this.#line = line;
    }
    this.#parts.push(text);
  }

  addValue(line: number, value: unknown): void {
    this.add(line, Buffer.from(JSON.stringify(value)).toString('latin1'));
  }

  take(): Buffer {
    const bytes = Buffer.from(this.#parts.join(''), 'latin1');
    this.#parts = [];
    return bytes;
  }
}

export function fromLatin1(text: string): string {
  return Buffer.from(text, 'latin1').toString();
}
