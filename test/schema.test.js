import { spawnSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import Ajv from 'ajv';
import { afterAll, expect, test } from 'vitest';
import { GAP_KINDS } from '../src/audit/gap.ts';
import { analyze, render } from '../src/index.ts';
import { fullReport, reportOfRuns } from './support/full-report.js';

const schema = createRequire(import.meta.url)('kubemortem/report.schema.json');
const fixtures = readdirSync('fixtures').filter((name) => name !== 'README.md');
const folder = mkdtempSync(join(tmpdir(), 'kubemortem-'));
afterAll(() => rmSync(folder, { recursive: true }));

/** The same schema, refusing any field that it does not describe. */
const closedSchema = JSON.parse(JSON.stringify(schema), (_, value) =>
  value?.type === 'object' ? { additionalProperties: false, ...value } : value,
);
const [shipped, closed] = [schema, closedSchema].map((one) => new Ajv({ strict: true, allErrors: true }).compile(one));
const errorsOf = (validate, report) => (validate(report) ? [] : validate.errors);

function expectDescribed(report) {
  expect(errorsOf(shipped, report)).toEqual([]);
  expect(errorsOf(closed, report)).toEqual([]);
}

function save(name, content) {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

const reportOf = async (path, options) => JSON.parse(await render(await analyze([path], options), 'json'));
const demo = await reportOf('fixtures/demo');
const demoLines = readFileSync('fixtures/demo/audit.jsonl', 'utf8').trim().split('\n');

test.each(fixtures)('describes every field for %s, plain and redacted', async (name) => {
  expectDescribed(await reportOf(`fixtures/${name}`));
  expectDescribed(await reportOf(`fixtures/${name}`, { redact: true }));
});

test.each([[[]], [['--redact']]])('describes ignores, damage and failed creates, with flags %j', (flags) => {
  const ignore = [
    { rule: 'create-race', reason: 'on purpose', expires: '2999-01-01' },
    { user: 'nobody', reason: 'matches nothing' },
    { rule: 'port-*', reason: 'long ago', expires: '2001-01-01' },
  ];
  const create = demoLines.map((line) => JSON.parse(line)).find(({ verb }) => verb === 'create');
  const forbidden = JSON.stringify({
    ...create,
    auditID: 'forbidden',
    user: { username: 'carol' },
    objectRef: { resource: 'configmaps', namespace: 'default', name: 'settings' },
    responseStatus: { status: 'Failure', reason: 'Forbidden', code: 403 },
  });
  const inputs = [save('cut.jsonl', [forbidden, ...demoLines].join('\n').slice(0, -100)), 'fixtures/stale-retry'];
  const config = save('config.json', JSON.stringify({ ignore }));
  const command = ['dist/cli.js', ...inputs, '--format=json', '--config', config, ...flags];
  const report = JSON.parse(spawnSync(process.execPath, command, { encoding: 'utf8' }).stdout);
  expect(report.ignores.map(({ status }) => status)).toEqual(['used', 'unused', 'expired']);
  for (const list of [report.coverage.skipped, report.coverage.passedOver, report.failedCreates]) {
    expect(list).not.toEqual([]);
  }
  expectDescribed(report);
});

test('describes every optional part', () => {
  expectDescribed(fullReport());
  expectDescribed(reportOfRuns());
});

test("has every field and every tag that the report's types declare", () => {
  const source = (file) => readFileSync(`src/${file}.ts`, 'utf8').replace(/\/\*.*?\*\/|\/\/[^\n]*/gs, '');
  const declaration = (file, name) =>
    new RegExp(`export (type ${name} =.*?;|interface ${name} .*?\n})`, 's').exec(source(file))[0];
  const types = [
    source('report/types').replace(/export interface Timeline .*/s, ''),
    declaration('audit/failure', 'Cause'),
    ...['StepRole', 'RelatedObject', 'Advice'].map((name) => declaration('rules/shared/rule', name)),
  ].join('');
  const names = [...types.match(/(?<=')[a-z-]+(?=')|\w+(?=\??:)/g), ...GAP_KINDS];
  expect(names.length).toBeGreaterThan(250);
  expect(names.filter((name) => !JSON.stringify(schema).includes(`"${name}"`))).toEqual([]);
});

test('allows a new field in any object, which the closed schema notices', () => {
  const later = JSON.parse(JSON.stringify(demo), (_, value) =>
    value?.constructor === Object ? { ...value, addedLater: 1 } : value,
  );
  expect(errorsOf(shipped, later)).toEqual([]);
  expect(errorsOf(closed, later)).toHaveLength(JSON.stringify(later).match(/addedLater/g).length);
});

test.each([
  ['schemaVersion', 2],
  ['findings', undefined],
  ['summary.records', -1],
  ['summary.refusedWrites', '36'],
  ['summary.refusals.0.cause', 'bad luck'],
  ['incidents.0.findings', []],
  ['findings.0.rule', 'Not a rule'],
  ['findings.0.severity', 'fatal'],
  ['findings.0.confidence', 'certain'],
  ['findings.0.outcome', null],
  ['findings.0.object.name', undefined],
  ['findings.0.timeline.0.time', '2026-12-25 07:05:48'],
  ['findings.0.timeline.0.code', '409'],
  ['findings.0.timeline.0.source.line', 0],
  ['coverage.reads', null],
])('rejects a report whose %s is %j', (path, value) => {
  const report = structuredClone(demo);
  const keys = path.split('.');
  const last = keys.pop();
  keys.reduce((part, key) => part[key], report)[last] = value;
  expect(shipped(report)).toBe(false);
});
