import { type Client, sameClient, shortName } from '../audit/client.js';
import { isGarbageCollector, isKubernetesComponent } from '../audit/components.js';
import { type AuditEvent, succeeded } from '../audit/event.js';
import type { ObjectHistory } from '../history/object-history.js';
import { hasPrecondition, lastLifeOf } from '../history/short-lives.js';
import type { Candidate } from '../plan/needs.js';
import { SECOND } from '../text/time.js';
import type { Rule, Story, Suspicion } from './shared/rule.js';
import { between, proof } from './shared/wording.js';

const SHORT_LIVED = { kind: 'short-lived', seconds: 10, predecessor: 60 } as const satisfies Candidate;

export interface Facts {
  create: AuditEvent;
  deletion: AuditEvent;
  /** The deleter's delete of the predecessor. Undefined where the garbage collector deleted it. */
  earlier: AuditEvent | undefined;
  ownersShown: boolean;
}

function suspicionOf(history: ObjectHistory): Suspicion<Facts> | undefined {
  const last = lastLifeOf(history);
  if (!last) return undefined;
  const { life, during, before } = last;
  const { create, deletion, owners } = life;
  if (deletion.start - create.end > SHORT_LIVED.seconds * SECOND) return undefined;
  const facts = { create, deletion, earlier: undefined, ownersShown: owners.length > 0 };
  const restsOn = { silenceAfter: deletion, nothingSince: create, unaccountedFor: life };
  const common = { history, outcome: 'lost', creating: false } as const;

  if (isGarbageCollector(deletion.client)) {
    // Kubernetes' own controllers make children from their caches, and leave the surplus to the collector.
    if (isKubernetesComponent(create.client)) return undefined;
    return {
      ...common,
      writes: [create],
      note: 'names an owner that is not there',
      confidence: facts.ownersShown ? 'confirmed' : 'possible',
      restsOn,
      proof: proof(deletion, 'cause', 'deletes it as an orphan'),
      facts,
    };
  }

  const deleteBy = (client: Client) =>
    before.findLast(
      (event) =>
        event.verb === 'delete' &&
        (succeeded(event) || event.code === 404) &&
        sameClient(event.client, client) &&
        deletion.start - event.end <= SHORT_LIVED.predecessor * SECOND,
    );
  const [earlier, creators] = [deleteBy(deletion.client), deleteBy(create.client)];
  if (!earlier || !creators || earlier === creators || ![earlier, creators].some(succeeded)) return undefined;
  const met = during.some(({ client, code }) => sameClient(client, deletion.client) && code !== 404);
  if (met || hasPrecondition(deletion) !== false) return undefined;
  return {
    ...common,
    writes: [deletion],
    note: 'deletes the new one, by name',
    confidence: 'likely',
    restsOn: { ...restsOn, withoutReads: 'possible' },
    proof: [
      ...[earlier, creators].flatMap((event) => proof(event, 'context', 'deletes the old one')),
      ...proof(create, 'cause', 'makes the new one'),
    ],
    facts: { ...facts, earlier },
  };
}

function collected({ create, deletion, ownersShown }: Facts, check: string): Story {
  return {
    because: 'the garbage collector found no owner for it',
    explanation:
      `${shortName(create.client)} created it, and the garbage collector deleted it ${between(create, deletion)} later. ` +
      'No owner was deleted in between, so its owner reference was stale from the start. Nobody created it again.',
    cause:
      'The garbage collector looks for an owner by UID, in the same namespace. An owner that was made again has a new UID.',
    caveats: [
      !ownersShown && 'The log does not show its owners. One that a finalizer kept until then would look the same.',
    ],
    now: {
      text: 'If it is still wanted, create it again with the UID that its owner has now. If that is gone for good, leave the reference out. Then check:',
      command: check,
    },
    fix: "Take an owner reference's UID from the live owner, in the same namespace. Do not carry ownerReferences over from a backup or a copy.",
  };
}

export const staleDelete: Rule<'stale-delete', Facts> = {
  id: 'stale-delete',
  title: 'A new object was deleted for the sake of an old one',
  fix: 'Send preconditions.uid with each delete, so that the server refuses one that would hit a successor.',
  advice: {
    'client-go': ({ write }) =>
      write.verb === 'delete' && !isKubernetesComponent(write.client)
        ? 'This client is client-go: set DeleteOptions.Preconditions to metav1.NewUIDPreconditions(uid).'
        : undefined,
    kubectl: ({ write }) =>
      write.verb === 'delete'
        ? '"kubectl delete" sends no UID: let one side do the deleting, and finish before the object is made again.'
        : undefined,
  },
  contended: 'object',
  headline: 'deleted straight after creation',
  needs: { candidates: [SHORT_LIVED] },
  find: (log) => log.histories.flatMap((history) => suspicionOf(history) ?? []),
  explain(facts, { what, check }) {
    const { create, deletion, earlier } = facts;
    if (!earlier) return collected(facts, check);
    const [creator, deleter] = [shortName(create.client), shortName(deletion.client)];
    return {
      because: 'a second delete by name hit the successor',
      explanation:
        `${creator} and ${deleter} both deleted the old one, and ${creator} made a new one. ${between(create, deletion)} later ${deleter} ` +
        'deleted that too, with no UID precondition and no other request for it. Nobody created it again.',
      cause: `A delete by name removes whichever object has the name, and ${what} had been made again.`,
      caveats: ['What a client learns from a watch is not logged, so it may have meant the new one.'],
      now: { text: `If it is still wanted, have ${creator} create it again, then check:`, command: check },
      fix: isKubernetesComponent(deletion.client)
        ? "The deleter is one of Kubernetes' own components. Give each new object a name of its own, or wait some seconds before using a name again."
        : undefined,
    };
  },
};
