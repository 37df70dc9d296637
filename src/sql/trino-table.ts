/** A table in Trino or Athena: of raw lines, or with a column for each field of a record. */
import { KubemortemError } from '../audit/error.js';
import { GKE_SERVICE } from '../records/gke.js';
import { STILL_GZIPPED } from '../records/result-row.js';
import { listed } from '../text/counts.js';
import { SECOND } from '../text/time.js';
import { allOf, type Steps, select, unchanged } from './clauses.js';
import { TRINO as sql } from './dialects.js';
import { inPartitions } from './partitions.js';
import { type Columns, entryColumns, type Table, type TimeRange, within } from './table.js';

export interface TrinoLayout {
  /** `CATALOG.SCHEMA.TABLE`, where a part may be in double quotes. */
  table: string;
  /** One column holds raw lines. Several are the fields of a record. */
  columns: readonly string[];
  /** Names the file of each row. Without one, the table counts as one file. */
  fileColumn: string | undefined;
  /** A partition key that starts with the date. */
  dateColumn?: string | undefined;
}

export const PATH_COLUMN = '$path';

const NATIVE_FIELDS =
  'auditID verb requestURI user userAgent objectRef responseStatus requestReceivedTimestamp stageTimestamp'.split(' ');
const ENTRY_FIELDS = 'protoPayload timestamp resource insertId'.split(' ');
const OTHER_FIELDS = 'impersonatedUser requestObject responseObject operation labels cluster clusterName'.split(' ');
export const USUAL_COLUMNS = [...NATIVE_FIELDS, ...OTHER_FIELDS.slice(0, 3)].map((field) => field.toLowerCase());

const squashed = (name: string) => name.toLowerCase().replaceAll('_', '');
const isRecordField = (column: string) =>
  [...NATIVE_FIELDS, ...ENTRY_FIELDS, ...OTHER_FIELDS].some((field) => squashed(field) === squashed(column));

const identifier = (name: string) => `"${name.replaceAll('"', '""')}"`;

export function tableName(table: string): string {
  const parts = table.match(/(?:"(?:[^"]|"")+"|[^."]+)(?=\.|$)/g) ?? [];
  if (parts.join('.') !== table || parts.length === 0 || parts.length > 3) {
    throw new KubemortemError(
      `"${table}" does not name a table`,
      'Write it as CATALOG.SCHEMA.TABLE, with double quotes around a part that has a dot.',
    );
  }
  return parts.map((part) => (part.startsWith('"') ? part : identifier(part))).join('.');
}

/** A row of typed columns as a JSON text. Its keys are in lower case, as Trino gives those of nested fields. */
function rowAsJson({ table, columns }: TrinoLayout): string {
  const has = (field: string) => columns.some((column) => squashed(column) === squashed(field));
  const lacking = (has('protoPayload') ? ENTRY_FIELDS : NATIVE_FIELDS).filter((field) => !has(field));
  if (lacking.length > 0) {
    throw new KubemortemError(
      `${table} has no column for ${listed(lacking)}, which verdicts rest on`,
      'Add what is missing to the table, or name a column of raw lines with --columns.',
    );
  }
  const cellOf = (column: string) => {
    const cell = `CAST(${identifier(column)} AS JSON)`;
    const text = `json_extract_scalar(${cell}, '$')`;
    if (/timestamp$/i.test(column))
      return `CAST(regexp_replace(${text}, '^(\\S+) ([\\d:.]+)( UTC)?$', '$1T$2Z') AS JSON)`;
    if (/^(audit_?id|verb|request_?uri|user_?agent|insert_?id|cluster.*)$/i.test(column)) return cell;
    // A cell is JSON text or a struct. A struct has null for each absent field. Those are dropped, since in a patch null means "remove".
    const struct = `json_parse(regexp_replace(json_format(${cell}), ',"\\w+":null|"\\w+":null,?'))`;
    return `COALESCE(TRY(json_parse(${text})), ${struct})`;
  };
  const fields = columns.filter(isRecordField);
  const keys = sql.array(fields.map((column) => sql.string(squashed(column))));
  return sql.json(`MAP(${keys}, ARRAY[\n  ${fields.map(cellOf).join(',\n  ')}])`);
}

const DELIVERY = sql.string('{"messageType"');
/** The first byte of a gzip file. Engines tell compression by a file's suffix, and by default Firehose writes none. */
const GZIP_START = 'CHR(31)';

