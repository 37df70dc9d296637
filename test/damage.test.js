import { constants, gunzipSync, gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { analyze } from '../src/index.ts';
import { tar, zip, zstd } from './support/archives.js';
import { EXPORTS, eksEvent } from './support/exports.js';
import {
  analyzeContent,
  analyzeEvents,
  essence,
  fileOf,
  fixtureEvents,
  folderOf,
  jsonLines,
  kubemortem,
  verdicts,
} from './support/logs.js';
import { later, quotaConflict, request, times } from './support/made-up.js';

const events = fixtureEvents('demo');
const raw = jsonLines(events);
const lines = raw.trimEnd().split('\n');
const reference = await analyzeEvents(events);
const withLine = (at, text) => `${lines.toSpliced(at, 0, text).join('\n')}\n`;
// Before the first incident. A record that is lost during one could have been its retry.
const QUIET = 5;
const bystander = JSON.stringify({
  ...later(),
  requestReceivedTimestamp: events[QUIET].stageTimestamp,
  stageTimestamp: events[QUIET].stageTimestamp,
});
const skippedLines = ({ coverage }) => coverage.skipped.map(({ source }) => source.line);

describe('damage costs only what is damaged', () => {
  test.each([
    ['garbage', 'not json at all'],
    ['binary', '\0\0\0\x01\x02'],
    ['a line cut inside a string', bystander.slice(0, 470)],
    ['a line cut after a colon', bystander.slice(0, bystander.indexOf('"responseStatus":') + 17)],
    ['a line with no start', bystander.slice(200)],
    ['100,000 open brackets', '['.repeat(100_000)],
    ['100,000 open objects', '{"a":'.repeat(100_000)],
    ['a record over the size limit', bystander.replace(/}$/, `,"responseObject":"${'x'.repeat(33 << 20)}"}`)],
    ['a long line of text', 'x'.repeat(40 << 20)],
    ['a record with no time', bystander.replace(/Timestamp":"/g, 'Timestamp":"?')],
  ])('%s', async (_, text) => {
    const report = await analyzeContent(withLine(QUIET, text));
    expect(report.summary).toMatchObject({ records: events.length, skipped: 1 });
    expect(skippedLines(report)).toEqual([QUIET + 1]);
    expect(essence(report)).toEqual(essence(reference));
  });

  test('a cut record with the next one on the same line', async () => {
    const report = await analyzeContent(
      lines.map((line, at) => (at === 50 ? bystander.slice(0, 470) + line : line)).join('\n'),
    );
    expect(report.summary).toMatchObject({ records: events.length, skipped: 1 });
  });

  test('each of several damaged lines is counted', async () => {
    expect(skippedLines(await analyzeContent(withLine(9, times(3, () => bystander.slice(0, 300)).join('\n'))))).toEqual(
      [10, 11, 12],
    );
  });

  test("the API server's own output is no damage", async () => {
    const klog = 'I0314 09:00:00.000000       1 trace.go:236] Trace[1]: "Get" {"a" b}\nTrace[1]: ---"done" 1ms';
    expect((await analyzeContent(withLine(50, klog))).summary.skipped).toBe(0);
  });

  test('a truncated EKS event', async () => {
    const cut = { ...eksEvent(events[0]), message: `${bystander.slice(0, 470)}[Truncated...]` };
    const report = await analyzeContent(
      JSON.stringify({ events: events.map(eksEvent).toSpliced(50, 0, cut) }, undefined, 4),
    );
    expect(report.coverage.skipped).toEqual([
      { source: expect.objectContaining({ line: 303 }), reason: 'record was truncated by EKS' },
    ]);
    expect(essence(report)).toEqual(essence(reference));
  });

  test.each(['gcloud JSON', 'one-line array', 'EKS filter-log-events'])('%s that never closes', async (name) => {
    const report = await analyzeContent(EXPORTS[name](events).replace(/\s*\](,\s*"searched[\s\S]*)?\s*$/, ''));
    expect(report.summary).toMatchObject({ records: events.length, skipped: 1 });
    expect(report.coverage.skipped[0].reason).toBe('JSON array never closes');
  });

  test.each([
    'gcloud JSON',
    'gcloud YAML',
    'AKS portal CSV',
    'EKS Insights CSV',
    'pretty-printed by jq',
    'CRI log',
    'an unknown document',
  ])('a piece missing from a record in %s', async (name) => {
    const content = EXPORTS[name](events);
    const at = content.indexOf(events[50].auditID) + 10;
    const report = await analyzeContent(
      content.slice(0, at) + (name.includes('YAML') ? ': [' : '') + content.slice(content.indexOf('\n', at)),
    );
    expect(report.summary).toMatchObject({ records: events.length - 1, skipped: 1 });
  });
});

describe('compressed data', () => {
  const packed = gzipSync(raw);
  const wholeLines = (bytes) => bytes.toString().split('\n').length - 1;

  test.each([0.3, 0.6, 0.95])('a gzip cut at %f gives every whole record', async (share) => {
    const cut = packed.subarray(0, packed.length * share);
    const report = await analyzeContent(cut);
    expect(report.summary).toMatchObject({
      records: wholeLines(gunzipSync(cut, { finishFlush: constants.Z_SYNC_FLUSH })),
      skipped: 1,
    });
    expect(report.coverage.skipped[0].reason).toBe('gzip data is truncated');
  });

  test('a wrong checksum loses no record, nor the member after it', async () => {
    const first = gzipSync(jsonLines(events.slice(0, 90)));
    first[first.length - 6] ^= 0xff;
    const report = await analyzeContent(Buffer.concat([first, gzipSync(jsonLines(events.slice(90)))]));
    expect(report.summary).toMatchObject({ records: events.length, skipped: 1 });
    expect(report.findings.map(({ id }) => id)).toEqual(reference.findings.map(({ id }) => id));
  });

  test('a corrupt member costs no other', async () => {
    const [first, broken, last] = [raw, raw, raw].map((text) => gzipSync(text));
    const report = await analyzeContent(Buffer.concat([first, broken.fill(0xff, 10, 200), last]));
    expect(report.summary).toMatchObject({ records: 2 * events.length, skipped: 1 });
    expect(report.coverage.skipped[0].reason).toBe('gzip data is corrupt');
  });

  test('nor does one that was cut', async () => {
    const report = await analyzeContent(Buffer.concat([packed.subarray(0, packed.length / 2), packed]));
    expect(report.summary.records).toBeGreaterThan(events.length * 1.4);
    expect(report.coverage.complete).toBe(false);
  });

  test('a plain log after a gzip member is not passed over in silence', async () => {
    const report = await analyzeContent(Buffer.concat([packed, Buffer.from(raw)]));
    expect(report.summary.skipped).toBe(1);
  });

  test('a cut tar, and a cut zstd', async () => {
    const cutTar = await analyzeContent((await tar({ a: raw })).subarray(0, 512 + 100_000));
    expect(cutTar.summary).toMatchObject({ records: wholeLines(Buffer.from(raw).subarray(0, 100_000)), skipped: 1 });
    const cutZstd = await analyzeContent(zstd(raw).subarray(0, 140_000));
    expect(cutZstd.summary).toMatchObject({ records: wholeLines(Buffer.from(raw).subarray(0, 131_072)), skipped: 1 });
  });

  test('a broken archive costs no other file', async () => {
    const report = await analyze(folderOf({ a: zip({ a: raw }).subarray(0, 500), b: raw }));
    expect(report.summary).toMatchObject({ records: events.length, skipped: 1 });
  });

  test('archives nested past the limit are refused', async () => {
    const nested = (depth) => (depth === 0 ? raw : gzipSync(nested(depth - 1)));
    expect((await analyzeContent(nested(8))).summary.records).toBe(events.length);
    await expect(analyzeContent(nested(9))).rejects.toThrow(/nested deeper than the limit of 8/);
  });

  test('a zstd window past the limit is refused', () =>
    expect(analyzeContent(zstd(raw, 30))).rejects.toThrow(/window is larger than the limit/));

  test('a decompression bomb is stopped, and records after a run of zeros are read', async () => {
    const zeros = gzipSync(Buffer.alloc(64 << 20));
    await expect(analyzeContent(Buffer.concat(times(320, () => zeros)))).rejects.toThrow(
      /2 GiB was decompressed without an audit record/,
    );
    expect((await analyzeContent(Buffer.concat([zeros, packed]))).summary.records).toBe(events.length);
  });
});

describe('a finding claims no more than a gap allows', () => {
  const refused = JSON.stringify(request(0, 'create', 'secrets/a/b', quotaConflict));
  const around = (damaged) => [refused, damaged, JSON.stringify(later(200)), JSON.stringify(later())].join('\n');
  const retry = (target) => JSON.stringify(request(100, 'create', target, 201));

  test.each([
    ['the cut record names the object', retry('secrets/a/b').slice(0, -120), 'possible unknown'],
    ['it is cut before any name', retry('secrets/a/b').slice(0, 100), 'possible unknown'],
    ['it names another object', retry('secrets/a/c').slice(0, -120), 'likely lost'],
    ['it is cut, but about another resource', retry('pods/a/b').slice(0, 230), 'likely lost'],
    [
      'it balances, but does not parse',
      retry('secrets/a/b').replace('"kind":"Event"', '"kind":Event'),
      'possible unknown',
    ],
    [
      'it names another object after a flaw, where two may have met',
      retry('secrets/a/c').replace('"level":', '"level" '),
      'possible unknown',
    ],
    [
      'it is the start of this retry and the end of another',
      retry('secrets/a/b').split('"user"')[0] + retry('pods/a/c').replace(/.*"user":/, '"user" '),
      'possible unknown',
    ],
    ['it is garbage', 'hello', 'likely lost'],
  ])('%s', async (_, damaged, expected) => {
    const report = await analyzeContent(around(damaged), { strict: true });
    expect(report.summary.skipped).toBe(1);
    expect(verdicts(report)).toEqual([`conflict-abandoned ${expected}`]);
  });

  test("another apiserver's log breaks off before the retry could be in it", async () => {
    const broken = (lastAt) => gzipSync(jsonLines([later(-60_000), later(lastAt)])).subarray(0, -8);
    const withOther = async (lastAt) => verdicts(await analyze(folderOf({ a: around(''), b: broken(lastAt) })));
    expect(await withOther(-1000)).toEqual(['conflict-abandoned possible unknown']);
    expect(await withOther(60_000)).toEqual(['conflict-abandoned likely lost']);
  });
});

test('--strict makes any skip exit 2, and finds damage that the shortcut passes over', () => {
  const cut = fileOf(`${raw}{"kind":"Ev`);
  expect(kubemortem([cut])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining(`${cut}:${events.length + 1}`),
  });
  expect(kubemortem([cut, '--strict']).status).toBe(2);
  expect(kubemortem([fileOf(withLine(5, bystander.replace('"Event"', 'Event'))), '--strict']).status).toBe(2);
  expect(kubemortem([fileOf(raw), '--strict']).status).toBe(1);
});
