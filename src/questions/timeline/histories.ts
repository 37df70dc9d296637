import { distinctBy, groupBy } from '../../audit/collections.js';
import { type AuditEvent, byTime, createdObject, deletedObject } from '../../audit/event.js';
import { describeCause } from '../../audit/failure.js';
import { describeObject, pathOf, qualifiedResource } from '../../audit/kinds.js';
import { type ObjectRef, objectKey } from '../../audit/object.js';
import { fitsObject, matchesGlob } from '../../audit/patterns.js';
import type { Changed } from '../../findings/values.js';
import type { Log } from '../../history/log.js';
import type { ExaminedLog } from '../../report/examined-log.js';
import { objectStates, portStates, type Stretch } from '../../report/states.js';
import { stepOf } from '../../report/steps.js';
import type { Finding, Step, SubjectHistory } from '../../report/types.js';
import type { Proof } from '../../rules/shared/rule.js';
import { foldRepeats } from './repeats.js';
import { describeSubject, objectPatternOf, requestsWithID, type Subject } from './subject.js';

function plainProof(event: AuditEvent): Proof {
  const { failure, body, dryRun } = event;
  const held = body?.held?.values.filter((value) => /^\d+$/.test(value)) ?? [];
  const refused = failure !== undefined && failure.cause !== 'not-found';
  const notes = [
    dryRun && 'dry run',
    refused && describeCause(failure),
    !dryRun && createdObject(event) && 'created',
    !dryRun && deletedObject(event) && !body?.terminating && 'deleted',
    body?.terminating && (body.finalizers ? 'terminating, with finalizers' : 'terminating'),
    event.resourceVersion && `from version ${event.resourceVersion}`,
    held.length > 0 && !deletedObject(event) && `holds ${held.join(', ')}`,
  ];
  return { event, role: refused ? 'refusal' : 'context', note: notes.filter(Boolean).join('; ') };
}

function stretchOf(events: readonly AuditEvent[]): Stretch {
  return { from: events[0]?.start ?? 0, to: events.reduce((latest, { end }) => Math.max(latest, end), 0) };
}

const inCluster = (cluster: string | undefined) => (cluster ? ` in ${cluster}` : '');

/** Which of a subject's requests are listed, and how. */
export interface ListOptions {
  shows(event: AuditEvent): boolean;
  changesOf(write: AuditEvent): Changed | undefined;
  /** Repeats of a request that are at most this far apart become one step. Undefined lists them all. */
  foldWithin: number | undefined;
  /** The audit ID that was asked for. */
  marked?: string | undefined;
}

function stepsOf(
  events: readonly AuditEvent[],
  { changesOf, foldWithin, marked }: ListOptions,
  notes?: Map<unknown, string>,
): Step[] {
  const steps = events.map(plainProof).map((proof) => {
    const asked = proof.event.auditID === marked && 'the request asked for';
    const note = [asked, notes?.get(proof.event) ?? proof.note].filter(Boolean).join(': ');
    return { ...stepOf({ ...proof, note }), ...(proof.event.content && changesOf(proof.event)) };
  });
  return foldWithin === undefined ? steps : foldRepeats(events, steps, foldWithin, marked);
}

function objectHistory(object: ObjectRef, log: Log, listing: ListOptions): SubjectHistory {
  const all = log.requestsOn(object).filter(listing.shows);
  // Creates with no name in the log share a key, but not an object.
  const events = object.name === '' ? all.filter(({ auditID }) => auditID === listing.marked) : all;
  const states = object.name === '' ? [] : objectStates(log.historyOf(object), stretchOf(events));
  return { title: describeObject(object) + inCluster(object.cluster), steps: stepsOf(events, listing), states };
}

/** For each cluster: the requests that took, gave up, or were refused a node port. */
function portHistories(port: number, log: Log, listing: ListOptions): SubjectHistory[] {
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

function objectsOf(events: readonly AuditEvent[]): ObjectRef[] {
  return distinctBy(events.toSorted(byTime), ({ object }) => objectKey(object)).map(({ object }) => object);
}

interface SubjectHistories {
  histories: SubjectHistory[];
  /** Whether a finding is about the subject. */
  concerns(finding: Finding): boolean;
  /** Where no object matches: those of another resource or namespace that have the same name. */
  namesakes?: string[];
}

function objectHistories(requests: AuditEvent[], log: Log, listing: ListOptions): SubjectHistories {
  const objects = objectsOf(requests);
  const keys = new Set(objects.map(objectKey));
  const histories = objects.map((object) => objectHistory(object, log, listing));
  return { histories, concerns: ({ object }) => keys.has(objectKey(object)) };
}

export function historiesOf(subject: Subject, examination: ExaminedLog, listing: ListOptions): SubjectHistories {
  const { object, auditID, port } = subject;
  const { log, unmask, redactor } = examination;
  if (port !== undefined)
    return { histories: portHistories(port, log, listing), concerns: (finding) => finding.port === port };
  if (auditID) {
    const requests = requestsWithID(redactor?.name(auditID) ?? auditID, log.events);
    return objectHistories(requests, log, { ...listing, marked: requests[0]?.auditID });
  }
  if (object !== undefined) {
    const pattern = objectPatternOf(object);
    const named = log.events.filter(({ object }) => object.name && matchesGlob(pattern.name, unmask(object).name));
    const requests = named.filter((event) => fitsObject(pattern, unmask(event.object)));
    const others = requests.length === 0 && pattern.name !== '*' ? objectsOf(named) : [];
    const namesakes = [...new Set(others.map((one) => `${qualifiedResource(one)}/${pathOf(one)}`))];
    return { ...objectHistories(requests, log, listing), namesakes };
  }
  const title = describeSubject(subject, examination).replace(/^./, (letter) => letter.toUpperCase());
  const clusters = [...groupBy(log.events.filter(listing.shows).sort(byTime), (event) => event.object.cluster)];
  return {
    histories: clusters.map(([cluster, events]) => ({
      title: title + inCluster(cluster),
      steps: stepsOf(events, listing),
      states: [],
    })),
    concerns: () => true,
  };
}
