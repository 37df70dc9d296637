import type { Flaw } from '../../audit/flaw.js';
import { count } from '../../text/counts.js';

/** No audit record has fewer bytes. */
export const SHORTEST_RECORD = 100;
/** Text in one encoding that is read in another has next to no ASCII. No title is this long without any. */
const LONGEST_WITHOUT_ASCII = 512;

/** A stretch of bytes that are not text in the file's encoding, such as UTF-16 or gzip after a plain log. */
export class NotText {
  #start: { offset: number; line: number } | undefined;
  #withoutAscii = 0;
  /** Runs of control bytes. The hole that copytruncate leaves at the start of a log is one run of zeros. */
  #runs = 0;
  #last = -1;

  get open(): boolean {
    return this.#start !== undefined;
  }

  begin(offset: number, line: number): void {
    this.#start ??= { offset, line };
  }

  /** Whether these bytes, from outside any JSON value, include some that are not text. */
  finds(bytes: Buffer): boolean {
    let found = false;
    for (const byte of bytes) {
      this.#withoutAscii = byte < 0x80 ? 0 : this.#withoutAscii + 1;
      if (byte < 0x07 || (byte > 0x0d && byte < 0x1a) || this.#withoutAscii >= LONGEST_WITHOUT_ASCII) {
        found = true;
        if (byte !== 0 || this.#last !== 0) this.#runs++;
      }
      this.#last = byte;
    }
    return found;
  }

  /** Ends the stretch and returns it as damage, unless it cannot have held a record. */
  end(offset: number, afterRecord: boolean): { line: number; flaw: Flaw; remains: string } | undefined {
    const start = this.#start;
    const isHole = this.#runs <= 1 && !afterRecord;
    this.#start = undefined;
    this.#runs = 0;
    if (!start || isHole) return undefined;
    const size = offset - start.offset;
    if (size < SHORTEST_RECORD && !afterRecord) return undefined;
    const reason = `${count(size, 'byte is', 'bytes are')} not text in the file's encoding`;
    return { line: start.line, flaw: { kind: 'not-text', reason }, remains: size < SHORTEST_RECORD ? '?' : '' };
  }
}
