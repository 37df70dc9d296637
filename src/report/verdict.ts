import { distinctBy, groupBy } from '../audit/collections.js';
import { objectKey } from '../audit/object.js';
import type { Assessment } from '../findings/assess.js';
import { byGravity } from '../findings/incidents.js';
import { count, digits, listed } from '../text/counts.js';
import { GAP_WORDING } from './gaps.js';
import { describeOutcome } from './outcome.js';
import type { Coverage, CoverageNote, FailedWrites } from './types.js';

const BLIND_SPOTS: Partial<Record<CoverageNote['id'], string>> = {
  'no-reads': 'has no reads',
  'no-bodies': 'has no Service bodies',
  'no-object-bodies': 'lacks the bodies of updates',
  'no-messages': 'lacks error messages',
  'short-log': 'is very short',
};

export interface Totals {
  shown: readonly Assessment[];
  refusedWrites: number;
  /** Refused writes that were not seen to succeed and fit no rule. */
  unresolved: number;
  /** Findings that a filter or an ignore left out. */
  hidden: number;
  /** Whether the user asked about a pasted error, which narrows the findings as a filter does. */
  aboutErrors: boolean;
  failedWrites: readonly FailedWrites[];
}

/** "5 objects were not written, and 3 exist though a create failed". Each counts once, by its worst finding. */
function describeLosses(shown: readonly Assessment[]): string {
  const worst = distinctBy(shown.toSorted(byGravity), ({ object }) => objectKey(object));
  const kinds = groupBy(worst, (one) => describeOutcome(one, { several: true, anyWrite: true }));
  const parts = [...kinds.values()].map(([one, ...more], at) => {
    const number = at === 0 ? count(more.length + 1, 'object') : digits(more.length + 1);
    return `${number} ${describeOutcome(one, { several: more.length > 0, anyWrite: true })}`;
  });
  return listed(parts, Infinity);
}

/** A sentence with a space before it, or nothing. */
export function describeFailedWrites(failedWrites: readonly FailedWrites[]): string {
  const requests = failedWrites.reduce((sum, row) => sum + row.requests, 0);
  const clients = listed([...new Set(failedWrites.map(({ client }) => client.label))], 2);
  if (requests === 0) return '';
  return ` ${count(requests, 'request')} by ${clients} failed for other reasons and ${requests > 1 ? 'were' : 'was'} not seen to succeed.`;
}

/** The sentence or two that every report opens with. No findings in a blind log must not read as good health. */
export function verdictOf(totals: Totals, coverage: Coverage): string {
  const { shown, refusedWrites, unresolved, hidden, aboutErrors, failedWrites } = totals;
  const missing = Object.entries(GAP_WORDING).filter(([kind]) => coverage.gaps?.some((gap) => gap.kind === kind));
  const partial = missing.length > 0 ? `This log is partial: ${listed(missing.map(([, { brief }]) => brief))}. ` : '';
  // Most logs lack bodies, which takes nothing from a finding that was made without them.
  const blind = coverage.notes.filter(({ id, blind }) => blind && (shown.length === 0 || id !== 'no-object-bodies'));
  const spots = blind.flatMap(({ id }) => BLIND_SPOTS[id] ?? []);
  if (coverage.skipped.length > 0 && missing.length === 0) spots.push('has damaged lines');
  const blindSpots = listed(spots, Infinity);
  const left = aboutErrors
    ? `${count(hidden, 'other finding is', 'other findings are')} left out`
    : `${count(hidden, 'finding is', 'findings are')} left out by filters or ignores`;
  const leftOut = hidden > 0 ? ` ${left}.` : '';
  const other = describeFailedWrites(failedWrites);
  if (shown.length > 0)
    return `${partial}${describeLosses(shown)}.${other}${blindSpots && ` This log ${blindSpots}.`}${leftOut}`;
  const opening =
    hidden > 0
      ? 'No findings to show'
      : `No ${other ? 'race' : 'lost writes'} found among ${count(refusedWrites, 'refused write')}`;
  const limit = blindSpots
    ? `, but this log ${blindSpots}, so it cannot rule ${other ? 'one' : 'them'} out`
    : partial && `, but the log cannot rule ${other ? 'one' : 'them'} out`;
  const open =
    hidden === 0 && unresolved > 0 && !partial
      ? ` ${count(unresolved, 'refused write was', 'refused writes were')} not seen to succeed, but no rule fits.`
      : '';
  return `${partial}${opening}${limit}.${open}${leftOut}${other}`;
}
