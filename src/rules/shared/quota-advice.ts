import { isCreate } from '../../audit/event.js';
import { isOlderThan } from '../../audit/programs.js';
import type { Episode } from '../../history/episode.js';
import { isHelmRelease } from './advice.js';
import { executorPrefix } from './packaged.js';
import { retried } from './retries.js';
import type { LastWrite, Rule } from './rule.js';

export const QUOTA_FIX = 'Tell 409s apart by Status.reason, and retry Conflict with backoff and jitter.';

/** Whoever runs a tool cannot change how it reads an answer. */
export function quotaFixFor(episode: Episode): string {
  if (episode.stopped) {
    return retried(episode)
      ? 'The Conflicts outlasted the tries, so run the tool again after a longer wait, and run fewer at once.'
      : 'A quota Conflict soon passes, so run the tool again when it fails with one.';
  }
  return retried(episode)
    ? 'The Conflicts outlasted the retries. Allow more tries and a longer backoff with jitter, send fewer writes to the namespace at once, and fail loudly when the tries run out.'
    : QUOTA_FIX;
}

function helmAdvice({ write, creating }: LastWrite): string {
  const wrap = 'put "helm upgrade --install" in a retry loop';
  if (isHelmRelease(write.object)) return `No version of Helm retries the write of its own release record: ${wrap}.`;
  if (!creating) return `No version of Helm retries an update: ${wrap}.`;
  if (isCreate(write) && isOlderThan(write.client, [3, 17]))
    return 'Helm retries this create from 3.17 on: upgrade it.';
  if (!isCreate(write) && write.failure?.quota?.resource === 'clusterresourcequotas') {
    return `With server-side apply, Helm does not retry a Conflict on a cluster quota: ${wrap}.`;
  }
  if (!isCreate(write) && isOlderThan(write.client, [4, 2, 4])) {
    return 'With server-side apply, Helm retries this create from 4.2.4 on: upgrade it.';
  }
  return `From 3.17 on, Helm tries such a create five times within moments, which a storm outlasts: ${wrap}.`;
}

/** A client that retried needs no telling how to recognise a Conflict. */
const byTries = (once: string, again?: string) => (sent: LastWrite) => (sent.retried ? again : once);

function pythonAdvice({ write, creating, retried }: LastWrite): string | undefined {
  if (retried) return undefined;
  const own =
    'This client is Python, where ApiException.reason is "Conflict" for both kinds: use json.loads(e.body)["reason"].';
  if (!creating || !isCreate(write)) return own;
  if (write.object.resource === 'persistentvolumeclaims' && write.object.name.startsWith('claim-')) {
    return `${own} KubeSpawner, which names claims so, takes any 409 on one for "already exists": stop the user's server and start it again.`;
  }
  return `${own} If it is Ansible's k8s module, repeat the task with "until", and keep "apply: true" on it, without which any 409 counts as a change.`;
}

export const QUOTA_ADVICE: Rule['advice'] = {
  python: pythonAdvice,
  helm: helmAdvice,
  kubectl: ({ write }) =>
    write.apply
      ? 'kubectl shows this as a field conflict, which it is not: --force-conflicts does not help.'
      : 'kubectl does not retry a create, so check its exit status.',
  terraform: 'The Terraform and OpenTofu provider does not retry. A lower -parallelism makes the race rarer.',
  kopf: byTries(
    'This client is kopf, which maps errors by code alone: read the reason from the Status, and raise TemporaryError on Conflict.',
    "This client is kopf: raise the handler's retries, timeout and backoff.",
  ),
  kr8s: byTries('This client is kr8s, which raises one ServerError for both kinds: test e.status["reason"].'),
  node: byTries('This client is Node.js: the reason is in the body of the error, not in its code.'),
  fabric8: ({ write, retried }) => {
    if (executorPrefix(write))
      return 'With Spark, a lower spark.kubernetes.allocation.batch.size makes the race rarer.';
    return retried
      ? undefined
      : 'This client is fabric8, whose createOrReplace takes any 409 for an existing object: test getStatus().getReason().';
  },
  java: byTries(
    'This client is Java, where ApiException.getCode() is 409 for both kinds: read the reason from getResponseBody().',
  ),
  flux: 'Flux tries again at its interval. A shorter spec.retryInterval on a Kustomization, or remediation retries on a HelmRelease, shorten the wait.',
  'argo-cd':
    'Argo CD tries an automatic sync five more times, and a manual one only if asked: set syncPolicy.retry in the Application.',
  'client-go': byTries(
    'This client is client-go: test apierrors.IsAlreadyExists, not the code, and wrap the write in retry.RetryOnConflict.',
    'This client is client-go, whose retry.DefaultRetry is over within moments: use a wait.Backoff with more Steps and a Factor above 1.',
  ),
  pulumi: byTries(
    'Pulumi does not retry a Conflict, and may show this one as a field conflict: run it again, or lower --parallel.',
    'With Pulumi, lower --parallel.',
  ),
  'argo-workflows': byTries(
    'Argo Workflows retries a ResourceQuota Conflict, but does not recognise one from a ClusterResourceQuota.',
  ),
};
