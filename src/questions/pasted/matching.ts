/** Which requests of a log a printed error can stand for. */

import { sameClient } from '../../audit/client.js';
import { computedOnce, groupBy } from '../../audit/collections.js';
import { type AuditEvent, isCreate, isRefusal, wrote } from '../../audit/event.js';
import { resourceSpellings } from '../../audit/kinds.js';
import { namespaceOf, type ObjectRef } from '../../audit/object.js';
import { programOf } from '../../audit/programs.js';
import { type Fate, findingsOfWrites, refusalsOf } from '../../findings/fates.js';
import type { ExaminedLog } from '../../report/examined-log.js';
import { MINUTE, SECOND } from '../../text/time.js';
import type { PastedTime } from './lines.js';
import { HELM_RELEASE } from './messages.js';
import type { PrintedError } from './text.js';

export interface LoggedRequest {
  event: AuditEvent;
  /** The object under its real name, also in a redacted report. */
  object: ObjectRef;
  /** When it ended. There are several times where one event stands for many routine refusals. */
  times: readonly number[];
  fate: Fate | undefined;
  examination: ExaminedLog;
}

export interface Match {
  requests: LoggedRequest[];
  /** The log has this error, but not when the text says. */
  atOtherTimes?: true;
  /** The error is a 404, and these are writes that can explain it. */
  causes?: true;
}

/** A tool may print an error only once it has waited, or rolled back. */
const LONGEST_DELAY = 10 * MINUTE;
const CLOCK_SKEW = MINUTE;
/** A time with no zone is right to within a multiple of one of these. */
const PERIODS = [24 * 60 * MINUTE, 15 * MINUTE];
const SAME_RUN = [MINUTE, 2 * SECOND];
const USUAL_DELAYS = [SECOND / 4, 5 * SECOND];

function requestOf(examination: ExaminedLog, event: AuditEvent, fate?: Fate, object = event.object): LoggedRequest {
  return { event, object: examination.unmask(object), times: [event.end], fate, examination };
}

function failuresOf(examination: ExaminedLog): LoggedRequest[] {
  const { log, counted, assessments, unmask } = examination;
  const others = log.events.filter((event) => event.failure && !isRefusal(event));
  return [
    ...refusalsOf(log, counted, findingsOfWrites(assessments)),
    ...others.map((sample) => ({ sample, times: [sample.end], fate: undefined })),
  ].map(({ sample, times, fate }) => ({ event: sample, object: unmask(sample.object), times, fate, examination }));
}

/** What can explain a missing object: the writes of a finding on it, or else a create that failed. */
function lossesOf(examination: ExaminedLog, failed: readonly LoggedRequest[]): LoggedRequest[] {
  const reported = examination.assessments.map(({ writes, object }) =>
    requestOf(examination, writes[0], 'reported', object),
  );
  return [...reported, ...failed.filter(({ event }) => isCreate(event) && event.failure?.reason !== 'AlreadyExists')];
}

export function isResourceOf(text: string, object: ObjectRef): boolean {
  return resourceSpellings(object).some(
    (spelling) => spelling.length >= object.resource.length - 3 && text.endsWith(spelling),
  );
}

function agrees(
  { message, resource, namespace, port, quota }: PrintedError,
  { event, object }: LoggedRequest,
): boolean {
  const same = (printed: string | undefined, logged: string | undefined) => !printed || !logged || printed === logged;
  return (
    (message?.fits(event) ?? false) &&
    (resource === undefined || isResourceOf(resource, object)) &&
    same(namespace, object.namespace) &&
    same(port, event.failure?.claim) &&
    same(quota, event.failure?.quota?.name)
  );
}

/** A 404 is about the request's object, or for a create or an apply about its Namespace. */
function missedBy({ event, object }: LoggedRequest): ObjectRef {
  return (isCreate(event) || event.failure?.missing === 'namespace') && object.namespace ? namespaceOf(object) : object;
}

/** A bare "not found" is common in any output, so its line must name the resource too. */
function isMissing({ resource, namespace, words }: PrintedError, request: LoggedRequest): boolean {
  const object = missedBy(request);
  const named = resource === undefined ? [...words.own].map((word) => word.toLowerCase()) : [resource];
  const there = !namespace || !request.object.namespace || namespace === request.object.namespace;
  return there && named.some((text) => isResourceOf(text, object));
}

function printedWithin(delay: number, { time, precision }: PastedTime, period = Infinity, skew = SECOND / 10) {
  return ({ times }: LoggedRequest) =>
    times.some((end) => {
      const since = time + precision + skew - end;
      const late = period === Infinity ? since : ((since % period) + period) % period;
      return late >= 0 && late <= precision + skew + delay;
    });
}

function timeHints(time: PastedTime | undefined): ((request: LoggedRequest) => boolean)[] {
  if (!time) return [];
  if (time.certain) return [MINUTE, ...USUAL_DELAYS.toReversed()].map((delay) => printedWithin(delay, time));
  return USUAL_DELAYS.toReversed().flatMap((delay) => PERIODS.map((period) => printedWithin(delay, time, period)));
}