/** Firehose writes deliveries back to back, each with many records, so that a whole file can be one row. */
const LINES: Steps = {
  deliveries: select(
    unchanged('file delivery'),
    'FROM stored',
    sql.each(
      `IF(starts_with(stored, ${DELIVERY}), split(replace(stored, '}' || ${DELIVERY}, '}' || CHR(10) || ${DELIVERY}), CHR(10)), ARRAY[stored])`,
      'delivery',
    ),
  ),
  lines: select(
    {
      file: 'file',
      log_group: `IF(starts_with(delivery, ${DELIVERY}), ${sql.extract('delivery', /"logGroup":"\/aws\/eks\/([^/"]+)\/cluster"/)})`,
      // An export from CloudWatch has a time before each record.
      line: `IF(starts_with(text, ${GZIP_START}), ${GZIP_START}, rtrim(substr(text, GREATEST(1, strpos(text, '{')))))`,
    },
    'FROM deliveries',
    sql.each(
      `COALESCE(IF(starts_with(delivery, ${DELIVERY}),
  transform(TRY(CAST(json_extract(delivery, '$.logEvents') AS ARRAY(ROW(message VARCHAR)))), event -> event.message)), ARRAY[delivery])`,
      'text',
    ),
  ),
};

const USER = `ROW(username VARCHAR, extra ROW("authentication.kubernetes.io/pod-name" JSON, "authentication.kubernetes.io/pod-uid" JSON))`;

/** One cast reads every field in one pass. It takes keys in any letter case, and fails on a line that is cut. */
const RECORD = `ROW(
  auditID VARCHAR, verb VARCHAR, requestURI VARCHAR, userAgent VARCHAR,
  "user" ${USER},
  impersonatedUser ${USER},
  objectRef ROW(apiGroup VARCHAR, apiVersion VARCHAR, resource VARCHAR, namespace VARCHAR, name VARCHAR, subresource VARCHAR),
  responseStatus ROW(code BIGINT, reason VARCHAR, message VARCHAR),
  requestReceivedTimestamp VARCHAR, stageTimestamp VARCHAR, "timestamp" JSON,
  cluster JSON, clusterName JSON, cluster_name JSON, openshift JSON,
  insertId VARCHAR, operation JSON, resource JSON, labels JSON,
  protoPayload ROW(serviceName VARCHAR, methodName VARCHAR, resourceName VARCHAR, status ROW(code BIGINT, message VARCHAR),
    authenticationInfo ROW(principalEmail VARCHAR), requestMetadata ROW(callerSuppliedUserAgent VARCHAR)))`;

const scalar = (json: string, path = '') => `json_extract_scalar(${json}, '$${path}')`;
const firstText = (...texts: string[]) => `COALESCE(${texts.map((text) => `NULLIF(${text}, '')`).join(', ')}, '')`;
/** Athena's timestamps keep only milliseconds, so the fraction is read from the text. */
const micros = (text: string) =>
  `TRY(CAST(floor(to_unixtime(from_iso8601_timestamp(${text}))) AS BIGINT) * ${SECOND}
  + CAST(rpad(COALESCE(${sql.extract(text, /\.(\d+)/)}, ''), 6, '0') AS BIGINT))`;

