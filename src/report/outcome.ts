import { describeObject } from '../audit/kinds.js';
import type { Assessment } from '../findings/assess.js';

interface Phrasing {
  several?: boolean;
  /** Says "written" for both a create and an update. */
  anyWrite?: boolean;
}

/** "was not created", or for several objects "were not created" */
export function describeOutcome(assessment: Assessment, { several, anyWrite }: Phrasing = {}): string {
  const { outcome, confidence, lead, rule } = assessment;
  const was = several ? 'were' : 'was';
  const unsure = outcome === 'unknown' || (outcome === 'lost' && confidence === 'possible');
  if (rule.headline) return unsure ? `may have been ${rule.headline}` : `${was} ${rule.headline}`;
  const written = anyWrite || lead.creating === undefined ? 'written' : lead.creating ? 'created' : 'updated';
  if (lead.outcome !== 'exists') {
    if (unsure) return `may not have been ${written}`;
    return outcome === 'lost' ? `${was} not ${written}` : `${was} ${written} late`;
  }
  const exists = `${unsure ? 'seem' : 'exist'}${several ? '' : 's'}${unsure ? ' to exist' : ''}`;
  if (anyWrite) return `${exists} though a create failed`;
  return `${exists}, but ${several ? 'creates' : 'a create'} failed`;
}

export function titleOf(assessment: Assessment): string {
  return `${describeObject(assessment.object)} ${describeOutcome(assessment)}`;
}
