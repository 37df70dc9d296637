// Makes the index entry of a record whose kind and client the caller has explained.
import { describe, describeAnswer, found, hashAuditID } from './describe';
import { LINES } from './extent';
import { mentionsDryRun, responseMentionsDeletion } from './mentions';
import { skim } from './skim';
import { Found, LONGEST_RUN, Meaning, Slot, TAIL_BYTES, Word } from './slots';

declare function meetNamespace(start: usize, end: usize): void;

const ROWS = 0x8000;
/** A hash and its meaning. */
const ROW_BYTES = 8 + 4 * Meaning.count;
const ENTRY_BYTES = 4 * Word.count;

const TABLE = ((__heap_base + 63) >> 6) << 6;
/** The entries of the records that were recognised last, after a word with their `Meaning.origin`. */
export const RUN = TABLE + ROWS * ROW_BYTES + 64;
/** The caller's bytes start here. */
export const FREE = RUN + LONGEST_RUN * ENTRY_BYTES;

let rowsUsed = 0;

function rowOf(hash: u64): usize {
  let at = (hash >> 40) as i32;
  let row = TABLE + (at & (ROWS - 1)) * ROW_BYTES;
  while (load<u64>(row) !== hash && load<u64>(row) !== 0) row = TABLE + (++at & (ROWS - 1)) * ROW_BYTES;
  return row;
}

export function forget(): void {
  if (rowsUsed > 0) memory.fill(TABLE, 0, ROWS * ROW_BYTES);
  rowsUsed = 0;
}

function addRow(hash: u64): usize {
  const row = rowOf(hash);
  if (load<u64>(row) === 0) rowsUsed++;
  store<u64>(row, hash);
  return row;
}

/** Where to write what one of the hashes that were found last means. */
export function remember(hash: i32): usize {
  return addRow(load<u64>(found(hash))) + 8;
}

function meaning(row: usize, word: i32): i32 {
  return load<i32>(row + 4 * word, 8);
}

function put(entry: usize, word: i32, value: i32): void {
  store<i32>(entry + 4 * word, value);
}

/** Returns the record's `Meaning.origin`, 0 if it is of an unknown kind or client, and -1 if it cannot be described. */
function enter(entry: usize, seed: u32): i32 {
  if (rowsUsed > ROWS / 2) forget();
  if (!describe(seed)) return -1;
  let kind = inline.always(rowOf(load<u64>(found(Found.kind))));
  const client = inline.always(rowOf(load<u64>(found(Found.client))));
  if (meaning(kind, Meaning.isDelete) !== 0 && mentionsDryRun(Slot.request)) return -1;
  if (load<u64>(kind) === 0 || load<u64>(client) === 0) return 0;
  if (meaning(kind, Meaning.isFailure) !== 0) {
    const auditID = hashAuditID();
    if (auditID === 0) return -1;
    put(entry, Word.auditID, auditID);
    describeAnswer();
    kind = rowOf(load<u64>(found(Found.answer)));
    if (load<u64>(kind) === 0) return 0;
  }
  const listed = found(meaning(kind, Meaning.listed));
  if (load<i32>(listed) !== 0) {
    const hash = (load<u32>(listed) as u64) << 34;
    if (load<u64>(inline.always(rowOf(hash))) === 0) {
      addRow(hash);
      meetNamespace(load<usize>(listed, 4), load<usize>(listed, 8));
    }
  }
  const ifDeleting = meaning(kind, Meaning.ifDeleting) & meaning(client, Meaning.ifDeleting);
  const own = ifDeleting !== 0 && responseMentionsDeletion() ? ifDeleting : 0;
  store<f64>(entry + 4 * Word.time, load<f64>(found(Found.time)));
  put(entry, Word.took, load<i32>(found(Found.took)));
  put(entry, Word.traits, meaning(kind, Meaning.traits) | meaning(client, Meaning.traits) | own);
  put(entry, Word.kind, meaning(kind, Meaning.first));
  put(entry, Word.resource, meaning(kind, Meaning.second));
  put(entry, Word.user, meaning(client, Meaning.first));
  put(entry, Word.client, meaning(client, Meaning.second));
  put(entry, Word.namespace, load<i32>(found(meaning(kind, Meaning.namespace))));
  put(entry, Word.name, load<i32>(found(meaning(kind, Meaning.name))));
  return meaning(kind, Meaning.origin);
}

function place(entry: usize, offset: usize, length: usize, line: i32): void {
  store<f64>(entry + 4 * Word.offset, offset as f64);
  put(entry, Word.length, length as i32);
  put(entry, Word.line, line);
}

/** Takes the value that was skimmed last, and answers as `enter`. */
export function recognise(seed: u32): i32 {
  place(RUN, 0, 0, 0);
  const origin = enter(RUN, seed);
  store<i32>(RUN - 4, origin);
  return origin;
}

/**
 * Takes the value that was skimmed last, and more records of its origin while each is the whole of the next line.
 * Returns how many.
 */
export function recogniseLines(start: usize, firstEnd: i32, limit: usize): i32 {
  let count = 0;
  for (let at = start; count < LONGEST_RUN; ) {
    const end = count === 0 ? firstEnd : skim(at, limit);
    if (end < 0 || load<i32>(LINES) !== 0 || limit - end < (TAIL_BYTES as usize)) break;
    const entry = RUN + count * ENTRY_BYTES;
    const origin = enter(entry, 0);
    if (origin <= 0 || (count > 0 && origin !== load<i32>(RUN - 4))) break;
    store<i32>(RUN - 4, origin);
    place(entry, at - start, (end as usize) - at, count++);
    const lineEnd = (end as usize) + (load<u8>(end) === 0x0d ? 1 : 0);
    if (load<u8>(lineEnd) !== 0x0a || load<u16>(lineEnd, 1) !== 0x227b) break;
    at = lineEnd + 1;
  }
  return count;
}