const namesOf = ({ name }: ObjectRef) => [name, HELM_RELEASE.exec(name)?.[1] ?? name];
const namedIn = (words: Set<string>) => (request: LoggedRequest) =>
  namesOf(request.object).some((name) => words.has(name));

function besideAnyOf(siblings: readonly AuditEvent[], within: number) {
  return ({ event }: LoggedRequest) =>
    siblings.some(({ client, start }) => sameClient(client, event.client) && Math.abs(start - event.start) <= within);
}

/** Tests that choose among several matching requests, the surest first. One that no request passes is skipped. */
function hintsOf(
  { words, time, program }: PrintedError,
  siblings: AuditEvent[],
): ((request: LoggedRequest) => boolean)[] {
  const { own, all } = words;
  const near = words.near();
  // Far from the error, a plain word such as "test" or "default" is likely to be just that.
  const anywhere = (name: string) => /[\d-]/.test(name) && all.has(name);
  return [
    namedIn(own),
    ({ object }) => own.has(object.namespace),
    ...timeHints(time),
    ...SAME_RUN.map((within) => besideAnyOf(siblings, within)),
    ({ object }) => siblings.some((sibling) => sibling.object.namespace === object.namespace),
    namedIn(near),
    ({ object }) => near.has(object.namespace),
    ({ event }) => programOf(event.client) === program && program !== undefined,
    ({ object }) => namesOf(object).some(anywhere),
    ({ object }) => anywhere(object.namespace),
  ];
}

export function matcherFor(logs: readonly ExaminedLog[], ids: ReadonlySet<string>): (error: PrintedError) => Match {
  const failedByLog = logs.map(failuresOf);
  const failed = failedByLog.flat();
  const losses = logs.flatMap((log, at) => lossesOf(log, failedByLog[at] ?? []));
  const fates = new Map(failed.map(({ event, fate }) => [event, fate]));
  const identified = logs.flatMap((one) =>
    one.log.events.filter(({ auditID }) => ids.has(auditID)).map((event) => requestOf(one, event, fates.get(event))),
  );
  const writes = logs.flatMap(({ log }) => log.events.filter(wrote));
  const written = groupBy(writes, ({ object }): string | undefined => object.name);
  const byID = groupBy(identified, ({ event }) => event.auditID);
  const [failedByName, lossesByName] = [failed, losses].map((all) => groupBy(all, ({ object }) => object.name));
  const notFound = failed.filter(({ event }) => event.failure?.cause === 'not-found');
  const notFoundByName = groupBy(notFound, (request) => missedBy(request).name);

  const unnamed = new Map<string, LoggedRequest[]>();
  const fittingUnnamed = (error: PrintedError) => {
    const { message, resource, namespace, port, quota } = error;
    const key = [message?.pattern, resource, namespace, port, quota].join('\0');
    return computedOnce(unnamed, key, () => failed.filter((one) => agrees(error, one)));
  };

  const likeliest = (error: PrintedError, fitting: LoggedRequest[]) =>
    (fitting.length > 1 ? hintsOf(error, written.get(error.sibling) ?? []) : []).reduce((left, hint) => {
      const narrowed = left.length > 1 ? left.filter(hint) : left;
      return narrowed.length > 0 ? narrowed : left;
    }, fitting);
  const inTime = (error: PrintedError, fitting: LoggedRequest[]): Match => {
    const { time } = error;
    const timely = time?.certain ? fitting.filter(printedWithin(LONGEST_DELAY, time, Infinity, CLOCK_SKEW)) : fitting;
    return { requests: likeliest(error, timely), ...(timely.length < fitting.length && { atOtherTimes: true }) };
  };

  return (error) => {
    const { message, name, words } = error;
    const withID = error.ids.flatMap(({ id }) => byID.get(id) ?? []);
    if (withID.length > 0) return { requests: withID };
    const names = name ? [name] : message?.vague ? [...words.own] : undefined;
    // With an audit ID that the log lacks, every other request on the quota or the port is someone else's.
    if (!names) return inTime(error, error.ids.some(({ labelled }) => labelled) ? [] : fittingUnnamed(error));
    const among = (byName: Map<string, LoggedRequest[]> | undefined, fits: typeof agrees) =>
      names.flatMap((one) => byName?.get(one) ?? []).filter((one) => fits(error, one));
    if (!message?.consequence) return inTime(error, among(failedByName, agrees));
    const causes = likeliest(error, among(lossesByName, agrees));
    const itself = inTime(error, among(notFoundByName, isMissing));
    const reported = causes.some(({ fate }) => fate === 'reported');
    return reported || (causes.length > 0 && itself.requests.length === 0)
      ? { requests: causes, causes: true }
      : itself;
  };
}
