import { isCreate, succeeded, wrote } from '../audit/event.js';
import { sendAgain } from './shared/advice.js';
import { onRefusal } from './shared/on-refusal.js';
import { retried } from './shared/retries.js';
import { between, fromSilence, proof, recovery, recoveryProof, rerun } from './shared/wording.js';

export const createDuringDelete = onRefusal({
  id: 'create-during-delete',
  title: 'An object that was being deleted was taken for existing',
  fix:
    'After a delete, wait until a get returns 404 before creating again. On AlreadyExists, look at the deletionTimestamp ' +
    'of the object that is there.',
  advice: {
    kubectl:
      'With kubectl, do not pass --wait=false to the delete, or run "kubectl wait --for=delete" before the create.',
    helm: 'With Helm, pass --wait to "helm uninstall" before installing again.',
    'client-go': 'This client is client-go, where apierrors.IsAlreadyExists is true for a terminating object too.',
  },
  contended: 'object',
  needs: { failures: { 'being-deleted': {}, 'already-exists': { screen: 'after-delete' } } },
  judge(episode, log) {
    const { history, last, first, landing } = episode;
    const deletion = history.endingBefore(first);
    const said = episode.cause === 'being-deleted';
    const inferred =
      episode.cause === 'already-exists' &&
      !history.winnerOver(last) &&
      history.sightingBefore(last)?.presence !== 'absent' &&
      deletion;
    if (!isCreate(last) || !(said || inferred)) return undefined;
    // It waited and created it, or went on to the new object that someone else had made.
    const own = landing && history.writeAfter(landing, episode.client);
    if (own || (landing && episode.reaction.some((event) => succeeded(event) && event.end >= landing.end)))
      return undefined;
    if (episode.retry?.failure?.cause === 'already-exists' || episode.retry?.failure?.cause === 'being-deleted')
      return undefined;
    const step = episode.reaction.find(wrote);
    // A server that logs messages nearly always says when the object is being deleted. And a delete long ago may have
    // been a dry run, which shows only in its body.
    const longAgo = deletion !== undefined && first.start - deletion.end > log.window;
    const doubtful = !said && (episode.failure.messageLogged || longAgo) && !deletion?.body?.terminating;
    return {
      confidence: doubtful ? 'possible' : step && said ? 'confirmed' : said ? fromSilence(episode) : 'likely',
      outcome: landing ? 'recovered' : 'lost',
      note: 'meets the dying object',
      proof: [
        ...proof(deletion, 'cause', 'accepted, but not finished'),
        ...proof(step, 'wrong-step', 'writes to the dying object'),
        ...recoveryProof(episode),
      ],
      facts: { episode, deletion, step, said },
    };
  },
  explain: ({ episode, deletion, step, said }, { who, what, times, check }) => ({
    because: 'AlreadyExists came from a terminating object',
    explanation:
      `${who} got 409 AlreadyExists${times} from an object that was being deleted${deletion ? ` (${between(deletion, episode.first)} after its delete)` : ''}` +
      `${step ? ', wrote to that one,' : ''} and ${retried(episode) ? 'sent its last try before that one was gone' : 'never created it again'}. Whatever the old object holds goes with it.${recovery(episode)}`,
    cause: `A delete returns before the object is gone. ${what} was still terminating when it was created again.`,
    caveats: [!said && 'No message says that the object was terminating; that is inferred from the delete before it.'],
    fix: retried(episode)
      ? 'The delete outlasted the tries. Wait until a get returns 404 before creating again, or allow more tries and a longer backoff.'
      : undefined,
    now: episode.landing
      ? rerun(episode, check)
      : { text: `Wait until the old object is gone and ${sendAgain(episode.last)}, then check:`, command: check },
  }),
});
