// What needs no engine: the statement's text, the client against a made-up server, and reading a result.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { inspect } from 'node:util';
import { afterEach, describe, expect, test } from 'vitest';
import { engineProgressLine } from '../src/cli/sql-progress.ts';
import { analyze, KubemortemError, statement, timeline } from '../src/index.ts';
import { statementFor } from '../src/sql/statement.ts';
import { trinoTable } from '../src/sql/trino-table.ts';
import { csv } from './support/exports.js';
import { fileOf, folderOf, jsonLines, kubemortem, verdicts } from './support/logs.js';
import { EPOCH, quotaConflict, request, staleVersion, times } from './support/made-up.js';

/** The result for a log of 5,000 records over two minutes, with one lost write and three routine conflicts. */
function resultRows() {
  const first = EPOCH * 1000;
  const header = (part, subject, items, count = 0) => ({
    kubemortem: { query: 1, part, subject, items, count, first, last: first + 119e6, gke: 0 },
  });
  const lease = request(9000, 'update', 'leases.coordination.k8s.io/kube-system/leader', staleVersion);
  const rows = [
    header('activity', `${EPOCH / 3_600_000}\n\ns3://logs/a.gz`, times(120, String), 5000),
    header('logged', '', ['s\nget\nsecrets', 's\ncreate\nsecrets', 'sqr\nupdate\nleases']),
    header('users', '0', ['alice', 'bystander']),
    {
      ...header(
        'routine',
        '',
        times(3, (at) => String(first + at)),
      ),
      record: lease,
    },
    {
      kubemortem: { query: 1, file: 's3://logs/a.gz', cluster: '' },
      record: request(1000, 'create', 'secrets/ci/key', quotaConflict),
    },
  ];
  return [header('total', '', [], rows.length + 1), ...rows].map((row) => JSON.stringify(row));
}

describe("a query's result", () => {
  const rows = resultRows();
  const cells = rows.map((result) => ({ result }));
  const lines = (some) => some.map((row) => `${row}\n`).join('');

  test.each([
    ['lines', lines(rows)],
    ['lines in any order', lines(rows.toReversed())],
    ["Athena's CSV", csv(cells)],
    ["the Trino CLI's CSV, with no header", csv(cells).replace(/^.*\n/, '')],
    ["BigQuery's JSON Lines", jsonLines(cells)],
    ["BigQuery's JSON", JSON.stringify(cells, null, 2)],
  ])('as %s stands for the whole log', async (_, content) => {
    for (const strict of [false, true]) {
      const report = await analyze(fileOf(content), { strict, user: ['alice', 'bystander'] });
      expect(verdicts(report)).toEqual(['conflict-abandoned likely lost']);
      expect(report.summary).toMatchObject({ records: 5000, refusedWrites: 4 });
      expect(report.coverage).toMatchObject({ complete: true, reads: true });
      expect(report.warnings).toEqual([]);
    }
  });

  test.each(rows.map((_, at) => at))('without row %i is a cut export', async (at) => {
    const report = await analyze(fileOf(lines(rows.toSpliced(at, 1))));
    expect(report.coverage.gaps.map(({ kind }) => kind)).toContain('cut-export');
    expect(report.summary.errors).toBe(0);
  });

  test('is whole in pages, but not when they overlap', async () => {
    const inPages = (from) => analyze(folderOf({ 1: lines(rows.slice(0, 5)), 2: lines(rows.slice(from)) }));
    expect(verdicts(await inPages(5))).toEqual(['conflict-abandoned likely lost']);
    expect((await inPages(4)).coverage.gaps[0].text).toContain(
      'the query returned 6 rows, and the export holds 7 rows',
    );
  });

  test('that is cut fails --strict, even if only records are left', () => {
    const { status, stderr } = kubemortem(['--strict', fileOf(lines(rows.slice(-1)))]);
    expect(status).toBe(2);
    expect(stderr).toContain("part of a query's result");
  });

  test('of a newer version is refused', async () => {
    await expect(analyze(fileOf(lines(rows).replaceAll('"query":1', '"query":2')))).rejects.toThrow(/newer kubemortem/);
  });
});

