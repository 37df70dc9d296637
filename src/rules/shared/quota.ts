/** What the two rules about quota admission share. */
import type { AuditEvent } from '../../audit/event.js';
import type { Failure } from '../../audit/failure.js';
import { describeObject } from '../../audit/kinds.js';
import { inCluster, type ObjectRef } from '../../audit/object.js';
import type { Episode } from '../../history/episode.js';
import type { Log } from '../../history/log.js';
import type { Context, Needs } from '../../plan/needs.js';
import { count } from '../../text/counts.js';
import type { Proof } from './rule.js';
import { proof } from './wording.js';

const CONTEXT: Context[] = ['server-requests', 'next-steps', 'quota-rivals'];

export const QUOTA_NEEDS: Needs = {
  failures: {
    'quota-conflict': { screen: 'not-landed', context: CONTEXT },
    'stale-version': { screen: 'unexplained-patch', context: CONTEXT },
  },
};

/** The quota that refused a write, and how often the API server itself lost on it meanwhile. */
interface Quota {
  object: ObjectRef | undefined;
  firstConflict: AuditEvent | undefined;
  conflicts: number;
}

/**
 * Before 1.24 no message says so. But only quota admission can answer Conflict for an object that is not there, and
 * where nothing shows whether it is, the server's own conflicts on the quota do.
 */
export function lostOnQuota(episode: Episode, log: Log): boolean {
  const { cause, failure, history, last } = episode;
  if (cause === 'quota-conflict') return true;
  if (failure.messageLogged || last.verb !== 'patch' || last.subresource !== '') return false;
  return (
    episode.creating || (history.presenceAt(last) === 'unknown' && log.context.quotaConflictsDuring(last).count > 0)
  );
}

/** Of an apply to an object that the log never shows. An update seldom changes what a quota counts. */
export function createsOnQuota({ creating, last, history }: Episode): boolean {
  return creating || (last.apply && history.presenceAt(last) === 'unknown');
}

function quotaObject({ resource, name }: NonNullable<Failure['quota']>, { cluster, namespace }: ObjectRef): ObjectRef {
  const wide = resource === 'clusterresourcequotas';
  return inCluster(cluster, {
    group: wide ? 'quota.openshift.io' : '',
    resource,
    namespace: wide ? '' : namespace,
    name,
  });
}

export function quotaOf(episode: Episode, log: Log): Quota {
  const { quota } = episode.failure;
  const { first, count } = log.context.quotaConflictsDuring(episode.last);
  return { object: quota ? quotaObject(quota, episode.object) : first?.object, firstConflict: first, conflicts: count };
}

export function quotaProof({ firstConflict, conflicts }: Quota): Proof[] {
  return proof(
    firstConflict,
    'cause',
    `the server's own update of the usage fails${conflicts > 1 ? ` ${count(conflicts, 'time')}` : ''}`,
  );
}

export function describeQuota(episode: Episode, { object, conflicts }: Quota) {
  const { messageLogged, quotaGone } = episode.failure;
  const name = object ? describeObject(object) : "the namespace's ResourceQuota";
  const inferredFrom = [
    episode.creating && 'a Conflict on a new object',
    conflicts > 0 && "the apiserver's own conflicts on the quota at that moment",
  ];
  const race = quotaGone
    ? `${name} was deleted or replaced while the API server still charged writes to the old one. It refuses them`
    : `Writes that arrived together raced to update the usage of ${name}. The API server refuses the losers`;
  return {
    name: quotaGone ? `${name}, which had been deleted or replaced` : name,
    because: `409 Conflict on ${quotaGone ? 'the replaced ' : ''}${object ? `quota ${object.name}` : 'a quota'}`,
    caveat:
      !messageLogged &&
      `The server logged no message. The quota is inferred from ${inferredFrom.filter(Boolean).join(', and from ')}.`,
    cause: `${race} with 409 Conflict and writes nothing; it is up to the client to retry.`,
  };
}

export function quotaNote({ failure }: Episode): string {
  return failure.quotaGone ? 'is charged to a quota that is gone' : 'loses the race on the quota';
}
