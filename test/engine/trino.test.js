import { spawn } from 'node:child_process';
import { createHmac } from 'node:crypto';
import { once } from 'node:events';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { analyze, timeline } from '../../src/index.ts';
import { waitFor } from '../cluster/waiting.js';
import { csv, NATIVE_EXPORTS } from '../support/exports.js';
import {
  CLI,
  fileOf,
  fixtureEvents,
  folderOf,
  jsonLines,
  kubemortem,
  verdicts,
  withoutSources,
} from '../support/logs.js';
import {
  CONTROLLER,
  holding,
  later,
  notFound,
  portTaken,
  quotaConflict,
  request,
  staleVersion,
  times,
} from '../support/made-up.js';
import { verdictOf } from '../support/sql.js';
import { asEntries, inCluster, NATIVE_FIXTURES } from './logs.js';
import { query, startTrino } from './trino.js';

let trino;
beforeAll(async () => {
  trino = await startTrino();
});
afterAll(() => trino?.stop());

const quoted = (name) => `"${name.replaceAll('"', '""')}"`;

async function tableOver(folder, name, columns = 'line VARCHAR', properties = "format = 'TEXTFILE'") {
  const table = `logs.audit.${quoted(name)}`;
  await query(
    trino.url,
    `CREATE TABLE ${table} (${columns}) WITH (${properties}, external_location = 'file://${folder}')`,
  );
  return table;
}

async function viewOf(name, select) {
  await query(trino.url, `CREATE VIEW logs.audit.${name} AS ${select}`);
  return `logs.audit.${name}`;
}

function run(table, flags = [], env = {}, url = trino.url) {
  const unset = { TRINO_USER: '', TRINO_PASSWORD: '', TRINO_TOKEN: '' };
  const args = [...flags, '--trino', url, '--table', table, '--format', 'json'];
  return kubemortem(args, { env: { ...unset, NODE_EXTRA_CA_CERTS: trino.certificate, ...env } });
}

function tokenFor(user) {
  const part = (value) => Buffer.from(JSON.stringify(value)).toString('base64url');
  const signed = `${part({ alg: 'HS256', typ: 'JWT' })}.${part({ sub: user })}`;
  return `${signed}.${createHmac('sha256', Buffer.from(trino.tokenKey, 'base64')).update(signed).digest('base64url')}`;
}

const HOSTILE = `x'); DROP TABLE "t"; -- \\ % _ \n\t é 🙂`;
const lease = (at) => request(at, 'update', 'leases.coordination.k8s.io/kube-system/leader', 200, CONTROLLER);
const lostTo = (at, name, options) => request(at, 'create', `secrets/ci/${name}`, quotaConflict, options);
const received = ({ responseStatus: _, ...event }) => ({
  ...event,
  stage: 'RequestReceived',
  stageTimestamp: event.requestReceivedTimestamp,
});

/** Two servers of a cluster with no name, of which one's file ends early. That gap would cover any other cluster too. */
function madeUpServers() {
  const answered = request(3100, 'create', 'secrets/ci/other', 201, { user: 'patient' });
  return {
    'first/audit.log': jsonLines([
      ...times(60, (at) => lease(at * 1000)),
      lostTo(1000, HOSTILE, { user: HOSTILE }),
      request(1010, 'get', `secrets/ci/${HOSTILE}`, notFound, { user: HOSTILE }),
      lostTo(2000, 'maybe-retried', { user: 'hasty' }),
      received(request(2100, 'create', 'secrets/ci/', 201, { user: 'hasty' })),
      lostTo(3000, 'abandoned', { user: 'patient' }),
      received(answered),
      answered,
      lostTo(4000, 'only-tried', { query: '?dryRun=All' }),
      ...times(8, (at) =>
        request(at * 2000, 'update', 'deployments.apps/ci/stuck', staleVersion, { ...CONTROLLER, version: '7' }),
      ),
      request(5000, 'create', 'services/ci/holder', 201, holding(31_234)),
      request(6000, 'delete', 'services/ci/holder', 200),
    ]),
    'second/audit.log': jsonLines([...times(31, (at) => lease(at * 1000 + 500)), lostTo(29_000, 'at-the-end')]),
  };
}

