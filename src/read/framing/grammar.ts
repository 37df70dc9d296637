import { NESTING_DEPTH } from '../../audit/limits.js';

export const TAB = 0x09;
export const NEWLINE = 0x0a;
export const RETURN = 0x0d;
export const SPACE = 0x20;
export const QUOTE = 0x22;
export const COMMA = 0x2c;
export const COLON = 0x3a;
export const OPEN_ARRAY = 0x5b;
export const BACKSLASH = 0x5c;
export const CLOSE_ARRAY = 0x5d;
export const OPEN_OBJECT = 0x7b;
export const CLOSE_OBJECT = 0x7d;

/** A wrapper with a list or an object under one of these keys is opened, and what is in it is framed piece by piece. */
export const LIST_KEYS = 'items events logEvents records results hits entries resourceLogs scopeLogs logRecords'.split(
  ' ',
);
const LONGEST_KEY = Math.max(...LIST_KEYS.map((key) => key.length));

/** The result of checking one JSON value. */
export interface Grammar {
  /** `wrapper`: it has one of the LIST_KEYS, and is not itself a record. */
  status: 'whole' | 'wrapper' | 'incomplete' | 'broken' | 'too-deep';
  /** After the value when it is whole, else where checking stopped. */
  end: number;
  /** The number of line ends before `end`. */
  lines: number;
  /** The brackets that were still open. A value that starts at one of them fails in the same place. */
  open: number[];
}

/** The offset of the quote that closes the string at `start`, or of the line end that cuts it, or `limit`. */
export function stringEnd(bytes: Uint8Array, start: number, limit: number): number {
  for (let at = start + 1; at < limit; at++) {
    const byte = bytes[at];
    if (byte === QUOTE || byte === NEWLINE) return at;
    if (byte === BACKSLASH && bytes[at + 1] !== NEWLINE) at++;
  }
  return limit;
}

/** Digits, signs and letters. Whether they spell a number or a literal is left to JSON.parse. */
function isScalarByte(byte: number): boolean {
  const letter = byte | 0x20;
  return (
    (byte >= 0x30 && byte <= 0x39) ||
    (letter >= 0x61 && letter <= 0x7a) ||
    (byte >= 0x2b && byte <= 0x2e && byte !== COMMA)
  );
}

/** Checks the JSON value at `start`, and stops at the very byte where damage shows. */
export function checkGrammar(bytes: Buffer, start: number, limit: number): Grammar {
  const open: number[] = [];
  let expected: 'value' | 'key' | 'colon' | 'comma' = 'value';
  let mayClose = false;
  let lines = 0;
  let opener = 0;
  let outerKey = '';
  let isRecord = false;
  for (let at = start; at < limit; at++) {
    const byte = bytes[at] as number;
    if (byte === NEWLINE) lines++;
    if (byte === SPACE || byte === NEWLINE || byte === RETURN || byte === TAB) continue;
    const couldClose: boolean = mayClose || expected === 'comma';
    mayClose = false;
    if (byte === QUOTE && (expected === 'value' || expected === 'key')) {
      const first = at + 1;
      at = stringEnd(bytes, at, limit);
      if (at === limit) break;
      if (bytes[at] === NEWLINE) return { status: 'broken', end: at, lines, open };
      if (expected === 'key' && open.length === 1 && !isRecord) {
        outerKey = at - first <= LONGEST_KEY ? bytes.toString('latin1', first, at) : '';
        isRecord = outerKey === 'auditID';
      }
      expected = expected === 'key' ? 'colon' : 'comma';
    } else if ((byte === OPEN_OBJECT || byte === OPEN_ARRAY) && expected === 'value') {
      if (open.length === NESTING_DEPTH) return { status: 'too-deep', end: at, lines, open };
      if (open.length === 1 && LIST_KEYS.includes(outerKey)) return { status: 'wrapper', end: at, lines, open };
      open.push(at);
      opener = byte;
      expected = byte === OPEN_OBJECT ? 'key' : 'value';
      mayClose = true;
    } else if (couldClose && byte - 2 === opener) {
      open.pop();
      opener = bytes[open.at(-1) ?? start] as number;
      expected = 'comma';
    } else if (byte === COMMA && expected === 'comma') {
      expected = opener === OPEN_OBJECT ? 'key' : 'value';
    } else if (byte === COLON && expected === 'colon') {
      expected = 'value';
    } else if (expected === 'value' && isScalarByte(byte)) {
      while (at + 1 < limit && isScalarByte(bytes[at + 1] as number)) at++;
      expected = 'comma';
    } else {
      return { status: 'broken', end: at, lines, open };
    }
    if (open.length === 0) return { status: 'whole', end: at + 1, lines, open };
  }
  return { status: 'incomplete', end: limit, lines, open };
}

/** Where the brackets of the value at `start` balance, whatever else is wrong with it. Undefined if they do not. */
export function balancedEnd(bytes: Buffer, start: number, limit: number): number | undefined {
  let depth = 0;
  for (let at = start; at < limit; at++) {
    const byte = bytes[at];
    if (byte === QUOTE) at = stringEnd(bytes, at, limit);
    else if (byte === OPEN_OBJECT || byte === OPEN_ARRAY) depth++;
    else if ((byte === CLOSE_OBJECT || byte === CLOSE_ARRAY) && --depth === 0) return at + 1;
    // Only an indented record goes on after a line end.
    if (bytes[at] === NEWLINE && (byte === QUOTE || (bytes[start + 1] as number) > SPACE)) break;
  }
  return undefined;
}
