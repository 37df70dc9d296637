import { sameClient, shortName } from '../audit/client.js';
import { firstAfter } from '../audit/collections.js';
import { type AuditEvent, byTime, createdObject, isCreate } from '../audit/event.js';
import { describeObject, qualifiedResource } from '../audit/kinds.js';
import { inCluster, isNamespace, namespaceOf, type ObjectRef } from '../audit/object.js';
import { NEEDED } from '../audit/timing.js';
import type { Episode } from '../history/episode.js';
import type { Log } from '../history/log.js';
import { startOf } from '../history/order.js';
import { onRefusal } from './shared/on-refusal.js';
import { lastTry } from './shared/retries.js';
import { between, fromSilence, outcomeOf, proof, recovery, recoveryProof, related, rerun } from './shared/wording.js';

/** What the write lacked, or with no message what it may have. */
function neededBy({ object, failure, last }: Episode): ObjectRef[] {
  if (last.code === 403) {
    const account = { ...object, resource: 'serviceaccounts', name: failure.account ?? 'default' };
    return object.resource === 'pods' && object.group === '' ? [account] : [];
  }
  const definition = inCluster(object.cluster, {
    group: 'apiextensions.k8s.io',
    resource: 'customresourcedefinitions',
    namespace: '',
    name: qualifiedResource(object),
  });
  const either = { namespace: namespaceOf(object), type: definition };
  return failure.missing ? [either[failure.missing]] : Object.values(either);
}

function createNear(needed: ObjectRef, { last }: Episode, log: Log): AuditEvent | undefined {
  const creates = isNamespace(needed)
    ? log.namespaces.changesAround(last.object).filter(createdObject)
    : log.context.createsOf(needed);
  const create = creates[firstAfter(creates, last.end + NEEDED.after, startOf) - 1];
  return create && create.end >= last.start - NEEDED.before ? create : undefined;
}

const WAIT_FOR: Record<string, string> = {
  namespaces: 'Create the Namespace first, and what goes into it only once that has succeeded.',
  serviceaccounts:
    "Wait until a get of the ServiceAccount succeeds before creating the Pod. A new Namespace's default one is made a little after the Namespace.",
  customresourcedefinitions:
    'Create the CustomResourceDefinition first, and wait for its condition Established before writing objects of that type.',
};

export const createTooEarly = onRefusal({
  id: 'create-too-early',
  title: 'A create came just before something that it needed',
  fix: 'Wait for what the object needs before creating it, or retry the create with backoff.',
  advice: {
    kubectl:
      '"kubectl apply" sends objects in the order of its files and waits for none, so apply what is needed in a step of its own, followed by "kubectl wait".',
    terraform: 'With Terraform, order the two resources with depends_on.',
  },
  contended: 'object',
  needs: {
    failures: {
      'account-missing': { screen: 'turned-away', context: ['prerequisites'] },
      'not-found': { screen: 'turned-away', context: ['prerequisites'] },
      forbidden: { screen: 'turned-away-unexplained', context: ['prerequisites'] },
    },
  },
  judge(episode, log) {
    const { history, last, landing, failure } = episode;
    // A 404 for an object that is there at some time may answer a lagging cache's patch, and no apply.
    const straggles = last.code === 404 && !isCreate(last) && history.wasThere;
    if (!episode.creating || episode.existed || straggles) return undefined;
    if (landing ? !episode.repair : episode.retry) return undefined;
    const made = neededBy(episode)
      .flatMap((needed) => createNear(needed, episode, log) ?? [])
      .sort(byTime)
      .at(-1);
    if (!made) return undefined;
    // An operator goes on restoring its children for a while after their Namespace has gone.
    const deletion = log.namespaces.deletionFor(last);
    if (deletion && !episode.stopped && !sameClient(made.client, episode.client)) return undefined;
    const said = failure.account !== undefined || failure.missing !== undefined;
    // No 404 but these two answers a create.
    const sure = said || (last.code === 404 && isCreate(last));
    return {
      confidence: sure ? fromSilence(episode) : 'possible',
      outcome: outcomeOf(episode),
      note: `${describeObject(made.object)} is not there yet`,
      proof: [...proof(made, 'cause', 'makes what is needed'), ...recoveryProof(episode)],
      related: related('root-cause', made.object),
      facts: { episode, made, said },
    };
  },
  explain({ episode, made, said }, phrases) {
    const { who, times, check } = phrases;
    const { last } = episode;
    const needed = describeObject(made.object);
    const when =
      made.start >= last.start
        ? `${between(last, made)} later`
        : `only ${between(made, last)} earlier, and the server did not know of it yet`;
    return {
      because: `${needed} was not there yet`,
      explanation:
        `${who} got ${last.code}${times} because the server did not yet know ${needed}, and ${lastTry(episode, phrases, 'did not send the write again')}. ` +
        `${shortName(made.client)} created that ${when}.${recovery(episode)}`,
      cause: `${needed} and what needed it were written at about the same time, and nothing waited for it.`,
      caveats: [
        !said && 'The server logged no message. What was missing is inferred from its being created at that time.',
      ],
      fix: WAIT_FOR[made.object.resource],
      now: rerun(episode, check),
    };
  },
});
