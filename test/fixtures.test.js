import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { analyze, render } from '../src/index.ts';
import { expectFailedCreates, expectFindings } from './cluster/checks/expectations.js';
import { toGkeEntry } from './cluster/gke.js';
import { PRIVATE } from './cluster/stories/write-fight.js';
import { analyzeEvents, FIXTURES, fixtureEvents, fixtureLog, ROOT } from './support/logs.js';

const { rules } = await analyze(fixtureLog('demo'));
const expectedOf = (name) => JSON.parse(readFileSync(join(ROOT, 'fixtures', name, 'expected.json'), 'utf8'));

const NO_REFUSAL = ['write-fight', 'lost-update', 'write-to-terminating', 'stale-delete', 'duplicate-create'];
const ON_GKE_TOO = [...NO_REFUSAL, 'timeout-then-exists', 'update-abandoned'].flatMap((rule) => [
  rule,
  `${rule}-lookalike`,
]);

test.each(FIXTURES)('%s gives what its clients went through', async (name) => {
  const report = await analyze(fixtureLog(name));
  expect(report.summary.skipped).toBe(0);
  expect(report.coverage.gaps).toEqual([]);
  expectFindings(report.findings, expectedOf(name));
  expectFailedCreates(report.failedCreates, expectedOf(name));
});

test.each(ON_GKE_TOO)('%s gives the same as GKE entries', async (name) => {
  const { findings } = await analyzeEvents(fixtureEvents(name).map((event) => toGkeEntry(event)));
  expectFindings(findings, expectedOf(name));
});

test.each(['json', 'text', 'markdown', 'html', 'junit'])(
  'the values that were fought over stay out of %s',
  async (format) => {
    expect(JSON.stringify(fixtureEvents('write-fight'))).toContain(PRIVATE);
    const rendered = await render(await analyze(fixtureLog('write-fight')), format, { all: true });
    expect(rendered).toContain('cost-centre');
    expect(rendered).not.toContain(PRIVATE);
  },
);

test.each(FIXTURES)('%s accounts for every refusal', async (name) => {
  const { summary, findings } = await analyze(fixtureLog(name));
  const sum = (rows, ...fields) =>
    rows.reduce((total, row) => total + fields.reduce((inRow, field) => inRow + row[field], 0), 0);
  expect(sum(summary.refusals, 'total')).toBe(summary.refusedWrites);
  expect(sum(summary.refusals, 'reported', 'resolved', 'routine', 'dryRun', 'unresolved')).toBe(summary.refusedWrites);
  const turnedAway = ({ role, code }) => role === 'refusal' && (code === 403 || code === 404);
  const onRefusals = findings.filter(({ rule, timeline }) => !NO_REFUSAL.includes(rule) && !timeline.some(turnedAway));
  expect(sum(summary.refusals, 'reported')).toBe(sum(onRefusals, 'count'));
});

test('a step points at the line that holds its request', async () => {
  const lines = readFileSync(fixtureLog('demo'), 'utf8').split('\n');
  const steps = (await analyze(fixtureLog('demo'))).findings.flatMap(({ timeline }) => timeline);
  expect(steps.length).toBeGreaterThan(20);
  for (const { source, auditID } of steps) expect(JSON.parse(lines[source.line - 1]).auditID).toBe(auditID);
});

describe.each(rules.map(({ id }) => id))('%s', (id) => {
  test('has a fixture that fires, and a look-alike that does not', async () => {
    expect((await analyze(fixtureLog(id))).findings.map(({ rule }) => rule)).toContain(id);
    const lookalike = await analyze(fixtureLog(`${id}-lookalike`));
    expect(lookalike.coverage.notes.filter(({ blind }) => blind)).toEqual([]);
    expect(lookalike.findings).toEqual([]);
  });

  test('has a page and a source file of its name', () => {
    const page = readFileSync(join(ROOT, 'docs/rules', `${id}.md`), 'utf8');
    expect(page.match(/^## .*/gm)).toEqual([
      '## What happened',
      '## The fix',
      '## When it is not reported',
      '## What the log cannot show',
    ]);
    expect(existsSync(join(ROOT, 'src/rules', `${id}.ts`))).toBe(true);
  });
});

test.each([
  [
    'incident-plugin-quota',
    /ResourceQuota plugins\/team-limits, so nothing had been written/,
    /treat every 409 as "already exists"/,
    /Affected: .*pod/,
  ],
  ['incident-plugin-quota-gke', /nothing had been written/, /patched it \(404\)/],
  [
    'incident-plugin-quota-gke-writes-only',
    /nothing had been written/,
    /A client that read an object back looks the same as one that gave up/,
    /Turn on Data Access logs/,
  ],
  ['incident-jump-pod', /The holder is this same Service/, /422 means "already exists"/],
  ['incident-operator-port', /38786 is out of range and can never work/, /AlreadyExists on its own Pod hides that/],
  [
    'incident-port-teardown',
    /No other live Service wanted it: it had been given up [\d.]+ m?s before the last try, by the deletion/,
    /a finalizer still kept/,
  ],
  ['incident-port-patch', /given up [\d.]+ m?s before the last try, by a patch/, /the API server had not released it/],
  [
    'incident-parallel-apply',
    /check-then-create race/,
    /had created it .* and won/,
    /They sent different content, and the object has the winner's/,
  ],
])('the report on %s says what it must', async (name, ...phrases) => {
  const text = (await render(await analyze(fixtureLog(name)), 'text', { all: true })).replace(/\s+/g, ' ');
  for (const phrase of phrases) expect(text).toMatch(phrase);
});
