import type { DateOrder } from '../../records/timestamps.js';

export interface Progress {
  /** Every pass after the first is 2. Those are over at once for plain files, and may read compressed ones again. */
  pass: 1 | 2;
  bytes: number;
  /** Not known while a stream is read. */
  totalBytes: number | undefined;
}

export interface ReadOptions {
  /** Take no shortcut: parse every record and follow every refusal, and so find damage that the shortcuts pass over. */
  strict?: boolean | undefined;
  /** How to read a date such as 5/6/2026 when no other date in its file decides. */
  dateOrder?: DateOrder | undefined;
  /** Threads to read with, this one included. By default one for small input, and up to eight for large. */
  threads?: number | undefined;
  /** The size of the pieces that a large plain file is cut into. */
  rangeBytes?: number | undefined;
  /** Called with the name of each file that is taken for a log, before any rule runs. An error from it ends the call. */
  onLogFile?: ((name: string) => void) | undefined;
  onProgress?: ((progress: Progress) => void) | undefined;
}
