import { FLAWS } from '../../audit/flaw.js';
import { RECORD_BYTES } from '../../audit/limits.js';
import { isBinary } from '../../records/signs.js';
import type { Bytes } from '../unpack/stream.js';
import { JsonOutput, type OnDamage } from './container.js';

export interface LineReader {
  /** `text` is latin1, without its line end. */
  line(text: string, line: number): void;
  end(): void;
}

/** Runs a reader that turns lines into JSON. If the input ends in an error, what came before is still yielded. */
export async function* rewriteLines(
  bytes: Bytes,
  onDamage: OnDamage,
  start: (output: JsonOutput) => LineReader,
): Bytes {
  const output = new JsonOutput();
  const reader = start(output);
  let line = 1;
  let partial = '';
  let oversized = false;
  let lineEnd: string | undefined;
  const finishLine = (tail: string) => {
    const text = partial + tail;
    // Binary lines go on unchanged, for the splitter to report.
    if (isBinary(text.slice(0, 200), 3) || text.includes('\0')) output.add(line, text);
    else if (!oversized) reader.line(text.endsWith('\r') ? text.slice(0, -1) : text, line);
    partial = '';
    oversized = false;
    line++;
  };
  try {
    for await (const chunk of bytes) {
      const text = chunk.toString('latin1');
      // The first chunk is the whole head of the file, which is enough to tell old Macintosh line ends.
      lineEnd ??= text.includes('\r') && !text.includes('\n') ? '\r' : '\n';
      const pieces = text.split(lineEnd);
      const rest = pieces.pop() ?? '';
      for (const piece of pieces) finishLine(piece);
      if (!oversized) partial += rest;
      if (partial.length > RECORD_BYTES) {
        onDamage(line, FLAWS.oversized, partial);
        partial = '';
        oversized = true;
      }
      yield output.take();
    }
  } finally {
    if (partial !== '') finishLine('');
    reader.end();
    yield output.take();
  }
}
