/** Compares the versions of a list, or of a text that is a list of words, as a three-way merge would. */
import { sortedJson } from '../records/json.js';
import type { Field } from './fields.js';

export const WORD = /[^\s,;]+/g;

function itemsOf(field: Field | undefined): Set<string> {
  const value = field?.value;
  return new Set(Array.isArray(value) ? value.map(sortedJson) : typeof value === 'string' ? value.match(WORD) : []);
}

export interface Edit {
  added: string[];
  removed: string[];
}

export function editBetween(before: Field | undefined, after: Field | undefined): Edit {
  const [old, current] = [itemsOf(before), itemsOf(after)];
  return {
    added: [...current].filter((item) => !old.has(item)),
    removed: [...old].filter((item) => !current.has(item)),
  };
}

export function hasEdit(field: Field | undefined, { added, removed }: Edit): boolean {
  const items = itemsOf(field);
  return added.every((item) => items.has(item)) && !removed.some((item) => items.has(item));
}

/** Whether `field` has none of the edit, and keeps all that the edit replaced. Two edits of one item are simply rivals. */
export const lacksEdit = (field: Field | undefined, { added, removed }: Edit) =>
  added.length + removed.length > 0 && hasEdit(field, { added: removed, removed: added });