describe('the statement', () => {
  const table = trinoTable({ table: 't', columns: ['line'], fileColumn: undefined });
  const needing = (needs) =>
    statementFor(table, { needs: [needs], window: 90e6, range: { from: -Infinity, to: Infinity } });

  test('follows from what the rules need', () => {
    expect(needing({})).toContain('FALSE AS wants_steps');
    expect(needing({ failures: { 'quota-conflict': { context: ['next-steps'] } } })).not.toContain(
      'FALSE AS wants_steps',
    );
    expect(needing({})).not.toContain('LAG(');
    expect(needing({ candidates: [{ kind: 'contested', seconds: 41, times: 3 }] })).toMatch(
      /LAG\(ended\).* <= 43000000/,
    );
  });

  test.each([
    ['trino', { table: `a.b"c` }, /does not name a table/],
    ['trino', { table: 'a.b.c.d' }, /does not name a table/],
    ['trino', { table: 'a..c' }, /does not name a table/],
    ['athena', { table: ['a', 'b'] }, /takes one table/],
    ['athena', { table: 't', layout: 'sink' }, /has no layout "sink"/],
    ['athena', { table: 't', columns: ['auditid', 'verb'] }, /has no column for requestURI/],
    ['bigquery', { table: 't', dateColumn: 'day' }, /cannot be named/],
    ['spark', { table: 't' }, /is not an engine/],
  ])('for %s refuses %j', (engine, options, message) => {
    expect(() => statement({ engine, ...options })).toThrow(message);
  });

  test('quotes names', () => {
    const trino = statement({ engine: 'trino', table: `c."s.""x".t'; --`, columns: ['a"b'], fileColumn: false });
    expect(trino).toContain(`FROM "c"."s.""x"."t'; --"\n`);
    expect(trino).toContain(`'c."s.""x".t''; --' AS file`);
    expect(trino).toContain('"a""b" AS stored');
    const bigQuery = statement({ engine: 'bigquery', table: "p:d.t` \\'\n" });
    expect(bigQuery).toContain("FROM `p.d.t\\` \\\\\\'\\n` AS entry\n");
  });

  test("prunes BigQuery's partitions and dated tables, with a margin", () => {
    const flags = ['--since', '2026-03-14', '--until', '2026-03-14', '--window', '60s'];
    const { stdout } = kubemortem(['sql', '--engine', 'bigquery', '--table', 'p.d.cloudaudit_*', ...flags]);
    expect(stdout).toContain(`timestamp >= TIMESTAMP_MICROS(${Date.parse('2026-03-13T23:44:00Z') * 1000})`);
    expect(stdout).toContain(`timestamp <= TIMESTAMP_MICROS(${Date.parse('2026-03-15T00:16:00Z') * 1000 - 1})`);
    expect(stdout).toContain("RIGHT(_TABLE_SUFFIX, 8) >= '20260313' AND RIGHT(_TABLE_SUFFIX, 8) <= '20260315'");
  });

  test('knows a view of Log Analytics by its name', () => {
    expect(statement({ engine: 'bigquery', table: 'p.d._AllLogs' })).toContain('proto_payload.audit_log');
    expect(statement({ engine: 'bigquery', table: 'p.d.activity' })).toContain('protopayload_auditlog.methodName');
  });

  test('warns when a time range will not lower what Athena bills', () => {
    const stderr = (...flags) => kubemortem(['sql', '--engine', 'athena', '--table', 't', ...flags]).stderr;
    expect(stderr('--since', '2h')).toContain('without --date-column');
    expect(stderr('--since', '2h', '--date-column', 'day') + stderr()).toBe('');
  });

  test("is within Athena's limit", () => {
    expect(Buffer.byteLength(statement({ engine: 'athena', table: 't', layout: 'columns' }))).toBeLessThan(262_144);
  });
});

