/** Lists the requests on an object or a node port, of a user or in a namespace. */
import { computedOnce } from '../../audit/collections.js';
import type { AuditEvent } from '../../audit/event.js';
import { objectKey } from '../../audit/object.js';
import { Filter, type Filters } from '../../findings/filters.js';
import { type Changed, changesOn } from '../../findings/values.js';
import type { ExaminedLog, RedactOptions, ReportedLog } from '../../report/examined-log.js';
import type { Timeline } from '../../report/types.js';
import { unmatchedFilters } from '../unmatched-filters.js';
import { historiesOf, type ListOptions } from './histories.js';
import { describeSubject, type Subject } from './subject.js';

export { fetchSubject } from './fetch.js';
export { type Subject, selectionOf } from './subject.js';

function changesIn({ log, showValues }: ExaminedLog): ListOptions['changesOf'] {
  const known = new Map<string, Map<AuditEvent, Changed>>();
  return (event) =>
    computedOnce(known, objectKey(event.object), () => changesOn(log.requestsOn(event.object), showValues)).get(event);
}

export function timelineOf(
  subject: Subject,
  { examination, report }: ReportedLog,
  options: Filters & RedactOptions & { foldRepeats?: boolean | undefined },
): Timeline {
  const { user, namespace } = subject;
  const { since, until, foldRepeats } = options;
  const filter = new Filter({ user, namespace, since, until }, examination.unmask, examination.end);
  const words = describeSubject(subject, examination);
  const found = historiesOf(subject, examination, {
    shows: (event) => filter.showsRequest(event),
    changesOf: changesIn(examination),
    foldWithin: foldRepeats ? examination.log.window : undefined,
  });
  const histories = found.histories.filter(({ steps }) => steps.length > 0);
  return {
    schemaVersion: 1,
    settings: report.settings,
    subject: (since || until) && histories.length === 0 ? `${words} in that time` : words,
    histories,
    namesakes: found.namesakes ?? [],
    findings: report.findings.filter(found.concerns),
    coverage: report.coverage,
    warnings: unmatchedFilters(options, [examination]),
  };
}
