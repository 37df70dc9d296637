/** Follows each error that was pasted in to its requests, findings and incidents. */

import type { Options } from '../../api/options.js';
import type { ExaminedLog } from '../../api/report-on.js';
import { sameClient } from '../../audit/client.js';
import { computedOnce, groupBy } from '../../audit/collections.js';
import { objectKey } from '../../audit/object.js';
import { type Assessment, lastWrite } from '../../findings/assess.js';
import { Filter } from '../../findings/filters.js';
import { groupIncidents } from '../../findings/incidents.js';
import { scopeOf } from '../../report/scope.js';
import type { PastedSearch } from './fetching.js';
import { type Match, matcherFor, type Request } from './matching.js';
import type { PrintedError } from './text.js';

export interface TracedError extends Match {
  error: PrintedError;
  assessments: Assessment[];
  /** Whether reads were searched for it too. */
  searched: boolean;
}

/** A write belongs to the finding on its client's tries around it. A read that saw the object's state belongs to any finding on it. */
function belongsTo(assessment: Assessment, { event, examination }: Request): boolean {
  const { writes } = assessment;
  const { window } = examination.log;
  if (event.verb === 'get') return event.code === 404 || !event.failure;
  const near = event.end >= writes[0].start - window && event.start <= lastWrite(assessment).end + window;
  return near && writes.some(({ client }) => sameClient(client, event.client));
}

/**
 * `wanted` are all the findings of the incidents that the errors belong to. It is undefined where narrowing the report
 * to them could turn a red log green: none is as severe as the worst that is shown, or a baseline may excuse them.
 */
export function trace(search: PastedSearch, logs: readonly ExaminedLog[], options: Options) {
  const { errors } = search;
  const match = matcherFor(logs, new Set(errors.flatMap(({ ids }) => ids.map(({ id }) => id))));
  const byObject = new Map(logs.map((log) => [log, groupBy(log.assessments, ({ object }) => objectKey(object))]));
  const known = new Map<Request, Assessment[]>();
  const findingsOn = (request: Request) =>
    computedOnce(known, request, () => {
      const onObject = byObject.get(request.examination)?.get(objectKey(request.event.object)) ?? [];
      const own = onObject.filter(({ writes }) => writes.includes(request.event));
      return own.length > 0 || request.fate === 'resolved' ? own : onObject.filter((one) => belongsTo(one, request));
    });
  const all = errors.map((error): TracedError => {
    const found = match(error);
    return {
      ...found,
      error,
      searched: search.covers(error),
      assessments: [...new Set(found.requests.flatMap(findingsOn))],
    };
  });
  const certain = ({ message, ids }: PrintedError) =>
    (message && !message.vague) || ids.some(({ labelled }) => labelled);
  const telling = all.filter(({ error, requests }) => requests.length > 0 || certain(error));
  const traced = telling.length > 0 ? telling : all.filter(({ error }) => !error.message?.fragment).slice(0, 1);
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
