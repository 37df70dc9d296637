import { endOf, startOf } from './skim';

/** The start of the day in `"2026-01-01T`, in microseconds, or NaN. */
declare function midnightAt(start: usize): f64;

/** Over 99 unless both bytes are digits. */
function twoDigitsAt(at: usize): u32 {
  const tens = (load<u8>(at) as u32) - 0x30;
  const ones = (load<u8>(at, 1) as u32) - 0x30;
  return tens > 9 || ones > 9 ? 100 : tens * 10 + ones;
}

let dateHead: u64 = 0;
let dateTail: u32 = 0;
let midnight: f64 = Number.NaN;

/** Reads `"2026-01-01T00:00:00[.decimals]Z"`, and gives NaN for any other spelling. */
export function timeOf(slot: i32): f64 {
  const start = startOf(slot);
  if (start === 0) return Number.NaN;
  if (load<u64>(start) !== dateHead || load<u32>(start, 8) !== dateTail) {
    dateHead = load<u64>(start);
    dateTail = load<u32>(start, 8);
    midnight = midnightAt(start);
  }
  const hours = inline.always(twoDigitsAt(start + 12));
  const minutes = inline.always(twoDigitsAt(start + 15));
  const seconds = inline.always(twoDigitsAt(start + 18));
  if (hours > 23 || minutes > 59 || seconds > 59 || load<u8>(start, 14) !== 0x3a || load<u8>(start, 17) !== 0x3a)
    return Number.NaN;
  let at = start + 20;
  let micros: u32 = 0;
  if (load<u8>(at) === 0x2e) {
    const first = ++at;
    for (let digit = (load<u8>(at) as u32) - 0x30; digit <= 9; digit = (load<u8>(++at) as u32) - 0x30) {
      if (at < first + 6) micros = micros * 10 + digit;
    }
    if (at === first || at > first + 9) return Number.NaN;
    for (let place = at; place < first + 6; place++) micros *= 10;
  }
  if (load<u8>(at) !== 0x5a || at + 2 !== endOf(slot)) return Number.NaN;
  return midnight + (((hours * 60 + minutes) * 60 + seconds) as f64) * 1e6 + (micros as f64);
}
