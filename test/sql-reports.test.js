// The statements are executed, and their results must give the report of the log itself.
import { gunzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { analyze, statement } from '../src/index.ts';
import { toGkeEntry } from './cluster/gke.js';
import { asEntries } from './engine/logs.js';
import { NATIVE_EXPORTS } from './support/exports.js';
import { FIXTURES, fileOf, fixtureEvents, jsonLines } from './support/logs.js';
import { EPOCH, later, notFound, quotaConflict, refusal, request, times } from './support/made-up.js';
import { APP, bob, conflict, ending, heartbeat, SECRET } from './support/rule-cases.js';
import { daysKept, inCluster, reportThroughSql, verdictOf } from './support/sql.js';

async function sameThroughSql(paths, { engine, ...options } = {}) {
  const report = await analyze(paths, options);
  expect(verdictOf(await reportThroughSql(paths, { engine, ...options }))).toEqual(verdictOf(report));
  return report;
}

/** One file, in which each log is a cluster. */
const together = (logs) =>
  fileOf(jsonLines(logs.flatMap(([name, records]) => records.map((record) => inCluster(name, record)))));
const rulesIn = ({ findings }) => new Set(findings.map(({ rule }) => rule));

describe('the fixtures', () => {
  const ONE_FOR_EACH_RULE = FIXTURES.filter((name) => FIXTURES.includes(`${name}-lookalike`));

  test('as recorded, on which every rule fires', async () => {
    const report = await sameThroughSql(together(FIXTURES.map((name) => [name, fixtureEvents(name)])));
    expect(rulesIn(report).size).toBe(report.rules.length);
  });

  test.each([
    ['GKE sink', 'trino'],
    ['BigQuery', 'bigquery'],
  ])("one for each rule, in the export '%s', with the statement for %s", async (shape, engine) => {
    const report = await sameThroughSql(fileOf(asEntries(shape, ...ONE_FOR_EACH_RULE).join('')), { engine });
    expect(rulesIn(report).size).toBe(report.rules.length);
  });

  test.each(['EKS Firehose', 'EKS S3 export'])("one in the export '%s'", async (shape) => {
    const text = NATIVE_EXPORTS[shape](fixtureEvents('port-collision'));
    const path = fileOf(Buffer.isBuffer(text) ? gunzipSync(text) : text);
    expect(rulesIn(await sameThroughSql(path))).toContain('port-collision');
  });
});

describe('writes that failed for other reasons', () => {
  const created = request(0, 'create', SECRET, 201);
  const deleted = (options) => request(1000, 'delete', SECRET, 200, options);
  const again = (count, verb, answer, options) =>
    times(count, (n) => request(2000 + n * 2500, verb, SECRET, answer, options));
  const forbidden = refusal(403, 'Forbidden', 'alice may not');
  const LOGS = [
    [[created, ...again(2, 'delete', forbidden)], 'delete 403 x2'],
    [[created, ...again(2, 'delete', forbidden), request(50_000, 'delete', SECRET, 200)]],
    [[created, ...again(3, 'patch', forbidden), request(300_000, 'patch', SECRET, 200)]],
    [again(1, 'patch', notFound), 'patch 404 x1'],
    [[...again(1, 'patch', notFound), request(2100, 'create', SECRET, 201, bob)]],
    [again(5, 'delete', notFound)],
    [[created, deleted(bob), ...again(5, 'update', notFound)], 'update 404 x5'],
    [[created, deleted(bob), ...again(4, 'update', notFound)]],
    [[created, deleted(bob), ...again(5, 'get', notFound)], 'get 404 x5'],
    [[created, deleted(bob), ...again(4, 'get', notFound)]],
    [[created, deleted(), ...again(9, 'get', notFound)]],
    [[request(0, 'update', SECRET, 200), ...again(5, 'get', notFound)], 'get 404 x5'],
    [[created, deleted(bob), ...again(9, 'get', notFound), request(50_000, 'create', SECRET, 201, bob)]],
    [[created, request(500, 'delete', 'namespaces//shop', 200), deleted(bob), ...again(9, 'get', notFound)]],
    [
      [created, request(1000, 'deletecollection', 'secrets/shop/', 200, bob), ...again(5, 'get', notFound)],
      'get 404 x5',
    ],
    [[request(1990, 'create', SECRET, quotaConflict), ...again(1, 'patch', notFound)]],
  ];

  test.each([
    ['native', (event) => event],
    ['GKE', (event) => toGkeEntry(event)],
  ])('in %s logs', async (_, convert) => {
    // A row is a client's, so each log gets a user agent of its own.
    const logs = LOGS.map(([events], at) => [
      `log-${at}`,
      [...events, ...ending()].map((event) => convert({ ...event, userAgent: `tool/${at}` })),
    ]);
    const { failedWrites } = await sameThroughSql(together(logs));
    const rows = failedWrites.map(({ client, verb, code, requests }) => [
      client.userAgent,
      `${verb} ${code} x${requests}`,
    ]);
    expect(Object.fromEntries(rows)).toEqual(
      Object.fromEntries(LOGS.flatMap(([, row], at) => (row ? [[`tool/${at}`, row]] : []))),
    );
  });
});

const confidences = ({ findings }) => findings.map(({ object, confidence }) => `${object.name} ${confidence}`);

test("a server's file that ends early leaves later silence undecided", async () => {
  const late = request(50_000, 'create', 'secrets/shop/late', quotaConflict, bob);
  const files = [[conflict(1000), late, ...heartbeat(0, 90_000), later(90_000)], heartbeat(500, 30_500)];
  const report = await sameThroughSql(files.map((events) => fileOf(jsonLines(events))));
  expect(confidences(report)).toEqual(['token likely', 'late possible']);
});

test('a gzipped file with no suffix, which an engine takes for text, is named and blames nobody', async () => {
  const retry = fileOf(NATIVE_EXPORTS['EKS Firehose']([request(100, 'create', SECRET, 201)]));
  const report = await reportThroughSql([fileOf(jsonLines([conflict(), ...ending()])), retry]);
  expect(report.coverage.gaps).toMatchObject([{ kind: 'unread', source: { file: retry } }]);
  expect(confidences(report)).toEqual(['token possible']);
  await expect(reportThroughSql(retry)).rejects.toMatchObject({ hint: expect.stringContaining('end in .gz') });
});

test('a retry that was received and never answered leaves the outcome open', async () => {
  const received = ({ responseStatus: _, ...event }) => ({
    ...event,
    stage: 'RequestReceived',
    stageTimestamp: event.requestReceivedTimestamp,
  });
  const answered = request(100, 'create', 'secrets/shop/other', 201, bob);
  const events = [
    ...[conflict(), received(request(100, 'create', 'secrets/shop/', 201))],
    ...[request(1, 'create', 'secrets/shop/lost', quotaConflict, bob), received(answered), answered],
  ];
  const report = await sameThroughSql(fileOf(jsonLines([...events, ...ending()])));
  expect(confidences(report)).toEqual(['token possible', 'lost likely']);
});

test('a time range is read with a margin, and no further', async () => {
  const HOUR = 3_600_000;
  const lost = (at, name) => request(at, 'create', `secrets/shop/${name}`, quotaConflict);
  const there = request(-300_000, 'create', 'secrets/shop/there', 201);
  const events = [lost(-HOUR, 'early'), there, lost(0, 'there'), lost(10, 'wanted'), later(), lost(HOUR, 'late')];
  const range = { since: new Date(EPOCH), until: new Date(EPOCH + 1000) };
  const report = await reportThroughSql(fileOf(jsonLines(events)), range);
  expect([confidences(report), report.summary.records]).toEqual([['wanted likely'], 4]);
});

describe.each([
  ['2026-03-14', '2026-03-14'],
  ['2026-12-30', '2027-01-02'],
  ['2026-01-01', '2026-12-31'],
  ['2026-10-09', undefined],
  [undefined, '2026-02-28'],
])('the partitions from %s to %s', (first, last) => {
  const days = times(1200, (at) => new Date(Date.UTC(2025, 0, 1 + at)).toISOString().slice(0, 10));
  const wanted = days.filter((day) => day >= (first ?? day) && day <= (last ?? day));
  const [since, until] = [first, last].map((day) => day && new Date(`${day}T12:00:00Z`));
  const [, condition] = /WHERE (.*)/.exec(statement({ engine: 'athena', table: 't', dateColumn: 'day', since, until }));
  const spelled = (some, as) => some.map((day) => day.replace(/(.*)-(.*)-(.*)/, as));

  test.each(['$1-$2-$3', '$1$2$3', '$1/$2/$3', '$1/$2/$3/23', '$1$2$300'])(
    'are chosen by plain comparisons, for the key %s',
    async (as) => {
      const plain = condition.replace(/ AND substr\(.*/, ')');
      expect(plain).not.toContain('regexp');
      expect(await daysKept(spelled(days, as), plain)).toEqual(spelled(wanted, as));
    },
  );

  test.each(['$1.$2.$3', '$1_$2_$3'])('are chosen for the key %s too', async (as) => {
    expect(await daysKept(spelled(days, as), condition)).toEqual(spelled(wanted, as));
  });
});

test('an edit of a terminating object is found long after the delete', async () => {
  const dying = (resourceVersion, size) => ({
    kind: 'Thing',
    metadata: { name: 'app', resourceVersion, deletionTimestamp: '2026-03-14T09:00:00Z', finalizers: ['a.example/b'] },
    spec: { size },
  });
  const events = [
    request(0, 'delete', APP, 200, { ...bob, response: dying('2', 1) }),
    request(100_000, 'patch', APP, 200, { request: { spec: { size: 2 } }, response: dying('3', 2) }),
    request(200_000, 'get', APP, notFound, bob),
  ];
  const report = await sameThroughSql(fileOf(jsonLines([...events, ...ending()])));
  expect(rulesIn(report)).toContain('write-to-terminating');
});
