/**
 * Tables hold the same two dialects under other spellings: AKS's `ObjectRef`, BigQuery's `protopayload_auditlog`, Log
 * Analytics' snake_case, a CSV's dotted paths in any letter case, and objects kept as JSON strings. This gives a row
 * the dialect's own shape. It keeps every key, and a body that is one cell stays as it is.
 */
import { type Fields, isFields, parseJson } from './json.js';
import { digitsOf, WHOLE_NUMBER_KEY } from './spreadsheet-numbers.js';

const spellings = new Map<string, string>();

/** A key in lower case and without punctuation, which is the same for all its spellings. */
function normalised(key: string): string {
  let found = spellings.get(key);
  if (found === undefined) {
    found = key.toLowerCase().replace(/\[utc\]|[^a-z0-9]/g, '');
    if (spellings.size < 10_000) spellings.set(key, found);
  }
  return found;
}

/** On an object with this prototype, `row.objectRef` also finds `ObjectRef` or `object_ref`. */
export const ANY_SPELLING = new Proxy(Object.create(null), {
  get(_, key, object: Fields) {
    const wanted = typeof key === 'string' ? normalised(key) : undefined;
    const own = Object.keys(object).find((other) => normalised(other) === wanted);
    return own === undefined ? undefined : object[own];
  },
});

const RENAMED = new Map([
  ['requestreceivedtime', 'requestReceivedTimestamp'],
  ['stagereceivedtime', 'stageTimestamp'],
  ['protopayloadauditlog', 'protoPayload'],
  ['requestjson', 'request'],
  ['responsejson', 'response'],
]);

const BODY = /^(request|response)(object|json)?$/;
/** Maps whose keys are free text, so that a dot in a key is not a path. */
const MAP = /^(labels|annotations|extra|data|matchlabels|nodeselector)$/;
const DEEPEST = 32;

const RECORD_KEYS = new Set(
  'auditid protopayload protopayloadauditlog requestobject responseobject responsestatus stagetimestamp'.split(' '),
);

/** Whether an object with this key is a record, as opposed to a wrapper around one. */
export function isRecordKey(key: string): boolean {
  const dot = key.indexOf('.');
  return RECORD_KEYS.has(normalised(dot < 0 ? key : key.slice(0, dot)));
}

/** The columns under a prefix such as `kubernetes.audit.`, where Kibana writes a dash for no value. */
export function rowWithin(row: Fields): Fields | undefined {
  const keys = Object.keys(row);
  const prefix = keys.map((key) => /^(.+\.)audit[ _]?id$/i.exec(key)?.[1]).find(Boolean);
  if (!prefix) return undefined;
  const within = keys.filter((key) => key.startsWith(prefix) && row[key] !== '-');
  return Object.fromEntries(within.map((key) => [key.slice(prefix.length), row[key]]));
}

interface CellPosition {
  depth: number;
  map: boolean;
  body: boolean;
  /** Collects the keys of numbers that have lost digits. */
  rounded: Set<string>;
}

/** Sets a cell at its dotted path in `target`, parsing it if it is a JSON string. */
function putCell(target: Fields, path: string, given: unknown, within: CellPosition): void {
  if (within.depth > DEEPEST) return;
  const cell = typeof given === 'string' && !within.body ? given.trim() : given;
  const dot = within.map ? -1 : path.indexOf('.');
  const word = dot < 0 ? path : path.slice(0, dot);
  const name = normalised(word);
  const key = (!within.body && RENAMED.get(name)) || (/[a-z]/.test(word) ? word : word.toLowerCase());
  // The Azure CLI prints null as Python does.
  if (cell === null || cell === '' || (cell === 'None' && dot < 0 && !within.body)) return;
  const isJson = typeof cell === 'string' && dot < 0 && /^\s*[[{]/.test(cell) && !(within.map && within.body);
  const isNumber = typeof cell === 'string' && dot < 0 && !within.map && WHOLE_NUMBER_KEY.test(name);
  const digits = isNumber ? digitsOf(cell) : undefined;
  if (digits === null) within.rounded.add(key);
  const value = (isJson ? parseJson(cell) : digits) ?? cell;
  const body = within.body || BODY.test(name);
  if (dot < 0 && (body || !isFields(value))) {
    target[key] = value;
    return;
  }
  // Log Analytics has one more level, `proto_payload.audit_log`.
  const child = name === 'auditlog' && !body ? target : childOf(target, key);
  const members = dot < 0 ? Object.entries(value as Fields) : [[path.slice(dot + 1), value] as const];
  const inner = { depth: within.depth + 1, map: MAP.test(name), body, rounded: within.rounded };
  for (const [rest, member] of members) putCell(child, rest, member, inner);
}

function childOf(target: Fields, key: string): Fields {
  const existing = Object.hasOwn(target, key) ? target[key] : undefined;
  if (isFields(existing) && Object.getPrototypeOf(existing) === ANY_SPELLING) return existing;
  const child = Object.assign(Object.create(ANY_SPELLING), isFields(existing) ? existing : undefined);
  target[key] = child;
  return child;
}

export function fromRow(row: Fields, rounded = new Set<string>()): Fields {
  const record: Fields = Object.create(ANY_SPELLING);
  for (const key in row) putCell(record, key, row[key], { depth: 0, map: false, body: false, rounded });
  return record;
}
