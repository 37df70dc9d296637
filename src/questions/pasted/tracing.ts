/** Follows each error that was pasted in to its requests, findings and incidents. */

import { clientKey } from '../../audit/client.js';
import { computedOnce, gathered, groupBy, remembered } from '../../audit/collections.js';
import { objectKey } from '../../audit/object.js';
import { type Assessment, lastWrite } from '../../findings/assess.js';
import { Filter, type Filters } from '../../findings/filters.js';
import type { Ignore } from '../../findings/ignores.js';
import { groupIncidents } from '../../findings/incidents.js';
import type { ExaminedLog } from '../../report/examined-log.js';
import { scopeOf } from '../../report/scope.js';
import type { PastedSearch } from './fetching.js';
import { type LoggedRequest, type Match, matcherFor } from './matching.js';
import type { PrintedError } from './text.js';

export interface TraceOptions extends Filters {
  ignore?: readonly Ignore[] | undefined;
  baseline?: unknown;
}

export interface TracedError extends Match {
  error: PrintedError;
  assessments: Assessment[];
  /** False where the text had too many names or IDs for the log's reads to be searched for this error. */
  searched: boolean;
}

const writesOf = remembered(({ writes }: Assessment) => new Set(writes));
const clientsOf = remembered(({ writes }: Assessment) => new Set(writes.map(({ client }) => clientKey(client))));

/** A write belongs to the finding on its client's tries around it. A read that saw the object's state belongs to any finding on it. */
function belongsTo(assessment: Assessment, { event, examination }: LoggedRequest): boolean {
  const { writes } = assessment;
  const { window } = examination.log;
  if (event.verb === 'get') return event.code === 404 || !event.failure;
  const near = event.end >= writes[0].start - window && event.start <= lastWrite(assessment).end + window;
  return near && clientsOf(assessment).has(clientKey(event.client));
}

/**
 * `wanted` are all the findings of the incidents that the errors belong to. It is undefined where narrowing the report
 * to them could make a failing run pass: none is as severe as the worst that is shown, or a baseline may excuse them.
 */
export function trace(search: PastedSearch, logs: readonly ExaminedLog[], options: TraceOptions) {
  const { errors } = search;
  const match = matcherFor(logs, new Set(errors.flatMap(({ ids }) => ids.map(({ id }) => id))));
  const byObject = new Map(logs.map((log) => [log, groupBy(log.assessments, ({ object }) => objectKey(object))]));
  const known = new Map<LoggedRequest, Assessment[]>();
  const findingsOn = (request: LoggedRequest) =>
    computedOnce(known, request, () => {
      const onObject = byObject.get(request.examination)?.get(objectKey(request.event.object)) ?? [];
      const own = onObject.filter((one) => writesOf(one).has(request.event));
      return own.length > 0 || request.fate === 'resolved' ? own : onObject.filter((one) => belongsTo(one, request));
    });
  // Errors that say the same of the same requests get one answer.
  const answered = new Map<LoggedRequest[], Set<unknown>>();
  const all = errors.flatMap((error): TracedError[] => {
    const found = match(error);
    const messages = computedOnce(answered, found.requests, () => new Set());
    if (messages.size === messages.add(error.message).size && found.requests.length > 0) return [];
    return [
      {
        ...found,
        error,
        searched: search.covers(error),
        assessments: [...new Set(gathered(found.requests, findingsOn))],
      },
    ];
  });
  const certain = ({ message, ids }: PrintedError) =>
    (message && !message.vague) || ids.some(({ labelled }) => labelled);
  const worthAnswering = all.filter(({ error, requests }) => requests.length > 0 || certain(error));
  const traced =
    worthAnswering.length > 0 ? worthAnswering : all.filter(({ error }) => !error.message?.fragment).slice(0, 1);
  const hit = new Set(traced.flatMap(({ assessments }) => assessments));
  const shown = logs.flatMap(
    ({ assessments, unmask, end }) =>
      scopeOf(assessments, new Filter(options, unmask, end), options.ignore ?? [], unmask).shown,
  );
  const worst = shown.some(({ severity }) => severity === 'error') ? 'error' : 'warning';
  const explained = shown.some((one) => hit.has(one) && one.severity === worst);
  if (!explained || options.baseline !== undefined) return { traced, wanted: undefined };
  const incidents = logs.flatMap(({ assessments, log }) => groupIncidents(assessments, log.window));
  const wanted = new Set(incidents.filter((members) => members.some((one) => hit.has(one))).flat());
  return { traced, wanted };
}
