import { clientKey } from '../audit/client.js';
import { gathered, groupsOf } from '../audit/collections.js';
import { isKubernetesComponent } from '../audit/components.js';
import { type AuditEvent, byTime, compareText, isCreate, isFailedWrite } from '../audit/event.js';
import { CAUSE_LABELS, type Cause } from '../audit/failure.js';
import { distinctObjects, objectKey } from '../audit/object.js';
import { isRoutineTarget } from '../audit/routine.js';
import type { Examination } from '../findings/examination.js';
import { isLoop } from '../history/followed.js';
import type { Log } from '../history/log.js';
import { duplicatesCharged } from '../history/quota-charges.js';
import { toTimestamp } from '../text/time.js';
import { reportClient } from './steps.js';
import type { FailedWrites } from './types.js';

const OTHER_REASONS = new Set<Cause>([
  'quota-exceeded',
  'quota-deleted',
  'account-missing',
  'webhook',
  'forbidden',
  'not-found',
  'invalid',
  'throttled',
  'server-error',
  'other',
]);
const LISTED_OBJECTS = 5;

/** Undefined for a create that lost nothing. */
function causeOfCreate(create: AuditEvent, log: Log): Cause | undefined {
  const cause = create.failure?.cause;
  const history = create.object.name === '' ? undefined : log.historyOf(create.object);
  if (history?.existedFor(create) || history?.landingOf(create)) return undefined;
  return cause === 'quota-exceeded' && duplicatesCharged(create, log) > 1 ? 'quota-used-up' : cause;
}

/** Undefined for an update, a patch or a delete that lost nothing. */
function causeOfChange(write: AuditEvent, log: Log): Cause | undefined {
  const history = log.historyOf(write.object);
  const landed = write.verb === 'delete' ? history.wentAfter(write) : history.landingOf(write);
  return landed ? undefined : write.failure?.cause;
}

/** A controller's cache lags, so it often writes once or twice more to an object that has just been deleted. */
function withoutStragglers(writes: AuditEvent[], log: Log): AuditEvent[] {
  const straggles = ({ code, verb, object }: AuditEvent, repeats: AuditEvent[]) =>
    code === 404 && verb !== 'create' && !isLoop(repeats) && log.historyOf(object).wasThere;
  return groupsOf(writes, ({ client, object, code }) => `${clientKey(client)} ${objectKey(object)} ${code}`)
    .flatMap((repeats) => repeats.filter((write) => !straggles(write, repeats)))
    .sort((a, b) => byTime(a, b) || compareText(objectKey(a.object), objectKey(b.object)));
}

function labelOf(cause: Cause, verb: string): string {
  if (cause !== 'not-found' || verb === 'create') return CAUSE_LABELS[cause];
  return verb === 'get' ? 'gone since this client wrote it' : 'not found';
}

function rowOf(requests: [AuditEvent, ...AuditEvent[]], cause: Cause): FailedWrites {
  const [{ client, verb, code, failure, start, source }] = requests;
  const objects = distinctObjects(requests.map(({ object }) => object));
  const message = requests.every((other) => other.failure?.message === failure?.message) && failure?.message;
  return {
    client: reportClient(client),
    verb,
    cause,
    label: labelOf(cause, verb),
    code,
    ...(message && { message }),
    requests: requests.length,
    objectCount: objects.length,
    objects: objects.slice(0, LISTED_OBJECTS),
    firstSeen: toTimestamp(start),
    lastSeen: toTimestamp(requests.at(-1)?.start ?? start),
    source,
  };
}

/** A lost write is not always a race. Reviews are questions, and Kubernetes' own components keep trying. */
export function failedWritesOf(examination: Examination, shown: (request: AuditEvent) => boolean): FailedWrites[] {
  const { log, assessments, missedReads } = examination;
  const party = ({ client, object }: AuditEvent) => `${clientKey(client)} ${objectKey(object)}`;
  // A patch that gets 404 after a refused create is a step of that finding.
  const reported = new Set(gathered(assessments, ({ writes }) => writes));
  const accused = new Set([...reported].map(party));
  const listed = (event: AuditEvent) =>
    !reported.has(event) &&
    !isRoutineTarget(event) &&
    !isKubernetesComponent(event.client) &&
    !/^$|reviews$/.test(event.object.resource) &&
    (isCreate(event) || (event.object.name !== '' && !(event.code === 404 && accused.has(party(event))))) &&
    shown(event) &&
    !(event.verb === 'get' ? log.context : log).namespaces.deletionFor(event);
  const writes = log.events.filter(
    ({ failure, verb, code, dryRun }) =>
      failure && isFailedWrite(verb, code) && OTHER_REASONS.has(failure.cause) && !dryRun,
  );
  const failed = withoutStragglers([...writes, ...missedReads].filter(listed).sort(byTime), log);
  const causeOf = (event: AuditEvent) =>
    event.verb === 'get' ? 'not-found' : isCreate(event) ? causeOfCreate(event, log) : causeOfChange(event, log);
  const causes = new Map(failed.map((event) => [event, causeOf(event)]));
  return groupsOf(
    failed.filter((event) => causes.get(event)),
    (event) => `${clientKey(event.client)}\0${event.verb}\0${causes.get(event)}\0${event.code}`,
  )
    .map((requests) => rowOf(requests, causes.get(requests[0]) ?? 'other'))
    .sort((a, b) => b.objectCount - a.objectCount);
}
