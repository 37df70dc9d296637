/** Which names a log has. A name counts as absent only where the whole log was searched for it. */

import { computedOnce } from '../../audit/collections.js';
import { createdObject } from '../../audit/event.js';
import { inCluster } from '../../audit/object.js';
import { MOST_NAMES } from '../../audit/survey.js';
import type { ExaminedLog } from '../../report/examined-log.js';
import { accountNamespaceOf, type NamesInLog } from './fault-index.js';

/** A survey's list stops at `MOST_NAMES`, of which the empty name may have been one. */
const isFull = (names: readonly string[]) => names.length >= MOST_NAMES - 1;

/** `wasSought` says whether every request on an object of that name was fetched. */
export function namesIn(examination: ExaminedLog, wasSought: (name: string) => boolean): NamesInLog {
  const { log, assessments, coverage, unmask, redactor } = examination;
  const { users, namespaces, slices } = coverage.survey;
  // A query's result lists the users and namespaces of its whole log. An evidence file does not.
  const listed = slices.length === 0 || slices.some((slice) => slice.users.length > 0);
  const related = assessments.flatMap(({ lead }) => lead.related ?? []);
  const seen = {
    user: new Set(users),
    namespace: new Set([...namespaces, ...users.map(accountNamespaceOf)]),
    name: new Set([...log.events, ...assessments, ...related].map(({ object }) => unmask(object).name)),
  };
  const whole = { user: listed && !isFull(users), namespace: listed && !isFull(namespaces) };
  const created = new Map<string, boolean>();
  const isCreated = (namespace: string) =>
    [...coverage.extents.keys()].some((cluster) =>
      log.context.namespaces
        .changesAround(inCluster(cluster, { group: '', resource: '', namespace, name: '' }))
        .some(createdObject),
    );
  return {
    lacks: (kind, name) => !seen[kind].has(name) && (kind === 'name' ? wasSought(name) : whole[kind]),
    createsNamespace: (name) => computedOnce(created, name, () => isCreated(redactor?.name(name) ?? name)),
  };
}
