import type { AuditEvent } from '../audit/event.js';
import { isPort } from '../audit/failure.js';
import { describeObject, shellWord } from '../audit/kinds.js';
import { type ObjectRef, sameObject } from '../audit/object.js';
import type { Episode } from '../history/episode.js';
import { type Leak, leakBefore } from '../history/leaks.js';
import type { Log } from '../history/log.js';
import { LONGEST_LEAK } from '../history/port-ledger.js';
import { sendAgain } from './shared/advice.js';
import { type OfEpisode, onRefusal } from './shared/on-refusal.js';
import { holdingOf, lateWrite, PORT_NEEDS, portOf } from './shared/ports.js';
import { retried } from './shared/retries.js';
import type { Confidence, LastWrite, Phrases, Story } from './shared/rule.js';
import { between, codeOf, outcomeOf, proof, recovery, recoveryProof, related } from './shared/wording.js';

interface Release {
  service: ObjectRef;
  givenUp: AuditEvent;
  keeper: string;
  confidence: Confidence;
  finalizerRemoved?: AuditEvent | undefined;
}

type OfRelease = { episode: Episode; release: Release; shown: boolean };
type OfLeak = { episode: Episode; leak: Leak };

const FINALIZER = 'a finalizer still kept that Service, and its port with it';

function releaseBefore(episode: Episode, log: Log): Release | undefined {
  const holding = holdingOf(episode, log);
  if (holding) {
    const { service, givenUp, finalizer } = holding.tenure;
    if (holding.heldBy === 'service' || !givenUp) return undefined;
    return holding.heldBy === 'finalizer'
      ? { service, givenUp, keeper: FINALIZER, confidence: 'confirmed', finalizerRemoved: finalizer?.removed }
      : {
          service,
          givenUp,
          keeper: givenUp.body?.stripped
            ? 'a finalizer or the API server still held it'
            : 'the API server had not released it',
          confidence: 'likely',
        };
  }
  // Without bodies, all that shows is that this same Service was deleted just before.
  const { history, last, object } = episode;
  const deleted = !history.winnerOver(last) && history.endingBefore(last);
  if (!deleted || deleted.body?.held || last.start - deleted.end > LONGEST_LEAK) return undefined;
  // The old Service could be put back, so what it had held was free.
  if ((episode.retry && last.body?.asked) || episode.rollback?.write.verb === 'create') return undefined;
  return {
    service: object,
    givenUp: deleted,
    keeper: 'a finalizer or the API server may still have held it',
    confidence: 'possible',
  };
}

function afterRelease(episode: Episode, log: Log): OfEpisode<OfRelease> | undefined {
  const release = releaseBefore(episode, log);
  if (!release) return undefined;
  const { service, givenUp, confidence, finalizerRemoved } = release;
  const shown = confidence !== 'possible';
  return {
    confidence,
    outcome: outcomeOf(episode),
    note: `${episode.failure.claim ?? 'the IP'} is not free yet`,
    proof: [
      ...proof(
        givenUp,
        'cause',
        shown ? `${service.name} gives up ${episode.failure.claim}` : `${service.name} is deleted`,
      ),
      ...proof(finalizerRemoved, 'context', 'the last finalizer goes'),
      ...recoveryProof(episode),
    ],
    related: shown ? [{ role: 'port-holder', object: service }] : [],
    facts: { episode, release, shown },
  };
}

