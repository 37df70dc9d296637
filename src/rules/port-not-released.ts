import type { AuditEvent } from '../audit/event.js';
import { describeObject } from '../audit/kinds.js';
import type { ObjectRef } from '../audit/object.js';
import type { Episode } from '../history/episode.js';
import type { Log } from '../history/log.js';
import { LONGEST_LEAK } from '../history/port-ledger.js';
import { sendAgain } from './shared/advice.js';
import { onRefusal } from './shared/on-refusal.js';
import { holdingOf, lateWrite, PORT_NEEDS, portOf } from './shared/ports.js';
import { retried } from './shared/retries.js';
import type { Confidence } from './shared/rule.js';
import { between, codeOf, outcomeOf, proof, recovery, recoveryProof } from './shared/wording.js';

interface Release {
  service: ObjectRef;
  givenUp: AuditEvent;
  keeper: string;
  confidence: Confidence;
  finalizerRemoved?: AuditEvent | undefined;
}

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
  if (episode.retry && last.body?.asked) return undefined;
  return {
    service: object,
    givenUp: deleted,
    keeper: 'a finalizer or the API server may still have held it',
    confidence: 'possible',
  };
}

export const portNotReleased = onRefusal({
  id: 'port-not-released',
  title: 'A port that had been given up was not free yet',
  fix:
    'Do not expect a port to be free when a delete or patch returns. Wait until the old Service is gone, retry ' +
    '"already allocated" with backoff, or change the Service in place and keep its port.',
  advice: {
    kubectl:
      'With kubectl, run "kubectl wait --for=delete" before the apply, and avoid "apply --force" and "replace --force".',
    helm: 'With Helm, pass --wait to "helm uninstall" before installing again.',
  },
  contended: 'port',
  needs: PORT_NEEDS,
  judge(episode, log) {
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
  },
  explain({ episode, release, shown }, { who, times, check }) {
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
          ? `No other live Service wanted it: it had been given up ${held} earlier, by ${how} of ${describeObject(service)}, but ${keeper}.`
          : `This Service had been deleted ${held} earlier, and ${keeper}.`) +
        `${freed}${recovery(episode)}`,
      cause: `${describeObject(service)} was ${givenUp.verb.startsWith('delete') ? 'deleted' : 'changed'}, and ${port} was asked for ${held} later, when ${keeper}.`,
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
              text: `Once the port is free (a leaked one takes up to nine minutes), ${sendAgain(episode.last)}, then check:`,
              command: check,
            },
    };
  },
});
