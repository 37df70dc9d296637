import { computedOnce, groupBy } from '../audit/collections.js';
import { type AuditEvent, byTime } from '../audit/event.js';
import { pathOf, qualifiedResource } from '../audit/kinds.js';
import { objectKey } from '../audit/object.js';
import { fitsObject, matchesGlob } from '../audit/patterns.js';
import { Filter } from '../findings/filters.js';
import { type Changed, changesOn } from '../findings/values.js';
import { fetchSubject } from '../questions/timeline/fetch.js';
import {
  distinctObjects,
  type Listing,
  objectHistory,
  portHistories,
  requestHistory,
} from '../questions/timeline/histories.js';
import { objectPatternOf, requestsWithID, type Subject, selectionOf } from '../questions/timeline/subject.js';
import { unmatchedFilters } from '../questions/unmatched-filters.js';
import type { Finding, SubjectHistory, Timeline } from '../report/types.js';
import { listed } from '../text/counts.js';
import type { Input } from './input.js';
import { checkRequest, forOneCall, type Options } from './options.js';
import { type ExaminedLog, examineLog, reportLog, withLog } from './report-on.js';

export interface TimelineOptions extends Options {
  /** Let one step stand for the requests that went alike, with their count in `repeats`. */
  foldRepeats?: boolean | undefined;
}

function describeSubject({ object, auditID, port, user, namespace }: Subject, { redactor }: ExaminedLog): string {
  const shown = (name: string) => redactor?.name(name) ?? name;
  const main =
    object?.split('/').map(shown).join('/') ??
    (auditID && `audit ID ${shown(auditID)}`) ??
    (port && `nodePort ${port}`);
  const users = user?.length && (redactor ? 'the user asked for' : `user ${listed(user)}`);
  const namespaces = namespace?.length && `namespace ${listed(namespace.map(shown))}`;
  const words = [
    main,
    users && `${main ? 'by ' : ''}${users}`,
    namespaces && `${main || users ? 'in ' : ''}${namespaces}`,
  ];
  return words.filter(Boolean).join(' ');
}

function changesIn({ log, showValues }: ExaminedLog): Listing['changesOf'] {
  const known = new Map<string, Map<AuditEvent, Changed>>();
  return (event) =>
    computedOnce(known, objectKey(event.object), () => changesOn(log.requestsOn(event.object), showValues)).get(event);
}

interface Found {
  histories: SubjectHistory[];
  concerns(finding: Finding): boolean;
  namesakes?: AuditEvent[];
}

function find(subject: Subject, words: string, { log, unmask, redactor }: ExaminedLog, listing: Listing): Found {
  const { object, auditID, port } = subject;
  const about = (requests: AuditEvent[], marked?: string): Found => {
    const objects = distinctObjects(requests);
    const keys = new Set(objects.map(objectKey));
    const histories = objects.map((one) => objectHistory(one, log, { ...listing, marked }));
    return { histories, concerns: (finding) => keys.has(objectKey(finding.object)) };
  };
  if (port !== undefined)
    return { histories: portHistories(port, log, listing), concerns: (finding) => finding.port === port };
  if (auditID) {
    const requests = requestsWithID(redactor?.name(auditID) ?? auditID, log.events);
    return about(requests, requests[0]?.auditID);
  }
  if (object !== undefined) {
    const pattern = objectPatternOf(object);
    const named = log.events.filter(
      (event) => event.object.name && matchesGlob(pattern.name, unmask(event.object).name),
    );
    const requests = named.filter((event) => fitsObject(pattern, unmask(event.object)));
    return { ...about(requests), namesakes: requests.length === 0 && pattern.name !== '*' ? named : [] };
  }
  const clusters = groupBy(log.events.filter(listing.shows).sort(byTime), (event) => event.object.cluster);
  const title = words.replace(/^./, (letter) => letter.toUpperCase());
  return {
    histories: [...clusters.values()].map((events) => requestHistory(title, events, listing)),
    concerns: () => true,
  };
}

/** Every request on an object or a node port, of a user or in a namespace, whether or not a rule fired. */
export async function timeline(
  inputs: Input | readonly Input[],
  subject: Subject,
  options: TimelineOptions = {},
): Promise<Timeline> {
  const selection = selectionOf(subject);
  const { user, namespace } = subject;
  const narrowed = forOneCall({ ...options, user: user ?? options.user, namespace: namespace ?? options.namespace });
  const all = await checkRequest(inputs, narrowed);
  const examination = await withLog(
    all,
    options,
    (log) => examineLog(log, narrowed, () => fetchSubject(log, subject, options)),
    selection,
  );
  const { findings, coverage, settings } = reportLog(examination, narrowed).report;

  const { since, until, foldRepeats } = options;
  const filter = new Filter({ user, namespace, since, until }, examination.unmask, examination.end);
  const words = describeSubject(subject, examination);
  const {
    histories,
    concerns,
    namesakes = [],
  } = find(subject, words, examination, {
    shows: (event) => filter.showsRequest(event),
    changesOf: changesIn(examination),
    foldWithin: foldRepeats ? examination.log.window : undefined,
  });
  const listedHistories = histories.filter(({ steps }) => steps.length > 0);
  return {
    schemaVersion: 1,
    settings,
    subject: (since || until) && listedHistories.length === 0 ? `${words} in that time` : words,
    histories: listedHistories,
    namesakes: [...new Set(distinctObjects(namesakes).map((one) => `${qualifiedResource(one)}/${pathOf(one)}`))],
    findings: findings.filter(concerns),
    coverage,
    warnings: unmatchedFilters(narrowed, [examination]),
  };
}
