/** What a report may show of the values in a body. */

import type { AuditEvent } from '../audit/event.js';
import { isSecret, type ObjectRef } from '../audit/object.js';
import { type Field, pathOfChange } from '../history/fields.js';
import { revisionsOf } from '../history/revisions.js';
import type { Suspicion } from '../rules/shared/rule.js';
import { letters } from '../text/letters.js';
import { shortenedApart } from '../text/shorten.js';

const LONGEST_VALUE = 200;
const MOST_CHANGES = 8;
const MOST_FIELDS = 5;
const MOST_VALUES = 40;

/**
 * Shows the values that one field had. Numbers, booleans and finalizers are shown. Any other value is a letter unless
 * `showValues`, and a Secret's always is.
 */
function valuesOf(object: ObjectRef, showValues: boolean): (fields: (Field | undefined)[]) => (string | null)[] {
  const letterOf = letters();
  const inFull = ({ path, value, json }: Field) => {
    if (path === 'metadata.finalizers') return [value].flat().join(', ');
    if (isSecret(object)) return letterOf(json);
    return showValues || typeof value === 'number' || typeof value === 'boolean' ? json : letterOf(json);
  };
  return (fields) => {
    const texts = fields.map((field) => (field ? inFull(field) : null));
    const shorten = shortenedApart(
      texts.filter((text) => text !== null),
      LONGEST_VALUE,
    );
    return texts.map((text) => text && shorten(text));
  };
}

export function shownFields(atStake: NonNullable<Suspicion['atStake']>, object: ObjectRef, showValues: boolean) {
  const show = valuesOf(object, showValues);
  return atStake.slice(0, MOST_FIELDS).map(({ path, values: all }) => {
    const kept = all.slice(0, MOST_VALUES);
    const shown = show(kept.map(({ field }) => field));
    const values = kept.map(({ event }, at) => ({ event, value: shown[at] ?? null }));
    return { path, values, omittedValues: all.length - kept.length };
  });
}

export interface Changed {
  changes: { path: string; from: string | null; to: string | null }[];
  omittedChanges?: number;
}

/** What each write changed, where that is known. `events` are one object's, with their content, in time order. */
export function changesOn(events: readonly AuditEvent[], showValues: boolean): Map<AuditEvent, Changed> {
  const changed = new Map<AuditEvent, Changed>();
  const show = events[0] && valuesOf(events[0].object, showValues);
  for (const { event, changes } of revisionsOf(
    events.filter(({ dryRun }) => !dryRun),
    true,
  )) {
    if (!show || changes.length === 0) continue;
    changed.set(event, {
      changes: changes.slice(0, MOST_CHANGES).map((one) => {
        const [from = null, to = null] = show([one.from, one.to]);
        return { path: pathOfChange(one), from, to };
      }),
      ...(changes.length > MOST_CHANGES && { omittedChanges: changes.length - MOST_CHANGES }),
    });
  }
  return changed;
}
