/** The fields of an object's body, and which of them differ between two bodies. */
import { compareText } from '../audit/event.js';
import { fields, isFields, sameJson, sortedJson, text } from '../records/json.js';
import { LAST_APPLIED } from '../records/kubectl.js';

export interface Field {
  /** For people. It gives a list item's place, since its name is a value from the body. */
  path: string;
  /** A scalar, or a list whose items have no names. */
  value: unknown;
  /** Equal for equal values. */
  json: string;
}

/** By a key that names list items, and so stays the same when they move. */
export type FieldMap = ReadonlyMap<string, Field>;

export interface Change {
  key: string;
  from: Field | undefined;
  to: Field | undefined;
}

/** What the server writes by itself, and kubectl's copy of the whole object. */
const NOT_CONTENT = new Set([
  ...['@type', 'kind', 'apiVersion'],
  ...'name namespace uid resourceVersion generation managedFields creationTimestamp selfLink deletionTimestamp deletionGracePeriodSeconds'
    .split(' ')
    .map((key) => `metadata.${key}`),
  `metadata.annotations["${LAST_APPLIED}"]`,
]);

export function pathTo(parent: string, key: string): string {
  return /^[\w@-]+$/.test(key) ? `${parent}${parent && '.'}${key}` : `${parent}[${JSON.stringify(key)}]`;
}

/** A list's items by name, in order. Undefined unless it is a list in which every item has a name of its own. */
function itemsByName(items: unknown): Map<string, unknown> | undefined {
  if (!Array.isArray(items)) return undefined;
  const byName = new Map(items.map((item) => [text(fields(item).name), item]));
  return byName.has('') || byName.size < items.length ? undefined : byName;
}

/** The fields of `body`, except in the parts that `other` has too. Null, and an empty map or list, count as absent. */
function fieldsNotIn(body: unknown, other: unknown, withStatus: boolean): FieldMap {
  const found = new Map<string, Field>();
  const visit = (value: unknown, theirs: unknown, key: string, path: string): void => {
    if (value === null || value === undefined || NOT_CONTENT.has(key) || (key === 'status' && !withStatus)) return;
    if (sameJson(value, theirs)) return;
    const items = itemsByName(value);
    if (isFields(value)) {
      const theirMap = fields(theirs);
      for (const name in value) {
        const theirValue = Object.hasOwn(theirMap, name) ? theirMap[name] : undefined;
        if (value[name] === theirValue) continue;
        const inner = pathTo(key, name);
        visit(value[name], theirValue, inner, path === key ? inner : pathTo(path, name));
      }
    } else if (items) {
      const theirItems = itemsByName(theirs);
      for (const [at, [name, item]] of [...items].entries())
        visit(item, theirItems?.get(name), `${key}[${name}]`, `${path}[${at}]`);
    } else found.set(key, { path, value, json: sortedJson(value) });
  };
  visit(body, other, '', '');
  return found;
}

export const fieldsOf = (body: unknown, withStatus = false) => fieldsNotIn(body, undefined, withStatus);

/** The fields that were set, altered or removed, in the order of their keys. */
export function changesBetween(before: unknown, after: unknown, withStatus = false): Change[] {
  const [old, current] = [fieldsNotIn(before, after, withStatus), fieldsNotIn(after, before, withStatus)];
  const changes: Change[] = [];
  for (const [key, to] of current) if (old.get(key)?.json !== to.json) changes.push({ key, from: old.get(key), to });
  for (const [key, from] of old) if (!current.has(key)) changes.push({ key, from, to: undefined });
  return changes.sort((a, b) => compareText(a.key, b.key));
}

export const pathOfChange = ({ from, to }: Change) => (to ?? from)?.path ?? '';

export const isMetadata = ({ key }: Pick<Change, 'key'>) => key.startsWith('metadata.');

/** A test for the keys that start with one of these. Looking prefixes up by their length keeps many keys linear. */
export function startingWith(prefixes: readonly string[]): (key: string) => boolean {
  const known = new Set(prefixes);
  const lengths = [...new Set(prefixes.map(({ length }) => length))];
  return (key) => lengths.some((length) => known.has(key.slice(0, length)));
}
