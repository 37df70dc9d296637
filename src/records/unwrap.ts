import { WRAPPER_DEPTH } from '../audit/limits.js';
import { rowsOf } from './azure-tables.js';
import { clusterAround } from './cluster.js';
import { readRecord } from './dialects.js';
import { originalOf, withoutOriginal } from './elastic.js';
import { type Fields, fields, isFields, parseJson, text } from './json.js';
import type { Reading } from './record.js';
import { closesRecord, mentionsRecord } from './signs.js';
import { TimestampReader } from './timestamps.js';

export interface Unwrapper {
  timestamps: TimestampReader;
  /** Whether events are to keep their `content`. */
  content?: boolean;
  reading(reading: Reading, record: unknown): void;
  /** Called with each string that may be a record, before it is parsed. Returns true to have it skipped. */
  shortcut?(json: string, cluster: string | undefined): boolean;
  /** Called with a string that looks like a record, but does not parse. */
  broken(json: string): void;
}

const CUT_START = /^\{("|\s*$)/;

/** One walk through a value. Each method returns whether it found a record, whole or damaged. */
class RecordSearch {
  readonly #visitor: Unwrapper;
  /** Reports the part of a record that was met in the current item. */
  #partial: (() => void) | undefined;

  constructor(visitor: Unwrapper) {
    this.#visitor = visitor;
  }

  /** Part of a record counts as a damaged one, unless the same item of a list has the whole record too. */
  item(value: unknown, cluster: string | undefined, depth: number): boolean {
    const outer = this.#takePartial();
    const found = this.#value(value, cluster, depth);
    const partial = this.#takePartial();
    if (!found) partial?.();
    this.#partial = outer;
    return found || partial !== undefined;
  }

  #takePartial() {
    const partial = this.#partial;
    this.#partial = undefined;
    return partial;
  }

  #value(value: unknown, cluster: string | undefined, depth: number): boolean {
    if (depth > WRAPPER_DEPTH) return false;
    if (typeof value === 'string') return this.#text(value, cluster, depth);
    if (isFields(value)) return this.#object(value, cluster, depth);
    if (!Array.isArray(value)) return false;
    // A row of CloudWatch Logs Insights is a list of `{field, value}`.
    const row =
      'field' in fields(value[0]) && Object.fromEntries(value.map(fields).map((f) => [text(f.field), f.value]));
    let found = false;
    for (const item of row ? [row] : value) found = this.item(item, cluster, depth + 1) || found;
    return found;
  }

  #object(object: Fields, cluster: string | undefined, depth: number): boolean {
    const visitor = this.#visitor;
    const original = originalOf(object);
    if (original !== undefined) {
      const inner = clusterAround(object) ?? cluster;
      return (
        this.#value(parseJson(original), inner, depth + 1) ||
        this.#object(withoutOriginal(object), cluster, depth) ||
        this.#text(original, inner, depth)
      );
    }
    const reading = readRecord(object, { cluster, timestamps: visitor.timestamps, content: visitor.content });
    if (reading && !('partial' in reading)) {
      visitor.reading(reading, object);
      return true;
    }
    if (reading) this.#partial ??= () => visitor.reading(reading, object);
    const inner = clusterAround(object) ?? cluster;
    const rows = rowsOf(object);
    if (rows) return this.#value(rows, inner, depth + 1);
    let found = false;
    for (const key in object) found = this.#value(object[key], inner, depth + 1) || found;
    return found;
  }

  #text(string: string, cluster: string | undefined, depth: number): boolean {
    if (this.#jsonIn(string, cluster, depth)) return true;
    const isPiece = closesRecord(string) || (CUT_START.test(string) && parseJson(string) === undefined);
    if (isPiece) this.#partial ??= () => this.#visitor.broken(string);
    return false;
  }

  #jsonIn(string: string, cluster: string | undefined, depth: number): boolean {
    if (string.length < 20) return false;
    // A record can have a prefix here too, such as a container runtime's.
    const start = string.startsWith('{"') ? 0 : string.search(/(?:\[\s*)?\{\s*"/);
    if (start < 0) return false;
    const json = start === 0 ? string : string.slice(start);
    const prefix = string.slice(0, start);
    if (prefix.includes('\0')) this.#visitor.broken(prefix);
    if (this.#visitor.shortcut?.(json, cluster)) return true;
    const value = parseJson(json);
    if (value !== undefined) return this.#value(value, cluster, depth + 1);
    if (!mentionsRecord(json)) return false;
    this.#visitor.broken(string);
    return true;
  }
}

/** Finds the records in a value: the value itself, or objects and JSON strings anywhere in a wrapper. */
export function unwrap(value: unknown, cluster: string | undefined, visitor: Unwrapper): boolean {
  return new RecordSearch(visitor).item(value, cluster, 0);
}

export function holdsRecord(value: unknown): boolean {
  return unwrap(value, undefined, { timestamps: new TimestampReader(), reading() {}, broken() {} });
}
