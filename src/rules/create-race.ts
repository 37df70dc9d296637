import { sameClient, shortName } from '../audit/client.js';
import { type AuditEvent, isCreate } from '../audit/event.js';
import { isNamespace } from '../audit/object.js';
import { programOf } from '../audit/programs.js';
import { RACE_WINDOW } from '../audit/timing.js';
import type { Episode } from '../history/episode.js';
import { mannerOf } from '../history/manner.js';
import { isPoint, overlaps } from '../history/order.js';
import { adopt, isHelmRelease, sendAgain } from './shared/advice.js';
import { onRefusal } from './shared/on-refusal.js';
import { retried } from './shared/retries.js';
import { between, proof } from './shared/wording.js';

/** Helm means to ignore AlreadyExists for CRDs and for --create-namespace. */
function ignoresOnPurpose({ client, object }: Episode): boolean {
  return programOf(client) === 'helm' && (isNamespace(object) || object.resource === 'customresourcedefinitions');
}

function whatNow(loser: AuditEvent, same: boolean | undefined): string {
  if (isHelmRelease(loser.object))
    return `The losing run changed nothing, and repeating it replaces what the other deployed. Compare the two with "helm get values" and "helm get manifest". If it is still wanted, ${sendAgain(loser)} once the other is done:`;
  if (same) return 'The object is as both wanted it. If the loser had more to do, run that again:';
  return "Keep the winner's content. Add what the loser needs to a fresh copy, and settle with the winner any field on which they differ:";
}

/** Neither Helm nor Terraform can be told to go on after AlreadyExists. */
function fixFor({ client, object }: AuditEvent): string | undefined {
  const program = programOf(client);
  if (program === 'terraform')
    return 'Let the configuration that made the object own it, and read it as data in the others.';
  if (program !== 'helm') return undefined;
  return isHelmRelease(object)
    ? 'Never run Helm twice at once for one release: put the runs in one concurrency group, or behind a lock.'
    : 'Let the release that made the object own it, and install that before the others.';
}

export const createRace = onRefusal({
  id: 'create-race',
  title: 'Two clients created one object at once, and the loser stopped',
  fix: 'Create shared objects once, before the parallel runs. Or on AlreadyExists read the object, and add to that copy. Or use server-side apply, with a field manager for each writer.',
  advice: {
    kubectl:
      'With kubectl, use "kubectl apply --server-side --field-manager=NAME", with a NAME for each job: under one name, the later run removes what the earlier set.',
    'client-go':
      'This client is client-go: return the error so that the request is queued again, and let the next pass read the object.',
  },
  contended: 'object',
  needs: { failures: { 'already-exists': { screen: 'near-create' } } },
  judge(episode) {
    const { first, history, stopped } = episode;
    if (!isCreate(first) || ignoresOnPurpose(episode)) return undefined;
    const winner = history.winnerOver(first);
    if (!winner || first.start - winner.end > RACE_WINDOW || episode.wentOn(() => true)) return undefined;
    const checks = episode.checksSince(winner.start - RACE_WINDOW);
    const oneIdentity = sameClient(winner.client, first.client);
    // One identity can be two runs: both were in flight, or each found the object missing. A tool has no cache to race.
    const together = overlaps(winner, first) && !isPoint(first);
    const apart = oneIdentity && !together && checks.length < 2;
    if (apart && !stopped) return undefined;
    // Helm finds a revision missing by a list, which names no object.
    const unchecked = apart && !isHelmRelease(episode.object);
    const [ours, theirs] = [first, winner].map(({ verb, body }) => (verb === 'create' ? body?.digest : undefined));
    const same = ours && theirs ? ours === theirs : undefined;
    // Scripts often write "kubectl create || true".
    const scripted = mannerOf(first) === 'by-hand';
    return {
      confidence: stopped && !scripted ? 'confirmed' : 'possible',
      restsOn: { withReads: unchecked ? 'possible' : undefined },
      outcome: 'exists',
      writes: episode.refusals.filter((refusal) => refusal.start - winner.end <= RACE_WINDOW),
      note: 'loses the race',
      proof: [
        ...checks.slice(-3).flatMap((check) => proof(check, 'context', 'checks: not there yet')),
        ...proof(winner, 'winner', 'wins the race'),
      ],
      winner,
      facts: { episode, winner, same, unchecked, scripted, checked: checks.length > 0 },
    };
  },
  explain({ episode, winner, same, unchecked, scripted, checked }, { who, what, times, check, show, reads }) {
    const { first, stopped } = episode;
    const content = {
      true: 'Both sent the same content, so nothing of it is missing.',
      false: "They sent different content, and the object has the winner's.",
      undefined: "The object has the winner's content.",
    }[`${same}`];
    const rival = sameClient(winner.client, first.client)
      ? 'Another run under the same identity'
      : shortName(winner.client);
    const when =
      overlaps(winner, first) || winner.start > first.start
        ? 'at the same moment'
        : `${between(winner, first)} earlier`;
    return {
      because: `a create race; ${same ? 'both sent the same content' : !stopped || scripted ? 'the loser may not mind' : same === false ? "the loser's content was not applied" : "the loser's command failed"}`,
      explanation:
        `${checked ? `A check-then-create race: ${who} found the object missing, then` : who} got 409 AlreadyExists${times}. ` +
        `${rival} had created it ${when}, and won. ${stopped ? 'The loser never retries a refused create, so its command failed' : retried(episode) ? 'The loser only repeated its create, which cannot succeed' : 'The loser sent nothing more'}. ${content}`,
      cause: `Several clients set out to create ${what} within seconds of each other. Only one create can succeed, and the others get 409 AlreadyExists.`,
      caveats: [
        same === undefined && 'The log lacks their bodies, so whether the loser sent the same content is not known.',
        !stopped && 'The client may ignore AlreadyExists on purpose, or read the object from a cache.',
        !stopped && !reads && 'This log has no reads, so a client that read the object back would look the same.',
        scripted && 'A script around "kubectl create" may ignore the error on purpose.',
        unchecked &&
          !scripted &&
          reads &&
          'No read came before the create, so one script that creates it twice and ignores the error would look the same.',
      ],
      now: {
        text: adopt(first) ?? whatNow(first, same),
        command: isHelmRelease(first.object) ? check : show,
      },
      fix: fixFor(first),
    };
  },
});
