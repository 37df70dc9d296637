// test/stored holds what was written for two fixtures, by version of the evidence file. Users keep such files, so these
// never change.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import Ajv from 'ajv';
import { describe, expect, test } from 'vitest';
import { analyze, loadConfig, render } from '../src/index.ts';
import { analyzeContent, essence, fixtureLog, ROOT, rerunOfStored } from './support/logs.js';

const readJson = (path) => JSON.parse(readFileSync(path, 'utf8'));

describe.each(readdirSync(join(ROOT, 'test/stored')))('files stored with format %s', (version) => {
  const stored = (name) => join(ROOT, 'test/stored', version, name);
  const report = readJson(stored('report.json'));

  test('the config still hides its finding', async () => {
    const { ignores } = await analyze(fixtureLog('demo'), await loadConfig(stored('config.yaml')));
    expect(ignores).toMatchObject([{ status: 'used', findings: 1 }]);
  });

  test('the report is still a baseline', async () => {
    const { baseline } = await analyze(rerunOfStored(), { baseline: stored('report.json') });
    expect(baseline).toEqual({ new: 0, known: 8, gone: [] });
  });

  test('the report still fits the schema', () => {
    const validate = new Ajv().compile(readJson(join(ROOT, 'schema/report.schema.json')));
    expect(validate(report) ? [] : validate.errors).toEqual([]);
  });

  test.each(['text', 'markdown', 'html', 'junit'])('the report still renders as %s', async (format) => {
    const rendered = await render(report, format, { all: true });
    for (const { object } of report.findings) expect(rendered).toContain(object.name);
  });

  test("the evidence still gives the report's findings", async () => {
    expect(report.findings).toHaveLength(8);
    expect(essence(await analyze(stored('evidence.jsonl')))).toEqual(essence(report));
  });
});

test('evidence of version 2 that outlines bodies still gives its findings', async () => {
  const { findings } = await analyze(join(ROOT, 'test/stored/v2/evidence-with-bodies.jsonl'));
  expect(findings.map(({ rule, confidence, fields }) => `${rule} ${confidence} ${fields[0].path}`)).toEqual([
    'lost-update likely spec.rules',
    'lost-update confirmed metadata.labels.monitored',
    'lost-update likely metadata.labels.monitored',
    'lost-update likely metadata.finalizers',
    'lost-update confirmed spec.ingressClassName',
    'lost-update confirmed metadata.labels.monitored',
    'lost-update confirmed spec.ingressClassName',
  ]);
});

// Version 0.1.0 wrote both from redacted-input.jsonl, which is made up. One had KUBEMORTEM_REDACT_KEY=stored.
describe('a redacted report of version 0.1.0 as a baseline', () => {
  const stored = (name) => join(ROOT, 'test/stored/v2', name);
  const log = readFileSync(stored('redacted-input.jsonl'), 'utf8');
  const nextRun = log.replaceAll('x7k2p', '9qv4d').replace('runner42', 'runner107').replace('/1.0', '/1.1');
  const otherClients = log
    .replace('deployer', 'importer')
    .replace('cert-manager', 'trust-manager')
    .replace('runner', 'worker');

  describe.each([false, true])('with redact: %s', (redact) => {
    test.each([
      ['redacted-no-key.json', undefined],
      ['redacted-no-key.json', 'set since'],
      ['redacted-with-key.json', 'stored'],
    ])('%s knows its faults under the key %s', async (name, redactKey) => {
      const compared = (content) => analyzeContent(content, { baseline: stored(name), redact, redactKey });
      for (const content of [log, nextRun])
        expect(await compared(content)).toMatchObject({ baseline: { new: 0, known: 3, gone: [] }, warnings: [] });
      expect((await compared(otherClients)).baseline).toMatchObject({ new: 3, known: 0 });
    });
  });

  test('knows nothing without its key, and the warning names the variable', async () => {
    const { baseline, warnings } = await analyzeContent(log, { baseline: stored('redacted-with-key.json') });
    expect(baseline).toMatchObject({ new: 3, known: 0 });
    expect(warnings).toMatchObject([{ kind: 'baseline-key', text: expect.stringContaining('KUBEMORTEM_REDACT_KEY') }]);
  });

  test('passes no alias that can be guessed on to a new redacted report', async () => {
    const baseline = readJson(stored('redacted-no-key.json'));
    const report = await analyzeContent(otherClients, { baseline, redact: true, redactKey: 'set since' });
    expect(report.baseline.gone).toHaveLength(3);
    for (const { clients } of baseline.findings) expect(JSON.stringify(report)).not.toContain(clients[0].user);
  });
});
