// Runs the statements that kubemortem writes for Trino and BigQuery on DuckDB, which is embedded and needs no server.
import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { DuckDBInstance } from '@duckdb/node-api';
import { analyze, statement } from '../../src/index.ts';
import { fileOf, withoutSources } from './logs.js';

/** Rewrites BigQuery's `STRUCT(value AS name)` as `{name: value}`, from the inside out. */
function withBraces(sql) {
  const next = sql.replace(
    /STRUCT\(([^()]*)\)/g,
    (_, members) => `{${members.replace(/(.+?) AS (\w+)(,?)/gs, '$2: $1$3')}}`,
  );
  return next === sql ? sql : withBraces(next);
}

const quoted = (text) => `'${text.replaceAll("'", "''")}'`;
const unescaped = (text) =>
  JSON.parse(`"${text.replace(/\\.|"/g, (found) => ({ '"': '\\"', "\\'": "'", '\\`': '`' })[found] ?? found)}"`);

/**
 * For each engine: the options of its statement, the table, `macros` for the functions that DuckDB lacks or that mean
 * something else there, and `respellings` for the syntax that no macro can stand in for.
 */
const ENGINES = {
  trino: {
    table: 'TABLE audit AS FROM lines_of_files',
    macros: [
      'json_format(value) AS CAST(value AS VARCHAR)',
      `json_extract_scalar(value, path) AS
        IF(json_type(TRY_CAST(value AS JSON), path) IN ('OBJECT', 'ARRAY'), NULL, TRY_CAST(value AS JSON) ->> path)`,
      'regexp_like(text, pattern) AS regexp_matches(text, pattern)',
      'regexp_extract(text, pattern, place) AS regexp_extract_all(text, pattern, place)[1]',
      'from_iso8601_timestamp(text) AS CAST(text AS TIMESTAMP)',
      'to_unixtime(moment) AS epoch(moment)',
      "regexp_replace(text, pattern) AS system.main.regexp_replace(text, pattern, '', 'g')",
      'to_utf8(text) AS text',
      'xxhash64(text) AS hash(text)',
      'sequence(low, high) AS generate_series(low, high)',
      'array_join(items, separator) AS array_to_string(items, separator)',
      'trino_if(condition, value) AS IF(condition, value, NULL), (condition, value, other) AS IF(condition, value, other)',
    ],
    respellings: [
      [/\bIF\(/g, 'trino_if('],
      [/json_format\(CAST\((.*?) AS JSON\)\)/g, 'CAST(to_json($1) AS VARCHAR)'],
      [
        /FROM lines\s+CROSS JOIN UNNEST\(MAP\(ARRAY\[1\], ARRAY\[TRY\(CAST\(json_parse\(line\) AS (.*?)\)\)\]\)\) AS once \(place, r\)/gs,
        'FROM (SELECT *, TRY_CAST(TRY_CAST(line AS JSON) AS $1) AS r FROM lines)',
      ],
      [
        /transform\(TRY\(CAST\(json_extract\(delivery, '(.*?)'\) AS ARRAY\(ROW\(message VARCHAR\)\)\)\), event -> event.message\)/g,
        "(TRY_CAST(delivery AS JSON) ->> '$1[*].message')",
      ],
    ],
  },
  bigquery: {
    table: `TABLE audit AS SELECT UNNEST(json_transform(line, ${quoted(
      JSON.stringify({
        timestamp: 'TIMESTAMP',
        insertId: 'VARCHAR',
        operation: { id: 'VARCHAR' },
        labels: { command_gke_io_dryrun: 'VARCHAR' },
        resource: { labels: { project_id: 'VARCHAR', location: 'VARCHAR', cluster_name: 'VARCHAR' } },
        protopayload_auditlog: {
          serviceName: 'VARCHAR',
          methodName: 'VARCHAR',
          resourceName: 'VARCHAR',
          status: { code: 'BIGINT', message: 'VARCHAR' },
          authenticationInfo: { principalEmail: 'VARCHAR' },
          requestMetadata: { callerSuppliedUserAgent: 'VARCHAR' },
          requestJson: 'VARCHAR',
          responseJson: 'VARCHAR',
        },
      }),
    )})) FROM lines_of_files WHERE line <> ''`,
    macros: [
      'to_json_string(value) AS CAST(to_json(value) AS VARCHAR)',
      'json_value(value, path) AS value ->> path',
      'json_query(value, path) AS CAST(value -> path AS VARCHAR)',
      'regexp_contains(text, pattern) AS regexp_matches(text, pattern)',
      'regexp_extract_all(text, pattern) AS system.main.regexp_extract_all(text, pattern, 1)',
      'regexp_extract(text, pattern) AS regexp_extract_all(text, pattern)[1]',
      'safe_offset(place) AS place + 1',
      'div(dividend, divisor) AS dividend // divisor',
      'generate_array(low, high) AS generate_series(low, high)',
      'unix_micros(moment) AS epoch_us(moment)',
      'timestamp_micros(micros) AS make_timestamp(micros)',
    ],
    respellings: [
      [/'((?:\\.|[^'\\])*)'/g, (_, text) => quoted(unescaped(text))],
      [/`audit`/g, 'audit'],
      [/(CROSS JOIN UNNEST\(.*\)) AS (\w+)$/gm, '$1 AS each_$2 ($2)'],
      [/logged AS timestamp/g, 'iso_time AS timestamp'],
      [/^.*$/s, withBraces],
      [/iso_time/g, "strftime(logged, '%Y-%m-%dT%H:%M:%S.%fZ')"],
    ],
  },
};