describe('a table of raw lines', () => {
  let folder;
  let table;
  let expected;
  beforeAll(async () => {
    folder = folderOf({
      ...Object.fromEntries(NATIVE_FIXTURES.map((name) => [`${name}.log.gz`, gzipSync(jsonLines(inCluster(name)))])),
      'gke.json': asEntries('GKE sink', 'demo', 'write-fight', 'duplicate-create').join(''),
      'firehose.gz': NATIVE_EXPORTS['EKS Firehose'](fixtureEvents('incident-plugin-quota')),
      'export.gz': NATIVE_EXPORTS['EKS S3 export'](
        inCluster('port-collision').map((event) => ({ ...event, cluster: 'exported' })),
      ),
    });
    table = await tableOver(folder, 'all lines');
    expected = await analyze(folder);
  });

  test('--trino, with a password, gives the report of the files, and cites rows of the result', () => {
    const login = { TRINO_USER: trino.user, TRINO_PASSWORD: trino.password };
    const { status, stdout, stderr } = run(table, [], login, trino.secureUrl);
    expect(status, stderr).toBe(1);
    const report = JSON.parse(stdout);
    expect(verdictOf(report)).toEqual(verdictOf(expected));
    const sources = report.findings.flatMap((finding) => finding.timeline.map(({ source }) => source));
    expect(new Set(sources.map(({ file }) => file))).toEqual(new Set([table]));
    expect(stdout + stderr).not.toContain(trino.password);
    expect(new Set(report.findings.map(({ rule }) => rule)).size).toBe(report.rules.length);
  });

  test("the printed statement's result, as a console exports it, gives the same report unless it is cut", async () => {
    const { stdout } = kubemortem(['sql', '--engine', 'athena', '--table', table]);
    const rows = (await query(trino.url, stdout)).map(([result]) => ({ result }));
    expect(rows.length).toBeLessThan(expected.summary.records / 2);
    const whole = await analyze(fileOf(csv(rows)));
    expect(verdictOf(whole)).toEqual(verdictOf(expected));
    const pages = folderOf({ '1.json': jsonLines(rows.slice(0, 1000)), '2.json': jsonLines(rows.slice(1000)) });
    expect(verdictOf(await analyze(pages))).toEqual(verdictOf(expected));

    const cut = await analyze(join(pages, '1.json'));
    expect(cut.coverage.gaps.map(({ kind }) => kind)).toContain('cut-export');
    expect(cut.findings.filter(({ outcome }) => outcome === 'lost')).toEqual([]);
  });

  test("a server's file that ends early, an unanswered retry and odd names are judged as in the files", async () => {
    const servers = folderOf(madeUpServers());
    const report = await analyze({ trino: trino.url, table: await tableOver(servers, 'servers') });
    expect(verdictOf(report)).toEqual(verdictOf(await analyze(servers)));
    expect(
      Object.fromEntries(verdicts(report).map((verdict, at) => [report.findings[at].object.name, verdict])),
    ).toEqual({
      stuck: 'stale-retry possible lost',
      [HOSTILE]: 'conflict-misread-as-exists confirmed lost',
      'maybe-retried': 'conflict-abandoned possible unknown',
      abandoned: 'conflict-abandoned likely lost',
      'at-the-end': 'conflict-abandoned possible unknown',
    });
  });

  test.each([
    [{ object: `secret/ci/${HOSTILE}` }, 2],
    [{ port: 31_234 }, 2],
    [{ user: ['kube-system:job-c*'], namespace: ['kube-system'] }, 91],
  ])('timeline of %j is that of the files', async (subject, steps) => {
    const servers = folderOf(madeUpServers());
    const input = { trino: trino.url, table: await tableOver(servers, `timeline ${Object.keys(subject)}`) };
    const { histories } = await timeline(input, subject);
    expect(histories.flatMap((history) => history.steps)).toHaveLength(steps);
    expect(withoutSources(histories)).toEqual(withoutSources((await timeline(servers, subject)).histories));
  });
});

const BODY = `ROW(kind VARCHAR, metadata ROW(name VARCHAR, resourceversion VARCHAR, deletiontimestamp VARCHAR, finalizers ARRAY(VARCHAR)),
  spec ROW(type VARCHAR, clusterip VARCHAR, ports ARRAY(ROW(port INTEGER, nodeport INTEGER))))`;

