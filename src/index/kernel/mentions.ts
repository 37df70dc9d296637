// Looks for words in the record that was skimmed last.
import { word } from './extent';
import { endOf, startOf } from './skim';
import { Slot } from './slots';

/** Whether a value has the first `length` bytes of `text`, a little-endian number, in either letter case. */
function mentions(slot: i32, text: u64, length: i32): bool {
  if (startOf(slot) === 0) return false;
  const lower = i8x16.splat(0x20);
  const first = i8x16.splat(text as i8);
  const last = i8x16.splat((text >> ((8 * length - 8) as u64)) as i8);
  const end = endOf(slot);
  for (let at = startOf(slot); at < end; at += 16) {
    const opens = i8x16.eq(v128.or(v128.load(at), lower), first);
    let places = i8x16.bitmask(v128.and(opens, i8x16.eq(v128.or(v128.load(at + length - 1), lower), last)));
    for (; places !== 0; places &= places - 1) {
      const place = at + ctz(places);
      const differences = (load<u64>(place) | word(0x20202020, 0x20202020)) ^ text;
      if (place < end && differences << ((64 - 8 * length) as u64) === 0) return true;
    }
  }
  return false;
}

export function mentionsDryRun(slot: i32): bool {
  return mentions(slot, 0x6e757279, 4); // yrun
}

export function mentionsNamespace(slot: i32): bool {
  // /namespa and espaces/
  return mentions(slot, word(0x61707365, 0x6d616e2f), 8) && mentions(slot, word(0x2f736563, 0x61707365), 8);
}

export function responseMentionsDeletion(): bool {
  const text = word(0x746e6f69, 0x74656c65); // eletiont
  return mentions(Slot.response, text, 8) || mentions(Slot.payloadResponse, text, 8);
}
