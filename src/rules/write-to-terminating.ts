import { isKubernetesComponent } from '../audit/components.js';
import type { AuditEvent } from '../audit/event.js';
import { stopsOnError } from '../audit/programs.js';
import { isMetadata, pathOfChange } from '../history/fields.js';
import { mannerOf } from '../history/manner.js';
import type { ObjectHistory } from '../history/object-history.js';
import { isApply, sendsContent } from '../history/patches.js';
import { type Revision, removesFinalizer } from '../history/revisions.js';
import { listed } from '../text/counts.js';
import { sendAgain } from './shared/advice.js';
import type { Rule, Suspicion, Writes } from './shared/rule.js';
import { between, proof } from './shared/wording.js';

/** Of more writes than this, only the last have their changes shown. */
const MOST_SHOWN = 10;

/** A manifest, or a controller's change outside metadata, says that the object is wanted. A change by hand does not. */
function wantsObject(revision: Revision): boolean {
  const { event, previous } = revision;
  if (event.subresource !== '' || event.verb === 'delete' || isKubernetesComponent(event.client)) return false;
  const manner = mannerOf(event);
  if (manner === 'by-hand' || manner === 'declared') return manner === 'declared';
  const sent = (isApply(event) || (event.verb === 'patch' && !previous)) && sendsContent(event);
  return sent || revision.changes.some((change) => !isMetadata(change));
}

export interface Facts {
  last: AuditEvent;
  gone: AuditEvent;
  deletion: AuditEvent | undefined;
  /** The paths of the fields that were changed. */
  changed: string[];
  /** A patch or an update of an object that is gone gets 404. Only a write from a manifest makes it again. */
  applied: boolean;
}

function suspicionOf(history: ObjectHistory): Suspicion<Facts> | undefined {
  const lastCreate = history.lastCreate?.start ?? -Infinity;
  const dying = history.revisions.filter(({ event }) => event.body?.terminating && event.start > lastCreate);
  // Whoever holds a finalizer is expected to work on the object until it lets go.
  const finalizing = new Set(dying.filter(removesFinalizer).map(({ event }) => event.client.user));
  const wanting = dying.filter((revision) => wantsObject(revision) && !finalizing.has(revision.event.client.user));
  const last = wanting.at(-1)?.event;
  const gone = last && history.goneAfter(last);
  const deletion = last && history.endingBefore(last);
  // What the garbage collector deletes has lost its owner, and is no longer wanted.
  if (!last || !gone || (deletion && isKubernetesComponent(deletion.client))) return undefined;
  const changes = wanting
    .slice(-MOST_SHOWN)
    .flatMap(({ event, changes }) => changes.map((change) => ({ event, change })));
  const manner = mannerOf(last);
  const changed = [...new Set(changes.map(({ change }) => pathOfChange(change)))];
  return {
    history,
    writes: wanting.map(({ event }) => event) as Writes,
    note: 'writes to the terminating object',
    confidence: manner === 'unknown' ? 'possible' : stopsOnError(last.client) ? 'confirmed' : 'likely',
    outcome: 'lost',
    restsOn: { silenceAfter: gone },
    creating: false,
    atStake: changes.map(({ event, change }) => ({
      path: pathOfChange(change),
      values: [{ event, field: change.to }],
    })),
    proof: [
      ...proof(deletion, 'cause', 'starts a deletion, which takes time'),
      ...proof(gone, 'context', 'the object is gone'),
    ],
    facts: { last, gone, deletion, changed, applied: isApply(last) || manner === 'declared' },
  };
}

export const writeToTerminating: Rule<'write-to-terminating', Facts> = {
  id: 'write-to-terminating',
  title: 'A write succeeded on an object that was about to vanish',
  fix: 'Look at the deletionTimestamp of the object that a write returns. If it is set, wait until the object is gone, and create it again.',
  advice: {
    kubectl: 'kubectl only warns, and exits 0: run "kubectl wait --for=delete" after a delete, before the apply.',
    helm: 'Helm does not notice: pass --wait to "helm uninstall", or wait for the delete, before it installs or upgrades.',
    'client-go':
      'This client is client-go: controllerutil.CreateOrUpdate does not look, so requeue while DeletionTimestamp is set.',
  },
  contended: 'object',
  headline: 'written to while being deleted',
  needs: { candidates: [{ kind: 'terminating' }] },
  find: (log) => log.histories.flatMap((history) => suspicionOf(history) ?? []),
  explain: ({ last, gone, deletion, changed, applied }, { who, what, times, check }) => ({
    because: 'the write succeeded, and was lost with the object',
    explanation:
      `${who} ${applied ? 'applied' : 'changed'} it${times}${changed.length > 0 ? ` (${listed(changed, 2)})` : ''} and was told that this had worked, but the object was being deleted` +
      `${deletion ? `: its delete had come ${between(deletion, last)} earlier` : ''}. It was gone ${between(last, gone)} later, and nobody created it again.`,
    cause: `A delete returns before the object is gone. Until its finalizers are done, ${what} accepts writes as if it were there to stay.`,
    caveats: [
      mannerOf(last) === 'unknown' &&
        'The log does not show which kubectl command this was. If it was not "apply", it may have been meant.',
    ],
    now: {
      text: `It may have been deleted on purpose. If it is still wanted, ${applied ? sendAgain(last) : 'create it again from its source, with this change'}, then check:`,
      command: check,
    },
  }),
};
