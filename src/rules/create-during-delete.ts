import { type AuditEvent, isCreate, succeeded, wrote } from '../audit/event.js';
import { describeObject, getCommand } from '../audit/kinds.js';
import { namespaceOf } from '../audit/object.js';
import { programOf } from '../audit/programs.js';
import type { Episode } from '../history/episode.js';
import type { Log } from '../history/log.js';
import { isTurnedAway } from '../history/turned-away.js';
import { sendAgain } from './shared/advice.js';
import { type OfEpisode, onRefusal } from './shared/on-refusal.js';
import { retried } from './shared/retries.js';
import type { Phrases, Story } from './shared/rule.js';
import { between, fromSilence, proof, recovery, recoveryProof, related, rerun } from './shared/wording.js';

interface Facts {
  episode: Episode;
  deletion: AuditEvent | undefined;
  /** The client's write to the dying object or Namespace. */
  step: AuditEvent | undefined;
  /** Whether the server's message says that it is terminating. */
  said: boolean;
  repair?: AuditEvent | undefined;
}

function onDyingObject(episode: Episode, log: Log): OfEpisode<Facts> | undefined {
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
    note: 'the old object is still terminating',
    proof: [
      ...proof(deletion, 'cause', 'starts a deletion, which takes time'),
      ...proof(step, 'wrong-step', 'writes to the terminating object'),
      ...recoveryProof(episode),
    ],
    facts: { episode, deletion, step, said },
  };
}

function intoDyingNamespace(episode: Episode, { namespaces, window }: Log): OfEpisode<Facts> | undefined {
  const { history, first, last, landing } = episode;
  const deletion = namespaces.deletionFor(last);
  const said = episode.cause === 'namespace-terminating';
  const inferred = deletion && isCreate(last) && last.start - deletion.end <= window;
  const step = namespaces.writeSinceDeletion(first);
  // Any other client is taken for an operator that restores its children during a teardown.
  if (!(said || inferred) || !(episode.stopped || step)) return undefined;
  // Until the Namespace is made anew, whatever is seen there is the old object.
  const repair = history.createAfter(last.start) ?? (namespaces.creationFor(landing) && landing);
  if (repair && !episode.isRepair(repair)) return undefined;
  return {
    confidence: said ? fromSilence(episode) : 'possible',
    outcome: repair ? 'recovered' : 'lost',
    note: 'the Namespace is still terminating',
    proof: [
      ...proof(deletion, 'cause', 'starts a deletion, which takes time'),
      ...proof(step, 'context', 'goes on with the terminating Namespace'),
      ...proof(repair, 'recovery', 'makes it at last'),
    ],
    related: related('root-cause', namespaceOf(episode.object)),
    facts: { episode, deletion, step, said, repair },
  };
}

function objectStory({ episode, deletion, step, said }: Facts, { who, what, times, check }: Phrases): Story {
  return {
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
  };
}

function namespaceStory({ episode, deletion, said, repair }: Facts, { who, times, check }: Phrases): Story {
  const { first, last, client, object } = episode;
  const namespace = namespaceOf(object);
  const name = describeObject(namespace);
  return {
    because: `${name} was still being deleted`,
    explanation:
      `${who} got 403 Forbidden${times} because ${name} was being deleted${deletion ? ` (${between(deletion, first)} after its delete)` : ''}, ` +
      `and never made the object.${repair ? ` Someone else did, ${between(first, repair)} later.` : ''}`,
    cause: `A delete returns before a Namespace is gone. Until then ${name} can be read and patched as usual, but takes nothing new.`,
    caveats: [
      !said && 'The server logged no message. The cause is inferred from the delete of the Namespace before it.',
    ],
    fix: `After deleting a Namespace, wait until a get of it returns 404 before installing into it again, or give each run a Namespace of its own.${programOf(client) === 'helm' ? ' Helm does not wait for a Namespace that something else deleted.' : ''}`,
    now: repair
      ? { text: 'It was written later; check that its content is the intended one:', command: check }
      : {
          text: `If the install is still wanted, wait until the old Namespace is gone, create it anew, and ${sendAgain(last)}. See how it stands:`,
          command: getCommand(namespace),
        },
  };
}

export const createDuringDelete = onRefusal({
  id: 'create-during-delete',
  title: 'An object or a Namespace that was being deleted was taken for existing',
  fix:
    'After a delete, wait until a get returns 404 before creating again. On AlreadyExists, look at the deletionTimestamp ' +
    'of the object that is there.',
  advice: {
    kubectl:
      'With kubectl, do not pass --wait=false to the delete, or run "kubectl wait --for=delete" before the create.',
    helm: ({ write }) =>
      isTurnedAway(write) ? undefined : 'With Helm, pass --wait to "helm uninstall" before installing again.',
    'client-go': 'This client is client-go, where apierrors.IsAlreadyExists is true for a terminating object too.',
  },
  contended: 'object',
  needs: {
    failures: {
      'being-deleted': {},
      'already-exists': { screen: 'after-delete' },
      'namespace-terminating': { screen: 'install' },
      forbidden: { screen: 'turned-away-unexplained' },
    },
  },
  judge: (episode, log) => (isTurnedAway(episode.last) ? intoDyingNamespace : onDyingObject)(episode, log),
  explain: (facts, phrases) => (isTurnedAway(facts.episode.last) ? namespaceStory : objectStory)(facts, phrases),
});
