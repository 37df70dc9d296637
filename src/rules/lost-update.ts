import { shortName } from '../audit/client.js';
import { type AuditEvent, byTime } from '../audit/event.js';
import { programOf } from '../audit/programs.js';
import { pathOfChange } from '../history/fields.js';
import type { ObjectHistory } from '../history/object-history.js';
import type { Revision } from '../history/revisions.js';
import { isRestored, MOST_EXPLAINED, type StaleWrite, staleWritesOf } from '../history/stale-writes.js';
import { listed } from '../text/counts.js';
import type { Confidence, Rule, Suspicion, Writes } from './shared/rule.js';
import { between, proof } from './shared/wording.js';

const SIGNS: Record<StaleWrite['sign'], { shows: string; note: string; confidence: Confidence }> = {
  resent: {
    shows: 'It had got 409 Conflict, and sent the very same content again without that resourceVersion',
    note: 'is refused, rightly',
    confidence: 'confirmed',
  },
  'old-copy': {
    shows: 'The generation or managedFields in the copy that it sent are from before that change',
    note: 'shows the copy that is sent later',
    confidence: 'confirmed',
  },
  'old-read': {
    shows: 'It had last read the object before that change, and sent that copy without its resourceVersion',
    note: 'reads the copy that it will send',
    confidence: 'likely',
  },
  'old-part': {
    shows: 'Its patch had no resourceVersion, and replaced that part whole with one made from before the change',
    note: 'reads the part that it will send',
    confidence: 'likely',
  },
};

export interface Facts extends Pick<StaleWrite, 'sign' | 'hasOwnEdit' | 'doubt'> {
  /** The write from an old copy, the write that it undid, and the one that made that change again. */
  event: AuditEvent;
  theirs: AuditEvent;
  restored: AuditEvent | undefined;
  paths: string[];
}

/** The write after which every change that was undone has been made again. */
function restoringOf({ write, undone }: StaleWrite, history: ObjectHistory): Revision | undefined {
  const missing = new Map(undone.map((one) => [one.ours.key, one]));
  return history.revisions.find((later) => {
    for (const { key, to } of later.version > write.version ? later.changes : []) {
      const one = missing.get(key);
      if (one && isRestored(one, to)) missing.delete(key);
    }
    return missing.size === 0;
  });
}

function suspicionOf(history: ObjectHistory, all: StaleWrite[]): Suspicion<Facts> {
  const isSure = ({ hasOwnEdit, doubt }: StaleWrite) => hasOwnEdit && !doubt;
  const stale = all.some(isSure) ? all.filter(isSure) : all;
  const worst =
    stale.slice(-MOST_EXPLAINED).findLast((one) => !restoringOf(one, history)) ?? (stale.at(-1) as StaleWrite);
  const {
    write: { event },
    undone,
    sign,
    shownBy,
    hasOwnEdit,
    doubt,
  } = worst;
  const theirs = undone[0].theirs.by.event;
  const restored = restoringOf(worst, history)?.event;
  const atStake = undone.map(({ theirs, ours }) => ({
    path: pathOfChange(ours),
    values: [theirs, ours].map(({ by, to }) => ({ event: by.event, field: to })),
  }));
  return {
    history,
    writes: stale.map((one) => one.write.event).sort(byTime) as Writes,
    note: 'undoes it, from an old copy',
    confidence: isSure(worst) ? SIGNS[sign].confidence : 'possible',
    outcome: restored ? 'recovered' : 'lost',
    restsOn: { silenceAfter: event, nothingSince: theirs },
    creating: false,
    atStake,
    proof: [
      ...proof(event, 'wrong-step', 'undoes it, from an old copy'),
      ...undone.slice(0, 2).flatMap(({ theirs }) => proof(theirs.by.event, 'cause', 'makes the change')),
      ...proof(shownBy, 'context', SIGNS[sign].note),
      ...proof(restored, 'recovery', 'makes the change again'),
    ],
    facts: { event, theirs, restored, sign, hasOwnEdit, doubt, paths: atStake.map(({ path }) => path) },
  };
}

const FRESH_FILE =
  'start from a fresh "kubectl get -o yaml", edit that, keep its resourceVersion in the file, and send it to "kubectl replace"';

/** For the tools whose users cannot change what is sent, and for patches. */
function fixFor({ client, verb, command }: AuditEvent, sign: StaleWrite['sign']): string | undefined {
  const program = programOf(client);
  if (program === 'terraform')
    return 'Plan again just before applying, so that the plan shows what it would undo. Put changes that must stay into the configuration.';
  if (program === 'helm') return 'Put changes that must stay into the chart or its values.';
  if (program === 'kubectl' && (verb !== 'patch' || command === 'apply'))
    return `An old file overwrites every field that it has, so avoid --force. Instead, ${FRESH_FILE}.`;
  if (command === 'edit')
    return `"kubectl edit" does not check that the object is unchanged. Where others edit it too, ${FRESH_FILE}.`;
  return sign === 'old-part'
    ? 'A patch replaces a whole list, text or subtree. Put the metadata.resourceVersion that came with the list in the patch, and on a Conflict read it again. Or use a JSON Patch with a test.'
    : undefined;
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
  },
  contended: 'object',
  headline: 'overwritten from an old copy',
  needs: { candidates: [{ kind: 'overwritten' }] },
  *find(log) {
    for (const history of log.histories) {
      const stale = staleWritesOf(history);
      if (stale.length > 0) yield suspicionOf(history, stale);
    }
  },
  explain({ event, theirs, restored, sign, hasOwnEdit, doubt, paths }, { what, show }) {
    const field = listed(paths, 2);
    const how = event.verb === 'create' ? 'by deleting the object and creating it again' : `with its ${event.verb}`;
    return {
      because: `${shortName(event.client)} erased ${shortName(theirs.client)}'s change to ${field}`,
      explanation:
        `${shortName(theirs.client)} changed ${field}, and ${between(theirs, event)} later ${shortName(event.client)} undid that ${how}. ` +
        `${SIGNS[sign].shows}. Both writes succeeded.${restored ? ` ${shortName(restored.client)} made the change again ${between(event, restored)} later.` : ''}`,
      cause: `${shortName(event.client)} wrote ${what} from an old copy, in a way that the server could not check.`,
      caveats: [
        !hasOwnEdit && 'The write changed nothing else, so restoring a backup on purpose would look the same.',
        doubt === 'clocks' &&
          'Another server logged the read, less than 1 s before the change. If their clocks differ, it may have seen it.',
        doubt === 'last-get' &&
          'The get just before the write is taken for the one that "kubectl replace" sends by itself. If it was a fresh read, the change was undone on purpose.',
        SIGNS[sign].confidence === 'likely' &&
          'A read from a cache or by a list is not seen here, so the client may have known of the change.',
      ],
      now: {
        text: restored
          ? 'The change is back; check that nothing acted while it was gone:'
          : `If it is still wanted, make ${shortName(theirs.client)}'s change again on a fresh copy, so that what was written since stays:`,
        command: show,
      },
      fix: fixFor(event, sign),
    };
  },
};
