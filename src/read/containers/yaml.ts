import type { Flaw } from '../../audit/flaw.js';
import { YAML_RECORD_BYTES } from '../../audit/limits.js';
import { holdsRecord } from '../../records/unwrap.js';
import { type Container, fromLatin1, type JsonOutput, type OnDamage } from './container.js';
import { type LineReader, rewriteLines } from './lines.js';

const RECORD_KEY = /^(?: {0,4}- | {0,6})["']?(insertId|protoPayload|auditID)["']?:(\s|$)/m;
const STARTS_DATA = /^\s*(- |["']?[\w@./-]+["']?:(\s|$))/;

const TIME_KEY = /(?:^|\s)["']?(timestamp|stageTimestamp|requestReceivedTimestamp)["']?:/;

const CUT: Flaw = { kind: 'bad-row', reason: 'YAML document is cut or does not parse', afterHole: true };
const OVERSIZED: Flaw = { kind: 'over-limit', reason: 'YAML document is larger than the limit of 8 MiB' };

type Parse = typeof import('yaml').parse;

/** Documents, and the items of a list at the top, are parsed one by one, so that a broken one loses no other. */
function readDocuments(parse: Parse, output: JsonOutput, onDamage: OnDamage): LineReader {
  let lines: string[] = [];
  let first = 0;
  let size = 0;
  /** The keys at the document's margin. One that comes again belongs to the next record, whose start is lost. */
  const keys = new Set<string>();
  /** What followed the last `---`, if it held no record. Between records, it is what is left of one. */
  let stray: { line: number; text: string } | undefined;
  let afterMarker = false;

  function wholeValue(text: string): unknown {
    try {
      const value = parse(fromLatin1(text), { logLevel: 'error', uniqueKeys: false, merge: true });
      return RECORD_KEY.test(text) && !TIME_KEY.test(text) ? undefined : value;
    } catch {
      return undefined;
    }
  }

  function finish(): void {
    const text = lines.join('\n');
    const oversized = size > YAML_RECORD_BYTES;
    lines = [];
    size = 0;
    keys.clear();
    if (oversized) onDamage(first, OVERSIZED, text);
    else if (text !== '') {
      const value = wholeValue(text);
      if (holdsRecord(value)) {
        if (stray && afterMarker) onDamage(stray.line, CUT, stray.text);
        stray = undefined;
      } else if (RECORD_KEY.test(text)) onDamage(first, CUT, text);
      else if (afterMarker) stray ??= { line: first, text };
      if (value !== undefined) output.addValue(first, value);
    }
  }

  return {
    line(text, line) {
      const listKey = /^(items|entries):\s*$/.test(text);
      const item = /^ *- /.exec(lines[0] ?? '')?.[0];
      const leavesItem = item !== undefined && /[^\s#]/.test(text.slice(0, item.length - 1).trimStart()[0] ?? '');
      // Anything else at the margin is a title or a prompt, where it is not `---` or `...`.
      const isData = STARTS_DATA.test(text) || (size > 0 && /^(\s|#|$)/.test(text));
      const key = /^\w+(?=:(\s|$))/.exec(text)?.[0];
      if (listKey || leavesItem || !isData || (key && keys.has(key))) finish();
      if (key) keys.add(key);
      if (listKey) [afterMarker, stray] = [false, undefined];
      else if (/^---(\s|$)/.test(text)) afterMarker = true;
      else if (afterMarker && !isData && !/^(\s*(#|$)|\.\.\.|%)/.test(text)) stray ??= { line, text };
      if (!isData && text.includes('{"')) output.add(line, text);
      if (listKey || !isData) return;
      if (size === 0) first = line;
      size += text.length + 1;
      if (size <= YAML_RECORD_BYTES) lines.push(text);
    },
    end: finish,
  };
}

export const yaml: Container = {
  name: 'YAML',
  fits(head) {
    const key = RECORD_KEY.exec(head);
    if (!key) return false;
    const quoted = key[0].includes('"');
    return !/^\W{0,3}\s*[{[]\s*("|$)/m.test(head.slice(0, key.index)) && !(quoted && /,\r?$/m.test(head));
  },
  async *toJson(bytes, onDamage) {
    const { parse } = await import('yaml');
    yield* rewriteLines(bytes, onDamage, (output) => readDocuments(parse, output, onDamage));
  },
};
