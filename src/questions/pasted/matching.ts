/** Which requests of a log a printed error can stand for. */

import { clientKey } from '../../audit/client.js';
import { computedOnce, gathered, groupBy, joinedSpans, remembered, type Span } from '../../audit/collections.js';
import { type AuditEvent, isCreate, isRefusal, wrote } from '../../audit/event.js';
import { resourceSpellings } from '../../audit/kinds.js';
import { namespaceOf, type ObjectRef } from '../../audit/object.js';
import { programOf } from '../../audit/programs.js';
import { type Fate, findingsOfWrites, refusalsOf } from '../../findings/fates.js';
import type { ExaminedLog } from '../../report/examined-log.js';
import { MINUTE, SECOND } from '../../text/time.js';
import type { PastedTime } from './lines.js';
import { HELM_RELEASE } from './messages.js';
import { Pool } from './pool.js';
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
const MOST_PERIODS = 10_000;
const SAME_RUN = [2 * SECOND, MINUTE];
/** Of an object that was written more often, only the last writes are looked beside. */
const MOST_SIBLINGS = 100;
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

const isReported = remembered((requests: LoggedRequest[]) => requests.some(({ fate }) => fate === 'reported'));

type Candidates = Pool<LoggedRequest>;
type Hint = (pool: Candidates) => Candidates;

/** When a request may have ended, if its error was printed within `delay`. With a `period`, every so often in `log`. */
function printedWithin(
  delay: number,
  { time, precision }: PastedTime,
  skew = SECOND / 10,
  period?: number,
  log?: Span,
): Span[] {
  const [from, to] = [time - delay, time + precision + skew];
  if (!period || !log) return [[from, to]];
  const [first, last] = [Math.ceil((log[0] - to) / period), Math.floor((log[1] - from) / period)];
  const length = Math.min(last - first + 1, MOST_PERIODS);
  return Array.from({ length }, (_, at): Span => [from + (first + at) * period, to + (first + at) * period]);
}

/** The first of these hints that any request passes. */
const firstOf =
  (hints: Hint[]): Hint =>
  (pool) => {
    for (const hint of hints) {
      const narrowed = hint(pool);
      if (narrowed.hasAtLeast(1)) return narrowed;
    }
    return pool;
  };

function timeHints(time: PastedTime | undefined): Hint[] {
  if (!time) return [];
  if (time.certain) return [...USUAL_DELAYS, MINUTE].map((delay) => (pool) => pool.during(printedWithin(delay, time)));
  return PERIODS.flatMap((period) =>
    USUAL_DELAYS.map(
      (delay): Hint =>
        (pool) =>
          pool.during(printedWithin(delay, time, undefined, period, pool.span)),
    ),
  );
}

const namesOf = ({ object: { name } }: LoggedRequest) => [name, HELM_RELEASE.exec(name)?.[1] ?? name];
const namespacesOf = ({ object }: LoggedRequest) => [object.namespace];
const clientsOf = ({ event }: LoggedRequest) => [clientKey(event.client)];
const programsOf = ({ event }: LoggedRequest) => [programOf(event.client) ?? ''];
/** Far from the error, a plain word such as "test" or "default" is likely to be just that. */
const telling = (words: string[]) => words.filter((word) => /[\d-]/.test(word));
const tellingNamesOf = (request: LoggedRequest) => telling(namesOf(request));
const tellingNamespacesOf = (request: LoggedRequest) => telling(namespacesOf(request));

const having =
  (keysOf: (request: LoggedRequest) => string[], words: ReadonlySet<string>): Hint =>
  (pool) =>
    pool.having(keysOf, words);

/** The ways to choose among several matching requests, the surest first. One that no request passes is skipped. */
function hintsOf({ words, time, program }: PrintedError, siblings: AuditEvent[]): Hint[] {
  const { own, all } = words;
  const near = words.near();
  const senders = new Set(siblings.map(({ client }) => clientKey(client)));
  const beside =
    (within: number): Hint =>
    (pool) =>
      pool
        .having(clientsOf, senders)
        .during(joinedSpans(siblings.map(({ start }) => [start - within, start + within])));
  return [
    having(namesOf, own),
    having(namespacesOf, own),
    firstOf(timeHints(time)),
    firstOf(SAME_RUN.map(beside)),
    having(namespacesOf, new Set(siblings.map(({ object }) => object.namespace))),
    having(namesOf, near),
    having(namespacesOf, near),
    having(programsOf, new Set(program ? [program] : [])),
    having(tellingNamesOf, all),
    having(tellingNamespacesOf, all),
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

  const pools = new Map<string, Candidates>();
  /** Errors that say the same share a pool. `detail` is what else its members depend on. */
  const poolFor = (
    { message, resource, namespace, port, quota }: PrintedError,
    detail: string[],
    membersOf: () => LoggedRequest[],
  ) =>
    computedOnce(pools, [message?.pattern, resource, namespace, port, quota, ...detail].join('\0'), () =>
      Pool.of(membersOf()),
    );

  const likeliest = (error: PrintedError, pool: Candidates) =>
    (pool.hasAtLeast(2) ? hintsOf(error, written.get(error.sibling)?.slice(-MOST_SIBLINGS) ?? []) : []).reduce(
      (left, hint) => (left.hasAtLeast(2) ? firstOf([hint])(left) : left),
      pool,
    ).members;
  const inTime = (error: PrintedError, pool: Candidates): Match => {
    const { time } = error;
    const timely = time?.certain ? pool.during(printedWithin(LONGEST_DELAY, time, CLOCK_SKEW)) : pool;
    return {
      requests: likeliest(error, timely),
      ...(pool.hasAtLeast(1) && !timely.hasAtLeast(1) && { atOtherTimes: true }),
    };
  };

  return (error) => {
    const { message, name, words } = error;
    const withID = error.ids.flatMap(({ id }) => byID.get(id) ?? []);
    if (withID.length > 0) return { requests: withID };
    const names = name ? [name] : message?.vague ? [...words.own] : undefined;
    // With an audit ID that the log lacks, every other request on the quota or the port is someone else's.
    if (!names && error.ids.some(({ labelled }) => labelled)) return { requests: [] };
    if (!names)
      return inTime(
        error,
        poolFor(error, [], () => failed.filter((one) => agrees(error, one))),
      );
    const among = (kind: string, byName: Map<string, LoggedRequest[]> | undefined, fits: typeof agrees) => {
      const known = names.filter((one) => byName?.has(one));
      const detail = [kind, ...(fits === isMissing && error.resource === undefined ? words.own : known), name ?? ''];
      return poolFor(error, detail, () =>
        gathered(known, (one) => byName?.get(one) ?? []).filter((one) => fits(error, one)),
      );
    };
    if (!message?.consequence) return inTime(error, among('failed', failedByName, agrees));
    const causes = likeliest(error, among('losses', lossesByName, agrees));
    const itself = inTime(error, among('missing', notFoundByName, isMissing));
    return isReported(causes) || (causes.length > 0 && itself.requests.length === 0)
      ? { requests: causes, causes: true }
      : itself;
  };
}
