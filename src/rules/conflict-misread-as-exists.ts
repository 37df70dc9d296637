import { dependentsOf } from './shared/next-steps.js';
import { onRefusal } from './shared/on-refusal.js';
import { lostOnQuota, QUOTA_NEEDS, quotaEvidence, quotaNote } from './shared/quota.js';
import { QUOTA_ADVICE, QUOTA_FIX, quotaFixFor } from './shared/quota-advice.js';
import { lastTry, retried } from './shared/retries.js';
import { misstep, outcomeOf, proof, recovery, recoveryProof, rerun } from './shared/wording.js';

export const conflictMisreadAsExists = onRefusal({
  id: 'conflict-misread-as-exists',
  title: 'A quota Conflict was taken for "already exists"',
  fix: QUOTA_FIX,
  advice: QUOTA_ADVICE,
  contended: 'quota',
  misreading: true,
  needs: QUOTA_NEEDS,
  judge(episode, log) {
    const step = lostOnQuota(episode, log) && episode.creating && episode.actedAsIfExists;
    if (!step) return undefined;
    const { did, note } = misstep(step);
    const retriedLate = episode.landing !== undefined && episode.history.writeAfter(episode.last) === episode.landing;
    return {
      confidence: retriedLate ? 'possible' : 'confirmed',
      outcome: outcomeOf(episode),
      restsOn: { oneProcess: step },
      note: quotaNote(episode),
      proof: () => [
        ...quotaEvidence(episode, log).proof,
        ...proof(step, 'wrong-step', note),
        ...dependentsOf(episode, log).proof,
        ...recoveryProof(episode),
      ],
      tell({ who, times, check, whole }) {
        const again = retried(episode);
        const ended = `${lastTry(episode, { times, whole }, 'did not retry')}${retriedLate ? ' at the time' : ''}`;
        const quota = quotaEvidence(episode, log);
        const dependents = dependentsOf(episode, log);
        return {
          because: `${quota.because}, ${again ? 'retried, and in the end ' : ''}taken for "already exists"`,
          explanation:
            `${who} got 409 Conflict${times}, ${did} (404) and ${ended}, as a client does that takes ${again ? 'the last' : 'every'} 409 for ` +
            `"already exists". The Conflict came from ${quota.name}, so nothing had been written.${dependents.text}${recovery(episode)}`,
          related: [...quota.related, ...dependents.related],
          cause: quota.cause,
          caveats: [
            quota.caveat,
            again && 'A loop that looks for the object after each refusal, and runs out of tries, would look the same.',
            retriedLate && 'A client that waits longer than --window between tries would look the same.',
          ],
          now: rerun(episode, check),
          fix: again
            ? `${quotaFixFor(episode)} Only the Status.reason AlreadyExists says that the object is there.`
            : undefined,
        };
      },
    };
  },
});