describe('the client', () => {
  let server;
  afterEach(() => server?.close().closeAllConnections());

  /** A server that gives these answers in turn: a page, or a function of the response and the request. */
  async function serving(...answers) {
    const requests = [];
    server = createServer(async (request, response) => {
      requests.push({ method: request.method, headers: request.headers, body: await text(request) });
      if (request.method === 'DELETE') return response.writeHead(204).end();
      const answer = answers.shift();
      if (typeof answer === 'function') return answer(response, request);
      const next = answers.length > 0 && { nextUri: `${input.trino}/next` };
      response.setHeader('Content-Type', 'application/json').end(JSON.stringify({ id: 'q1', ...next, ...answer }));
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const trino = `http://127.0.0.1:${server.address().port}`;
    const input = { trino, table: 'c.s.t', columns: ['line'], fileColumn: '$path', user: 'ann', password: 's3cret' };
    return { input, requests };
  }
  const page = (rows) => ({ data: rows.map((row) => [row]) });
  const failure = (promise) =>
    promise.then(
      () => expect.unreachable(),
      (error) => error,
    );

  test('waits out a busy server, tells of progress, and cites the table and the row', async () => {
    const running = { stats: { state: 'RUNNING', progressPercentage: 50, physicalInputBytes: 2e9 } };
    const busy = (response) => response.writeHead(503).end();
    const { input } = await serving(busy, {}, running, busy, page(resultRows()));
    const seen = [];
    const report = await analyze({ ...input, onProgress: (progress) => seen.push(progress) });
    expect(report.findings[0].timeline[0].source).toEqual({ file: 'c.s.t', line: 6 });
    expect(engineProgressLine(seen[1])).toBe('Trino running [##########----------] 2.0 GB scanned, 0 rows returned');
    expect(seen.at(-1)).toMatchObject({ rowsReturned: 6, finished: true });
  });

  const firstRows = page(resultRows().slice(0, 3));
  test.each([
    [[{ error: { errorName: 'QUERY_QUEUE_FULL', message: 'Too many queued queries' } }], /failed the query: Too many/],
    [[firstRows, { error: { errorName: 'X', message: 'worker lost' } }], /before its result was whole: worker lost/],
    [
      [firstRows, (response) => response.writeHead(410).end()],
      /stopped answering before the result was whole: HTTP 410/,
    ],
    [[firstRows, (response) => response.end('{"id":"q1","data":[["')], /is not one of Trino's/],
    [[(response) => response.end('<html>Sign in</html>')], /is not one of Trino's/],
    [[(response) => response.writeHead(404).end('<html>')], /did not take the query: HTTP 404$/],
    [
      [(response, { headers }) => response.writeHead(401).end(`s3cret ${headers.authorization}`)],
      /refused the login of ann/,
    ],
    [[page(resultRows().slice(0, 1))], /no audit record in c.s.t/],
  ])('fails clearly, and keeps the password to itself (%#)', async (answers, message) => {
    const error = await failure(analyze((await serving(...answers)).input));
    expect(error).toBeInstanceOf(KubemortemError);
    expect(error.message).toMatch(message);
    expect(inspect(error, { depth: 10 })).not.toMatch(/s3cret|YW5uOnMzY3JldA/);
  });

  test('takes a result that ends early, with no error, for a cut one', async () => {
    const { input } = await serving(page(resultRows().toSpliced(3, 1)));
    expect(verdicts(await analyze(input))).toEqual(['conflict-abandoned possible unknown']);
  });

  test('cancels the query when it is told to stop', async () => {
    const stop = new AbortController();
    const { input, requests } = await serving({}, () => stop.abort(new KubemortemError('enough', '')));
    await expect(analyze({ ...input, signal: stop.signal })).rejects.toThrow('enough');
    expect(requests.map(({ method }) => method)).toEqual(['POST', 'GET', 'DELETE']);
  });

  test("sends a timeline's subject as a quoted value", async () => {
    const { input, requests } = await serving(page(resultRows()));
    await timeline(input, { object: "secret/ci/x' OR 1=1 --" });
    expect(requests[0].body).toContain("name = 'x'' OR 1=1 --'");
  });

  test('says that a server is down', async () => {
    const { input } = await serving();
    await once(server.close(), 'close');
    const { status, stdout, stderr } = kubemortem(['--trino', input.trino, '--table', 'c.s.t']);
    expect({ status, stdout }).toEqual({ status: 2, stdout: '' });
    expect(stderr).toMatch(/cannot reach Trino at http:\/\/127.0.0.1:\d+: connect ECONNREFUSED/);
  });

  test.each([
    [['--trino', 'https://ann:s3cret@127.0.0.1', '--table', 't'], /has a password in it/],
    [['--trino', 'ann:s3cret@127.0.0.1', '--table', 't'], /is not a URL/],
    [['--trino', 'http://127.0.0.1'], /--table is missing/],
    [['--table', 't'], /--trino is missing/],
    [['--trino', 'http://127.0.0.1', '--table', 't', 'audit.log'], /both a table and files/],
  ])('refuses %j', (args, message) => {
    const { status, stderr } = kubemortem(args);
    expect(status).toBe(2);
    expect(stderr).toMatch(message);
    expect(stderr).not.toContain('s3cret');
  });
});
