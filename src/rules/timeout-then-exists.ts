import { programOf } from '../audit/programs.js';
import { adopt } from './shared/advice.js';
import { onRefusal } from './shared/on-refusal.js';
import { between, proof } from './shared/wording.js';

export const timeoutThenExists = onRefusal({
  id: 'timeout-then-exists',
  title: 'A create timed out but landed, and its retries get AlreadyExists',
  fix: 'A 5xx does not say that nothing was written. When a retry gets AlreadyExists, read the object, and go on if it is the one that was sent.',
  advice: {
    'client-go':
      'This client is client-go: on apierrors.IsAlreadyExists, Get the object and compare its owner or labels.',
    python: 'This client is Python: on a 409 whose reason is AlreadyExists, call read_namespaced_* before giving up.',
  },
  contended: 'object',
  needs: { failures: { 'already-exists': { screen: 'after-server-error' } } },
  judge(episode, log) {
    const { history, streak } = episode;
    const [first] = streak;
    // After one AlreadyExists, a correct client may well take the object for made, and say nothing more.
    if (!first || streak.length < 2 || history.winnerOver(first)) return undefined;
    const timeout = history.requestBefore(first);
    if (timeout?.verb !== 'create' || timeout.code < 500 || first.start - timeout.end > log.window) return undefined;
    const before = history.sightingBefore(timeout)?.presence;
    if (before === 'exists' || history.successAfter(timeout) || episode.wentOn(() => true)) return undefined;
    return {
      confidence: 'likely',
      outcome: 'exists',
      writes: streak,
      note: 'it made this object itself',
      restsOn: { loop: true, nothingSince: timeout, withoutReads: 'possible' },
      proof: proof(timeout, 'cause', 'is stored despite the error'),
      facts: { first, timeout, wasAbsent: before === 'absent' },
    };
  },
  explain: ({ first, timeout, wasAbsent }, { who, what, times, show, reads }) => ({
    because: `its create was answered ${timeout.code} but landed, and each retry gets AlreadyExists`,
    explanation:
      `${who} got ${timeout.code} for its create, which landed all the same: nobody else created the object. From ${between(timeout, first)} ` +
      `later it got 409 AlreadyExists${times}, and never read or patched it.`,
    cause: `The API server gave up waiting for the write of ${what}, and the write went through afterwards.`,
    caveats: [
      !wasAbsent && 'An object that is older than the log would give the same answers.',
      !reads &&
        'This log has no reads of this resource, so a client that read the object and went on would look the same.',
    ],
    now: {
      text:
        (programOf(first.client) === 'terraform' ? adopt(first) : undefined) ??
        'The object is there, and may be in use. Check that it is the one that was sent, and have the client go on with it:',
      command: show,
    },
  }),
});
