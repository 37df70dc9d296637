import { type AuditEvent, succeeded } from '../audit/event.js';
import { programOf } from '../audit/programs.js';
import type { Episode } from '../history/episode.js';
import { CACHE_LAG, follows } from '../history/order.js';
import { MILLISECOND, SECOND } from '../text/time.js';
import { onRefusal } from './shared/on-refusal.js';

/** The last refusals, as far back as they carry the same version. */
function triesAtLastVersion({ streak, last }: Episode): AuditEvent[] {
  const tries = streak.slice(streak.findLastIndex((refusal) => refusal.resourceVersion !== last.resourceVersion) + 1);
  return tries[0] && follows(last, tries[0]) ? tries : [];
}

/** With no versions in the log, all that can show is a run of updates with no read between them. */
function neverReread(episode: Episode): boolean {
  const { refusals, since, last } = episode;
  return last.verb === 'update' && refusals.length >= 3 && !since.some(succeeded);
}

/** A controller reads from a cache, and is queued again after 5 ms, 10 ms, 20 ms and so on until that has caught up. */
function looksLikeCacheLag({ last, client, history }: Episode, tries: AuditEvent[]): boolean {
  const lasted = last.start - (tries[0]?.start ?? 0);
  if (last.subresource === 'status') return lasted < SECOND;
  if (tries.length === 2 && lasted < 100 * MILLISECOND) return true;
  return lasted < CACHE_LAG && programOf(client) === 'client-go' && !history.wasReadBy(client);
}

export const staleRetry = onRefusal({
  id: 'stale-retry',
  title: 'An update was retried with the same stale resourceVersion',
  fix: 'Read the object again inside the retry loop, make the change on that copy, and send it with the resourceVersion that it came with.',
  advice: {
    'client-go':
      'This client is client-go: put the Get and the change inside the function that is passed to retry.RetryOnConflict.',
    fabric8: 'This client is fabric8: use edit(), which reads before it writes, and retry that.',
    python:
      'This client is Python: call read_namespaced_* before each replace, and change and send the object that it returns.',
    kubectl:
      'With kubectl, the file is out of date: start from a fresh "kubectl get -o yaml", edit that, and send it to "kubectl replace" with its resourceVersion.',
  },
  contended: 'object',
  needs: { failures: { 'stale-version': { screen: 'not-landed' } } },
  judge(episode) {
    const { last } = episode;
    if (last.verb === 'delete' || episode.landing) return undefined;
    const version = last.resourceVersion;
    const refusals = triesAtLastVersion(episode);
    if (!refusals[0] || (version === '' && !neverReread(episode))) return undefined;
    const cacheLag = looksLikeCacheLag(episode, refusals);
    const reread = episode.reaction.some((event) => event.verb === 'get' && succeeded(event));
    return {
      confidence: version === '' || cacheLag || reread ? 'possible' : 'confirmed',
      outcome: 'lost',
      writes: refusals,
      note: version ? `sends stale version ${version}` : 'sent without a fresh read',
      restsOn: { loop: true, withoutReads: version ? undefined : 'nothing' },
      facts: { version, cacheLag, reread },
    };
  },
  explain: ({ version, cacheLag, reread }, { who, times, show }) => ({
    because: `retried ${version ? 'with the same stale resourceVersion' : 'without a fresh read'}`,
    explanation:
      `${who} got 409 Conflict${times}, each time ${version ? `with resourceVersion ${version}` : 'without reading the object again'}. ` +
      'The object had changed since the client read it, so the same request can never succeed.',
    cause: 'The retry loop sends the same copy of the object again, and does not read a fresh one.',
    caveats: [
      version === '' && 'The log does not hold the versions that were sent, and reads from a cache are never logged.',
      cacheLag && 'A client whose cache lags looks the same for a moment, and may then have found nothing to change.',
      reread && 'It read the object afterwards, and may have found nothing left to change.',
    ],
    now: {
      text: 'Make the change again on a fresh copy, so that what was written since stays:',
      command: show,
    },
  }),
});
