import { shortName } from '../audit/client.js';
import { isCreate } from '../audit/event.js';
import { overlaps } from '../history/order.js';
import { duplicatesCharged } from '../history/quota-charges.js';
import { count } from '../text/counts.js';
import { adopt } from './shared/advice.js';
import { onRefusal } from './shared/on-refusal.js';
import { fromSilence, proof } from './shared/wording.js';

export const existsMaskedByQuota = onRefusal({
  id: 'exists-masked-by-quota',
  title: '"Exceeded quota" meant that the object already exists',
  fix:
    'Get the object before creating it, since every create is charged to the quota. When a create is refused with ' +
    '"exceeded quota", get the object by name, and treat it as AlreadyExists if it is there.',
  advice: {
    kubectl: '"kubectl apply" reads first, and writes over what is there, so run "kubectl diff" before it.',
    'client-go':
      'This client is client-go, where apierrors.IsAlreadyExists is false for this error: check IsForbidden too.',
    python: 'This client is Python: handle ApiException.status 403 as well as 409.',
  },
  contended: 'object',
  needs: { failures: { 'quota-exceeded': { screen: 'turned-away' } } },
  judge(episode, log) {
    const { history, first, last } = episode;
    const winner = history.winnerOver(last);
    // The create that took the last of the quota may still have been in flight.
    const raced = winner !== undefined && winner.start <= last.start && overlaps(winner, last);
    if (!isCreate(last) || !(episode.existed || raced) || episode.retry) return undefined;
    const next = history.successAfter(first);
    if (next && next.verb !== 'delete' && next.verb !== 'create') return undefined;
    const shown = winner ?? history.sightingBefore(last)?.event ?? history.seenAliveAfter(last);
    return {
      confidence: fromSilence(episode),
      outcome: 'exists',
      restsOn: { loop: true, withoutReads: episode.stopped ? undefined : 'possible' },
      note: 'means "already exists"',
      proof: winner ? proof(winner, 'winner', 'creates it') : proof(shown, 'context', 'shows it there'),
      winner,
      facts: { episode, winner, duplicates: duplicatesCharged(first, log) },
    };
  },
  explain: ({ episode, winner, duplicates }, { who, times, show, reads }) => ({
    because: 'a full quota answered 403 in place of "already exists"',
    explanation:
      `${who} got 403 "exceeded quota"${times} for an object that ${winner ? `${shortName(winner.client)} had created` : 'was already there'}, ` +
      `so the 403 means "already exists". It did not go on to ${reads ? 'read or ' : ''}patch the object.` +
      (duplicates > 0
        ? ` Before that, ${count(duplicates, 'create')} of this resource in the namespace got AlreadyExists, and each such create stays charged to the quota until it is counted anew.`
        : ''),
    cause:
      'The API server charges the quota before it looks for the name, so under a full quota a second create gets 403 ' +
      'and not 409 AlreadyExists.',
    fix: episode.stopped ? 'Create the object once, or check that it is missing before creating it.' : undefined,
    caveats: [
      !reads &&
        !episode.stopped &&
        'This log has no reads, so a client that went on to read the object would look the same.',
    ],
    now: {
      text:
        adopt(episode.last) ??
        'The object is there, and needs no more quota. Check that its content is the intended one:',
      command: show,
    },
  }),
});
