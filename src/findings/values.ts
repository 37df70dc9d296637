/** What a report may show of the values in a body. */

import type { AuditEvent } from '../audit/event.js';
import type { ObjectRef } from '../audit/object.js';
import { type Field, pathOfChange } from '../history/fields.js';
import { revisionsOf } from '../history/revisions.js';
import type { Suspicion } from '../rules/shared/rule.js';
import { textStart } from '../text/cut.js';
import { letters } from '../text/letters.js';

const LONGEST_VALUE = 200;
const MOST_CHANGES = 8;
const MOST_FIELDS = 5;
const MOST_VALUES = 40;

export const isSecret = ({ resource, group }: ObjectRef) => resource === 'secrets' && group === '';

/** Numbers, booleans and finalizers are shown. Any other value is a letter unless `showValues`, and a Secret's always is. */
function valuesOf(object: ObjectRef, showValues: boolean): (field: Field | undefined) => string | null {
  const letterOf = letters();
  return (field) => {
    if (!field) return null;
    const { path, value, json } = field;
    if (path === 'metadata.finalizers') return textStart([value].flat().join(', '), LONGEST_VALUE);
    if (isSecret(object)) return letterOf(json);
    if (typeof value === 'number' || typeof value === 'boolean') return json;
    const shown = showValues ? json : letterOf(json);
    return shown.length > LONGEST_VALUE ? `${textStart(shown, LONGEST_VALUE)}…` : shown;
  };
}

export function shownFields(atStake: NonNullable<Suspicion['atStake']>, object: ObjectRef, showValues: boolean) {
  const show = valuesOf(object, showValues);
  return atStake.slice(0, MOST_FIELDS).map(({ path, values }) => ({
    path,
    values: values.slice(0, MOST_VALUES).map(({ event, field }) => ({ event, value: show(field) })),
  }));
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
      changes: changes
        .slice(0, MOST_CHANGES)
        .map((one) => ({ path: pathOfChange(one), from: show(one.from), to: show(one.to) })),
      ...(changes.length > MOST_CHANGES && { omittedChanges: changes.length - MOST_CHANGES }),
    });
  }
  return changed;
}
