import { sameClient, shortName } from '../audit/client.js';
import { groupsOf } from '../audit/collections.js';
import { isKubernetesComponent } from '../audit/components.js';
import { type AuditEvent, deletedObject, succeeded } from '../audit/event.js';
import { NEXT_STEPS } from '../audit/timing.js';
import type { Episode } from '../history/episode.js';
import { pathOfChange } from '../history/fields.js';
import { type RefusedChanges, refusedChangesOf } from '../history/refused-changes.js';
import { listed } from '../text/counts.js';
import { isRetried } from './shared/retries.js';
import type { Rule, Suspicion, Writes } from './shared/rule.js';
import { proof } from './shared/wording.js';

/** Before Leases, leaders were elected in this annotation of a ConfigMap or an Endpoints. */
const LEADER = 'metadata.annotations["control-plane.alpha.kubernetes.io/leader"]';

/** Each is compared with every later state, so only the last few on one object are judged. */
const MOST_JUDGED = 20;

export interface Facts {
  last: AuditEvent;
  winner: AuditEvent;
  paths: string[];
  stopped: boolean;
  ranOut: boolean;
}

function isLastUpdate({ cause, last, client, history, resumed }: Episode): boolean {
  if (cause !== 'stale-version' || last.verb === 'delete' || last.subresource !== '') return false;
  return !resumed && !isKubernetesComponent(client) && !history.writeAfter(last);
}

/** A controller whose cache lacks its own last write sends that again, perhaps with a newer time or count in it. */
function stillWanted({ client, stopped }: Episode, { missing, since }: RefusedChanges) {
  const own = stopped ? [] : since.filter(({ event }) => sameClient(event.client, client));
  const written = new Set(own.flatMap(({ changes }) => changes.map(({ key }) => key)));
  return missing.filter(({ key }) => key !== LEADER && !written.has(key));
}

/** The object was deleted before a retry was due, or the write was one step of a deletion that went through. */
function wentAway({ history, last, stopped }: Episode, { base }: RefusedChanges): boolean {
  if (base.body?.terminating) return history.goneAfter(last) !== undefined;
  const inTime = ({ start }: AuditEvent) => start > base.start && start - last.end <= NEXT_STEPS;
  return !stopped && history.events.some((event) => deletedObject(event) && inTime(event));
}

/** A new version shows a new read, even from a cache. A read after the last try may have found nothing to do. */
function ranOutOfTries({ streak, last, reaction }: Episode): boolean {
  const readAgain = streak.some(({ resourceVersion }) => resourceVersion !== last.resourceVersion);
  return readAgain && isRetried(streak) && !reaction.some((event) => event.verb === 'get' && succeeded(event));
}

function suspicionOf(episode: Episode): Suspicion<Facts> | undefined {
  const { history, last, stopped } = episode;
  const refused = refusedChangesOf(last, history);
  const changes = refused ? stillWanted(episode, refused) : [];
  if (!refused || changes.length === 0 || wentAway(episode, refused)) return undefined;
  const { base, winner } = refused;
  const ranOut = ranOutOfTries(episode);
  return {
    history,
    writes: episode.streak as Writes,
    note: 'has a stale version',
    confidence: stopped ? 'confirmed' : ranOut ? 'likely' : 'possible',
    outcome: 'lost',
    restsOn: { silenceAfter: last, nothingSince: base, routine: true },
    creating: false,
    atStake: changes.map((change) => ({
      path: pathOfChange(change),
      values: [{ event: last, field: change.to }],
    })),
    proof: [
      ...proof(base, 'context', 'has the version that the refused write names'),
      ...proof(winner, 'winner', 'gets in first'),
      ...proof(episode.reaction.find(succeeded), 'context', 'goes on without the change'),
    ],
    facts: { last, winner, paths: changes.map(pathOfChange), stopped, ranOut },
  };
}

export const updateAbandoned: Rule<'update-abandoned', Facts> = {
  id: 'update-abandoned',
  title: 'An update got a Conflict, and its change was never made',
  fix: 'On a Conflict, read the object again, make the change on that copy, and send it with the resourceVersion that it came with. Report an error when the tries run out.',
  advice: {
    'client-go': ({ retried }) =>
      retried
        ? 'This client is client-go: give retry.RetryOnConflict a wait.Backoff with more Steps, or requeue.'
        : 'This client is client-go: put the Get and the change inside retry.RetryOnConflict, or return the error so that it is queued again.',
    fabric8: 'This client is fabric8: use edit(), which reads before it writes, and retry that.',
    kubectl:
      'kubectl exits 1 on a Conflict, so a script must check that, and start again from a fresh "kubectl get -o yaml" with its resourceVersion.',
  },
  contended: 'object',
  needs: { failures: { 'stale-version': { screen: 'not-landed' } }, candidates: [{ kind: 'abandoned' }] },
  find: (log) =>
    groupsOf(log.episodes.filter(isLastUpdate), ({ history }) => history)
      .flatMap((episodes) => episodes.sort((a, b) => a.last.start - b.last.start).slice(-MOST_JUDGED))
      .flatMap((episode) => suspicionOf(episode) ?? []),
  explain: ({ last, winner, paths, stopped, ranOut }, { who, what, times, show }) => ({
    because: ranOut ? 'it ran out of tries after 409 Conflict' : 'the change was not sent again after 409 Conflict',
    explanation:
      `${who} tried to change ${listed(paths, 2)} and got 409 Conflict${times}, ` +
      `because ${shortName(winner.client)}'s ${winner.verb}${winner.subresource && ` of the ${winner.subresource}`} had come first. ` +
      `It ${ranOut ? 'read the object again between its tries, and then stopped' : `did not send the ${last.verb} again`}. No later state has the change.`,
    cause: `${what} changed between a client's read and its write, so the server refused the write.`,
    caveats: [
      !stopped && !ranOut && 'A controller that looked again and no longer wanted the change leaves the same trace.',
    ],
    now: {
      text: 'If the change is still wanted, make it again on a fresh copy. First see what others have written since:',
      command: show,
    },
    fix: stopped
      ? 'Run it again when it fails with a Conflict, and do not go on as if the change had been made.'
      : ranOut
        ? 'The Conflicts outlasted the retries. Allow more tries and a longer backoff with jitter, keep the time from read to write short, and report an error when the tries run out.'
        : undefined,
  }),
};
