import { dependentsOf, reactionOf } from './shared/next-steps.js';
import { onRefusal } from './shared/on-refusal.js';
import { createsOnQuota, lostOnQuota, QUOTA_NEEDS, quotaEvidence, quotaNote } from './shared/quota.js';
import { QUOTA_ADVICE, QUOTA_FIX, quotaFixFor } from './shared/quota-advice.js';
import { lastTry, retried } from './shared/retries.js';
import { fromSilence, outcomeOf, recovery, recoveryProof, rerun } from './shared/wording.js';

export const conflictAbandoned = onRefusal({
  id: 'conflict-abandoned',
  title: 'A write refused by a quota Conflict was never made',
  fix: QUOTA_FIX,
  advice: QUOTA_ADVICE,
  contended: 'quota',
  needs: QUOTA_NEEDS,
  judge(episode, log) {
    // Its next try was turned away for another reason.
    if (!lostOnQuota(episode, log) || outcomeOf(episode) !== 'lost' || episode.retry) return undefined;
    return {
      confidence: fromSilence(episode),
      outcome: 'lost',
      creating: createsOnQuota(episode),
      note: quotaNote(episode),
      proof() {
        const needing = dependentsOf(episode, log).proof;
        const next = reactionOf(episode, log, needing[0]?.event);
        return [...quotaEvidence(episode, log).proof, ...needing, ...next.proof, ...recoveryProof(episode)];
      },
      tell({ who, times, check, reads, whole }) {
        const quota = quotaEvidence(episode, log);
        const dependents = dependentsOf(episode, log);
        const next = reactionOf(episode, log, dependents.proof[0]?.event);
        const reaction = whole ? next.reaction : undefined;
        const stopped = reaction === 'stopped';
        const again = retried(episode);
        const gaveUp =
          episode.stopped && !again
            ? 'gave the write up, as this client does on an error'
            : `${stopped && !again ? 'stopped: it wrote nothing more there, and ' : ''}${lastTry(episode, { times, whole }, 'did not send the write again')}`;
        const did = again
          ? 'gave up retrying'
          : reaction === 'went-on'
            ? 'went on without it'
            : stopped
              ? 'stopped'
              : times
                ? 'gave up'
                : 'did not retry';
        return {
          because: `${quota.because}, and ${whole ? `the client ${did}` : `no ${times ? 'later try' : 'retry'} is in this log`}`,
          explanation:
            `${who} got 409 Conflict${times} and ${gaveUp}. The Conflict came from ${quota.name}, so nothing had been ` +
            `written.${whole ? next.text + dependents.text : ''}${recovery(episode)}`,
          reaction,
          related: [...quota.related, ...dependents.related],
          cause: quota.cause,
          caveats: [
            quota.caveat,
            whole && next.caveat,
            !reads &&
              episode.creating &&
              `This log has no reads of this resource, so it cannot tell whether the client ${again ? '' : 'took the Conflict for "already exists" and '}` +
                'read the object back, or whether the object is older than the log.',
          ],
          now: rerun(episode, check),
          fix: quotaFixFor(episode),
        };
      },
    };
  },
});
