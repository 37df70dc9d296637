import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { analyze, render } from '../src/index.ts';
import { fileOf, folderOf, jsonLines, kubemortem } from './support/logs.js';
import { later, laterWrite, quotaConflict, request, times } from './support/made-up.js';

const beat = (seconds) =>
  times(seconds, (n) => request(n * 1000, 'update', 'leases.coordination.k8s.io/kube-system/a', 200));
const refused = request(5000, 'create', 'secrets/e2e/token', quotaConflict);
const healthy = jsonLines([later(0), ...beat(2000)]);
const lines = healthy.split('\n');
const atOnce = jsonLines([later(0), ...beat(6), refused]);
const XZ = Buffer.from('fd377a585a00', 'hex');
const cutLines = (which) => lines.map((line, at) => (which(at) ? line.slice(0, 200) : line)).join('\n');
const array = JSON.stringify(beat(100));

test.each([
  ['an unread file', { a: healthy, 'old.xz': XZ }, /old.xz was not read/],
  ['a corrupt gzip', { a: healthy, b: gzipSync(healthy).fill(0xff, 9000, 9004) }, /b lost an unknown number/],
  ['a gzip that is cut', { a: gzipSync(healthy).subarray(0, 9000) }, /a lost an unknown number/],
  ['an array that is cut inside a record', { a: array.slice(0, -5000) }, /a lost an unknown number/],
  ['ten damaged records in a row', { a: cutLines((at) => at >= 50 && at < 60) }, /a lost an unknown number/],
  ['a damaged record in every fifty', { a: cutLines((at) => at % 50 === 1) }, /a lost an unknown number/],
  ['a page of an export', { a: `{"entries":${array},"nextPageToken":"x"}` }, /a is only part of an export/],
  ['a log that ends on a refusal', { a: atOnce }, /too soon to tell whether 1 warning is an error/],
])('%s is undecided', (_, files, reason) => {
  const folder = folderOf(files);
  const { status, stdout } = kubemortem([folder, '-o', 'json']);
  const { undecided, summary } = JSON.parse(stdout);
  expect([status, undecided.reason]).toEqual([3, expect.stringMatching(reason)]);
  expect(summary.verdict).toContain(`Undecided: ${undecided.reason} ${undecided.remedy.text.slice(0, -1)}`);
  expect(kubemortem([folder, '--fail-on', 'never']).status).toBe(0);
});

test.each([
  ['a healthy log', healthy],
  ['a torn last line', healthy.slice(0, -100)],
  ['nine damaged records in a row', cutLines((at) => at >= 50 && at < 59)],
  ['a damaged record here and there', cutLines((at) => at % 150 === 1)],
  ['a policy without reads or bodies', jsonLines([laterWrite(0), ...beat(100)])],
  ['a silence far from any finding', jsonLines(beat(200).filter((_, at) => at < 50 || at > 150))],
])('%s passes', (_, content) => expect(kubemortem([fileOf(content)]).status).toBe(0));

test('a finding that is filtered, ignored or known decides nothing', async () => {
  const log = fileOf(atOnce);
  const whole = await analyze(fileOf(jsonLines([later(0), ...beat(60), refused])));
  expect([whole.summary.errors, whole.undecided]).toEqual([1, undefined]);
  const ignore = [{ rule: 'conflict-abandoned', reason: 'known' }];
  for (const options of [{ namespace: ['!e2e'] }, { ignore }, { baseline: whole }])
    expect((await analyze(log, options)).undecided).toBeUndefined();
});

test('an error, or a warning under --fail-on warning, is exit 1 whatever is unread', () => {
  const log = jsonLines([later(0), ...beat(60), refused]);
  const page = `{"entries":${JSON.stringify([later(0), refused, ...beat(200).slice(6)])},"nextPageToken":"x"}`;
  expect(kubemortem([fileOf(page)]).status).toBe(1);
  expect(kubemortem([folderOf({ log, 'old.xz': XZ }), '--fail-on', 'warning']).status).toBe(1);
});

test('JUnit and the annotations show it, and no rule passes', async () => {
  const report = await analyze(fileOf(atOnce));
  const junit = await render(report, 'junit');
  expect(junit).toMatch(/errors="1".*name="coverage: undecided"[^>]*><error message="Undecided: /s);
  expect(junit).toMatch(/name="port-collision: no findings reported"[^>]*><skipped/);
  expect(await render(report, 'github')).toMatch(/^::error title=The audit log is too partial to pass::Undecided/m);
});

test('a corrupt gzip is not called one record, and its evidence is undecided too', () => {
  const out = folderOf();
  const corrupt = gzipSync(healthy).fill(0xff, 9000, 9004);
  const { stdout, stderr } = kubemortem([folderOf({ a: atOnce, b: corrupt }), '--out', out]);
  expect(stdout + stderr).not.toMatch(/\d damaged record/);
  expect(stderr).toContain('an unknown number of records');
  expect(kubemortem([join(out, 'evidence.jsonl')]).status).toBe(3);
});
