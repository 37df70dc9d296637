import { groupBy } from '../../audit/collections.js';
import { MOST_NAMES } from '../../audit/survey.js';
import type { RecordFacts } from './surveyor.js';

/** What one Surveyor would have made of all the records. */
export function joinFacts(parts: readonly RecordFacts[]): RecordFacts {
  const all = <K extends Exclude<keyof RecordFacts, 'received'>>(key: K) =>
    parts.flatMap((part): unknown[] => part[key]) as RecordFacts[K];
  const logged = groupBy(all('logged'), ({ cluster, resource, verb }) => `${cluster} ${resource} ${verb}`);
  return {
    slices: all('slices'),
    activity: all('activity'),
    received: parts.some(({ received }) => received),
    logged: [...logged.values()].map((same) => ({
      ...same[0],
      successes: same.some(({ successes }) => successes),
      failures: same.some(({ failures }) => failures),
      requests: same.some(({ requests }) => requests),
      responses: same.some(({ responses }) => responses),
      bare: same.some(({ bare }) => bare),
    })),
    users: [...new Set(all('users'))].slice(0, MOST_NAMES),
    namespaces: [...new Set(all('namespaces'))].slice(0, MOST_NAMES),
  };
}
