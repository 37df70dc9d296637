import { groupBy, groupsOf } from '../../audit/collections.js';
import { type AuditEvent, byTime, createdObject, deletedObject } from '../../audit/event.js';
import { describeCause } from '../../audit/failure.js';
import { describeObject } from '../../audit/kinds.js';
import { type ObjectRef, objectKey } from '../../audit/object.js';
import type { Changed } from '../../findings/values.js';
import type { Log } from '../../history/log.js';
import { objectStates, portStates, type Stretch } from '../../report/states.js';
import { stepOf } from '../../report/steps.js';
import type { Step, SubjectHistory } from '../../report/types.js';
import type { Proof } from '../../rules/shared/rule.js';
import { foldRepeats } from './repeats.js';

function plainProof(event: AuditEvent): Proof {
  const { failure, body, dryRun } = event;
  const held = body?.held?.values.filter((value) => /^\d+$/.test(value)) ?? [];
  const notes = [
    dryRun && 'dry run',
    failure && failure.cause !== 'not-found' && describeCause(failure),
    !dryRun && createdObject(event) && 'created',
    !dryRun && deletedObject(event) && !body?.terminating && 'deleted',
    body?.terminating && (body.finalizers ? 'terminating, with finalizers' : 'terminating'),
    event.resourceVersion && `from version ${event.resourceVersion}`,
    held.length > 0 && !deletedObject(event) && `holds ${held.join(', ')}`,
  ];
  const refused = failure !== undefined && failure.cause !== 'not-found';
  return { event, role: refused ? 'refusal' : 'context', note: notes.filter(Boolean).join('; ') };
}

function stretchOf(events: readonly AuditEvent[]): Stretch {
  return { from: events[0]?.start ?? 0, to: events.reduce((latest, { end }) => Math.max(latest, end), 0) };
}

const inCluster = (cluster: string | undefined) => (cluster ? ` in ${cluster}` : '');

/** Which of a subject's requests are listed, and how. */
export interface Listing {
  shows(event: AuditEvent): boolean;
  changesOf(write: AuditEvent): Changed | undefined;
  /** Given, repeats that follow each other this closely become one step. */
  foldWithin: number | undefined;
  /** The audit ID that was asked for. */
  marked?: string | undefined;
}

function stepsOf(
  events: readonly AuditEvent[],
  { changesOf, foldWithin, marked }: Listing,
  notes?: Map<unknown, string>,
): Step[] {
  const steps = events.map(plainProof).map((proof) => {
    const asked = proof.event.auditID === marked && 'the request asked for';
    const note = [asked, notes?.get(proof.event) ?? proof.note].filter(Boolean).join(': ');
    return { ...stepOf({ ...proof, note }), ...(proof.event.content && changesOf(proof.event)) };
  });
  return foldWithin === undefined ? steps : foldRepeats(events, steps, foldWithin, marked);
}

/** Requests on any number of objects, all of one cluster and in time order. */
export function requestHistory(title: string, events: [AuditEvent, ...AuditEvent[]], listing: Listing): SubjectHistory {
  return { title: title + inCluster(events[0].object.cluster), steps: stepsOf(events, listing), states: [] };
}

export function objectHistory(object: ObjectRef, log: Log, listing: Listing): SubjectHistory {
  const all = log.requestsOn(object).filter(listing.shows);
  // Creates with no name in the log share a key, but not an object.
  const events = object.name === '' ? all.filter(({ auditID }) => auditID === listing.marked) : all;
  const states = object.name === '' ? [] : objectStates(log.historyOf(object), stretchOf(events));
  return { title: describeObject(object) + inCluster(object.cluster), steps: stepsOf(events, listing), states };
}

/** For each cluster: the requests that took, gave up, or were refused a node port. */
export function portHistories(port: number, log: Log, listing: Listing): SubjectHistory[] {
  const claim = String(port);
  const mentions = ({ failure, body }: AuditEvent) =>
    failure?.claim === claim || body?.asked?.values.includes(claim) || body?.held?.values.includes(claim);
  return [...groupBy(log.events.filter(mentions), ({ object }) => object.cluster)].map(([cluster, direct]) => {
    const tenures = log.ports.tenuresOf(cluster, claim);
    const notes = new Map<AuditEvent | undefined, string>();
    for (const { taken, givenUp, finalizer } of tenures) {
      notes.set(taken, `takes ${claim}`).set(givenUp, `gives up ${claim}${finalizer ? '; a finalizer keeps it' : ''}`);
      notes.set(finalizer?.removed, 'the last finalizer is gone');
    }
    const events = [...new Set([...direct, ...notes.keys()])]
      .filter((event) => event !== undefined)
      .filter(listing.shows)
      .sort(byTime);
    const refusals = events.filter(
      ({ failure, dryRun }) => failure?.cause === 'port-taken' && failure.claim === claim && !dryRun,
    );
    return {
      title: `nodePort ${claim}${inCluster(cluster)}`,
      steps: stepsOf(events, listing, notes),
      states: portStates(claim, tenures, stretchOf(events), refusals),
    };
  });
}

export function distinctObjects(events: readonly AuditEvent[]): ObjectRef[] {
  return groupsOf(events.toSorted(byTime), ({ object }) => objectKey(object)).map(([{ object }]) => object);
}
