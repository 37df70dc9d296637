/** GKE's entries in BigQuery: in the tables of a log sink, or in a view of Log Analytics. */
import { GKE_SERVICE } from '../records/gke.js';
import { allOf, indented, select } from './clauses.js';
import { escapedForBigQuery, BIGQUERY as sql } from './dialects.js';
import { type Columns, entryColumns, onDays, type Table, type TimeRange, within } from './table.js';

const clusterLabels = (path: (name: string) => string) => ({
  project_id: path('project_id'),
  location: path('location'),
  cluster_name: path('cluster_name'),
});

const inRow = (path: string) => `JSON_VALUE(row_json, '$.${path}')`;
const inPayload = (path: string) => inRow(`protopayload_auditlog.${path}`);

/**
 * A sink's table has only the columns of the entries that it has received, and to name another is an error. So its
 * rows are read as JSON, where what is missing is null.
 */
const FIELDS = {
  sink: {
    ...clusterLabels((name) => inRow(`resource.labels.${name}`)),
    insert_id: inRow('insertId'),
    operation_id: inRow('operation.id'),
    labels_json: "JSON_QUERY(row_json, '$.labels')",
    service: inPayload('serviceName'),
    method: inPayload('methodName'),
    path: inPayload('resourceName'),
    principal: inPayload('authenticationInfo.principalEmail'),
    caller: inPayload('requestMetadata.callerSuppliedUserAgent'),
    grpc_code: `CAST(${inPayload('status.code')} AS INT64)`,
    grpc_message: inPayload('status.message'),
    request: inPayload('requestJson'),
    response: inPayload('responseJson'),
  },
  'log-analytics': {
    ...clusterLabels((name) => `JSON_VALUE(resource.labels, '$.${name}')`),
    insert_id: 'insert_id',
    operation_id: 'operation.id',
    labels_json: 'TO_JSON_STRING(labels)',
    service: 'proto_payload.audit_log.service_name',
    method: 'proto_payload.audit_log.method_name',
    path: 'proto_payload.audit_log.resource_name',
    principal: 'proto_payload.audit_log.authentication_info.principal_email',
    caller: 'proto_payload.audit_log.request_metadata.caller_supplied_user_agent',
    grpc_code: 'proto_payload.audit_log.status.code',
    grpc_message: 'proto_payload.audit_log.status.message',
    request: "NULLIF(TO_JSON_STRING(proto_payload.audit_log.request), 'null')",
    response: "NULLIF(TO_JSON_STRING(proto_payload.audit_log.response), 'null')",
  },
};

export type BigQueryLayout = keyof typeof FIELDS;

/** A row as a sink would export it. */
const RECORD = `TO_JSON_STRING(STRUCT(
  insert_id AS insertId, STRUCT(operation_id AS id) AS operation, logged AS timestamp, labels_json AS labels,
  STRUCT(STRUCT(project_id AS project_id, location AS location, cluster_name AS cluster_name) AS labels) AS resource,
  STRUCT(service AS serviceName, method AS methodName, path AS resourceName,
    STRUCT(principal AS principalEmail) AS authenticationInfo, STRUCT(caller AS callerSuppliedUserAgent) AS requestMetadata,
    STRUCT(grpc_code AS code, grpc_message AS message) AS status,
    request AS requestJson, response AS responseJson) AS protopayload_auditlog))`;

function entriesIn(table: string, layout: BigQueryLayout, range: TimeRange): string {
  const fields = FIELDS[layout];
  const isSink = layout === 'sink';
  // A sink that does not partition makes a table for each day, named after it.
  const days = table.endsWith('*') ? onDays(sql, 'RIGHT(_TABLE_SUFFIX, 8)', range) : [];
  const conditions = [
    `${isSink ? 'protopayload_auditlog.serviceName' : fields.service} = ${sql.string(GKE_SERVICE)}`,
    ...within('timestamp', range, (time) => `TIMESTAMP_MICROS(${time})`),
    ...(days.length > 0 ? [`(${allOf(days)} OR NOT ${sql.matches('_TABLE_SUFFIX', /\d{8}$/)})`] : []),
  ];
  const name = escapedForBigQuery(table.replace(/^`(.*)`$/, '$1').replace(/^([^.:]+):/, '$1.'));
  const rows = [`FROM \`${name}\` AS entry`, `WHERE ${conditions.join('\n  AND ')}`];
  const asJson = select({ timestamp: 'timestamp', row_json: sql.json('entry') }, ...rows);
  return select({ ...fields, logged: 'timestamp' }, ...(isSink ? ['FROM (', indented(asJson), ')'] : rows));
}

/** Writes and reads are in two tables of a sink, or in the views of two buckets. Together they are one log. */
export function bigQueryTable(tables: readonly string[], layout: BigQueryLayout): Table {
  const columns: Columns = {
    ...entryColumns(sql, {
      methodName: 'method',
      resourceName: 'path',
      project: 'project_id',
      location: 'location',
      clusterName: 'cluster_name',
      grpcCode: 'grpc_code',
      labels: 'labels_json',
      givenName: "JSON_VALUE(response, '$.metadata.name')",
    }),
    file: sql.string(tables.join(', ')),
    gke: 'TRUE',
    surely_read: 'FALSE',
    id: "COALESCE(operation_id, insert_id, '')",
    username: "COALESCE(principal, '')",
    agent: "COALESCE(caller, '')",
    started: 'UNIX_MICROS(logged)',
    ended: 'UNIX_MICROS(logged)',
    message: "COALESCE(grpc_message, '')",
    has_request: 'request IS NOT NULL',
    has_response: 'response IS NOT NULL',
    record: RECORD,
    remains: sql.text('NULL'),
  };
  return {
    sql,
    steps: (range) => ({
      entries: tables.map((table) => entriesIn(table, layout, range)).join('\nUNION ALL\n'),
      records: select(columns, 'FROM entries'),
    }),
  };
}
