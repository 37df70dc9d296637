// Walks the members of a JSON object, and of the objects under a few watched keys, and notes where their values are.

import { afterSpace, flawAt, LINES, plainEnd, QUOTE, valueEnd } from './extent';
import { HAS_CHILDREN, LEADS, Lead, leadIsAt, readLead } from './keys';
import { INCOMPLETE, SLOT_COUNT, Slot } from './slots';

const COMMA = 0x2c;
const OPEN = 0x7b;
const CLOSE = 0x7d;

/** For each watched key, where its value starts, or 0. */
const STARTS = memory.data(SLOT_COUNT * 4, 16);
const ENDS = memory.data(SLOT_COUNT * 4, 16);

export function startOf(slot: i32): usize {
  return load<u32>(STARTS + slot * 4);
}

export function endOf(slot: i32): usize {
  return load<u32>(ENDS + slot * 4);
}

function scalarEnd(start: usize, limit: usize): usize {
  let at = start;
  while (at < limit && ((load<u8>(at) as u32) - 0x2d < 13 || (load<u8>(at) as u32) - 0x61 < 26)) at++;
  return at;
}

/** Answers as `skim`. */
function membersEnd(start: usize, limit: usize, parent: i32): i32 {
  if (load<u8>(start, 1) === CLOSE) return start + 1 < limit ? ((start + 2) as i32) : INCOMPLETE;
  let lead = LEADS + parent * Lead.size;
  let at = start;
  do {
    if (!inline.always(leadIsAt(lead, at, parent))) {
      const status = readLead(lead, at, limit, parent);
      if (status < 0) return status;
    }
    store<i32>(LINES, load<i32>(LINES) + load<i32>(lead, Lead.lines));
    at += load<usize>(lead, Lead.length);
    const slot = load<i32>(lead, Lead.slot);
    lead = load<usize>(lead, Lead.next);

    const first = load<u8>(at);
    let end: i32;
    if (first === QUOTE) {
      end = (inline.always(plainEnd(at + 1, limit)) + 1) as i32;
      if (load<u8>(end - 1) !== QUOTE) end = valueEnd(at, limit);
    } else if ((first | 0x20) === OPEN) {
      if (slot === Slot.list && startOf(Slot.auditID) === 0) break;
      end = first === OPEN && load<u8>(HAS_CHILDREN + slot) !== 0 ? membersEnd(at, limit, slot) : valueEnd(at, limit);
    } else {
      end = scalarEnd(at, limit) as i32;
      if (end === (at as i32)) break;
    }
    if (end < 0) return end;
    if (slot !== 0) {
      // With a repeated key, the slots may not be what a parser would see.
      if (startOf(slot) !== 0) store<usize>(STARTS + Slot.unusual * 4, at);
      store<u32>(STARTS + slot * 4, at as u32);
      store<i32>(ENDS + slot * 4, end);
    }

    at = inline.always(afterSpace(end, limit));
    if (load<u8>(at) === CLOSE && at < limit) return (at + 1) as i32;
  } while (load<u8>(at) === COMMA && at < limit);
  return flawAt(at, limit);
}

/**
 * Returns the place after the object or array that opens at `start`, or INCOMPLETE or UNKNOWN.
 * Up to OVERREAD_BYTES after `limit` are loaded and ignored.
 */
export function skim(start: usize, limit: usize): i32 {
  const zero = i32x4.splat(0);
  for (let offset = 0; offset < SLOT_COUNT * 4; offset += 32) {
    v128.store(STARTS + offset, zero);
    v128.store(STARTS + offset, zero, 16);
  }
  store<i32>(LINES, 0);
  return load<u8>(start) === OPEN ? membersEnd(start, limit, Slot.root) : valueEnd(start, limit);
}
