/** Redacts what a report or an outline can show of a body: its keys and its metadata. Other values become letters. */
import { isBuiltInKind } from '../../audit/kinds.js';
import { fields, isFields, text } from '../../records/json.js';

export interface BodyMasks {
  /** For what may be an object's name, or a field of the API. */
  name(name: string): string;
  /** For what a user is free to choose. */
  words(text: string): string;
}

/** `trail` is the keys that lead to the map that has this one. */
function redactKey(key: string, trail: readonly string[], masks: BodyMasks): string {
  const ofTheApi = trail.length === 0 || (trail.length === 1 && trail[0] === 'metadata');
  return ofTheApi ? masks.name(key) : masks.words(key);
}

function redactValue(value: unknown, trail: readonly string[], masks: BodyMasks): unknown {
  const inMetadata = trail[0] === 'metadata' ? trail[1] : undefined;
  // Of these, only whether they are equal is ever shown.
  if (inMetadata === 'managedFields') return value;
  if (Array.isArray(value)) return value.map((item) => redactValue(item, trail, masks));
  if (isFields(value)) {
    return Object.fromEntries(
      Object.entries(value).map(([key, inner]) => [
        redactKey(key, trail, masks),
        redactValue(inner, [...trail.slice(0, 2), key], masks),
      ]),
    );
  }
  if (typeof value !== 'string' || [undefined, 'annotations', 'labels'].includes(inMetadata)) return value;
  if (inMetadata === 'ownerReferences' && trail[2] === 'kind' && isBuiltInKind(value)) return value;
  // A strategic merge patch also has `$deleteFromPrimitiveList/finalizers`.
  return inMetadata?.endsWith('finalizers') ? masks.words(value) : masks.name(value);
}

/** A JSON Patch spells its keys in a pointer. */
function redactOperation(operation: unknown, masks: BodyMasks): unknown {
  const { op, path, value } = fields(operation);
  const [root = '', ...trail] = text(path)
    .split('/')
    .map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'));
  const keys = [masks.words(root), ...trail.map((key, at) => redactKey(key, trail.slice(0, Math.min(at, 2)), masks))];
  return {
    op: masks.name(text(op)),
    path: keys.map((key) => key.replaceAll('~', '~0').replaceAll('/', '~1')).join('/'),
    value: redactValue(value, trail, masks),
  };
}

export function redactBody(body: unknown, masks: BodyMasks): unknown {
  return Array.isArray(body)
    ? body.map((operation) => redactOperation(operation, masks))
    : redactValue(body, [], masks);
}
