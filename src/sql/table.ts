import type { Steps } from './clauses.js';
import type { Dialect } from './dialects.js';

/** In microseconds, and infinite where it is open. */
export interface TimeRange {
  from: number;
  to: number;
}

/**
 * What a statement needs of each record, whatever the table's layout. Each is a SQL expression with the meaning that
 * the field has in an AuditEvent. No text is null but `remains`.
 */
export type Columns = Record<
  | 'file'
  | 'cluster'
  | 'gke'
  | 'id'
  | 'verb'
  | 'api_group'
  | 'resource'
  | 'namespace'
  | 'name'
  /** The request named no object, though a Service's response may. */
  | 'unnamed'
  | 'subresource'
  | 'username'
  | 'agent'
  | 'pod'
  | 'started'
  | 'ended'
  | 'code'
  | 'reason'
  | 'message'
  | 'dry_run'
  /** A read that did not get 404, recognised without parsing so that the first scan skips most rows. False if unsure. */
  | 'surely_read'
  | 'has_request'
  | 'has_response'
  /** The whole record, as JSON on one line. */
  | 'record'
  /** For a damaged record, the pieces of text that name its object and its time. Null for any other row. */
  | 'remains',
  string
>;

export interface Table {
  sql: Dialect;
  /** The queries that read the table. The last is named `records`, and has the Columns. */
  steps(range: TimeRange): Steps;
}

/** In UTC. */
export function dateOf(time: number): [year: string, month: string, day: string] {
  const text = new Date(time / 1000).toISOString();
  return [text.slice(0, 4), text.slice(5, 7), text.slice(8, 10)];
}

/** Conditions that keep the days of a range, so that engines skip whole partitions. `digits` is a date as YYYYMMDD. */
export function onDays(sql: Dialect, digits: string, { from, to }: TimeRange): string[] {
  const day = (time: number) => sql.string(dateOf(time).join(''));
  return [
    ...(Number.isFinite(from) ? [`${digits} >= ${day(from)}`] : []),
    ...(Number.isFinite(to) ? [`${digits} <= ${day(to)}`] : []),
  ];
}

export function within(time: string, { from, to }: TimeRange, literal: (time: number) => string = String): string[] {
  return [
    ...(Number.isFinite(from) ? [`${time} >= ${literal(from)}`] : []),
    ...(Number.isFinite(to) ? [`${time} <= ${literal(to)}`] : []),
  ];
}

/** Where a table holds the parts of a Cloud Logging entry. */
export interface EntryFields {
  methodName: string;
  resourceName: string;
  project: string;
  location: string;
  clusterName: string;
  grpcCode: string;
  /** As JSON. */
  labels: string;
  /** The name in the response. */
  givenName: string;
}

/** As records/gke.ts reads an entry, except that a code is only roughly told: 400 is 422, and any 5xx is 500. */
export function entryColumns(sql: Dialect, entry: EntryFields) {
  const { resourceName: path } = entry;
  const namespaced = `${sql.matches(path, /^[^/]*\/[^/]*\/namespaces\/[^/]*\//)} AND NOT ${sql.matches(path, /^[^/]*\/[^/]*\/namespaces\/[^/]*\/(?:finalize|status)$/)}`;
  const segment = (place: number) =>
    `COALESCE(IF(${namespaced}, ${sql.segment(path, place + 2)}, ${sql.segment(path, place)}), '')`;
  const before = (label: string) => `COALESCE(NULLIF(${label}, '') || '/', '')`;
  const verb = `COALESCE(${sql.extract(entry.methodName, /([^.]*)$/)}, '')`;
  const unnamedService = sql.matches(path, /^core\/[^/]*\/namespaces\/[^/]*\/services\/?$/);
  return {
    cluster: `COALESCE(${before(entry.project)} || ${before(entry.location)} || NULLIF(${entry.clusterName}, ''), '')`,
    verb,
    api_group: `COALESCE(NULLIF(${sql.segment(path, 1)}, 'core'), '')`,
    resource: segment(3),
    namespace: `IF(${namespaced} AND COALESCE(${sql.segment(path, 5)}, '') <> 'namespaces', ${sql.segment(path, 4)}, '')`,
    name: `IF(${unnamedService}, COALESCE(${entry.givenName}, ''), ${segment(4)})`,
    unnamed: `${segment(4)} = ''`,
    subresource: segment(5),
    pod: "''",
    code: `CASE COALESCE(${entry.grpcCode}, 0) WHEN 0 THEN 200 WHEN 3 THEN 422 WHEN 5 THEN 404 WHEN 6 THEN 409 WHEN 7 THEN 403 WHEN 10 THEN 409 ELSE 500 END`,
    reason: "''",
    dry_run: `COALESCE(${sql.matches(entry.labels, /command.gke.io.dryrun": ?(?:true|"[^"f])/i)}, FALSE)`,
  } satisfies Partial<Columns>;
}
