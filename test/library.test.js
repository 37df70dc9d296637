import { createReadStream, readFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { analyze, KubemortemError, render } from '../src/index.ts';
import { essence, fixtureLog, jsonLines, kubemortem } from './support/logs.js';
import { later, times } from './support/made-up.js';

const DEMO = fixtureLog('demo');

test.each([
  [/not a path or a stream/, () => analyze(undefined)],
  [/not a path or a stream/, () => analyze(new URL('file:///audit.log'))],
  [/cannot read \(stream 1\): no such file/, () => analyze(createReadStream('no/such/file'))],
  [/"high" is not a confidence/, () => analyze(DEMO, { minConfidence: 'high' })],
  [/since is not a time/, () => analyze(DEMO, { since: new Date('x') })],
  [/until is not a time/, () => analyze(DEMO, { until: '2026-12-25' })],
  [/namespace filter is not a list/, () => analyze(DEMO, { namespace: 'plugins' })],
  [/ignore 1: give at least one/, () => analyze(DEMO, { ignore: [{ reason: 'x' }] })],
  [/ignore 1: reason: every ignore needs a reason/, () => analyze(DEMO, { ignore: [{ user: 'x' }] })],
  [
    /ignore 1: expires: expected a date/,
    () => analyze(DEMO, { ignore: [{ user: 'x', reason: 'y', expires: '31/01/2020' }] }),
  ],
  [/ignore 1: rule: no rule is called/, () => analyze(DEMO, { ignore: [{ rule: 'x', reason: 'y' }] })],
  [/ignore: .*expected array/, () => analyze(DEMO, { ignore: 'x' })],
  [/errors is not a list of texts/, () => analyze(DEMO, { errors: 'already exists' })],
  [/not a date order/, () => analyze(DEMO, { dateOrder: 'ymd' })],
  [/no format is called "md"/, async () => render(await analyze(DEMO), 'md')],
])('rejects with a KubemortemError: %s', async (message, call) => {
  const error = await call().catch((caught) => caught);
  expect(error).toBeInstanceOf(KubemortemError);
  expect(error.message).toMatch(message);
});

describe.each([1, 2])('a stream so long that it is read as it arrives, by %i threads', (threads) => {
  const raw = readFileSync(DEMO);
  const filler = Buffer.from(jsonLines([{ ...later(), padding: 'x'.repeat(1e6) }]));
  async function* slowly(parts, error) {
    yield* parts.slice(0, -1);
    await setTimeout(200);
    if (error) throw error;
    yield parts.at(-1);
  }
  const parts = [
    raw.subarray(0, raw.indexOf('\n', 150_000) + 1),
    ...times(60, () => filler),
    raw.subarray(raw.indexOf('\n', 150_000) + 1),
  ];

  test('gives the findings of the file', async () => {
    const report = await analyze(slowly(parts), { threads });
    expect(report.summary).toMatchObject({ records: 260, skipped: 0 });
    expect(essence(report)).toEqual(essence(await analyze(DEMO)));
  });

  test('rejects when it breaks off', async () => {
    await expect(analyze(slowly(parts, new Error('reset')), { threads })).rejects.toThrow(
      'cannot read (stream 1): reset',
    );
  });
});

test('a report too long for a string is refused with the way out', async () => {
  const report = await analyze(DEMO);
  const findings = Array(600).fill({ ...report.findings[0], explanation: 'x'.repeat(1e6) });
  await expect(render({ ...report, findings }, 'json')).rejects.toThrow('would be over 512 MB, with 600 findings');
});

test('a user filter takes the real name or the alias that the report shows', async () => {
  const idsOf = async (user) =>
    (await analyze(DEMO, { redact: true, redactKey: 'k', user })).findings.map(({ id }) => id);
  const { findings } = await analyze(DEMO, { redact: true, redactKey: 'k', user: ['ci:provisioner'] });
  expect(findings).toHaveLength(3);
  expect(await idsOf([findings[0].clients[0].user])).toEqual(findings.map(({ id }) => id));
});

test('gives the report that the command prints', async () => {
  const printed = JSON.parse(kubemortem([DEMO, '-n', 'plugins, dask', '--format', 'json']).stdout);
  expect(printed.findings).toHaveLength(5);
  expect(await analyze(DEMO, { namespace: ['plugins', 'dask'], errors: [] })).toEqual(printed);
});
