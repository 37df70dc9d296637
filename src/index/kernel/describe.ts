// Hashes the parts of the record that was skimmed last. It does not know what they mean: the caller parses the first
// record with each hash, and takes the rest to mean the same. So every field that a dialect reads must go into a hash,
// or make `describe` refuse.
import { QUOTE, word } from './extent';
import { TAIL_MASKS } from './keys';
import { mentionsDryRun, mentionsNamespace } from './mentions';
import { endOf, startOf } from './skim';
import { Found, LONGEST_TOOK, Slot } from './slots';
import { timeOf } from './time';

const SLASH = 0x2f;
const BACKSLASH = 0x5c;

export const FOUND = memory.data(Found.count * 4, 16);
/** Set when a value is spelled in a way that is not read here. */
let refused = false;

function firstByteOf(slot: i32): u64 {
  return load<u8>(startOf(slot));
}

/** The first place from `start` on that has this byte, or else `limit`. */
function find(start: usize, byte: i32, limit: usize): usize {
  const wanted = i8x16.splat(byte as i8);
  let at = start;
  let places = i8x16.bitmask(i8x16.eq(v128.load(at), wanted));
  while (places === 0 && at + 16 < limit) {
    at += 16;
    places = i8x16.bitmask(i8x16.eq(v128.load(at), wanted));
  }
  return min<usize>(at + ctz(places), limit);
}

function mix(hash: u64, bits: u64): u64 {
  const product = (hash ^ bits) * word(0x9e3779b9, 0x7f4a7c15);
  return product ^ (product >> 29);
}

function mixTwo(hash: u64, first: u64, second: u64): u64 {
  return inline.always(mix(hash + rotl(second * word(0xc2b2ae3d, 0x27d4eb4f), 31), first));
}

function mixBytes(seed: u64, start: usize, end: usize): u64 {
  let hash = seed;
  let at = start;
  for (; at + 16 < end; at += 16) hash = inline.always(mixTwo(hash, load<u64>(at), load<u64>(at, 8)));
  const rest = v128.andnot(v128.load(at), v128.load(TAIL_MASKS + 16 - (end - at)));
  return inline.always(mixTwo(hash + 1, i64x2.extract_lane(rest, 0), i64x2.extract_lane(rest, 1)));
}

function mixValue(hash: u64, slot: i32): u64 {
  const start = inline.always(startOf(slot));
  return start === 0 ? rotl(hash, 7) + 1 : inline.always(mixBytes(hash, start, inline.always(endOf(slot))));
}

/** As `hashText`, of plain ASCII. */
function hashText(start: usize, end: usize): i32 {
  let hash: u32 = 0;
  let unusual: u32 = 0;
  for (let at = start; at < end; at += 4) {
    const bytes = load<u32>(at) & (end - at < 4 ? ((1 as u32) << (8 * ((end - at) as u32))) - 1 : ~(0 as u32));
    // The top bit of a byte that is not ASCII, or is a backslash.
    unusual |= bytes | ((bytes ^ 0x5c5c5c5c) - 0x01010101);
    hash = (hash ^ bytes) * 0x9e3779b1;
    hash ^= hash >> 15;
  }
  if ((unusual & 0x80808080) !== 0) refused = true;
  return start >= end ? 0 : (max<u32>((hash * 0x85ebca6b) >> 2, 1) as i32);
}

export function found(at: i32): usize {
  return FOUND + 4 * at;
}

function noteText(place: i32, start: usize, end: usize): void {
  store<i32>(found(place), hashText(start, end));
  store<usize>(found(place), start, 4);
  store<usize>(found(place), end, 8);
}

function noteString(place: i32, slot: i32): void {
  const start = startOf(slot);
  if (start !== 0 && load<u8>(start) !== QUOTE) refused = true;
  noteText(place, start + 1, start === 0 ? 0 : endOf(slot) - 1);
}

function describeEvent(seed: u64): u64 {
  const time = timeOf(Slot.end);
  const took = time - timeOf(Slot.start);
  const whole = firstByteOf(Slot.auditID) === QUOTE && firstByteOf(Slot.user) === 0x7b;
  if (!whole || !(took >= 0) || mentionsDryRun(Slot.requestURI)) refused = true;
  store<f64>(found(Found.time), time);
  store<i32>(found(Found.took), refused ? 0 : (min<f64>(took, LONGEST_TOOK) as i32));
  noteString(Found.outer, Slot.namespace);
  noteString(Found.inner, Slot.name);

  let kind = mixValue(mixValue(seed, Slot.verb), Slot.code);
  for (let slot = Slot.apiGroup; slot <= Slot.subresource; slot++) kind = mixValue(kind, slot);
  // "Connection closed early" voids the code. Any other message is a failure's, and names its object.
  if (load<u64>(startOf(Slot.message)) === word(0x7463656e, 0x6e6f4322)) kind = mixValue(kind, Slot.message);
  const inNamespace = startOf(Slot.namespace) !== 0 && mentionsNamespace(Slot.requestURI);
  return mix(kind, (firstByteOf(Slot.response) << 8) | (inNamespace as u64));
}

