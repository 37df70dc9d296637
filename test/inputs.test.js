import { readFileSync, symlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import { Readable } from 'node:stream';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { analyze } from '../src/index.ts';
import { readTextFile } from '../src/read/text-file.ts';
import { toGkeEntry } from './cluster/gke.js';
import { tar, zip, zstd } from './support/archives.js';
import { aksRecord, aksRow, csv, EXPORTS, eksEvent, portalTime } from './support/exports.js';
import {
  analyzeContent,
  analyzeEvents,
  essence,
  fileOf,
  fixtureEvents,
  folderOf,
  jsonLines,
  kubemortem,
  ROOT,
  verdicts,
} from './support/logs.js';
import { later, notFound, quotaConflict, request } from './support/made-up.js';

const events = fixtureEvents('demo');
const raw = jsonLines(events);
const reference = await analyzeEvents(events);

function expectSameAsRaw(report) {
  const { records, refusedWrites } = reference.summary;
  expect(report.summary).toMatchObject({ records, refusedWrites, skipped: 0 });
  expect(essence(report)).toEqual(essence(reference));
}

const utf16 = (text) => Buffer.from(text, 'utf16le');
const RESAVES = {
  'as it is': (text) => text,
  'with a byte-order mark': (text) => `\ufeff${text.replace(/^\ufeff/, '')}`,
  'with CRLF': (text) => text.replaceAll('\n', '\r\n'),
  'from PowerShell': (text) => utf16(`\ufeff${text.replace(/^\ufeff/, '').replaceAll('\n', '\r\n')}`),
  'as big-endian UTF-16': (text) => utf16(`\ufeff${text.replace(/^\ufeff/, '')}`).swap16(),
  'with a prompt and blank lines': (text) =>
    `[ops@bastion ~]$ cat audit.log\nExport of {today}\n\n${text}\n\n[ops@bastion ~]$ `,
};

describe.each(Object.entries(EXPORTS))('%s', (_, write) => {
  const content = write(events);
  const resaves = typeof content === 'string' ? Object.entries(RESAVES) : [['as it is', (bytes) => bytes]];

  test.each(resaves)('%s', async (_, resave) => expectSameAsRaw(await analyzeContent(resave(content))));

  if (typeof content !== 'string') return;
  test('steps point at the line where their record starts', async () => {
    const lines = content.split('\n');
    const steps = (await analyzeContent(content)).findings.flatMap(({ timeline }) => timeline);
    for (const { source, auditID } of steps) {
      const distance = lines.slice(source.line - 1).findIndex((line) => line.includes(auditID));
      expect(distance).toBeGreaterThanOrEqual(0);
      expect(distance).toBeLessThan(10);
    }
  });
});

describe('text', () => {
  const typed = 'ignore:\n  - reason: déjà vu, für später\n';

  test.each([
    ['UTF-8', Buffer.from(typed)],
    ['UTF-8 with a mark', Buffer.from(`\ufeff${typed}`)],
    ['UTF-16 with a mark', utf16(`\ufeff${typed}`)],
    ['big-endian UTF-16 with a mark', utf16(`\ufeff${typed}`).swap16()],
  ])('a small file in %s', async (_, bytes) => expect(await readTextFile(fileOf(bytes), '')).toBe(typed));

  test('HTML in a file does not choose its encoding', async () => {
    const quoting = `<meta charset="koi8-r">\n${typed}`;
    expect(await readTextFile(fileOf(quoting), '')).toBe(quoting);
  });

  test('a small file in Windows-1252 loses only its letters outside ASCII', async () => {
    const read = await readTextFile(fileOf(Buffer.from(typed, 'latin1')), '');
    expect(read).toBe(typed.replace(/[éàüä]/g, '\ufffd'));
  });

  test.each([
    ['little', utf16],
    ['big', (text) => utf16(text).swap16()],
  ])('%s-endian UTF-16 without a mark is refused, with the remedy', async (_, encode) => {
    const refusal = { hint: expect.stringContaining('UTF-8') };
    await expect(readTextFile(fileOf(encode(typed)), '')).rejects.toMatchObject(refusal);
    await expect(analyzeContent(encode(raw))).rejects.toMatchObject(refusal);
  });

  test.each([
    [
      'two files, of which only the second has a mark',
      `${jsonLines(events.slice(0, 9))}\ufeff${jsonLines(events.slice(9))}`,
    ],
    ['UTF-8 after the zeros that copytruncate leaves', Buffer.concat([Buffer.alloc(300), Buffer.from(raw)])],
    ['two files with marks, joined', [events.slice(0, 9), events.slice(9)].map(EXPORTS['AKS portal CSV']).join('')],
  ])('a log in %s', async (_, bytes) => expectSameAsRaw(await analyzeContent(bytes)));
});

describe.each([
  ['AuditId', 'auditID'],
  ['Verb', 'verb'],
  ['User', 'user'],
  ['ObjectRef', 'objectRef'],
  ['ResponseStatus', 'responseStatus'],
])('table rows without %s', (column, field) => {
  const rows = events.filter(({ objectRef }) => objectRef).map((event) => aksRow(event));
  const without = ({ [column]: _, ...row }) => row;

  test('are refused when none has it', async () => {
    const refusal = {
      message: expect.stringContaining(`line 1: record has no ${field}`),
      hint: 'Export it again with every column.',
    };
    await expect(analyzeEvents(rows.map(without))).rejects.toMatchObject(refusal);
  });

  test('are skipped and located when one lacks it', async () => {
    const { summary, coverage } = await analyzeContent(csv(rows.with(7, without(rows[7]))));
    expect(summary).toMatchObject({ records: rows.length - 1, skipped: 1 });
    expect(coverage.skipped).toMatchObject([{ source: { line: 9 }, reason: `record has no ${field}` }]);
  });
});

test('fields that a log store extracted beside the whole record are not a second record', async () => {
  const extracted = ({ auditID, verb, stage, stageTimestamp }) => ({ auditID, verb, stage, stageTimestamp });
  expectSameAsRaw(
    await analyzeEvents(events.map((event) => ({ labels: extracted(event), line: JSON.stringify(event) }))),
  );
  expectSameAsRaw(
    await analyzeEvents(events.map((event) => ({ ...extracted(event), message: JSON.stringify(event) }))),
  );
});

test('where records are not lines, a source has the index too', async () => {
  const [step] = (await analyzeContent(JSON.stringify(events))).findings[0].timeline;
  expect(step.source).toMatchObject({ line: 1, index: events.findIndex(({ auditID }) => auditID === step.auditID) });
  expect(reference.findings[0].timeline[0].source).not.toHaveProperty('index');
});

describe('compression and archives', () => {
  const [first, second] = [jsonLines(events.slice(0, 90)), jsonLines(events.slice(90))];
  const bundle = {
    'logs/a.gz': gzipSync(first),
    'shot.png': Buffer.from([0x89, 0x50, 0, 1]),
    'logs/b': second,
    'notes.txt': 'hello\n',
  };

  test.each([
    ['gzip members', () => Buffer.concat([gzipSync(raw.slice(0, 999)), gzipSync(raw.slice(999))])],
    ['gzip padded with zeros', () => Buffer.concat([gzipSync(raw), Buffer.alloc(512)])],
    ["gzip with a shell's last line", () => Buffer.concat([gzipSync(raw), Buffer.from('pod "debug" deleted\n')])],
    ['gzip members with zeros between', () => Buffer.concat([gzipSync(first), Buffer.alloc(99), gzipSync(second)])],
    ['gzip members stored inside a gzip', async () => gzipSync(await tar(bundle), { level: 0 })],
    ['nested gzip', () => gzipSync(gzipSync(raw))],
    ['zstd frames', () => Buffer.concat([zstd(first), zstd(second)])],
    ['zip', () => zip(bundle)],
    ['tar', () => tar(bundle)],
    ['a tar.gz in a zip', async () => zip({ 'x.tgz': gzipSync(await tar(bundle)) })],
    ['a zip in a tar.zst', async () => zstd(await tar({ 'x.zip': zip(bundle) }))],
  ])('%s', async (_, make) => expectSameAsRaw(await analyzeContent(await make())));

  test('other files are passed over and listed, without noise', () => {
    const path = fileOf(zip(bundle));
    const { stdout, stderr } = kubemortem([path, '--format', 'json']);
    const { sources, passedOver } = JSON.parse(stdout).coverage;
    expect(stderr).toBe('');
    expect(sources.map(({ file }) => file)).toEqual([`${path}!/logs/a.gz`, `${path}!/logs/b`]);
    expect(passedOver.map(({ file }) => file)).toEqual([`${path}!/shot.png`, `${path}!/notes.txt`]);
  });

  test('files that only mention records cast no doubt, and its own reports are among them', async () => {
    const folder = folderOf({
      'audit.log': raw,
      'notes.md': `# Notes\n\nSee ${raw.slice(0, 300)}\n`,
      'policy.yaml': readFileSync(join(ROOT, 'examples/audit-policy.yaml')),
      'timeline.json': kubemortem(['timeline', fileOf(raw), '--port', '30081', '--format', 'json']).stdout,
    });
    kubemortem([folder, '--out', folder]);
    const { summary, coverage, findings } = await analyze(folder);
    expect(summary.skipped).toBe(0);
    expect(coverage.sources.map(({ file }) => basename(file))).toEqual(['audit.log']);
    expect(essence({ findings })).toEqual(essence(reference));
  });

  test('a file that was named and holds no record gets a warning', () => {
    const { status, stderr } = kubemortem([fileOf(raw), fileOf('hello\n')]);
    expect([status, stderr]).toEqual([1, expect.stringMatching(/warning: no audit record in .*text of another kind/)]);
  });

  test('a packing that is not read is a blind spot, and fails --strict', () => {
    const folder = folderOf({ 'a.log': raw, 'b.log.xz': Buffer.from('fd377a585a000004e6d6b446', 'hex') });
    const { status, stdout, stderr } = kubemortem([folder, '--strict', '--format', 'json']);
    expect([status, stderr]).toEqual([2, expect.stringContaining('it is packed with xz')]);
    expect(JSON.parse(stdout).coverage.notes).toContainEqual(expect.objectContaining({ id: 'unread', blind: true }));
  });

  test('a stream, and an archive on standard input', async () => {
    expectSameAsRaw(await analyze(Readable.from([raw.slice(0, 777), raw.slice(777)])));
    expectSameAsRaw(JSON.parse(kubemortem(['-', '--format', 'json'], { input: zip(bundle) }).stdout));
  });

  test('symbolic links that loop end, and count no file twice', async () => {
    const folder = folderOf({ 'logs/audit.log': raw });
    symlinkSync(folder, join(folder, 'logs/up'));
    symlinkSync('self', join(folder, 'self'));
    symlinkSync('logs/audit.log', join(folder, 'again'));
    expectSameAsRaw(await analyze(folder));
  });
});

describe('CSV', () => {
  const rows = events.map((event) => aksRow(event));
  const header = (change) => csv(rows).replace(/^.*/, change);

  test.each([
    ['semicolons', csv(rows, ';')],
    ['tabs', csv(rows, '\t')],
    ['tabs around unquoted JSON', `time\tmessage\n${events.map((event) => `1\t${JSON.stringify(event)}\n`).join('')}`],
    ['a sep= line', `sep=;\n${csv(rows, ';')}`],
    ['an upper-case header', header((line) => line.toUpperCase())],
    [
      'a lower-case header in GKE columns',
      EXPORTS['Logs Explorer CSV'](events).replace(/^.*/, (line) => line.toLowerCase()),
    ],
    [
      'cells of several lines',
      csv(events.map((event) => ({ '@timestamp': 1, '@message': JSON.stringify(event, undefined, 2) }))),
    ],
    ['two exports joined', csv(rows.slice(0, 50)) + csv(rows.slice(50))],
  ])('%s', async (_, content) => expectSameAsRaw(await analyzeContent(content)));
});

describe('times', () => {
  const story = (spell) =>
    [request(0, 'create', 'secrets/a/b', quotaConflict), later()].map((event) => ({
      ...event,
      requestReceivedTimestamp: event.verb === 'create' ? spell : event.requestReceivedTimestamp,
      stageTimestamp: event.verb === 'create' ? spell : event.stageTimestamp,
    }));

  test.each([
    ['2026-03-14T09:00:00Z', '00.000000'],
    ['2026-03-14T09:00:00.5Z', '00.500000'],
    ['2026-03-14T09:00:00.123456789Z', '00.123456'],
    ['2026-03-14T14:30:00.25+05:30', '00.250000'],
    ['2026-03-14 01:00:07-0800', '07.000000'],
    ['2026-03-14 09:00:00.123456 UTC', '00.123456'],
    ['2026-03-14 09:00:01', '01.000000'],
    ['3/14/2026, 9:00:02.469\u202fAM', '02.469000'],
    ['14.03.2026 09:00:03,5', '03.500000'],
    ['Mar 14, 2026 @ 09:00:04.000', '04.000000'],
    [1773478805123, '05.123000'],
  ])('%s, whatever the machine', (spelled, seconds) => {
    const env = { TZ: 'Pacific/Auckland', LANG: 'de_DE.UTF-8' };
    const { findings } = JSON.parse(kubemortem(['--format', 'json'], { input: jsonLines(story(spelled)), env }).stdout);
    expect(findings[0].firstSeen).toBe(`2026-03-14T09:00:${seconds}Z`);
  });

  const inMay = (day, dayFirst) => (timestamp) => portalTime(`2026-05-${day}${timestamp.slice(10)}`, dayFirst);
  const lost = [request(0, 'create', 'secrets/a/b', quotaConflict), later()];

  test('an ambiguous date is refused, unless an option or another date decides', async () => {
    const rows = lost.map((event) => aksRow(event, inMay('06', true)));
    await expect(analyzeContent(csv(rows))).rejects.toThrow(/"6\/5\/2026, .*" is ambiguous/);
    expect((await analyzeContent(csv(rows), { dateOrder: 'dmy' })).findings[0].firstSeen).toMatch(/^2026-05-06/);
    expect((await analyzeContent(csv(rows), { dateOrder: 'mdy' })).findings[0].firstSeen).toMatch(/^2026-06-05/);
    const decided = await analyzeContent(csv([...rows, aksRow(later(), inMay('13', true))]));
    expect(decided.findings[0].firstSeen).toMatch(/^2026-05-06/);
  });

  test('times in an unnamed local zone are refused', async () => {
    await expect(analyzeContent(csv(lost.map((event) => aksRow(event, portalTime, ' [Local Time]'))))).rejects.toThrow(
      /unnamed local zone/,
    );
  });

  test('times that cannot be read get a hint about times', async () => {
    await expect(analyzeContent(csv(lost.map((event) => aksRow(event, () => '00:00.1'))))).rejects.toMatchObject({
      message: expect.stringContaining('line 2: record has no readable timestamp'),
      hint: expect.stringContaining('ISO 8601'),
    });
  });

  test('early v1beta1 has one whole-second timestamp and no user agent', async () => {
    const old = lost.map(({ requestReceivedTimestamp, stageTimestamp: _, userAgent: __, ...event }) => ({
      ...event,
      timestamp: `${requestReceivedTimestamp.slice(0, 19)}Z`,
    }));
    expect(verdicts(await analyzeEvents(old))).toEqual(['conflict-abandoned likely lost']);
  });
});

describe('clusters', () => {
  const refused = [request(0, 'create', 'secrets/a/b', quotaConflict), later()];
  const landed = [request(50, 'create', 'secrets/a/b', 201), later()];
  const firehose = (batch, name) => ({ logGroup: `/aws/eks/${name}/cluster`, logEvents: batch.map(eksEvent) });
  const insights = (event, name) => [
    { field: '@log', value: `123456789012:/aws/eks/${name}/cluster` },
    { field: '@message', value: JSON.stringify(event) },
  ];

  test.each([
    ['GKE', (batch, cluster) => batch.map((event) => toGkeEntry(event, { cluster }))],
    ['AKS', (batch, cluster) => batch.map((event) => aksRecord(event, cluster))],
    ['EKS Firehose', (batch, cluster) => [firehose(batch, cluster)]],
    ['EKS Insights', (batch, cluster) => [{ results: batch.map((event) => insights(event, cluster)) }]],
    ['a shipper', (batch, cluster) => batch.map((event) => ({ ...event, cluster }))],
  ])('%s: a create in one cluster does not land in another', async (_, write) => {
    const apart = await analyzeEvents([...write(refused, 'east'), ...write(landed, 'west')]);
    expect(apart.findings.map(({ object }) => object.cluster)).toEqual([expect.stringMatching(/east$/)]);
    expect((await analyzeEvents([...write(refused, 'east'), ...write(landed, 'east')])).findings).toEqual([]);
  });

  test('the same requests in two clusters are two findings with their own IDs', async () => {
    const { findings } = await analyzeEvents(
      ['east', 'west'].flatMap((cluster) => refused.map((event) => toGkeEntry(event, { cluster }))),
    );
    expect(new Set(findings.map(({ id }) => id)).size).toBe(2);
  });

  test('a raw log and an export of it are one cluster', async () => {
    const report = await analyze(folderOf({ raw, blob: EXPORTS['AKS storage blob'](events) }));
    expect(essence(report)).toEqual(essence(reference));
  });
});

describe('GKE', () => {
  const entry = (status, change = {}) => {
    const { protoPayload, ...rest } = toGkeEntry(request(0, 'create', 'secrets/a/b', quotaConflict));
    return { ...rest, protoPayload: { ...protoPayload, status }, ...change };
  };
  const causes = async (...entries) =>
    (await analyzeEvents(entries)).summary.refusals.map(({ cause, total }) => `${cause} ${total}`);

  test.each([
    [{ code: 10, message: 'secrets "b" already exists' }, 'already-exists 1'],
    [{ code: 6, message: 'ALREADY_EXISTS' }, 'already-exists 1'],
    [{ code: 6, message: quotaConflict.message }, 'quota-conflict 1'],
    [{ code: 10, message: 'Conflict' }, 'other 1'],
    [{ code: 3, message: 'Secret "b" is invalid: data: bad' }, 'invalid 1'],
  ])('the message decides, not the code: %j', async (status, expected) =>
    expect(await causes(entry(status))).toEqual([expected]),
  );

  test('a 400 and a dry run are told apart from a refusal', async () => {
    expect(await causes(entry({ code: 3, message: 'cannot be handled as a Secret' }))).toEqual([]);
    const dryRun = entry({ code: 10, message: quotaConflict.message }, { labels: { 'command.gke.io/dryRun': 'All' } });
    expect((await analyzeEvents([dryRun])).summary.refusals).toMatchObject([{ dryRun: 1 }]);
  });

  test('the parts of a split entry are one request', async () => {
    const parts = [0, 1].map((index) =>
      entry(
        { code: 10, message: quotaConflict.message },
        { operation: undefined, insertId: `u.${index}`, split: { uid: 'u', index } },
      ),
    );
    expect(await causes(...parts)).toEqual(['quota-conflict 1']);
  });

  test('a failure from before 2021 has only the name of its code', async () => {
    const read = toGkeEntry(request(10, 'get', 'secrets/a/b', notFound));
    read.protoPayload.status.message = 'NOT_FOUND';
    const report = await analyzeEvents([
      entry({ code: 10, message: quotaConflict.message }),
      read,
      toGkeEntry(later()),
    ]);
    expect(verdicts(report)).toEqual(['conflict-misread-as-exists confirmed lost']);
  });
});
