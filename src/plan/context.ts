/** The rows around a failed write that are not on its object. */
import { computedOnce, isWithin, joinedSpans, type Span } from '../audit/collections.js';
import { SERVER_USERS } from '../audit/components.js';
import { LONGEST_REQUEST, NEEDED, NEXT_STEPS, SKEW } from '../audit/timing.js';
import type { Context } from './needs.js';
import { causeOf, has, hasAny, hashCollection, hashPair, hashText, type Row, Trait } from './row.js';
import type { OpenFailure } from './screens.js';

const SERVERS = SERVER_USERS.map(hashText);

export const wants = ({ needs }: OpenFailure, wanted: Context) =>
  needs.some(({ context }) => context?.includes(wanted));

function spansBy(failures: OpenFailure[], keyOf: (row: Row) => number, spanOf: (row: Row) => Span) {
  const spans = new Map<number, Span[]>();
  for (const { row } of failures) computedOnce(spans, keyOf(row), () => []).push(spanOf(row));
  return new Map(Array.from(spans, ([key, own]) => [key, joinedSpans(own)]));
}

const hashSender = (row: Row) => hashPair(hashCollection(row), row.client);

const [ACCOUNTS, DEFINITIONS] = [
  hashText('serviceaccounts'),
  hashText('customresourcedefinitions.apiextensions.k8s.io'),
];

/** These two are equal for a failed write and for what it may have needed. A CRD is named after its resource. */
const hashNeed = (row: Row) =>
  causeOf(row) === 'not-found' ? hashPair(DEFINITIONS, row.resource) : hashPair(ACCOUNTS, row.namespace);
const hashNeeded = (row: Row) => hashPair(row.resource, row.resource === DEFINITIONS ? row.name : row.namespace);

/** `received` says whether the log can show a request that was never answered. */
export function contextOf(open: OpenFailure[], window: number, received: boolean) {
  // Rules look around the last of a run of refusals.
  const wanting = (context: Context) => open.filter((failure) => !failure.repeated && wants(failure, context));
  const steps = spansBy(
    wanting('next-steps'),
    ({ client }) => client,
    ({ start, end }) => [start, end + NEXT_STEPS],
  );
  const server = joinedSpans(wanting('server-requests').map(({ row }) => [row.start - SKEW, row.end + 2 * SKEW]));
  const needed = spansBy(
    open.filter((failure) => wants(failure, 'prerequisites')),
    hashNeed,
    ({ start, end }) => [start - NEEDED.before, end + NEEDED.after + LONGEST_REQUEST],
  );
  // A later write that has no answer may have landed. The answers show which have none.
  const later = spansBy(received ? open.filter(({ needs }) => needs.length > 0) : [], hashSender, ({ start, end }) => [
    start,
    end + window + LONGEST_REQUEST,
  ]);
  return {
    /** No row of the context ends at any other time. */
    spans: joinedSpans([server, ...steps.values(), ...needed.values(), ...later.values()].flat()),
    has(row: Row): boolean {
      if (has(row, Trait.routine))
        return has(row, Trait.failedWrite) && SERVERS.includes(row.user) && isWithin(server, row.end);
      return (
        (has(row, Trait.answered) && isWithin(steps.get(row.client), row.end)) ||
        (has(row, Trait.mayCreate) && isWithin(needed.get(hashNeeded(row)), row.end)) ||
        (hasAny(row, Trait.pending | Trait.write) && isWithin(later.get(hashSender(row)), row.end))
      );
    },
  };
}