function respelled(sql, respellings) {
  return respellings.reduce((text, [pattern, replacement]) => {
    if (text.search(pattern) < 0) throw new Error(`The statement no longer has ${pattern}: update the respellings.`);
    return text.replace(pattern, replacement);
  }, sql);
}

async function connect(macros) {
  const database = await (await DuckDBInstance.create(':memory:', { threads: '1' })).connect();
  await database.run('SET integer_division = true');
  for (const macro of macros) await database.run(`CREATE MACRO ${macro}`);
  return database;
}

const databases = {};

/** The texts for which a condition of Trino's on the column `day` holds. */
export async function daysKept(days, condition) {
  databases.trino ??= await connect(ENGINES.trino.macros);
  const sql = `SELECT day FROM UNNEST([${days.map(quoted)}]) AS days (day) WHERE ${condition}`;
  return (await databases.trino.runAndReadAll(sql)).getRows().flat();
}

/** The statement's result as JSON Lines, on a table that has a row for each line of the files. */
async function resultOf(paths, { engine = 'trino', since, until, windowSeconds }) {
  const { table, macros, respellings } = ENGINES[engine];
  databases[engine] ??= await connect(macros);
  const database = databases[engine];
  await database.run('CREATE OR REPLACE TABLE lines_of_files ("$path" VARCHAR, line VARCHAR)');
  const rows = await database.createAppender('lines_of_files');
  let lines = 0;
  for (const path of [paths].flat()) {
    const bytes = readFileSync(path);
    for (const line of (path.endsWith('.gz') ? gunzipSync(bytes) : bytes).toString().split('\n')) {
      rows.appendVarchar(path);
      rows.appendVarchar(line);
      rows.endRow();
      lines++;
    }
  }
  rows.closeSync();
  await database.run(`CREATE OR REPLACE ${table}`);
  // On a small log, optimising takes longer than the query does.
  await database.run(`PRAGMA ${lines < 1500 ? 'disable' : 'enable'}_optimizer`);
  const sql = respelled(statement({ engine, table: 'audit', since, until, windowSeconds }), respellings);
  return (await database.runAndReadAll(sql))
    .getRows()
    .map(([row]) => `${row}\n`)
    .join('');
}

/**
 * The report on what the statement selects from a JSON Lines log, or from several. The options are those of `analyze`,
 * and `engine: 'bigquery'` for the rows of a sink. Calls share a table, so await each before the next.
 */
export async function reportThroughSql(paths, { engine, ...options } = {}, report = analyze) {
  return report(fileOf(await resultOf(paths, { engine, ...options })), options);
}

/** What of a report must not depend on who read the log. Trino writes a file's name as a URL. */
export function verdictOf({ summary, findings, incidents, failedCreates, failedWrites, coverage }) {
  const { sources: _, ...covered } = coverage;
  // Gaps of several clusters that start together come in the order in which their clusters were first read.
  covered.gaps = covered.gaps.toSorted((a, b) => (a.cluster ?? '').localeCompare(b.cluster ?? ''));
  const all = withoutSources({ summary, findings, incidents, failedCreates, failedWrites, coverage: covered });
  return JSON.parse(JSON.stringify(all).replaceAll('file://', ''));
}

/** Puts a record in a cluster of this name, so that many small logs can share one run of the statement. */
export function inCluster(name, record) {
  if (!record.protoPayload) return { ...record, cluster: name };
  return { ...record, resource: { ...record.resource, labels: { ...record.resource.labels, cluster_name: name } } };
}
