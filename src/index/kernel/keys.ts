// Reads what leads from one value of an object to the next: a comma or the opening brace, a key, a colon and white space.
// Records repeat their keys in one order, so the lead that followed a key last time is tried first.

import { afterSpace, flawAt, LINES, plainEnd, QUOTE, valueEnd, word } from './extent';
import { SLOT_COUNT, Slot } from './slots';

const ENTRY_SIZE = 32;
/** A hash table from (parent slot, key) to slot. */
const KEYS = memory.data(512 * ENTRY_SIZE, 16);
export const HAS_CHILDREN = memory.data(SLOT_COUNT);
/** Sixteen zeros and sixteen ones: a load at offset n keeps the last n bytes of a vector. */
export const TAIL_MASKS = memory.data(32, 16);
v128.store(TAIL_MASKS, i8x16.splat(-1), 16);

/** The bytes at which a lead's parts start. It starts with its text. */
export enum Lead {
  length = 32,
  lines = 36,
  parent = 40,
  slot = 44,
  /** The lead to try after its value. */
  next = 48,
  size = 64,
}

/** The first of each parent, and then one for each hash of the key before. */
export const LEADS = memory.data((SLOT_COUNT + 4096) * Lead.size, 64);

/** The last 15 bytes of the key between these quotes, at the end of a vector that is otherwise zero. */
function keyAt(open: usize, close: usize): v128 {
  return v128.and(v128.load(close - 16), v128.load(TAIL_MASKS + min<usize>(close - open - 1, 15)));
}

/** Of 12 bits. */
function hashOf(parent: i32, key: v128): i32 {
  const sum = ((i64x2.extract_lane(key, 0) | parent) + i64x2.extract_lane(key, 1)) as u64;
  return ((sum * word(0x9e3779b9, 0x7f4a7c15)) >> 52) as i32;
}

function entryOf(parent: i32, key: v128): usize {
  const wanted = i8x16.replace_lane(key, 0, parent as i8);
  let index = hashOf(parent, key);
  let entry = KEYS + (index & 511) * ENTRY_SIZE;
  while (load<u8>(entry) !== 0 && v128.any_true(v128.xor(v128.load(entry), wanted)))
    entry = KEYS + (++index & 511) * ENTRY_SIZE;
  return entry;
}

/** Watches the key that the caller put in the window, between these quotes. */
export function watch(parent: i32, slot: i32, open: usize, close: usize): void {
  const key = keyAt(open, close);
  const entry = entryOf(parent, key);
  v128.store(entry, key);
  store<u8>(entry, parent as u8);
  store<i32>(entry, slot, 16);
  store<u8>(HAS_CHILDREN + parent, 1);
}

export function leadIsAt(lead: usize, at: usize, parent: i32): bool {
  const low = i8x16.bitmask(i8x16.eq(v128.load(at), v128.load(lead)));
  const same = low | (i8x16.bitmask(i8x16.eq(v128.load(at, 16), v128.load(lead, 16))) << 16);
  const length = load<i32>(lead, Lead.length);
  return ctz(~same) >= length && load<i32>(lead, Lead.parent) === parent && load<u8>(at + length) > 0x20;
}

/** Fills `lead` from the comma or brace at `start` on. Returns 0, INCOMPLETE or UNKNOWN. */
export function readLead(lead: usize, start: usize, limit: usize, parent: i32): i32 {
  const lines = load<i32>(LINES);
  const open = afterSpace(start + 1, limit);
  if (load<u8>(open) !== QUOTE) return flawAt(open, limit);
  const stop = plainEnd(open + 1, limit);
  const escaped = load<u8>(stop) !== QUOTE;
  const end = escaped ? valueEnd(open, limit) : ((stop + 1) as i32);
  if (end < 0) return end;
  const colon = afterSpace(end, limit);
  if (load<u8>(colon) !== 0x3a) return flawAt(colon, limit);

  const key = keyAt(open, end - 1);
  v128.store(lead, v128.load(start));
  v128.store(lead, v128.load(start, 16), 16);
  store<usize>(lead, afterSpace(colon + 1, limit) - start, Lead.length);
  store<i32>(lead, load<i32>(LINES) - lines, Lead.lines);
  store<i32>(LINES, lines);
  store<i32>(lead, parent, Lead.parent);
  store<i32>(lead, escaped ? Slot.unusual : load<i32>(entryOf(parent, key), 16), Lead.slot);
  store<usize>(lead, LEADS + (SLOT_COUNT + hashOf(parent, key)) * Lead.size, Lead.next);
  return 0;
}
