import {
  dependentsOf,
  dependentsProof,
  describeDependents,
  describeNextStep,
  nextStepOf,
  relatedDependents,
  wasReplaced,
} from './shared/next-steps.js';
import { onRefusal } from './shared/on-refusal.js';
import { executorPrefix } from './shared/packaged.js';
import {
  createsOnQuota,
  describeQuota,
  lostOnQuota,
  QUOTA_NEEDS,
  quotaNote,
  quotaOf,
  quotaProof,
} from './shared/quota.js';
import { QUOTA_ADVICE, QUOTA_FIX, quotaFixFor } from './shared/quota-advice.js';
import { lastTry, retried } from './shared/retries.js';
import { fromSilence, outcomeOf, recovery, recoveryProof, related, rerun } from './shared/wording.js';

export const conflictAbandoned = onRefusal({
  id: 'conflict-abandoned',
  title: 'A write refused by a quota Conflict was never made',
  fix: QUOTA_FIX,
  advice: QUOTA_ADVICE,
  contended: 'quota',
  needs: QUOTA_NEEDS,
  judge(episode, log) {
    if (!lostOnQuota(episode, log) || (outcomeOf(episode) !== 'lost' && !episode.repair)) return undefined;
    // Its next try was turned away for another reason, or had another name.
    if (episode.retry || wasReplaced(episode, log)) return undefined;
    const quota = quotaOf(episode, log);
    const dependents = dependentsOf(episode, log);
    const next = nextStepOf(episode, log, dependents[0]);
    return {
      confidence: executorPrefix(episode.last) ? 'possible' : fromSilence(episode),
      outcome: outcomeOf(episode),
      creating: createsOnQuota(episode),
      note: quotaNote(episode),
      proof: [...quotaProof(quota), ...dependentsProof(dependents), ...next.proof, ...recoveryProof(episode)],
      related: [...related('quota', quota.object), ...relatedDependents(dependents)],
      facts: { episode, quota, dependents, next },
    };
  },
  explain({ episode, quota, dependents, next }, { who, times, check, reads, whole }) {
    const { name, because, cause, caveat } = describeQuota(episode, quota);
    const wentOn = whole ? describeNextStep(episode, next) : undefined;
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
      because: `${because}, and ${whole ? `the client ${did}` : `no ${times ? 'later try' : 'retry'} is in this log`}`,
      explanation:
        `${who} got 409 Conflict${times} and ${gaveUp}. The Conflict came from ${name}, so nothing had been ` +
        `written.${wentOn ? wentOn.text + describeDependents(dependents) : ''}${recovery(episode)}`,
      reaction,
      cause,
      caveats: [
        caveat,
        wentOn?.caveat,
        executorPrefix(episode.last) && 'Spark asks for another executor under a new name, if it still needs one.',
        !reads &&
          episode.creating &&
          `This log has no reads of this resource, so it cannot tell whether the client ${again ? '' : 'took the Conflict for "already exists" and '}` +
            'read the object back, or whether the object is older than the log.',
      ],
      now: rerun(episode, check),
      fix: quotaFixFor(episode),
    };
  },
});