function releaseStory({ episode, release, shown }: OfRelease, { who, times, check }: Phrases): Story {
  const { service, givenUp, keeper, confidence, finalizerRemoved } = release;
  const port = portOf(episode);
  const how = givenUp.verb.startsWith('delete')
    ? 'the deletion'
    : `${givenUp.verb === 'update' ? 'an' : 'a'} ${givenUp.verb}`;
  const held = between(givenUp, episode.last);
  const freed = finalizerRemoved ? ` The finalizer went ${between(givenUp, finalizerRemoved)} after the delete.` : '';
  return {
    because: `${port} ${shown ? 'was given up but not' : 'may not have been'} released`,
    explanation:
      `${who} got ${codeOf(episode)} "already allocated"${times} for ${port}. ` +
      (shown
        ? `No other live Service wanted it: it had been given up ${held} before ${times ? 'the last try' : 'that'}, by ${how} of ${describeObject(service)}, but ${keeper}.`
        : `This Service had been deleted ${held} before ${times ? 'the last try' : 'that'}, and ${keeper}.`) +
      `${freed}${recovery(episode)}`,
    cause: `${describeObject(service)} was ${givenUp.verb.startsWith('delete') ? 'deleted' : 'changed'}, and ${port} was still refused ${held} later, when ${keeper}.`,
    caveats: [
      !shown && 'No Service body shows which port the deleted Service had, so another Service may hold this one.',
      confidence === 'likely' &&
        "That the server held it is inferred from there being no other holder in the log; one may be in another apiserver's.",
    ],
    fix: retried(episode)
      ? 'The client retried while the port was still held. Wait until the old Service is gone, allow more tries and a longer backoff, or change the Service in place and keep its port.'
      : undefined,
    now:
      outcomeOf(episode) === 'recovered'
        ? lateWrite(check)
        : {
            text: `${finalizerRemoved ? 'The finalizer has gone, so' : 'Once the port is free (a leaked one takes up to nine minutes),'} ${sendAgain(episode.last)}, then check:`,
            command: check,
          },
  };
}

function afterLeak(episode: Episode, log: Log): OfEpisode<OfLeak> | undefined {
  const leak = leakBefore(episode.last, log);
  if (!leak) return undefined;
  const { made, refused } = leak;
  return {
    confidence: refused.body?.asked ? 'confirmed' : sameObject(refused.object, episode.object) ? 'likely' : 'possible',
    outcome: outcomeOf(episode),
    note: `${made.object.name} has leaked`,
    proof: [
      ...proof(refused, 'cause', 'is refused after the address was taken'),
      ...proof(made, 'cause', `takes ${made.object.name}, and keeps it`),
      ...recoveryProof(episode),
    ],
    related: related('port-holder', made.object),
    facts: { episode, leak },
  };
}

function leakStory({ episode, leak: { made, refused } }: OfLeak, { who, times, check }: Phrases): Story {
  const address = portOf(episode);
  const origin = `The API server made its IPAddress during a create of ${describeObject(refused.object)}, refused that create, and did not delete the IPAddress.`;
  return {
    because: `${address} leaked from a refused create`,
    explanation: `${who} got ${codeOf(episode)} "already allocated"${times} for ${address}, which no stored Service is seen to have. ${origin}${recovery(episode)}`,
    cause: origin,
    caveats: [
      !refused.body?.asked &&
        'No body shows what the refused create asked for, so only the times link it to the IPAddress.',
    ],
    fix: 'Correct what the first create was refused for, since each such try can leak the address again. Or leave clusterIP unset.',
    now:
      outcomeOf(episode) === 'recovered'
        ? lateWrite(check)
        : {
            text: `Find in the client's log why the first create was refused, and correct that. Wait until the server's repair loop has removed the IPAddress, and ${sendAgain(episode.last)}. See whether it is still there:`,
            command: `kubectl get ipaddress ${shellWord(made.object.name)}`,
          },
  };
}

/** A cluster IP may have leaked with no delete to wait for. */
const forPorts =
  (advice: string) =>
  ({ write }: LastWrite) =>
    isPort(write.failure?.claim ?? '') ? advice : undefined;

export const portNotReleased = onRefusal({
  id: 'port-not-released',
  title: 'A port that had been given up was not free yet',
  fix:
    'Do not expect a port to be free when a delete or patch returns. Wait until the old Service is gone, retry ' +
    '"already allocated" with backoff, or change the Service in place and keep its port.',
  advice: {
    kubectl: forPorts(
      'With kubectl, run "kubectl wait --for=delete" before the apply, and avoid "apply --force" and "replace --force".',
    ),
    helm: forPorts('With Helm, pass --wait to "helm uninstall" before installing again.'),
  },
  contended: 'port',
  needs: PORT_NEEDS,
  judge: (episode, log): OfEpisode<OfLeak | OfRelease> | undefined =>
    afterLeak(episode, log) ?? afterRelease(episode, log),
  explain: (facts, phrases) => ('leak' in facts ? leakStory(facts, phrases) : releaseStory(facts, phrases)),
});
