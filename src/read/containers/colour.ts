/** `jq -C` and `grep --color=always` put a terminal's codes in and around the records. JSON cannot hold one. */
import type { Bytes } from '../unpack/stream.js';

// biome-ignore lint/suspicious/noControlCharactersInRegex: they begin with the escape character
const CODE = /\x1b\[[\d;]{0,20}[mK]/g;
const LONGEST_CODE = 23;

export function hasColour(head: Buffer): boolean {
  return head.includes('\x1b[') && (head.toString('latin1').match(CODE)?.length ?? 0) > 1;
}

export async function* withoutColour(bytes: Bytes): Bytes {
  let rest = '';
  try {
    for await (const chunk of bytes) {
      const text = (rest + chunk.toString('latin1')).replace(CODE, '');
      rest = text.slice(-LONGEST_CODE);
      yield Buffer.from(text.slice(0, -LONGEST_CODE), 'latin1');
    }
  } finally {
    yield Buffer.from(rest, 'latin1');
  }
}
