import type { Token } from 'stream-json/core/parser.js';
import { FLAWS, type Flaw } from '../../audit/flaw.js';
import { NESTING_DEPTH, RECORD_BYTES } from '../../audit/limits.js';
import { columnsOf, rowOf } from '../../records/azure-tables.js';
import { fields } from '../../records/json.js';
import { isRecordKey } from '../../records/table-rows.js';
import { holdsRecord } from '../../records/unwrap.js';
import { escapeCharacter } from '../../text/escape.js';
import { checkGrammar } from '../framing/grammar.js';
import type { Bytes } from '../unpack/stream.js';
import { type Container, JsonOutput, type OnDamage } from './container.js';

const RECORD_MARKER = /"(auditID|AuditId|protoPayload|class_uid)\\*"\s*:/g;
const RECORD_FIRST = /^[^[]*"(auditID|insertId|protoPayload)"\s*:/;
const TABLE = /"columns"\s*:\s*\[\s*\{\s*"(name|type)"[^\]]*\][^[]*"rows"/;
const TABLE_BREAKS_OFF: Flaw = { kind: 'cut', reason: 'table breaks off' };
const PIECE = /[^\n]{1,16384}\n?|\n/g;

interface OpenValue {
  value: Record<string, unknown> | unknown[];
  key: string;
  line: number;
  /** Lists inside a record are part of it. */
  inRecord: boolean;
}

/** Assembles values from tokens, and hands over each list item that holds a record instead of keeping it. */
function assemble(
  stack: OpenValue[],
  onRecord: (line: number, value: unknown) => void,
): (token: Token, line: number) => void {
  const add = (value: unknown, line: number) => {
    const parent = stack.at(-1);
    if (!parent) onRecord(line, value);
    else if (!Array.isArray(parent.value)) parent.value[parent.key] = value;
    else {
      const table = stack.at(-2);
      const columns = table?.key === 'rows' ? columnsOf(fields(table.value)) : [];
      const item = Array.isArray(value) && columns.length > 0 ? rowOf(columns, value) : value;
      const handed = !parent.inRecord && holdsRecord(item);
      if (handed) onRecord(line, item);
      // A placeholder keeps the list's length, which is later compared with the query's total.
      parent.value.push(handed ? 0 : value);
    }
  };
  return (token, line) => {
    const parent = stack.at(-1);
    if (token.name === 'startObject' || token.name === 'startArray') {
      const inRecord = parent !== undefined && (parent.inRecord || isRecordKey(parent.key));
      stack.push({ value: token.name === 'startArray' ? [] : Object.create(null), key: '', line, inRecord });
    } else if (token.name === 'endObject' || token.name === 'endArray') {
      stack.pop();
      if (parent) add(parent.value, parent.line);
    } else if (token.name === 'keyValue') {
      if (parent) parent.key = token.value;
    } else if ('value' in token) {
      add(token.name === 'numberValue' ? Number(token.value) : token.value, line);
    }
  };
}

function firstValueAt(head: string): number {
  const found = /^([ \t]*)\{\s*"/m.exec(head);
  return found && !/[{[]\s*["{]|\[\s*$/.test(head.slice(0, found.index)) ? found.index + (found[1]?.length ?? 0) : -1;
}

/** On an error, the bytes since the last record go on unchanged to the splitter, which resumes after damage. */
async function* readDocument(bytes: Bytes, onDamage: OnDamage): Bytes {
  const { jsonParser } = await import('stream-json/core/parser.js');
  const tokenise = jsonParser({ jsonStreaming: true, streamValues: false, maxDepth: NESTING_DEPTH });
  const output = new JsonOutput();
  let line = 1;
  let unread = { line, text: '' };
  let found = false;
  const stack: OpenValue[] = [];
  const inValue = () => stack.length > 0;
  const take = assemble(stack, (start, value) => {
    // The tokens were read as latin1, so that a piece can end anywhere.
    output.add(start, JSON.stringify(value).replace(/[\u0100-\uffff]/g, escapeCharacter));
    found = true;
  });
  /** The rest of a damaged table is not passed on, because its rows mean nothing without its columns. */
  let isTable = false;
  const giveUp = (rest: string) => {
    if (isTable && inValue()) onDamage(line, TABLE_BREAKS_OFF, '');
    else output.add(unread.line, unread.text + rest);
  };
  let state: 'title' | 'reading' | 'failed' = 'title';
  try {
    for await (const chunk of bytes) {
      if (state === 'failed') {
        if (!isTable || !inValue()) yield chunk;
        continue;
      }
      let text = chunk.toString('latin1');
      if (state === 'title') {
        const start = Math.max(0, firstValueAt(text));
        line += text.slice(0, start).split('\n').length - 1;
        text = text.slice(start);
        unread = { line, text: '' };
        isTable = TABLE.test(text);
        state = 'reading';
      }
      for (const { 0: piece, index } of text.matchAll(PIECE)) {
        unread.text += piece;
        found = false;
        try {
          const tokens = tokenise(piece);
          if (typeof tokens === 'object') for (const token of tokens.values) take(token, line);
        } catch {
          state = 'failed';
        }
        if (state === 'failed' || unread.text.length > RECORD_BYTES) {
          state = 'failed';
          giveUp(text.slice(index + piece.length));
          break;
        }
        const endsLine = piece.endsWith('\n');
        if (endsLine) line++;
        if (found) unread = { line, text: '' };
      }
      yield output.take();
    }
  } finally {
    if (state === 'reading' && inValue()) {
      giveUp('');
      if (/^[\s\]},]*$/.test(unread.text) && !isTable) onDamage(line, FLAWS.unclosedList, '');
      yield output.take();
    }
  }
}

/** A JSON document that holds many records in a layout that the splitter does not know. */
export const document: Container = {
  name: 'JSON document',
  fits(head) {
    const start = firstValueAt(head);
    if (start < 0) return false;
    const bytes = Buffer.from(head.slice(start), 'latin1');
    const value = checkGrammar(bytes, 0, bytes.length);
    const text = head.slice(start, start + value.end);
    if (TABLE.test(text) && !RECORD_FIRST.test(text)) return true;
    const wholeLine = value.status === 'whole' && value.lines === 0;
    // A record that was cut can run on into the next, but is no document.
    return (
      !wholeLine &&
      value.status !== 'wrapper' &&
      !RECORD_FIRST.test(text) &&
      (text.match(RECORD_MARKER)?.length ?? 0) > 1
    );
  },
  toJson: readDocument,
};
