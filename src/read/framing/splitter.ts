import { FLAWS, type Flaw } from '../../audit/flaw.js';
import { NESTING_DEPTH, RECORD_BYTES } from '../../audit/limits.js';
import { closesRecord, isKlogLine, isOrdinaryText, isProse, mentionsRecord, opensRecord } from '../../records/signs.js';
import {
  BACKSLASH,
  balancedEnd,
  CLOSE_ARRAY,
  CLOSE_OBJECT,
  COLON,
  COMMA,
  checkGrammar,
  type Grammar,
  NEWLINE,
  OPEN_ARRAY,
  OPEN_OBJECT,
  QUOTE,
  RETURN,
  SPACE,
  stringEnd,
  TAB,
} from './grammar.js';
import { NotText, SHORTEST_RECORD } from './not-text.js';

/** One JSON value that may hold records. The object is reused, and its bytes are valid only during the call. */
export interface Frame {
  bytes: Buffer;
  start: number;
  end: number;
  /** Of `start`, from the first byte pushed. */
  offset: number;
  line: number;
  /** How many wrappers and lists are open around it. */
  depth: number;
  multiline: boolean;
}

export interface FrameSink {
  /** Says whether the frame held a record, held none, or did not parse. */
  frame(frame: Frame): 'record' | 'other' | 'invalid';
  /** The start of a wrapper around a list, which may name the cluster. */
  wrapper(head: string, depth: number): void;
  /** A bracket, colon, key or scalar around the frames. `depth` is the one before it. */
  token?(text: string, depth: number, line: number): void;
  /** `text` is what is left of the record, and empty when there is no telling what was lost. */
  damage(line: number, flaw: Flaw, text: string): void;
}

const WAIT = -1;
/** Enough to tell what a bracket opens, and to judge a line of text. */
const LOOKAHEAD = 1024;
/** After this many bytes without a record, the splitter skips ahead to the next MARKER. */
const SEARCH_AFTER_BYTES = 1024 * 1024;
const LEAD_BYTES = 64 * 1024;
/** In `auditID`, `AuditId`, `audit.k8s.io`, `cloudaudit` and `auditlog`. */
const MARKER = 'udit';
const FRAGMENT_BYTES = 16 * 1024;
const MOST_CLOSING_LINES = 20;
/** The records of a file start alike, for at least this many bytes. */
const OPENING_BYTES = 12;

/**
 * Frames the JSON values in a text, whatever stands between them: lines with prefixes, arrays, wrappers around lists,
 * pretty-printing, or no separator at all. It needs no more than a depth to start in the middle of a file, and
 * resumes after damage.
 */
export class Splitter {
  readonly #sink: FrameSink;
  readonly #frame: Frame = { bytes: Buffer.alloc(0), start: 0, end: 0, offset: 0, line: 0, depth: 0, multiline: false };
  #bytes: Buffer = Buffer.alloc(0);
  #at = 0;
  #end = 0;
  /** The offset of `#bytes[0]` in the whole text. */
  #baseOffset = 0;
  #final = false;
  /** Scanning waits for this much, so that a long record is not checked again for every chunk. */
  #bytesBeforeScan = 0;
  #lineStart = 0;
  /** Text on this line that is not JSON. */
  #looseText = '';
  /** Lines since the last record that may be the end of an export. They count as damage only if a record follows. */
  readonly #closingLines: Parameters<FrameSink['damage']>[] = [];
  /** For each depth, whether it is that of a list's items. */
  readonly #inList: boolean[] = [];
  /** Whether records are separated by commas, though no list is open. */
  #listStartLost = false;
  /** Whether the end of a record without a start was met since the last whole one. */
  #metTail = false;
  #tabIndented = false;
  readonly #notText = new NotText();
  #lastRecordEnd = 0;
  #sawRecord: boolean;
  #nextMarker = -1;
  #depthKnown = true;
  /** Set after damage, until the next record: anything but a whole value is skipped without being reported again. */
  #recovery: { indent: number; oneLine: boolean; failing: Set<number> } | undefined;
  line = 1;
  depth: number;

