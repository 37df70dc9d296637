import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { analyze } from '../src/index.ts';
import { tar } from './support/archives.js';
import { fixtureEvents, folderOf, jsonLines, kubemortem, rulesOn } from './support/logs.js';
import { later, portTaken, quotaConflict, request, times } from './support/made-up.js';

const HOUR = 3_600_000;
const beat = (from, seconds = 30) =>
  times(seconds, (n) => request(from + n * 1000, 'update', 'leases.coordination.k8s.io/kube-system/a', 200));
const run = (from, ...events) => jsonLines([...events, ...beat(from), later(from + 30_000)]);
const RUNS = {
  'one/audit.log': run(0, request(0, 'create', 'secrets/e2e/token', quotaConflict)),
  'two/audit.log': run(
    HOUR,
    request(HOUR, 'create', 'secrets/e2e/token', quotaConflict),
    request(HOUR + 50, 'create', 'secrets/e2e/token', 201),
  ),
  'three/audit.log': run(
    2 * HOUR,
    request(2 * HOUR, 'create', 'secrets/e2e/token', quotaConflict),
    request(2 * HOUR, 'create', 'services/e2e/web', portTaken(30080)),
  ),
};
const folder = folderOf(RUNS);
const [one, two, three] = ['one', 'two', 'three'].map((name) => join(folder, name));

test("one run's success does not heal another's loss", async () => {
  expect((await analyze([one, two], { separate: false })).summary.errors).toBe(0);
  const { findings, warnings } = await analyze([one, two], { separate: true });
  expect(findings).toMatchObject([{ severity: 'error', run: one }]);
  expect(warnings).toEqual([]);
});

test('each fault lists its runs, and IDs and counts are of all runs', async () => {
  const ignore = [{ rule: 'port-invalid', reason: 'unused' }];
  const { faults, runs, findings, incidents, summary, coverage, ignores } = await analyze([one, two, three], {
    separate: true,
    ignore,
  });
  expect(faults.map(({ rule, runs }) => [rule, ...runs])).toEqual([
    ['conflict-abandoned', one, three],
    ['port-collision', three],
  ]);
  expect(runs.map(({ errors, warnings }) => errors + warnings)).toEqual([1, 0, 2]);
  const ids = findings.map(({ id }) => id).sort();
  expect(new Set(ids).size).toBe(3);
  expect(faults.flatMap((fault) => fault.findings).sort()).toEqual(ids);
  for (const { id, incident } of findings)
    expect(incidents.find((each) => each.id === incident).findings).toEqual([id]);
  expect(summary).toMatchObject({ verdict: '2 faults in 2 of 3 runs.', refusedWrites: 4, records: 98 });
  expect(summary.refusals[0]).toMatchObject({ total: 3, reported: 2, resolved: 1 });
  expect([coverage.sources.length, ignores.length]).toEqual([3, 1]);
});

test('a fault is gone only if no run has it, and a filter is wrong only if it fits none', async () => {
  const baseline = await analyze(one);
  expect((await analyze([two, three], { separate: true, baseline })).baseline).toEqual({ new: 1, known: 1, gone: [] });
  expect((await analyze([two], { separate: true, baseline })).baseline.gone).toMatchObject([{ status: 'handled' }]);
  expect((await analyze([one, three], { separate: true, resource: ['svc'] })).warnings).toEqual([]);
});

test("--out keeps each run's evidence apart", async () => {
  const out = folderOf();
  expect(kubemortem(['--separate', one, three, '--out', out]).status).toBe(1);
  expect(readdirSync(out).filter((name) => name.startsWith('evidence'))).toEqual([
    'evidence-1.jsonl',
    'evidence-2.jsonl',
  ]);
  expect(rulesOn(await analyze(join(out, 'evidence-2.jsonl')))).toEqual(rulesOn(await analyze(three)));
});

const bootstrap = (at) => request(at, 'create', 'namespaces//kube-system', 201, { user: 'system:apiserver' });
const onGke = (cluster) =>
  jsonLines(fixtureEvents('incident-plugin-quota-gke')).replace(
    /"cluster_name":"[^"]*"/g,
    `"cluster_name":"${cluster}"`,
  );

