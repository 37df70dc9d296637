import { type AuditEvent, wrote } from '../../audit/event.js';
import { distinctObjects } from '../../audit/object.js';
import { isRoutineTarget } from '../../audit/routine.js';
import type { Survey } from '../../audit/survey.js';
import { LONGEST_REQUEST } from '../../audit/timing.js';
import type { AuditLog } from '../../excerpt/excerpt.js';
import { type Filters, timeRangeOf } from '../../findings/filters.js';
import type { RedactOptions } from '../../report/examined-log.js';
import { aliasOf } from '../../report/redaction/redactor.js';
import { requestsWithID, type Subject, selectionOf } from './subject.js';

type FetchOptions = Filters & RedactOptions;

/** Bodies are large. This is stated in docs/cli.md. */
const MOST_OBJECTS_WITH_CHANGES = 1000;

/** A redacted report shows only a user's alias, so that may be all that its reader has. */
function withRealUsers(subject: Subject, { users }: Survey, { redact, redactKey }: FetchOptions): Subject {
  if (!redact || !redactKey || !subject.user) return subject;
  const real = new Map(users.map((user) => [aliasOf(redactKey, 'user', user), user]));
  return { ...subject, user: subject.user.map((pattern) => real.get(pattern) ?? pattern) };
}

/** What a write changed shows only against the write before it, whoever sent that. */
async function withBodies(log: AuditLog, survey: Survey, requests: AuditEvent[]): Promise<AuditEvent[]> {
  const logged = [survey, ...survey.slices].flatMap((part) => part.logged ?? []);
  const bodied = new Set(logged.filter(({ responses }) => responses).map(({ resource }) => resource));
  const writes = requests.filter(
    (write) => wrote(write) && write.object.name && bodied.has(write.object.resource) && !isRoutineTarget(write),
  );
  const objects = distinctObjects(writes.map(({ object }) => object)).slice(0, MOST_OBJECTS_WITH_CHANGES);
  return objects.length > 0 ? [...(await log.lookUp({ objects, content: true })), ...requests] : requests;
}

export async function fetchSubject(log: AuditLog, subject: Subject, options: FetchOptions): Promise<AuditEvent[]> {
  const { object, auditID, port } = subject;
  const survey = log.survey();
  const selection = selectionOf(withRealUsers(subject, survey, options));
  if (auditID) {
    const requests = requestsWithID(auditID, await log.lookUp({ ...selection, content: true }));
    return [...(await log.lookUp({ objects: requests.map((request) => request.object), content: true })), ...requests];
  }
  if (port !== undefined || object?.includes('*') === false) return log.lookUp({ ...selection, content: true });
  if (object !== undefined) return withBodies(log, survey, await log.lookUp(selection));
  const end = [...survey.activity, ...survey.slices].reduce((last, { latest }) => Math.max(last, latest), 0);
  const { from, to } = timeRangeOf(options, end);
  // A look-up goes by when a request ended.
  const range = { ...(options.since && { from }), ...(options.until && { to: to + LONGEST_REQUEST }) };
  const patterns = selection.patterns?.map((pattern) => ({ ...pattern, ...range }));
  return withBodies(log, survey, await log.lookUp({ patterns }));
}
