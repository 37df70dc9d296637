import { shortName } from '../audit/client.js';
import { isKubernetesComponent } from '../audit/components.js';
import { type AuditEvent, byTime } from '../audit/event.js';
import type { ObjectHistory } from '../history/object-history.js';
import { type StaleWrite, staleWriteOf } from '../history/stale-writes.js';
import { listed } from '../text/counts.js';
import { SECOND } from '../text/time.js';
import { CONTESTED } from './shared/candidates.js';
import type { Rule, Suspicion, Writes } from './shared/rule.js';
import { between, proof } from './shared/wording.js';

const MOST_COMPARED = 10;

const SIGNS: Record<StaleWrite['sign'], { shows: string; note: string; fix?: string }> = {
  'old-read': {
    shows: 'It sent no resourceVersion, and had last read the object before that change',
    note: 'reads the copy that it will send',
  },
  resent: {
    shows: 'It had got 409 Conflict, and sent the very same content again under the newest resourceVersion',
    note: 'is refused, rightly',
  },
  'old-copy': {
    shows: 'It sent the newest resourceVersion on a copy whose generation or managedFields are from before that change',
    note: 'leaves the copy that is sent later',
  },
  'old-list': {
    shows:
      'Its patch had no resourceVersion, and replaced the whole list with one made from the list before that change',
    note: 'reads the list that it will send',
    fix: 'A merge patch replaces a whole list. Put the metadata.resourceVersion that came with the list in the patch, and on a Conflict read the list again. Or use a JSON Patch with a test.',
  },
};

export interface Facts {
  /** The write from an old copy, the write that it undid, and the one that made that change again. */
  event: AuditEvent;
  theirs: AuditEvent;
  restored: AuditEvent | undefined;
  sign: StaleWrite['sign'];
  paths: string[];
}

function suspicionOf(history: ObjectHistory, stale: StaleWrite[]): Suspicion<Facts> {
  const later = (one: StaleWrite) => history.revisions.slice(history.revisions.indexOf(one.write) + 1);
  const restoring = (one: StaleWrite) =>
    later(one).find((state) => one.undone.every(({ isBackIn }) => isBackIn(state)));
  const worst = stale.slice(-MOST_COMPARED).findLast((one) => !restoring(one)) ?? (stale.at(-1) as StaleWrite);
  const { write, undone, sign, shownBy } = worst;
  const { event } = write;
  const theirs = undone[0].by.event;
  const restored = restoring(worst)?.event;
  return {
    history,
    writes: stale.map((one) => one.write.event).sort(byTime) as Writes,
    note: 'undoes it, from an old copy',
    confidence: sign === 'resent' || sign === 'old-copy' ? 'confirmed' : 'likely',
    outcome: restored ? 'recovered' : 'lost',
    restsOn: { silenceAfter: event, nothingSince: theirs },
    creating: false,
    atStake: undone.map(({ path, by, theirs, after }) => ({
      path,
      values: [
        { event: by.event, field: theirs },
        { event, field: after },
      ],
    })),
    proof: [
      ...proof(event, 'wrong-step', 'undoes it, from an old copy'),
      ...proof(shownBy, 'context', SIGNS[sign].note),
      ...undone.slice(0, 2).flatMap(({ by }) => proof(by.event, 'cause', 'makes the change')),
      ...proof(restored, 'recovery', 'makes the change again'),
    ],
    facts: { event, theirs, restored, sign, paths: undone.map(({ path }) => path) },
  };
}

export const lostUpdate: Rule<'lost-update', Facts> = {
  id: 'lost-update',
  title: "A write from an old copy erased another client's change",
  fix: 'Send the resourceVersion that came with the copy. On a Conflict, read the object again and make the change on that copy; never move a new version onto old content.',
  advice: {
    'client-go': ({ write }) =>
      write.verb === 'patch'
        ? 'With controller-runtime, pass client.MergeFromWithOptimisticLock.'
        : 'This client is client-go: put the Get and the change inside retry.RetryOnConflict.',
    fabric8: 'This client is fabric8: use edit(), and not replace(), which takes the newest version by itself.',
    kubectl: ({ write }) =>
      write.verb === 'update'
        ? '"kubectl replace" fills in the newest version when the file has none: start from a fresh "kubectl get -o yaml", edit that, and keep its resourceVersion in the file.'
        : undefined,
  },
  contended: 'object',
  headline: 'overwritten from an old copy',
  needs: { candidates: [CONTESTED] },
  *find(log) {
    for (const history of log.histories) {
      const stale = history.revisions
        .filter(({ event }) => !event.body?.terminating && !isKubernetesComponent(event.client))
        .flatMap((write) => staleWriteOf(write, history, CONTESTED.seconds * SECOND) ?? []);
      if (stale.length > 0) yield suspicionOf(history, stale);
    }
  },
  explain({ event, theirs, restored, sign, paths }, { what, check }) {
    const field = listed(paths, 2);
    return {
      because: `${shortName(event.client)} erased ${shortName(theirs.client)}'s change to ${field}`,
      explanation:
        `${shortName(theirs.client)} changed ${field}, and ${between(theirs, event)} later ${shortName(event.client)} undid that with its ${event.verb}. ` +
        `${SIGNS[sign].shows}. Both writes succeeded.${restored ? ` ${shortName(restored.client)} made the change again ${between(event, restored)} later.` : ''}`,
      cause: `${shortName(event.client)} wrote ${what} from an old copy, in a way that the server could not check.`,
      caveats: [
        (sign === 'old-read' || sign === 'old-list') &&
          'A read from a cache or by a list is not seen here, so the client may have known of the change.',
      ],
      now: {
        text: restored
          ? 'The change is back; check that nothing acted while it was gone:'
          : `Make ${shortName(theirs.client)}'s change again on a fresh copy, so that what was written since stays:`,
        command: `${check} -o yaml`,
      },
      fix: SIGNS[sign].fix,
    };
  },
};