/** A resourceName is `group/version`, then words and variable parts in turn. */
function describeEntry(seed: u64): u64 {
  const whole = firstByteOf(Slot.serviceName) === QUOTE && firstByteOf(Slot.resourceName) === QUOTE;
  const time = whole ? timeOf(Slot.timestamp) : Number.NaN;
  if (Number.isNaN(time) || mentionsDryRun(Slot.labels)) refused = true;
  if (refused) return 0;
  store<f64>(found(Found.time), time);
  store<i32>(found(Found.took), 0);
  store<i32>(found(Found.outer), 0);
  store<i32>(found(Found.inner), 0);

  let kind = mixValue(mixValue(mixValue(seed, Slot.serviceName), Slot.methodName), Slot.code);
  const end = endOf(Slot.resourceName) - 1;
  for (let part = 0, start = startOf(Slot.resourceName) + 1; start <= end; part++) {
    const at = inline.always(find(start, SLASH, end));
    if (part === 3 || part === 5) noteText(part === 3 ? Found.outer : Found.inner, start, at);
    else if (part <= 6) kind = mixBytes(kind, start, at);
    start = at + 1;
  }
  if (firstByteOf(Slot.responseOutcome) === QUOTE)
    kind = mixValue(mixValue(kind, Slot.responseOutcome), Slot.responseCode);
  return mix(kind, firstByteOf(Slot.payloadResponse));
}

/** False when the value must be parsed. `seed` stands for the cluster that a wrapper names. */
export function describe(seed: u32): bool {
  refused = startOf(Slot.unusual) !== 0;
  const seeded = mixValue(seed as u64, Slot.cluster);
  const kind = startOf(Slot.auditID) !== 0 ? describeEvent(seeded) : describeEntry(seeded);
  const named = (load<i32>(found(Found.outer)) !== 0 ? 1 : 0) | (load<i32>(found(Found.inner)) !== 0 ? 2 : 0);
  store<u64>(found(Found.kind), mix(kind, (firstByteOf(Slot.request) << 8) | named));
  store<u64>(found(Found.client), mixValue(mixValue(mixValue(0, Slot.user), Slot.impersonatedUser), Slot.userAgent));
  return !refused;
}

/** The `hashText` of the audit ID, or 0 where it cannot be read. */
export function hashAuditID(): i32 {
  const ofEntry = startOf(Slot.operationId) !== 0 ? Slot.operationId : Slot.insertId;
  const slot = startOf(Slot.auditID) !== 0 ? Slot.auditID : ofEntry;
  const hash = firstByteOf(slot) === QUOTE ? hashText(startOf(slot) + 1, endOf(slot) - 1) : 0;
  return refused ? 0 : hash;
}

/** A value, less each place where these bytes stand in quotes. */
function mixWithout(seed: u64, slot: i32, name: usize, length: usize): u64 {
  const end = endOf(slot);
  let from = startOf(slot);
  if (from === 0) return rotl(seed, 7) + 1;
  let hash = seed;
  for (let at = find(from, QUOTE, end); length > 0 && at < end; at = find(at + 1, QUOTE, end)) {
    const after = at + 1 + length;
    if (after >= end || (load<u8>(after) !== QUOTE && load<u8>(after) !== BACKSLASH)) continue;
    if (load<u8>(at + 1) !== load<u8>(name) || memory.compare(at + 1, name, length) !== 0) continue;
    hash = mixBytes(hash, from, at);
    from = after;
  }
  return mixBytes(hash, from, end);
}

/**
 * Hashes all that a failure's cause is read from, less the object's own name, so that one refusal is much like another.
 * A name with a space or a leading capital could be part of a message or a reason, and stays.
 */
export function describeAnswer(): void {
  const place = found(load<i32>(found(Found.inner)) !== 0 ? Found.inner : Found.outer);
  const name = load<usize>(place, 4);
  const end = load<usize>(place, 8);
  const plain = load<i32>(place) !== 0 && (load<u8>(name) as u32) - 0x41 >= 26 && find(name, 0x20, end) === end;
  const length = plain ? end - name : 0;
  const native = startOf(Slot.auditID) !== 0;
  const status = mixWithout(load<u64>(found(Found.kind)), native ? Slot.status : Slot.payloadStatus, name, length);
  store<u64>(found(Found.answer), mixWithout(status, native ? Slot.response : Slot.payloadResponse, name, length));
}