test.each([
  ['text', 'VARCHAR', 'OPENX_JSON', ['demo', 'lost-update', 'real-kubespawner']],
  ['structs', BODY, 'JSON', ['port-collision', 'incident-port-teardown']],
])(
  'typed columns with bodies as %s, and a token, give the report of the files',
  async (name, body, format, fixtures) => {
    const folder = folderOf({ 'audit.log': jsonLines(fixtures.flatMap(inCluster)) });
    const columns = `auditid VARCHAR, stage VARCHAR, verb VARCHAR, requesturi VARCHAR, useragent VARCHAR, cluster VARCHAR,
    "user" ROW(username VARCHAR, extra MAP(VARCHAR, ARRAY(VARCHAR))), impersonateduser ROW(username VARCHAR),
    objectref ROW(apigroup VARCHAR, resource VARCHAR, subresource VARCHAR, namespace VARCHAR, name VARCHAR, resourceversion VARCHAR),
    responsestatus ROW(code INTEGER, status VARCHAR, reason VARCHAR, message VARCHAR),
    requestobject ${body}, responseobject ${body}, requestreceivedtimestamp VARCHAR, stagetimestamp VARCHAR`;
    const table = await tableOver(folder, `typed_${name}`, columns, `format = '${format}'`);
    const { status, stdout, stderr } = run(table, [], { TRINO_TOKEN: tokenFor('robot') }, trino.secureUrl);
    expect(status, stderr).toBe(1);
    expect(verdictOf(JSON.parse(stdout))).toEqual(verdictOf(await analyze(folder)));
  },
);