function recordColumns(typed: boolean): Omit<Columns, 'remains'> {
  const inRecord = (path: string) => scalar('line', typed ? path.replace(/^\.\w+/, (key) => key.toLowerCase()) : path);
  const entry = entryColumns(sql, {
    methodName: 'r.protoPayload.methodName',
    resourceName: 'r.protoPayload.resourceName',
    project: scalar('r.resource', '.labels.project_id'),
    location: scalar('r.resource', '.labels.location'),
    clusterName: scalar('r.resource', '.labels.cluster_name'),
    grpcCode: 'r.protoPayload.status.code',
    labels: 'json_format(r.labels)',
    givenName: inRecord('.protoPayload.response.metadata.name'),
  });
  const either = (ofEntry: string, native: string) => `IF(r.protoPayload IS NOT NULL, ${ofEntry},\n  ${native})`;
  const ofStatus = (field: string) =>
    `IF(r.responseStatus.code >= 400, ${firstText(`r.responseStatus.${field}`, inRecord(`.responseObject.${field}`))}, '')`;
  const podOf = (user: string) =>
    ['name', 'uid'].map((key) => `COALESCE(json_format(${user}.extra."authentication.kubernetes.io/pod-${key}"), '')`);
  const named = ['r.cluster', 'r.clusterName', 'r.cluster_name'].map((field) => scalar(field));
  const ended = micros(`COALESCE(r.stageTimestamp, r.requestReceivedTimestamp, ${scalar('r."timestamp"')})`);
  const clusterScoped = `${sql.matches('r.requestURI', /^\/api/)} AND NOT ${sql.matches('r.requestURI', /^[^?]*\/namespaces\//)}`;
  const isNamespace = "r.objectRef.resource = 'namespaces' AND COALESCE(r.objectRef.apiGroup, '') = ''";
  return {
    file: 'file',
    cluster: either(entry.cluster, firstText('log_group', ...named, scalar('r.openshift', '.cluster_id'))),
    gke: 'r.protoPayload IS NOT NULL',
    id: firstText('r.auditID', scalar('r.operation', '.id'), 'r.insertId'),
    verb: either(entry.verb, firstText('r.verb')),
    api_group: either(
      entry.api_group,
      firstText('r.objectRef.apiGroup', sql.extract('r.objectRef.apiVersion', /^(.*)\//)),
    ),
    resource: either(entry.resource, firstText('r.objectRef.resource')),
    namespace: either(
      entry.namespace,
      `IF(${clusterScoped} OR ${isNamespace}, '', ${firstText('r.objectRef.namespace')})`,
    ),
    name: either(
      entry.name,
      firstText(
        'r.objectRef.name',
        `IF(r.objectRef.resource = 'services', ${inRecord('.responseObject.metadata.name')})`,
      ),
    ),
    unnamed: either(entry.unnamed, `${firstText('r.objectRef.name')} = ''`),
    subresource: either(entry.subresource, firstText('r.objectRef.subresource')),
    username: firstText(
      'r.impersonatedUser.username',
      'r."user".username',
      'r.protoPayload.authenticationInfo.principalEmail',
    ),
    agent: firstText('r.userAgent', 'r.protoPayload.requestMetadata.callerSuppliedUserAgent'),
    pod: `IF(r.impersonatedUser.username IS NULL, ${podOf('r."user"').join(' || ')},\n  ${podOf('r.impersonatedUser').join(' || ')})`,
    started: micros(`COALESCE(r.requestReceivedTimestamp, r.stageTimestamp, ${scalar('r."timestamp"')})`),
    ended: `IF(COALESCE(r.auditID, r.protoPayload.serviceName) IS NOT NULL, ${ended})`,
    code: either(
      entry.code,
      "IF(r.responseStatus.message = 'Connection closed early', 0, COALESCE(r.responseStatus.code, 0))",
    ),
    reason: ofStatus('reason'),
    message: either(firstText('r.protoPayload.status.message'), ofStatus('message')),
    dry_run: either(
      entry.dry_run,
      `COALESCE(${sql.matches('r.requestURI', /[?&]dryRun=All(?:&|$)/)} OR (r.verb = 'delete' AND ${inRecord('.requestObject.dryRun[0]')} IS NOT NULL), FALSE)`,
    ),
    surely_read: `${sql.matches('line', /^\{[^{]*"verb":"(?:get|list|watch)"/)} AND strpos(line, '404') = 0`,
    has_request: sql.matches('line', /"request(?:[Oo]bject)?": ?(?:\{|\[)/),
    has_response: sql.matches('line', /"response(?:[Oo]bject)?": ?(?:\{|\[)/),
    record: 'line',
  };
}

const LOOKS_LIKE_RECORD = /(?:auditID|objectRef|stageTimestamp|protoPayload)\\*":|audit\.k8s\.io\\*\/v1/i;
const OBJECT_AND_TIME = /("auditID"|"objectRef":\{[^}]*\}|"resourceName":"[^"]*"|"(?:stageT|t)imestamp":"[^"]*")/;
const REMAINS = `IF(record = ${GZIP_START}, ${sql.string(STILL_GZIPPED)},
  IF(ended IS NULL AND ${sql.matches('record', LOOKS_LIKE_RECORD)}, array_join(${sql.extractAll('record', OBJECT_AND_TIME)}, ',')))`;

export function trinoTable(layout: TrinoLayout): Table {
  const { table, columns, fileColumn, dateColumn } = layout;
  const name = tableName(table);
  const [only = ''] = columns;
  const typed = columns.length > 1;
  const line = typed ? rowAsJson(layout) : identifier(only);
  const file = fileColumn === undefined ? sql.string(table) : `COALESCE(${sql.text(identifier(fileColumn))}, '')`;
  const steps = (range: TimeRange): Steps => {
    const days = dateColumn === undefined ? [] : inPartitions(identifier(dateColumn), range);
    return {
      stored: select({ file, stored: line }, `FROM ${name}`, `WHERE ${allOf(days)}`),
      ...LINES,
      // Unnested, the cast is worked out once, however many conditions read it. It is a map's value, since Trino
      // spreads a row in an array over several columns, and Athena does not.
      parsed: select(
        unchanged('file log_group line r'),
        'FROM lines',
        `CROSS JOIN UNNEST(MAP(ARRAY[1], ARRAY[TRY(CAST(json_parse(line) AS ${RECORD}))])) AS once (place, r)`,
      ),
      normal: select(
        recordColumns(typed),
        'FROM parsed',
        `WHERE COALESCE(r.protoPayload.serviceName = ${sql.string(GKE_SERVICE)}, TRUE)`,
      ),
      records: select(
        { '*': '*', remains: REMAINS },
        'FROM normal',
        `WHERE ended IS NULL OR ${allOf(within('ended', range))}`,
      ),
    };
  };
  return { sql, steps };
}