  /** `depth` is given when the text starts in the middle of a file, between two records. */
  constructor(sink: FrameSink, depth?: number) {
    this.#sink = sink;
    this.depth = depth ?? 0;
    this.#inList[this.depth] = this.depth > 0;
    this.#sawRecord = depth !== undefined;
  }

  /** A buffer of at least this length, that starts with what `bytes` holds. */
  protected enlarge(bytes: Buffer, length: number): Buffer {
    return Buffer.concat([bytes], Math.max(length, 2 * bytes.length));
  }

  /** `more` says whether bytes may still follow `limit`. */
  protected check(bytes: Buffer, start: number, limit: number, _more: boolean): Grammar {
    return checkGrammar(bytes, start, limit);
  }

  push(chunk: Uint8Array): void {
    const moved = this.#at;
    this.#bytes.copyWithin(0, moved, moved > 0 ? this.#end : 0);
    this.#at = 0;
    this.#end -= moved;
    this.#baseOffset += moved;
    const length = this.#end + chunk.length;
    if (length > this.#bytes.length) this.#bytes = this.enlarge(this.#bytes, length);
    this.#bytes.set(chunk, this.#end);
    this.#end = length;
    if (this.#end - this.#at >= this.#bytesBeforeScan) this.#scan();
  }

  /** Ends the text. A list that is still open counts as damage only at the end of the whole file. */
  finish(endOfFile: boolean): void {
    this.#final = true;
    this.#scan();
    const explained = this.#recovery !== undefined || !this.#depthKnown;
    this.#endLine(this.#end);
    this.line--;
    this.#endNotText(this.#end);
    if (!endOfFile) this.#reportClosingLines();
    if (endOfFile && this.depth > 0 && this.#sawRecord && !explained) {
      this.#sink.damage(this.line, FLAWS.unclosedList, '');
    }
  }

  #scan(): void {
    const bytes = this.#bytes;
    const end = this.#end;
    let at = this.#at;
    this.#nextMarker = -1;
    while (at < end) {
      const byte = bytes[at] as number;
      if (byte === NEWLINE) {
        this.#endLine(++at);
      } else if (byte === SPACE || byte === COMMA || byte === RETURN || byte === TAB) {
        if (byte === TAB && at + this.#baseOffset === this.#lineStart) this.#tabIndented = true;
        at++;
      } else {
        let next = at + this.#baseOffset - this.#lastRecordEnd > SEARCH_AFTER_BYTES ? this.#skipToMarker(at) : at;
        if (next === at) next = this.#final || end - at >= LOOKAHEAD ? this.#step(at, byte) : WAIT;
        if (next === WAIT) break;
        at = next;
      }
    }
    this.#at = at;
    this.#bytesBeforeScan = Math.min(2 * (end - at), RECORD_BYTES + 1);
  }

  #step(at: number, byte: number): number {
    const bytes = this.#bytes;
    if (byte === OPEN_OBJECT) {
      const next = bytes[at + 1] === QUOTE ? QUOTE : this.#byteAfter(at);
      if (next === QUOTE || next === CLOSE_OBJECT || next === undefined) return this.#value(at);
    } else if (byte === QUOTE && bytes[at + 1] === OPEN_OBJECT && bytes[at + 2] === BACKSLASH) {
      return this.#value(at);
    } else if (!this.#recovery && this.#looseText === '') {
      const next = this.#listSyntax(at, byte);
      if (next !== undefined) return next;
    }
    return this.#text(at);
  }

  #byteAfter(at: number): number | undefined {
    const bytes = this.#bytes;
    const limit = Math.min(this.#end, at + LOOKAHEAD);
    return bytes.subarray(at + 1, limit).find((byte) => byte > SPACE || byte < TAB);
  }

  /** Steps over the brackets of lists, and over the other members of a wrapper. */
  #listSyntax(at: number, byte: number): number | undefined {
    const bytes = this.#bytes;
    if (byte === OPEN_ARRAY) {
      const ahead = this.#peek(at, 200);
      // A row of CloudWatch Logs Insights is a list of fields, and belongs together.
      if (/^\[\s*\{\s*"field"/.test(ahead)) return this.#value(at);
      if (this.depth === 0 && !/^\[\s*([{["\]]|$)/.test(ahead)) return undefined;
      return this.#open(at);
    }
    if (this.depth === 0) return undefined;
    if (this.#inList[this.depth] && (byte === CLOSE_OBJECT || byte === COLON)) {
      this.#reportTail(this.#peek(at, 1));
      this.#recovery = { indent: -1, oneLine: false, failing: new Set() };
      return at + 1;
    }
    if (byte === CLOSE_ARRAY || byte === CLOSE_OBJECT) {
      const next = this.#token(at, at + 1);
      this.depth--;
      return next;
    }
    if (byte === COLON) return this.#token(at, at + 1);
    if (byte === QUOTE) {
      const close = stringEnd(bytes, at, this.#end);
      if (close === this.#end) return this.#final || close - at > RECORD_BYTES ? undefined : WAIT;
      if (bytes[close] !== QUOTE) return undefined;
      const text = this.#peek(at, Math.min(close + 2 - at, FRAGMENT_BYTES));
      // An EventList has the audit API's version too.
      if (!mentionsRecord(text) || text.startsWith('"audit.k8s.io')) return this.#token(at, close + 1);
      return /\{\\"/.test(text) ? this.#value(at) : undefined;
    }
    const scalar = /^(-?\d[\d.eE+-]*|true|false|null)(?=\s*([,\]}]|$))/.exec(this.#peek(at, 200));
    return scalar ? this.#token(at, at + scalar[0].length) : undefined;
  }

  #token(at: number, end: number): number {
    this.#sink.token?.(this.#peek(at, Math.min(end - at, FRAGMENT_BYTES)), this.depth, this.line);
    return end;
  }

  #open(at: number): number {
    if (this.depth < NESTING_DEPTH) {
      this.#token(at, at + 1);
      this.#inList[++this.depth] = this.#bytes[at] === OPEN_ARRAY;
      return at + 1;
    }
    this.depth = 0;
    return this.#damaged(at, { status: 'too-deep', end: at, lines: 0, open: [] }, FLAWS.tooDeep);
  }

  #value(at: number): number {
    const bytes = this.#bytes;
    const recovery = this.#recovery;
    if (recovery) {
      if (recovery.failing.has(at + this.#baseOffset)) return at + 1;
      if (this.#indentAt(at) <= recovery.indent) this.#recovery = undefined;
    }
    const oversized = this.#end - at > RECORD_BYTES;
    const grammar = this.check(bytes, at, oversized ? at + RECORD_BYTES : this.#end, !this.#final && !oversized);
    switch (grammar.status) {
      case 'whole':
        return this.#whole(at, grammar);
      case 'wrapper':
        this.#sink.wrapper(this.#peek(at, LOOKAHEAD), this.depth);
        this.#recovery = undefined;
        this.#looseText = '';
        return this.#open(at);
      case 'incomplete':
        if (oversized) return this.#damaged(at, grammar, FLAWS.oversized);
        return this.#final ? this.#damaged(at, grammar, this.depth > 0 ? FLAWS.cutInList : FLAWS.cutByEnd) : WAIT;
      case 'too-deep':
        return this.#damaged(at, grammar, FLAWS.tooDeep);
      case 'broken':
        if (!this.#final && !recovery && this.#end - at < LEAD_BYTES) return WAIT;
        return this.#damaged(at, grammar, FLAWS.cutOrInvalid);
    }
  }

  #whole(at: number, { end, lines }: Grammar): number {
    const frame = this.#frame;
    frame.bytes = this.#bytes;
    frame.start = at;
    frame.end = end;
    frame.offset = at + this.#baseOffset;
    frame.line = this.line;
    frame.depth = this.depth;
    frame.multiline = lines > 0;
    // Damage before this record is reported first, so that it is dated by this record's time.
    const unsettled = this.#looseText !== '' || this.#closingLines.length > 0 || this.#notText.open;
    if (unsettled && end - at > SHORTEST_RECORD) this.#endPrefix(at);
    const held = this.#sink.frame(frame);
    if (held === 'invalid') {
      const grammar = checkGrammar(this.#bytes, at, end);
      return this.#damaged(at, grammar, grammar.status === 'whole' ? FLAWS.invalid : FLAWS.cutOrInvalid);
    }
    if (held === 'record') {
      this.#looseText = '';
      this.#sawRecord = true;
      this.#metTail = false;
      if (this.depth === 0 && end < this.#end && this.#bytes[end] === COMMA) this.#listStartLost = true;
      this.#recovery = undefined;
      this.#lastRecordEnd = end + this.#baseOffset;
    }
    this.line += lines;
    return end;
  }

  /** Reports the value at `at`, and goes on just inside it, where the next whole record may already start. */
  #damaged(at: number, grammar: Grammar, flaw: Flaw): number {
    // What follows a flaw belongs to the same record only if its brackets still balance.
    const limit = Math.min(this.#end, at + LEAD_BYTES);
    // A string that was cut is closed by the first quote of the next record, after which brackets balance by chance.
    const runsOn = this.#peek(Math.max(at + 1, grammar.end - 2), 2) === '{"';
    const whole = this.#recovery || runsOn ? undefined : balancedEnd(this.#bytes, at, limit);
    const ahead = this.#peek(at, Math.min(FRAGMENT_BYTES, (whole ?? grammar.end + 1) - at));
    const oneLine = !/^.\s*\n/.test(ahead);
    const text = oneLine ? (ahead.split('\n', 1)[0] ?? '') : ahead;
    if (!this.#recovery) {
      const inLogLine = this.#looseText !== '' && (isKlogLine(this.#looseText) || !/^\{\s*("[\w@]*("|$)|$)/.test(text));
      const goesOn = flaw === FLAWS.cutOrInvalid && !this.#stopsAtFlaw(at, grammar, oneLine);
      if (mentionsRecord(text) || !(inLogLine || this.#notText.open))
        this.#sink.damage(this.line, goesOn ? FLAWS.brokenInside : flaw, text);
      else if (closesRecord(this.#looseText + text)) this.#reportTail(text);
      const indent = this.#indentAt(at);
      this.#recovery = { indent: indent === Infinity ? -1 : indent, oneLine, failing: new Set() };
      this.#looseText = '';
    }
    if (grammar.status === 'too-deep') return Math.max(grammar.end, at + 1);
    const { failing } = this.#recovery;
    if (failing.size > 4 * NESTING_DEPTH) failing.clear();
    for (const opener of grammar.open) failing.add(opener + this.#baseOffset);
    return at + 1;
  }

  /** Whether the record just stops at its flaw. One that goes on, or ends in a brace, may have a later one's end. */
  #stopsAtFlaw(at: number, { end, lines }: Grammar, oneLine: boolean): boolean {
    if (/\}[\s,]*$/.test(this.#bytes.toString('latin1', Math.max(at, end - OPENING_BYTES), end))) return false;
    if (this.#bytes[end] === NEWLINE || (oneLine && lines > 0)) return true;
    const opening = this.#peek(at, OPENING_BYTES);
    return [end, end - 2].some((next) => next > at && this.#peek(next, OPENING_BYTES) === opening);
  }

  /** Infinity unless the value is the first thing on its line. */
  #indentAt(at: number): number {
    const indent = at + this.#baseOffset - this.#lineStart;
    if (indent > LOOKAHEAD) return Infinity;
    return this.#bytes.subarray(Math.max(0, at - indent), at).every((byte) => byte <= SPACE) ? indent : Infinity;
  }

  /** Steps over text, up to the end of the line or the next place where a value may start. */
  #text(at: number): number {
    const bytes = this.#bytes;
    let next = at + 1;
    const limit = Math.min(this.#end, at + LEAD_BYTES);
    while (next < limit && bytes[next] !== NEWLINE && bytes[next] !== OPEN_OBJECT) next++;
    if (next - 1 > at && bytes[next - 1] === QUOTE && bytes[next] !== NEWLINE) next--;
    if (this.#notText.finds(bytes.subarray(at, next))) this.#beginNotText();
    if (!this.#recovery && this.#looseText.length < FRAGMENT_BYTES)
      this.#looseText += bytes.toString('latin1', at, next);
    return next;
  }

  #peek(at: number, length: number): string {
    return this.#bytes.toString('latin1', at, Math.min(this.#end, at + length));
  }

  /** Text before a record on its line is a prefix, unless it is what is left of another record. */
  #endPrefix(at: number): void {
    const text = this.#looseText;
    const isStart = opensRecord(text) && !this.#notText.open;
    if (isStart || mentionsRecord(text)) {
      this.#sink.damage(this.line, isStart ? FLAWS.cutOrInvalid : FLAWS.headless, isStart ? '{' : text);
      this.#looseText = '';
    } else if (closesRecord(text) && !this.#notText.open) {
      this.#reportTail(text);
      this.#looseText = '';
    }
    this.#endNotText(at);
    this.#reportClosingLines();
  }

  #beginNotText(): void {
    this.#notText.begin(Math.max(this.#lineStart, this.#lastRecordEnd), this.line);
  }

  #endNotText(at: number): void {
    const stretch = this.#notText.end(at + this.#baseOffset, this.#sawRecord);
    if (stretch) this.#sink.damage(stretch.line, stretch.flaw, stretch.remains);
  }

  #reportClosingLines(): void {
    for (const damage of this.#closingLines.splice(0)) this.#sink.damage(...damage);
  }

  /** An indented record ends in many lines, which count once. */
  #reportTail(text: string): void {
    if (this.#metTail && /^[\s\]},:]*$/.test(text)) return;
    this.#metTail = true;
    if (this.#sawRecord && !this.#listStartLost) this.#sink.damage(this.line, FLAWS.headless, text);
    else if (this.#closingLines.length < MOST_CLOSING_LINES) this.#closingLines.push([this.line, FLAWS.headless, text]);
  }

  #endLine(nextLine: number): void {
    const text = this.#looseText;
    if (text !== '') {
      this.#looseText = '';
      if (mentionsRecord(text)) {
        this.#sink.damage(this.line, FLAWS.headless, text);
        const pretty = /^"\w+": /.test(text);
        if (pretty) this.#recovery = { indent: -1, oneLine: false, failing: new Set() };
      } else if (!this.#notText.open && !this.#tabIndented && closesRecord(text)) {
        this.#reportTail(text);
      } else if (this.#sawRecord && !this.#notText.open && !this.#tabIndented && opensRecord(text)) {
        this.#sink.damage(this.line, FLAWS.cutOrInvalid, '{');
      } else if (this.#sawRecord && !this.#notText.open && !isOrdinaryText(text)) {
        this.#closingLines.push([this.line, FLAWS.notARecord, text]);
        if (!isProse(text) || this.#closingLines.length > MOST_CLOSING_LINES) this.#reportClosingLines();
      }
    }
    if (this.#recovery?.oneLine) this.#recovery = undefined;
    this.#tabIndented = false;
    this.line++;
    this.#lineStart = nextLine + this.#baseOffset;
  }

  /** Jumps to shortly before the next marker, which keeps a gigabyte of anything else cheap. */
  #skipToMarker(at: number): number {
    const window = this.#bytes.subarray(0, this.#end);
    if (this.#nextMarker < at) {
      const found = window.indexOf(MARKER, at, 'latin1');
      this.#nextMarker = found < 0 ? this.#end : found;
    }
    const target = this.#nextMarker - LEAD_BYTES;
    if (target <= at) return this.#nextMarker === this.#end && !this.#final ? WAIT : at;
    if (this.#looseText.length >= FRAGMENT_BYTES && !this.#recovery && !this.#notText.open) {
      this.#sink.damage(this.line, FLAWS.notARecord, this.#looseText);
    }
    const skipped = window.subarray(at, target);
    if (skipped.includes(0)) this.#beginNotText();
    for (let end = skipped.indexOf(NEWLINE); end >= 0; end = skipped.indexOf(NEWLINE, end + 1)) this.line++;
    this.#looseText = '';
    this.#depthKnown = false;
    this.#recovery = { indent: -1, oneLine: false, failing: this.#recovery?.failing ?? new Set() };
    return target;
  }
}
