/** Readers for JSON of unknown shape: a field of the wrong type is as good as missing. */
import { stringify } from 'safe-stable-stringify';

export type Fields = Record<string, unknown>;

const NO_FIELDS: Fields = Object.freeze({});

export function isFields(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function fields(value: unknown): Fields {
  return isFields(value) ? value : NO_FIELDS;
}

export function list(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

export function text(value: unknown): string {
  return typeof value === 'string' ? value : typeof value === 'number' ? String(value) : '';
}

/** BigQuery and CSV give integers as strings. Anything else is 0. */
export function integer(value: unknown): number {
  const number = typeof value === 'string' ? Number(value) : value;
  return typeof number === 'number' && Number.isInteger(number) ? number : 0;
}

/** Whatever the order of their keys, which stores change. It stops at the first difference. */
export function sameJson(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (Array.isArray(a)) return Array.isArray(b) && a.length === b.length && a.every((one, at) => sameJson(one, b[at]));
  if (!isFields(a) || !isFields(b)) return false;
  let keys = 0;
  for (const key in a) {
    if (!sameJson(a[key], b[key])) return false;
    keys++;
  }
  for (const _ in b) keys--;
  return keys === 0;
}

/** Equal for values that are the `sameJson`. */
export const sortedJson = (value: unknown) => stringify(value) ?? '';

export function parseJson(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}

/** An object that an export may have kept as a JSON string. */
export function parsed(value: unknown): unknown {
  return typeof value === 'string' ? parseJson(value) : value;
}
