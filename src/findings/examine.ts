/** Puts a source's records before the rules. */
import { gathered, type Span } from '../audit/collections.js';
import type { AuditEvent } from '../audit/event.js';
import { namespaceOf } from '../audit/object.js';
import type { Survey, WriteScope } from '../audit/survey.js';
import { Coverage } from '../coverage/log-coverage.js';
import type { LogSource } from '../excerpt/excerpt.js';
import { addQueryResults } from '../excerpt/query-results.js';
import { type Renaming, renameSurvey, renameWriteTimes } from '../excerpt/renaming.js';
import { type Selection, selectsNothing, type UserSpan } from '../excerpt/selection.js';
import { answersSpan, nextStepsSpan, serverSpan } from '../history/context.js';
import { clusterOfUnnamed, distinct, FileOrigins, placingIn } from '../history/distinct.js';
import { distinctObjects, failuresToFollow, selectionFor, wants } from '../history/followed.js';
import { Log } from '../history/log.js';
import { missedReadsOf } from '../history/missed-reads.js';
import { NEEDS } from '../rules/index.js';
import { assess, lastWrite } from './assess.js';
import { quotaScopes } from './contention.js';
import type { Examination } from './examination.js';
import type { Unmask } from './filters.js';
import { type Found, findInBatch, findOnFailures, writesFromBodies } from './find.js';

export interface ExamineOptions {
  /** In microseconds. */
  window: number;
  showValues?: boolean | undefined;
  /** Any other requests for the log to hold. */
  also?: ((survey: Survey, source: LogSource) => Promise<AuditEvent[]>) | undefined;
  /** Makes the aliases of a redacted report. */
  redactor?:
    | ((survey: Survey) => Promise<Renaming & { unmask: Unmask; realNamespace(shown: string): string }>)
    | undefined;
}

export interface Examined extends Examination {
  /** The real client or object behind an alias. */
  unmask: Unmask;
  showValues: boolean;
}

/** What is worth fetching only once there are suspicions. */
function contextOf(
  found: Found,
  missedReads: AuditEvent[],
  received: boolean,
  window: number,
  unmask: Unmask,
): Selection {
  const users: UserSpan[] = [];
  const serverFailures: Span[] = [];
  for (const [{ needs }, suspicions] of found) {
    for (const write of suspicions.map(lastWrite)) {
      const real = { client: unmask(write.client), start: write.start, end: write.end };
      if (wants(needs, 'server-requests', write)) serverFailures.push(serverSpan(write));
      if (wants(needs, 'next-steps', write)) users.push(nextStepsSpan(real));
      if (received && write.failure) users.push(answersSpan(real, window));
    }
  }
  const namespaces = [...writesFromBodies(found), ...missedReads].flatMap(({ object }) =>
    object.namespace ? namespaceOf(unmask(object)) : [],
  );
  return { users, serverFailures, objects: distinctObjects(namespaces) };
}

export async function examine(source: LogSource, options: ExamineOptions): Promise<Examined> {
  const { window, showValues = false, also, redactor } = options;
  const survey = await source.survey(NEEDS);
  addQueryResults(survey);
  const unnamed = clusterOfUnnamed(survey.failures);
  const aliases = await redactor?.(survey);
  const renamings = [unnamed === undefined ? [] : placingIn(unnamed), aliases ?? []].flat();
  const renamed = (events: AuditEvent[]) =>
    renamings.reduce((all, renaming) => all.map((event) => renaming.event(event)), events);
  const unmask: Unmask = aliases?.unmask ?? ((shown) => shown);

  const fetched = await source.fetch(selectionFor(survey.failures, NEEDS));
  const asked = (await also?.(survey, source)) ?? [];
  const origins = new FileOrigins();
  const events = distinct(renamed([...asked, ...survey.failures, ...fetched]), origins.join);
  const failures = events.filter(({ failure }) => failure);
  const log = new Log(events, distinctObjects(failuresToFollow(failures).map(({ object }) => object)), window);
  const found = findOnFailures(log);
  const missedReads: AuditEvent[] = [];
  for await (const { of, events } of source.bodies(NEEDS.candidates)) {
    const batch = new Log(distinct(renamed(events)), [], window);
    findInBatch(found, of, batch, showValues);
    if (of === 'objects') for (const get of gathered(batch.histories, missedReadsOf)) missedReads.push(get);
  }

  const context = contextOf(found, missedReads, survey.received, window, unmask);
  if (!selectsNothing(context)) log.addContext(renamed(await source.fetch(context)));
  for (const [rule, suspicions] of findOnFailures(log)) if (rule.needs.failures) found.set(rule, suspicions);
  const whole = renamings.reduce(renameSurvey, survey);
  const coverage = new Coverage(whole, origins.of);
  const assessments = assess(found, { coverage, context: log.context });

  const scopes: WriteScope[] = quotaScopes(assessments, log).map((scope) => ({
    ...scope,
    namespace: aliases?.realNamespace(scope.namespace) ?? scope.namespace,
  }));
  const timed = scopes.length > 0 ? await source.writeTimes(scopes) : [];
  const writeTimes = [
    ...renamings.reduce((all, renaming) => all.map((one) => renameWriteTimes(one, renaming)), timed),
    ...whole.slices.flatMap((slice) => slice.writeTimes),
  ];
  return { log, coverage, assessments, missedReads, writeTimes, unmask, showValues };
}
