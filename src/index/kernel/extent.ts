// Finds where a string, an object, an array or white space ends. The string and escape masks follow Langdale and Lemire,
// "Parsing Gigabytes of JSON per Second". It checks strings, the outer brackets and for binary bytes, and no other grammar.

import { INCOMPLETE, UNKNOWN } from './slots';

export const QUOTE = 0x22;
/** Well under the limit on nesting, which the grammar enforces. */
const DEEPEST = 900;

/** The line ends that were passed. */
export const LINES = memory.data(4, 4);

// Vectors are loaded from memory, because V8 would build a constant anew at each use.
const QUOTES = memory.data(16, 16);
const BACKSLASHES = memory.data(16, 16);
const NEWLINES = memory.data(16, 16);
/** No JSON text has this byte or a lower one. */
const BACKSPACES = memory.data(16, 16);
/** Also the bit in which `[` and `]` differ from `{` and `}`. */
const SPACES = memory.data(16, 16);
const OPENS = memory.data(16, 16);
const CLOSES = memory.data(16, 16);
v128.store(QUOTES, i8x16.splat(QUOTE as i8));
v128.store(BACKSLASHES, i8x16.splat(0x5c));
v128.store(NEWLINES, i8x16.splat(0x0a));
v128.store(BACKSPACES, i8x16.splat(0x08));
v128.store(SPACES, i8x16.splat(0x20));
v128.store(OPENS, i8x16.splat(0x7b));
v128.store(CLOSES, i8x16.splat(0x7d));

export function word(high: u32, low: u32): u64 {
  return ((high as u64) << 32) | (low as u64);
}

/** What to answer for a byte that does not belong here. */
export function flawAt(at: usize, limit: usize): i32 {
  return at < limit ? UNKNOWN : INCOMPLETE;
}

function countLines(newlines: u64): void {
  store<i32>(LINES, load<i32>(LINES) + (popcnt(newlines) as i32));
}

function spaceEnd(start: usize, limit: usize): usize {
  let at = start;
  while (at < limit) {
    const bytes = v128.load(at);
    const newlines = i8x16.bitmask(i8x16.eq(bytes, v128.load(NEWLINES)));
    const length = ctz(~(newlines | i8x16.bitmask(i8x16.eq(bytes, v128.load(SPACES)))));
    inline.always(countLines(newlines & ((1 << length) - 1)));
    at += length;
    if (load<u8>(at) === 0x0d || load<u8>(at) === 0x09) at++;
    else if (length < 16) break;
  }
  return at;
}

export function afterSpace(at: usize, limit: usize): usize {
  return load<u8>(at) > 0x20 ? at : spaceEnd(at, limit);
}

function stops(bytes: v128): i32 {
  const unusual = v128.or(i8x16.eq(bytes, v128.load(BACKSLASHES)), i8x16.le_u(bytes, v128.load(NEWLINES)));
  return i8x16.bitmask(v128.or(i8x16.eq(bytes, v128.load(QUOTES)), unusual));
}

/** The first quote, backslash, line end or lower byte from here on. */
export function plainEnd(start: usize, limit: usize): usize {
  let at = start;
  let places: i32;
  do {
    places = inline.always(stops(v128.load(at))) | (inline.always(stops(v128.load(at, 16))) << 16);
    if (places !== 0) return at + ctz(places);
    at += 32;
  } while (at < limit);
  return at;
}

function maskOf(a: v128, b: v128, c: v128, d: v128, byte: v128): u64 {
  const low = (i8x16.bitmask(i8x16.eq(a, byte)) | (i8x16.bitmask(i8x16.eq(b, byte)) << 16)) as u32;
  const high = (i8x16.bitmask(i8x16.eq(c, byte)) | (i8x16.bitmask(i8x16.eq(d, byte)) << 16)) as u32;
  return word(high, low);
}

/** The place after the string, object or array that opens at `start`, or INCOMPLETE or UNKNOWN. */
export function valueEnd(start: usize, limit: usize): i32 {
  const opener = load<u8>(start);
  let insideBefore: u64 = opener === QUOTE ? ~(0 as u64) : 0;
  let escapedBefore: u64 = 0;
  let depth = 1;

  for (let at = start + 1; at < limit; at += 64) {
    const a = v128.load(at);
    const b = v128.load(at, 16);
    const c = v128.load(at, 32);
    const d = v128.load(at, 48);
    let quotes = inline.always(maskOf(a, b, c, d, v128.load(QUOTES)));
    const backslash = v128.load(BACKSLASHES);
    const anyBackslash = v128.or(
      v128.or(i8x16.eq(a, backslash), i8x16.eq(b, backslash)),
      v128.or(i8x16.eq(c, backslash), i8x16.eq(d, backslash)),
    );
    if (((i8x16.bitmask(anyBackslash) as u64) | escapedBefore) !== 0) {
      const evenBits = word(0x55555555, 0x55555555);
      const backslashes = inline.always(maskOf(a, b, c, d, backslash)) & ~escapedBefore;
      const following = (backslashes << 1) | escapedBefore;
      const carried = (backslashes & ~evenBits & ~following) + backslashes;
      escapedBefore = carried < backslashes ? 1 : 0;
      quotes &= ~((evenBits ^ (carried << 1)) & following);
    }
    let inside = quotes ^ (quotes << 1);
    inside ^= inside << 2;
    inside ^= inside << 4;
    inside ^= inside << 8;
    inside ^= inside << 16;
    inside ^= (inside << 32) ^ insideBefore;
    insideBefore = ((inside as i64) >> 63) as u64;

    // Its lowest bit is the value's last byte.
    let last = quotes;
    if (opener !== QUOTE) {
      const bit = v128.load(SPACES);
      const w = v128.or(a, bit);
      const x = v128.or(b, bit);
      const y = v128.or(c, bit);
      const z = v128.or(d, bit);
      const opens = inline.always(maskOf(w, x, y, z, v128.load(OPENS))) & ~inside;
      last = inline.always(maskOf(w, x, y, z, v128.load(CLOSES))) & ~inside;
      if ((popcnt(last) as i32) < depth) {
        depth -= popcnt(last) as i32;
        last = 0;
      }
      while (last !== 0 && --depth + (popcnt(opens & (last ^ (last - 1))) as i32) !== 0) last &= last - 1;
      depth += popcnt(opens) as i32;
      if (depth > DEEPEST) return UNKNOWN;
    }

    const newline = v128.load(NEWLINES);
    const lowest = i8x16.min_u(i8x16.min_u(a, b), i8x16.min_u(c, d));
    if (i8x16.bitmask(i8x16.le_u(lowest, newline)) !== 0) {
      // Zeros that a crash left can join the start of one record to the end of a later one.
      if (i8x16.bitmask(i8x16.le_u(lowest, v128.load(BACKSPACES))) !== 0) {
        const length = min<usize>(ctz(last) as usize, limit - at);
        for (let place = at; place < at + length; place++) if (load<u8>(place) <= 0x08) return UNKNOWN;
      }
      const newlines = inline.always(maskOf(a, b, c, d, newline)) & (last ^ (last - 1));
      if ((newlines & inside) !== 0) return flawAt(at + (ctz(newlines & inside) as usize), limit);
      inline.always(countLines(newlines));
    }
    if (last !== 0) {
      const end = at + (ctz(last) as usize);
      if (end >= limit) break;
      return opener === QUOTE || load<u8>(end) === opener + 2 ? ((end + 1) as i32) : UNKNOWN;
    }
  }
  return INCOMPLETE;
}
