/** What the log shows of a pasted error that is in no finding. That no rule fits does not make it harmless. */
import { sameClient, shortName } from '../../audit/client.js';
import { firstAfter, remembered } from '../../audit/collections.js';
import { isKubernetesComponent } from '../../audit/components.js';
import { type AuditEvent, byTime, deletedObject, isWriteVerb, wrote } from '../../audit/event.js';
import { describeCause } from '../../audit/failure.js';
import { sameObject } from '../../audit/object.js';
import { isRoutineTarget } from '../../audit/routine.js';
import type { ObjectHistory } from '../../history/object-history.js';
import { startOf } from '../../history/order.js';
import { stepOf } from '../../report/steps.js';
import type { PastedError } from '../../report/types.js';
import { count, digits } from '../../text/counts.js';
import { describeDuration } from '../../text/time.js';
import type { LoggedRequest } from './matching.js';

interface Aftermath {
  words: string;
  /** The later request that shows it. */
  proof?: AuditEvent | undefined;
  /** The client is not seen to get what it asked for. */
  unresolved?: boolean;
}

const later = (event: AuditEvent, next: AuditEvent) =>
  `${describeDuration(Math.max(0, next.start - event.start))} later`;

const deletesIn = remembered(({ events }: ObjectHistory) => events.filter(deletedObject));

function deletionAfter(event: AuditEvent, history: ObjectHistory): AuditEvent | undefined {
  const deletes = deletesIn(history);
  return deletes[firstAfter(deletes, event.start, startOf)] ?? history.goneAfter(event);
}

function afterNotFound({ event, examination }: LoggedRequest): Aftermath {
  const history = examination.log.historyOf(event.object);
  const ending = history.endingBefore(event);
  const deleted = ending && deletedObject(ending) ? `${shortName(ending.client)} had deleted the object. ` : '';
  const proof = history.seenAliveAfter(event);
  const words = proof ? `is seen to exist ${later(event, proof)}` : 'is not seen to exist afterwards';
  return { words: `${deleted}${deleted ? 'It' : 'The object'} ${words}.`, proof, unresolved: !proof };
}

const aftermathOf = remembered((request: LoggedRequest): Aftermath => {
  const { event, examination } = request;
  const who = shortName(event.client);
  if (!event.failure) return { words: '' };
  if (event.dryRun) return { words: 'It was a dry run, which writes nothing.' };
  if (isWriteVerb(event.verb) && isRoutineTarget(event))
    return { words: 'No rule judges writes of this kind, and what came next was not followed.' };
  if (request.fate === 'routine' && isKubernetesComponent(event.client))
    return { words: "The client is one of Kubernetes' own components, and what came next was not followed." };
  if (event.object.name === '')
    return { words: 'The request names no object, so the log cannot show what came next.', unresolved: true };
  if (event.code === 404 && event.verb !== 'create' && event.subresource === '') return afterNotFound(request);
  const history = examination.log.historyOf(event.object);
  const next = history.successAfter(event);
  const wentOn = next && `${who}'s ${next.verb} succeeded ${later(event, next)}`;
  if (!isWriteVerb(event.verb))
    return {
      words: `${wentOn ?? `No later request of ${who} on it is seen to succeed`}.`,
      proof: next,
      unresolved: !next,
    };
  if (event.failure.cause === 'already-exists' || history.existedFor(event))
    return { words: `The object was there already${wentOn ? `, and ${wentOn}` : ''}.`, proof: next };
  const proof = event.verb === 'delete' ? deletionAfter(event, history) : history.landingOf(event);
  if (!proof) {
    const deleting = examination.log.namespaces.deletionFor(event) ? ' Its namespace was being deleted.' : '';
    return { words: `The write is not seen to land.${deleting}`, unresolved: true };
  }
  const shown =
    wrote(proof) || deletedObject(proof)
      ? `${shortName(proof.client)}'s ${proof.verb} succeeded`
      : `The object is seen to ${event.verb === 'delete' ? 'be gone' : 'exist'}`;
  return { words: `${shown} ${later(event, proof)}.`, proof };
});

/** Describes the last of the requests that stayed unresolved, or else the last of all. */
export function fateOf(requests: readonly LoggedRequest[]): Pick<PastedError, 'explanation' | 'timeline'> {
  const inOrder = requests.toSorted((a, b) => byTime(a.event, b.event));
  const request = inOrder.findLast((one) => aftermathOf(one).unresolved) ?? (inOrder.at(-1) as LoggedRequest);
  const { event } = request;
  const { words, proof } = aftermathOf(request);
  const tries = inOrder
    .slice(0, inOrder.indexOf(request) + 1)
    .filter(({ event: { client, object, verb, code } }) => {
      const sameAnswer = verb === event.verb && code === event.code;
      return sameAnswer && sameClient(client, event.client) && sameObject(object, event.object);
    })
    .flatMap(({ times }) => times)
    .sort((a, b) => a - b);
  const total = requests.reduce((sum, { times }) => sum + times.length, 0);
  const span = describeDuration((tries.at(-1) as number) - (tries[0] as number));
  const missing = event.failure?.cause === 'not-found' && event.verb !== 'create';
  const cause = !event.failure ? '' : missing ? 'not found' : describeCause(event.failure);
  const often = tries.length > 1 ? `, ${digits(tries.length)} times in ${span}` : '';
  const explanation = [
    total > tries.length && `${count(total, 'request')} fit it, and none is in a finding.`,
    `${shortName(event.client)}'s ${event.verb} was answered ${event.code}${cause && ` (${cause})`}${often}.`,
    tries.length > 1 && request.times.length === 1 && 'The last of those is shown.',
    words,
  ];
  const timeline = [stepOf({ event, role: event.failure ? 'refusal' : 'context', note: cause })];
  if (proof) {
    const note = `the object is ${event.verb === 'delete' && event.code !== 404 ? 'gone' : 'there'}`;
    timeline.push(stepOf({ event: proof, role: 'recovery', note }));
  }
  return { explanation: explanation.filter(Boolean).join(' '), timeline };
}