const made = (at) => request(at, 'create', 'namespaces//e2e', 201);
const loses = (from) => run(from, made(from), request(from + 10, 'create', 'secrets/e2e/token', quotaConflict));
const lands = (from) => run(from, made(from), request(from + 500, 'create', 'secrets/e2e/token', 201));
const XZ = Buffer.from('fd377a585a00', 'hex');

test.each([
  ['runs an hour apart', { a: RUNS['one/audit.log'], b: RUNS['two/audit.log'] }, ['a', 'b'], /b starts .* after/],
  ['runs back to back', { 'a.log': loses(0), 'b.log': lands(31_000) }, ['a.log', 'b.log'], /both create Namespace e2e/],
  ['runs at once', { 'a.log': loses(0), 'b.log': lands(300) }, ['a.log', 'b.log'], /both create/],
  [
    'runs at once, of two servers each',
    { 'a/0/audit.log': loses(0), 'a/1/audit.log': run(100), 'b/0/audit.log': run(200), 'b/1/audit.log': lands(300) },
    ['a', 'b'],
    /both create/,
  ],
  [
    'runs in turn, filed by server',
    { '0/a.log': loses(0), '1/a.log': run(100), '0/b.log': lands(HOUR), '1/b.log': run(HOUR + 100) },
    ['0/a.log', '0/b.log'],
    /both create/,
  ],
  ['runs in one archive', { 'all.tar': await tar({ 'a/x': loses(0), 'b/x': lands(HOUR) }) }, ['a', 'b'], /both create/],
])('%s are judged apart unasked', async (_, files, names, sign) => {
  const folder = folderOf(files);
  for (const strict of [false, true]) {
    const { runs, findings, warnings, summary } = await analyze(folder, { strict });
    expect(runs.map(({ name }) => name.slice(folder.length + 1).replace('all.tar!/', ''))).toEqual(names);
    expect(findings).toMatchObject([{ severity: 'error', run: runs[0].name }]);
    expect(warnings).toMatchObject([{ kind: 'mixed-runs', text: expect.stringMatching(sign) }]);
    expect(summary.records).toBe((await analyze(folder, { separate: false })).summary.records);
  }
  expect(kubemortem([folder, '--no-separate']).status).toBe(0);
});

test('a file that was not read casts doubt on its own run alone', async () => {
  const files = { 'a/audit.log': loses(0), 'b/audit.log': lands(HOUR) };
  expect((await analyze(folderOf({ ...files, 'b/old.xz': XZ }))).summary.errors).toBe(1);
  for (const unread of ['a/old.xz', 'old.xz']) {
    const { findings, coverage } = await analyze(folderOf({ ...files, [unread]: XZ }));
    expect([findings[0].undecided, coverage.gaps.length]).toEqual([true, 1]);
  }
});

test('two clusters whose files cannot be told apart get a warning', async () => {
  const { runs, warnings } = await analyze(folderOf({ a: loses(0), b: run(100), c: lands(300) }));
  expect([runs, warnings[0].text]).toEqual([undefined, expect.stringContaining('--separate')]);
});

const removed = request(5000, 'delete', 'namespaces//e2e', 200);
const [start, end] = [run(0, bootstrap(0)), run(31_000)];

test.each([
  ['several API servers', { 'a/audit.log': start, 'b/audit.log': run(400) }],
  ['rotated files', { 'audit-2026-03-14T09-00-30.000.log': start, 'audit.log': end }],
  ['rotated files with one missing', { 'audit-2026-03-14T09-00-30.000.log': start, 'audit.log': run(HOUR) }],
  ['copies that overlap', { a: start, b: start + end }],
  ["a shipper's small files", { a: jsonLines([later(0)]), b: jsonLines([later(HOUR)]) }],
  ["logrotate's files with one missing", { 'audit.log.3': start, 'audit.log.1': run(HOUR) }],
  ["a shipper's hours with one missing", { '2026/03/14/09/x': start, '2026/03/14/11/y': run(2 * HOUR) }],
  ['servers that each made a Namespace in turn', { a: run(0, made(0), removed), b: run(400, made(9000)) }],
  ['named clusters, which are apart already', { a: onGke('blue'), b: onGke('green') }],
])('%s stay one log', async (_, files) => {
  const { runs, warnings } = await analyze(folderOf(files));
  expect([runs, warnings]).toEqual([undefined, []]);
});
