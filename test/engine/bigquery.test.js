// BigQuery itself is not run: sqlglot parses the statement as BigQuery's, and DuckDB runs its translation.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { analyze } from '../../src/index.ts';
import { fileOf, jsonLines, kubemortem, ROOT } from '../support/logs.js';
import { verdictOf } from '../support/sql.js';
import { asEntries, NATIVE_FIXTURES } from './logs.js';

function runOnDuckDB(layout, tables, ...flags) {
  const python = process.env.KUBEMORTEM_SQLGLOT_PYTHON;
  if (!python) throw new Error('Set KUBEMORTEM_SQLGLOT_PYTHON to a Python with sqlglot and duckdb, as .ci/run does.');
  const names = Object.keys(tables).flatMap((name) => ['--table', name]);
  const { stdout: input } = kubemortem(['sql', '--engine', 'bigquery', '--layout', layout, ...names, ...flags]);
  const files = Object.entries(tables).map(([name, rows]) => `${name}=${fileOf(rows.join(''))}`);
  return fileOf(
    execFileSync(python, [join(ROOT, 'test/engine/run_on_duckdb.py'), layout, ...files], { input, maxBuffer: 2 ** 30 }),
  );
}

const isRead = (row) => row.includes('%2Fdata_access');

test("a sink's two tables give the report of the entries", async () => {
  const entries = asEntries('BigQuery', ...NATIVE_FIXTURES);
  const result = runOnDuckDB('sink', {
    activity: entries.filter((entry) => !isRead(entry)),
    data_access: entries.filter(isRead),
  });
  const expected = await analyze(fileOf(entries.join('')));
  expect(expected.findings.length).toBeGreaterThan(100);
  expect(verdictOf(await analyze(result))).toEqual(verdictOf(expected));
});

test("a sink's table may lack the columns that none of its entries had", async () => {
  const entries = asEntries('BigQuery', 'demo');
  const writes = entries.filter((entry) => !isRead(entry));
  const reads = entries.filter(isRead).map((row) => {
    const { labels: _labels, operation: _operation, ...entry } = JSON.parse(row);
    const { requestJson: _request, responseJson: _response, ...payload } = entry.protopayload_auditlog;
    return jsonLines([{ ...entry, protopayload_auditlog: payload }]);
  });
  const ofStorage = jsonLines([
    {
      timestamp: JSON.parse(reads[0]).timestamp,
      resource: { type: 'gcs_bucket' },
      protopayload_auditlog: { serviceName: 'storage.googleapis.com' },
    },
  ]);
  const result = runOnDuckDB('sink', { activity: writes, data_access: reads, without_gke: [ofStorage] });
  const expected = await analyze(fileOf([...writes, ...reads].join('')));
  expect(expected.coverage.reads).toBe(true);
  expect(verdictOf(await analyze(result))).toEqual(verdictOf(expected));
});

test('two buckets of Log Analytics give the report of the entries in the time that was asked for', async () => {
  const entries = asEntries('Log Analytics', 'demo');
  const earlier = entries.map((row) => row.replace(/"timestamp":"\d{4}/, '"timestamp":"2019'));
  const rows = [...earlier, ...entries];
  const buckets = { required: rows.filter((row) => !isRead(row)), others: rows.filter(isRead) };
  expect(buckets.others).not.toEqual([]);
  const result = runOnDuckDB('log-analytics', buckets, '--since', '2020-01-01');
  const expected = await analyze(fileOf(entries.join('')));
  expect(expected.findings.length).toBeGreaterThan(3);
  expect(verdictOf(await analyze(result))).toEqual(verdictOf(expected));
});
