import { sameClient } from '../audit/client.js';
import { distinctBy } from '../audit/collections.js';
import { type AuditEvent, succeeded } from '../audit/event.js';
import { describeCause } from '../audit/failure.js';
import { describeObject, kindOf } from '../audit/kinds.js';
import { objectKey, sameObject } from '../audit/object.js';
import { nextOfKin, shareOwner } from '../history/kinship.js';
import type { Log } from '../history/log.js';
import { CACHE_LAG, follows } from '../history/order.js';
import { listed } from '../text/counts.js';
import { forKopf } from './shared/advice.js';
import { onRefusal } from './shared/on-refusal.js';
import { between, proof } from './shared/wording.js';

const MOST_SUSPECTS = 200;
const MOST_NAMED = 3;

/** The client's writes after its own create that failed for good: its first attempt at each. */
function failuresAfter(create: AuditEvent, first: AuditEvent, last: AuditEvent, log: Log): AuditEvent[] {
  const until = Math.min(first.start, create.end + log.window);
  const failures = log.failuresOf(create.client, create.start, until, MOST_SUSPECTS).filter((failed) => {
    const { object } = failed;
    const nearby = object.namespace === create.object.namespace || !object.namespace || !create.object.namespace;
    if (!nearby || object.cluster !== create.object.cluster || sameObject(object, create.object)) return false;
    const history = log.historyOf(object);
    const gotThrough = (history.successAfter(failed)?.start ?? Infinity) < last.start;
    const landed = object.name !== '' && (gotThrough || history.existedFor(failed) || history.writeAfter(failed));
    return follows(failed, create) && !landed;
  });
  return distinctBy(failures, ({ object }) => objectKey(object));
}

export const retryHitsOwnObject = onRefusal({
  id: 'retry-hits-own-object',
  title: "A retry trips over the handler's own object, which hides the real error",
  fix:
    'Make every step of the handler safe to repeat: go on after AlreadyExists on an object that it owns, or use ' +
    'server-side apply. Keep the first error in the status.',
  advice: {
    ...forKopf('use one sub-handler for each object, since it runs a failed handler again from the top.'),
    'client-go': 'This client is client-go: use controllerutil.CreateOrUpdate, or client.IgnoreAlreadyExists.',
  },
  contended: 'object',
  needs: { failures: { 'already-exists': { screen: 'own-create-then-failure' } } },
  judge(episode, log) {
    const { streak } = episode;
    const [first] = streak;
    if (!first || episode.wentOn((event) => succeeded(event))) return undefined;
    const own = episode.history.winnerOver(first);
    if (!own || !sameClient(own.client, first.client) || !follows(first, own)) return undefined;
    const suspects = nextOfKin(own, failuresAfter(own, first, episode.last, log));
    const [failed] = suspects;
    if (!failed) return undefined;
    // While it still reaches the other object, the AlreadyExists does not stop it.
    const lastAttempt = log.historyOf(failed.object).lastFailureBy(own.client) ?? failed;
    const refusals = streak.filter((refusal) => refusal.start > lastAttempt.start);
    if (refusals.length < (refusals.length === streak.length ? 1 : 2)) return undefined;
    const known = suspects.length === 1 || shareOwner(own, failed) === true;
    const named = suspects.slice(0, known ? 1 : MOST_NAMED);
    const note = known ? `the real error, on the ${kindOf(failed.object)}` : 'may be the real error';
    const looped = refusals.length === streak.length && episode.last.start - first.start >= CACHE_LAG;
    const plain = looped && failed.object.name !== '';
    return {
      confidence: plain ? 'likely' : 'possible',
      outcome: 'exists',
      writes: refusals,
      note: 'it made this object itself',
      proof: [
        ...proof(own, 'winner', 'creates it itself'),
        ...named.flatMap((suspect) => proof(suspect, 'cause', note)),
      ],
      winner: own,
      restsOn: { loop: true, nothingSince: failed },
      related: known ? [{ role: 'root-cause', object: failed.object }] : [],
      facts: { own, failed, suspects, known },
    };
  },
  explain({ own, failed, suspects, known }, { who, what, times, check }) {
    const other = known
      ? describeObject(failed.object)
      : `one of ${listed(
          suspects.map(({ object }) => describeObject(object)),
          MOST_NAMED,
        )}`;
    const why = known ? ` (${failed.code}, ${describeCause(failed.failure)})` : '';
    return {
      because: `its AlreadyExists hides the real error, on ${other}`,
      explanation:
        `${who} created this object itself, and ${between(own, failed)} later failed on ${other}${why}. ` +
        `Since then it got 409 AlreadyExists${times} on its own object and did not reach the other again, so ` +
        '"already exists" hides the real error.',
      cause: `A handler created ${what} and then failed on ${other}${why}. Each retry starts from the top and stops at its own object.`,
      caveats: [
        !known
          ? "Several handlers failed at once, and no owner, label or name tells which failure is this one's."
          : !shareOwner(own, failed) &&
            'That both writes come from one handler is inferred from their client and their order.',
      ],
      now: {
        text: `Fix ${other} first. Then have the handler go on past ${what}, or do its remaining steps by hand. That object may be in use or hold data by now, so keep it:`,
        command: check,
      },
    };
  },
});