test('other days are never opened, a reaction past --until is seen, and a damaged row is a gap', async () => {
  const retried = request(65_000, 'create', 'secrets/ci/retried', 201);
  const damaged = JSON.stringify(request(59_500, 'create', 'secrets/ci/hidden', 201)).replace(/"responseStatus.*/, '');
  const events = [lostTo(58_000, 'lost'), lostTo(59_000, 'retried'), lostTo(59_100, 'hidden'), retried];
  const folder = folderOf({
    'day=2026-03-14/audit.log': `${jsonLines([...times(100, (at) => lease(at * 1000)), ...events, lease(7_200_000)])}${damaged}\n`,
    'day=2026-03-16/audit.log.gz': 'This is not gzip, so a query that opens it fails.',
  });
  const table = await tableOver(
    folder,
    'days',
    'line VARCHAR, day VARCHAR',
    "format = 'TEXTFILE', partitioned_by = ARRAY['day']",
  );
  await query(trino.url, "CALL logs.system.sync_partition_metadata('audit', 'days', 'ADD')");
  const { stdout, stderr } = run(table, [
    '--date-column',
    'day',
    '--since',
    '2026-03-14T09:00:00Z',
    '--until',
    '2026-03-14T09:01:00Z',
  ]);
  expect(stdout, stderr).not.toBe('');
  const report = JSON.parse(stdout);
  expect(report.findings.map(({ object, outcome }) => `${object.name} ${outcome}`)).toEqual([
    'lost lost',
    'hidden unknown',
  ]);
  expect(report.summary.records).toBe(104);
  expect(report.coverage.gaps.map(({ kind }) => kind)).toEqual(['damage']);

  const halfway = run(table);
  expect(halfway).toMatchObject({ status: 2, stdout: '' });
  expect(halfway.stderr).toMatch(/^kubemortem: Trino failed the query: .*audit\.log\.gz/);
});

test("Athena's statement reads only the wanted days of Firehose's folders, and names a file that it cannot unpack", async () => {
  const events = [...times(100, (at) => lease(at * 1000)), lostTo(1000, 'lost')];
  const delivered = NATIVE_EXPORTS['EKS Firehose'](events);
  const unreadable = 'This is not gzip, so a query that opens it fails.';
  const folder = folderOf({
    '2026/03/13/23/audit-1-2026-03-13-23-00-00-a.gz': unreadable,
    '2026/03/14/09/audit-1-2026-03-14-09-00-00-b.gz': delivered,
    '2026/03/14/10/audit-1-2026-03-14-10-00-00-no-suffix': delivered,
    '2026/03/15/00/audit-1-2026-03-15-00-00-00-c.gz': unreadable,
  });
  const table = await tableOver(
    folder,
    'projected',
    `line VARCHAR, datehour VARCHAR WITH (partition_projection_type = 'date', partition_projection_format = 'yyyy/MM/dd/HH',
      partition_projection_range = ARRAY['2026/03/10/00', '2026/03/20/00'], partition_projection_interval_unit = 'HOURS')`,
    `format = 'TEXTFILE', partitioned_by = ARRAY['datehour'], partition_projection_enabled = true,
      partition_projection_location_template = 'file://${folder}/\${datehour}/'`,
  );
  const range = ['--since', '2026-03-14T09:00:00Z', '--until', '2026-03-14T10:00:00Z'];
  const ask = (...flags) =>
    query(trino.url, kubemortem(['sql', '--engine', 'athena', '--table', table, ...flags]).stdout);
  const rows = await ask('--date-column', 'datehour', ...range);
  const report = await analyze(fileOf(csv(rows.map(([result]) => ({ result })))));
  expect(report.summary.records).toBe(events.length);
  expect(report.coverage.gaps).toMatchObject([
    { kind: 'unread', source: { file: expect.stringMatching(/no-suffix$/) } },
  ]);
  expect(verdicts(report)).toEqual(['conflict-abandoned possible unknown']);
  await expect(ask(...range)).rejects.toThrow(/audit-1-2026-03-1[35]/);
});

test('Ctrl-C cancels the query on the server', async () => {
  const numbers = (name) => `UNNEST(sequence(1, 10000)) AS ${name} (n)`;
  const endless = `SELECT CAST(a.n + b.n + c.n AS VARCHAR) AS line FROM ${['a', 'b', 'c'].map(numbers).join(', ')}`;
  const args = [CLI, '--trino', trino.url, '--table', await viewOf('endless', endless)];
  const child = spawn(process.execPath, args, { env: { TRINO_USER: 'impatient' }, stdio: 'ignore' });
  const latest =
    "SELECT state, error_code FROM system.runtime.queries WHERE \"user\" = 'impatient' AND query LIKE 'WITH%'";
  try {
    await waitFor('the query to start', async () => (await query(trino.url, latest)).length > 0, { intervalMs: 500 });
    child.kill('SIGINT');
    expect(await once(child, 'exit')).toEqual([130, null]);
  } finally {
    child.kill('SIGKILL');
  }
  const ended = async () => (await query(trino.url, latest)).find(([state]) => state === 'FAILED');
  expect(await waitFor('the query to end', ended, { intervalMs: 500 })).toEqual(['FAILED', 'USER_CANCELED']);
});

describe('an error names its cause, and reports nothing', () => {
  const refused = ({ status, stdout, stderr }) => {
    expect({ status, stdout }).toEqual({ status: 2, stdout: '' });
    return stderr;
  };

  test.each([
    ['logs.audit.absent', /Table 'logs.audit.absent' does not exist\. Give --table/],
    ['logs.absent.audit', /Schema 'absent' does not exist\. Give --table/],
    ['logs.audit.x; DROP SCHEMA audit --', /Table 'logs.audit."x; drop schema audit --"' does not exist/],
    ['system.runtime.nodes', /cannot tell which column of system.runtime.nodes holds the audit records/],
  ])('the table %s', (table, message) => {
    expect(refused(run(table))).toMatch(message);
  });

  test('a table that lacks a column', async () => {
    const table = await viewOf('narrow', "SELECT 'a' AS auditid, 'get' AS verb");
    expect(refused(run(table))).toMatch(/has no column for requestURI, user/);
  });

  test.each([{ TRINO_USER: 'analyst', TRINO_PASSWORD: 'not-the-password' }, { TRINO_TOKEN: 'not-the-token' }, {}])(
    'the login %j',
    (login) => {
      const stderr = refused(run('logs.audit.any', [], login, trino.secureUrl));
      expect(stderr).toMatch(/refused the login.*HTTP 401/);
      expect(stderr).not.toContain('not-the-');
    },
  );

  test('a certificate that is not trusted', () => {
    const stderr = refused(run('logs.audit.any', [], { NODE_EXTRA_CA_CERTS: '' }, trino.secureUrl));
    expect(stderr).toMatch(/cannot reach Trino .* NODE_EXTRA_CA_CERTS/);
  });
});

test("a table is searched for the baseline's names", async () => {
  const lose = (name) => request(0, 'create', `services/ci/${name}`, portTaken(30080));
  const baseline = await analyze(fileOf(jsonLines([lose('web-1'), lose('api-1'), later()])));
  const log = jsonLines([request(-900, 'get', 'pods/other/web-1', 200), lose('web-2'), lose('api-2'), later()]);
  const table = await tableOver(folderOf({ 'audit.log': log }), 'against_baseline');
  const { findings } = JSON.parse(run(table, ['--baseline', fileOf(JSON.stringify(baseline))]).stdout);
  expect(findings.map(({ object, baseline }) => `${object.name} ${baseline}`).sort()).toEqual([
    'api-2 known',
    'web-2 new',
  ]);
});
