import { clientKey } from '../audit/client.js';
import { distinctBy, firstAfter, gathered, groupsOf } from '../audit/collections.js';
import { type AuditEvent, byTime, deletedObject } from '../audit/event.js';
import { type Assessment, lastWrite } from '../findings/assess.js';
import { startOf } from '../history/order.js';
import type { Proof, Suspicion } from '../rules/shared/rule.js';

const MOST_CLIENTS = 4;
const MOST_WRITES = 4;
const MOST_AFFECTED = 2;

/** The 404s that other clients got for a lost object, by client, until it existed. */
export function affectedBy({ lead, outcome, writes: refusals }: Assessment): [AuditEvent, ...AuditEvent[]][] {
  if (outcome === 'exists') return [];
  const history = lead.history;
  const [first] = refusals;
  if (!lead.creating) return [];
  const losers = new Set(refusals.map(({ client }) => clientKey(client)));
  const until = history.seenAliveAfter(first)?.start ?? Infinity;
  const { events } = history;
  const missed = events
    .slice(firstAfter(events, first.start, startOf), firstAfter(events, until, startOf))
    .filter((event) => event.code === 404 && event.verb !== 'delete' && !losers.has(clientKey(event.client)));
  return groupsOf(missed, (event) => clientKey(event.client));
}

function proofOfClient(suspicions: Suspicion[]): Proof[] {
  const all = gathered(suspicions, ({ writes, note }) =>
    note === undefined ? [] : writes.map((event) => ({ event, note })),
  );
  const shown = all.length <= MOST_WRITES ? all : [...all.slice(0, 2), ...all.slice(-1)];
  const writes = shown.map(({ event, note }, at): Proof => {
    const skipsSome = shown !== all && at === shown.length - 1;
    return {
      event,
      role: event.failure ? 'refusal' : 'wrong-step',
      note: skipsSome ? `${event.failure ? 'try' : 'write'} ${all.length}: ${note}` : note,
    };
  });
  return [...writes, ...(suspicions.at(-1)?.proof ?? [])];
}

/** Whoever looks for a lost change will not find an object that was deleted since. */
function laterDelete({ lead, rule, outcome, lastStep }: Assessment): Proof[] {
  const gone = outcome === 'lost' && lead.creating === false && !rule.headline && lead.history.goneAfter(lastStep);
  return gone && deletedObject(gone)
    ? [{ event: gone, role: 'context', note: 'deletes the object, without the change' }]
    : [];
}

/** The smallest set of requests that a person can check by hand. */
export function proofOf(assessment: Assessment, affected: AuditEvent[][]): Proof[] {
  const { lead, suspicions } = assessment;
  const byClient = groupsOf(suspicions, (suspicion) => clientKey(lastWrite(suspicion).client));
  const clients = [...byClient.filter((own) => own.includes(lead)), ...byClient.filter((own) => !own.includes(lead))];
  const asked = affected
    .slice(0, MOST_AFFECTED)
    .flatMap(([event]): Proof[] => (event ? [{ event, role: 'affected', note: 'another client asks for it' }] : []));
  const proofs = [...clients.slice(0, MOST_CLIENTS).flatMap(proofOfClient), ...asked, ...laterDelete(assessment)];
  return distinctBy(proofs, ({ event }) => event).sort((a, b) => byTime(a.event, b.event));
}
