import { sameClient } from '../audit/client.js';
import { dependentsOf, dependentsProof, describeDependents, relatedDependents } from './shared/next-steps.js';
import { onRefusal } from './shared/on-refusal.js';
import { describeQuota, lostOnQuota, QUOTA_NEEDS, quotaNote, quotaOf, quotaProof } from './shared/quota.js';
import { QUOTA_ADVICE, QUOTA_FIX, quotaFixFor } from './shared/quota-advice.js';
import { lastTry, retried } from './shared/retries.js';
import { describeMisstep, misstepProof, outcomeOf, recovery, recoveryProof, related, rerun } from './shared/wording.js';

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
    const quota = quotaOf(episode, log);
    const dependents = dependentsOf(episode, log);
    const { landing, history, last } = episode;
    const retriedLate =
      landing !== undefined && history.writeAfter(last) === landing && sameClient(landing.client, last.client);
    return {
      confidence: retriedLate ? 'possible' : 'confirmed',
      outcome: outcomeOf(episode),
      restsOn: { oneProcess: step },
      note: quotaNote(episode),
      proof: [...quotaProof(quota), ...misstepProof(step), ...dependentsProof(dependents), ...recoveryProof(episode)],
      related: [...related('quota', quota.object), ...relatedDependents(dependents)],
      facts: { episode, step, retriedLate, quota, dependents },
    };
  },
  explain({ episode, step, retriedLate, quota, dependents }, { who, times, check, whole }) {
    const again = retried(episode);
    const ended = `${lastTry(episode, { times, whole }, 'did not retry')}${retriedLate ? ' at the time' : ''}`;
    const { name, because, cause, caveat } = describeQuota(episode, quota);
    return {
      because: `${because}, ${again ? 'retried, and in the end ' : ''}taken for "already exists"`,
      explanation:
        `${who} got 409 Conflict${times}, ${describeMisstep(step)} (404) and ${ended}. It appears to treat ${again ? 'the last' : 'every'} 409 as ` +
        `"already exists". The Conflict came from ${name}, so nothing had been written.${describeDependents(dependents)}${recovery(episode)}`,
      cause,
      caveats: [
        caveat,
        again && 'A loop that looks for the object after each refusal, and runs out of tries, would look the same.',
        retriedLate && 'A client that waits longer than --window between tries would look the same.',
      ],
      now: rerun(episode, check),
      fix: again
        ? `${quotaFixFor(episode)} Only the Status.reason AlreadyExists says that the object is there.`
        : undefined,
    };
  },
});
