import { readSync } from 'node:fs';
import { HEAD_BYTES, isVerbatim } from '../read/containers/index.js';
import { joinPages } from '../read/damage/pages.js';
import { joinFacts } from '../read/files/join-facts.js';
import { type OpenFile, withDescriptor } from '../read/files/open-file.js';
import { type Frame, Splitter } from '../read/framing/splitter.js';
import { packingOf } from '../read/unpack/members.js';
import { clusterInHead } from '../records/cluster.js';
import { parseJson } from '../records/json.js';
import { joinColumns } from '../records/required-fields.js';
import { holdsRecord } from '../records/unwrap.js';
import type { Piece, Range } from './indexer.js';
import { joinActivity } from './reader.js';

const STEP_BYTES = 4096;

/** What stands between the first two records of a file, from the byte after which to cut. */
function separatorOf(head: Buffer): { bytes: Buffer; depth: number } | undefined {
  if (packingOf(head) || !isVerbatim(head)) return undefined;
  const frames: Frame[] = [];
  let namesCluster = false;
  const splitter = new Splitter({
    frame(frame) {
      if (!holdsRecord(parseJson(frame.bytes.toString('utf8', frame.start, frame.end)))) return 'other';
      frames.push({ ...frame });
      return 'record';
    },
    wrapper(start) {
      namesCluster ||= clusterInHead(start) !== undefined;
    },
    damage() {},
  });
  for (let at = 0; at < head.length && frames.length < 2; at += STEP_BYTES)
    splitter.push(head.subarray(at, at + STEP_BYTES));
  const [first, second] = frames;
  if (!first || !second || namesCluster) return undefined;
  if (second.depth === 0 && !first.multiline && second.line > first.line) return { bytes: Buffer.from('\n'), depth: 0 };
  const lastByte = first.offset + first.end - first.start - 1;
  return { bytes: head.subarray(lastByte, head.indexOf(':', second.offset)), depth: second.depth };
}

/** Cuts a plain file into ranges of about `rangeBytes`. That is a guess, and each range tells afterwards if it held. */
export function planRanges(file: OpenFile, rangeBytes: number): Range[] | undefined {
  if (file.growing || file.size < 2 * rangeBytes) return undefined;
  return withDescriptor(file, (descriptor) => {
    const buffer = Buffer.allocUnsafe(HEAD_BYTES);
    const read = (position: number, length: number) =>
      buffer.subarray(0, readSync(descriptor, buffer, 0, length, position));
    const separator = separatorOf(Buffer.from(read(0, HEAD_BYTES)));
    if (!separator) return undefined;
    const { bytes, depth } = separator;
    const ranges: Range[] = [];
    let start = 0;
    for (let target = rangeBytes; target < file.size - rangeBytes / 2; target += rangeBytes) {
      let found = read(target, HEAD_BYTES / 16).indexOf(bytes);
      if (found < 0) found = read(target, HEAD_BYTES).indexOf(bytes);
      const end = target + found + 1;
      if (found < 0 || end <= start || end >= file.size) continue;
      ranges.push({ start, end, depth });
      start = end;
    }
    return [...ranges, { start, end: file.size, depth }];
  });
}

/** What one reading of the whole file would have given. Undefined if the ranges cannot tell. */
export function joinRanges(pieces: readonly Piece[], ranges: readonly Range[]): Piece | undefined {
  if (!pieces.every(({ range }) => range?.standsAlone)) return undefined;
  const facts = joinFacts(pieces.map((piece) => piece.facts));
  const whole: Piece = {
    ...(pieces[0] as Piece),
    records: 0,
    skipped: 0,
    lastTime: undefined,
    damage: [],
    index: [],
    pages: [],
  };
  let line = 0;
  for (const [at, piece] of pieces.entries()) {
    const start = { offset: (ranges[at] as Range).start, line };
    for (const page of piece.index) whole.index.push({ ...page, first: page.first + whole.records, start });
    for (const one of piece.damage)
      whole.damage.push({ ...one, line: one.line + line, before: one.before ?? whole.lastTime });
    for (const dialect of piece.dialects) whole.dialects.add(dialect);
    whole.pages = joinPages(whole.pages, piece.pages);
    joinColumns(whole.columns, piece.columns);
    whole.records += piece.records;
    whole.skipped += piece.skipped;
    whole.recordsAreLines &&= piece.recordsAreLines;
    whole.lastTime = piece.lastTime ?? whole.lastTime;
    line += piece.range?.lines ?? 0;
  }
  return { ...whole, facts: { ...facts, activity: joinActivity(facts.activity) } };
}
