import { execFileSync } from 'node:child_process';
import { appendFileSync, readFileSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { analyze } from '../src/index.ts';
import { toGkeEntry } from './cluster/gke.js';
import { tar, zip } from './support/archives.js';
import { aksRow, azureTable, csv, EXPORTS, eksEvent, elasticDocument, ocsfRecord } from './support/exports.js';
import { analyzeContent, analyzeEvents, fileOf, folderOf, jsonLines, kubemortem, verdicts } from './support/logs.js';
import { later, laterWrite, quotaConflict, request, times } from './support/made-up.js';

const json = JSON.stringify;
const beats = times(30, (at) => (at % 2 ? laterWrite : later)((at - 5) * 4000 + 500));
const refused = request(0, 'create', 'secrets/a/b', quotaConflict);
const log = beats.toSpliced(5, 0, refused);
const LOST = ['conflict-abandoned likely lost'];
const DOUBTED = ['conflict-abandoned possible unknown'];
const gapsIn = ({ coverage }) => coverage.gaps.map(({ kind, source }) => `${kind} ${basename(source?.file ?? '')}`);

describe('no input is dropped in silence', () => {
  const beside = (files = {}) => folderOf({ 'a.log': jsonLines(beats), ...files });

  test('a file whose name is Latin-1 is read', async () => {
    const folder = beside();
    writeFileSync(Buffer.from(join(folder, 'caf\xe9.zip'), 'latin1'), zip({ x: jsonLines(log) }));
    expect(verdicts(await analyze(folder))).toEqual(LOST);
  });

  test.runIf(process.platform === 'linux').each(['gnu', 'pax'])(
    'a sparse member of a %s tar is read',
    async (format) => {
      const folder = folderOf({ 'audit.log': '' });
      truncateSync(join(folder, 'audit.log'), 1 << 20);
      appendFileSync(join(folder, 'audit.log'), jsonLines(log));
      const report = await analyzeContent(
        execFileSync('tar', ['-cS', `--format=${format}`, '-C', folder, 'audit.log']),
      );
      expect([verdicts(report), gapsIn(report), report.summary.skipped]).toEqual([LOST, [], 0]);
      expect(report.coverage.sources[0].file).toMatch(/!\/(\.\/)?audit\.log$/);
    },
  );

  test('a dead link is a gap, in a folder and in an archive', async () => {
    const folder = beside();
    symlinkSync('/var/log/gone.log', join(folder, 'b.log'));
    symlinkSync('a.log', join(folder, 'current'));
    expect(gapsIn(await analyze(folder))).toEqual(['unread b.log']);
    const links = { 'logs/b.log': '/var/log/gone.log', 'logs/current': 'a.log', all: 'logs' };
    expect(gapsIn(await analyzeContent(await tar({ 'logs/a.log': jsonLines(beats) }, links)))).toEqual([
      'unread b.log',
    ]);
  });

  test.each([
    ["Python's repr", jsonLines(log).replaceAll('"', "'")],
    ['UTF-32', Buffer.from([...jsonLines(log)].join('\0\0\0'))],
    ['the legacy text format', '2026-03-14T09:00:00Z AUDIT: id="1" ip="::1" method="POST"\n'],
    ['Parquet', Buffer.from('PAR1\x15\x04\x15\0\0', 'latin1')],
  ])('a log in %s is a gap', async (_, content) => {
    expect(gapsIn(await analyze(beside({ b: content })))).toEqual(['unread b']);
  });

  test('a picture and an empty file are none', async () => {
    const { coverage } = await analyze(
      beside({ 'shot.png': Buffer.from('\x89PNG\r\n\x1a\n\0\0\0\r', 'latin1'), empty: '' }),
    );
    expect(coverage.complete).toBe(true);
  });

  const [start, middle, end] = [log.slice(0, 20), log.slice(20, 24), log.slice(24)].map((part) => jsonLines(part));

  test.each([
    ['UTF-16', Buffer.from(`\ufeff${middle}`, 'utf16le')],
    ['gzip', gzipSync(middle)],
    ['3 MiB of UTF-16', Buffer.from(middle.repeat(700), 'utf16le')],
    ['the zeros of a crash', Buffer.alloc(8192)],
  ])('%s inside a plain log is one gap of its size', async (_, bytes) => {
    const report = await analyzeContent(Buffer.concat([Buffer.from(start), bytes, Buffer.from(end)]));
    expect(report.summary).toMatchObject({ records: log.length - 4, skipped: 1 });
    expect(report.coverage.skipped[0]).toMatchObject({
      source: { line: 21 },
      reason: `${bytes.length.toLocaleString('en')} bytes are not text in the file's encoding`,
    });
    const damage = report.coverage.gaps.filter(({ kind }) => kind === 'damage');
    expect(damage).toMatchObject([{ from: log[19].stageTimestamp, to: log[24].stageTimestamp }]);
    expect(verdicts(report)).toEqual(LOST);
  });

  test.each([
    ['UTF-16 after UTF-8', (text) => text, (text) => Buffer.from(text, 'utf16le')],
    ['UTF-8 after UTF-16', (text) => Buffer.from(`\ufeff${text}`, 'utf16le'), (text) => text],
    ['gzip after UTF-8', (text) => text, gzipSync],
    ['UTF-8 after gzip', gzipSync, (text) => text],
  ])('a retry in %s accuses nobody', async (_, first, second) => {
    const retry = request(1000, 'create', 'secrets/a/b', 201);
    const parts = [
      first(jsonLines([...times(400, (at) => later(at - 21_000)), ...log.slice(0, 6)])),
      second(jsonLines([retry, ...log.slice(6)])),
    ];
    const report = await analyze(beside({ b: Buffer.concat(parts.map((part) => Buffer.from(part))) }));
    expect(gapsIn(report)).toContain('damage b');
    expect(report.findings.filter(({ severity }) => severity === 'error')).toEqual([]);
  });

  const JOINED = [
    'JSON Lines',
    'gcloud JSON',
    'gcloud YAML',
    'AKS portal CSV',
    'Logs Explorer CSV',
    'CRI log',
    'Azure REST tables',
  ];

  test.each(JOINED)('any other export appended to %s is read, or is a gap', async (name) => {
    const silent = [];
    for (const other of [...JOINED, 'EKS S3 export']) {
      const parts = [EXPORTS[name](log.slice(0, 20)), EXPORTS[other](log.slice(20))];
      const { summary, coverage } = await analyzeContent(Buffer.concat(parts.map((part) => Buffer.from(part))));
      if (summary.records < log.length && !coverage.gaps.some(({ kind }) => kind === 'damage')) silent.push(other);
    }
    expect(silent).toEqual([]);
  });

  test.each([
    ['pod "debug" deleted\n'],
    ['Session ended, resume using kubectl attach\r\nlogout\r\n'],
    ['\x1b[32mops@bastion\x1b[0m ~ \n'],
  ])("a shell's last line is no damage: %j", async (line) => {
    const { summary, coverage } = await analyzeContent(jsonLines(log) + line);
    expect([summary.skipped, coverage.complete]).toEqual([0, true]);
  });

  test('nor is it between two logs that were joined', async () => {
    expect((await analyzeContent(`${start}pod "debug" deleted\n${middle}${end}`)).summary.skipped).toBe(0);
  });
});

describe('columns', () => {
  const withoutColumn = (content, column) => content.replace(`"${column}"`, '"other"');
  const table = csv(log.map((event) => aksRow(event)));

  test.each([
    ['AKS portal CSV', 'UserAgent', 'userAgent'],
    ['AKS portal CSV', 'RequestUri', 'requestURI'],
    ['flattened CSV', 'objectRef.name', 'objectRef.name'],
    ['flattened CSV', 'objectRef.namespace', 'objectRef.namespace'],
    ['Logs Explorer CSV', 'protoPayload.status.code', 'protoPayload.status.code'],
    ['Logs Explorer CSV', 'protoPayload.authenticationInfo.principalEmail', 'principalEmail'],
  ])('%s without %s has a gap', async (name, column, field) => {
    const whole = EXPORTS[name](log);
    expect(gapsIn(await analyzeContent(whole))).toEqual([]);
    const { coverage } = await analyzeContent(withoutColumn(whole, column));
    expect(coverage.gaps).toContainEqual(
      expect.objectContaining({ kind: 'column', text: expect.stringContaining(field) }),
    );
  });

  test.each([
    ['without its statuses', withoutColumn(table, 'ResponseStatus')],
    [
      'with statuses that are not JSON',
      csv(log.map((event) => ({ ...aksRow(event), ResponseStatus: '[object Object]' }))),
    ],
    ['without audit IDs', withoutColumn(table, 'AuditId')],
    ['without methods', withoutColumn(EXPORTS['Logs Explorer CSV'](log), 'protoPayload.methodName')],
    ['without resources', withoutColumn(EXPORTS['Logs Explorer CSV'](log), 'protoPayload.resourceName')],
    ['with codes as words', EXPORTS['Logs Explorer CSV'](log).replace('"10"', '"ABORTED"')],
  ])('a table %s beside a log has one too', async (_, content) => {
    const { coverage } = await analyze(folderOf({ a: jsonLines(beats), b: content }));
    expect(gapsIn({ coverage })).toContain('damage b');
  });
});

describe('a record that is dropped as malformed is counted', () => {
  const { auditID: _, ...anonymous } = refused;
  const { protoPayload, ...entry } = toGkeEntry(refused);
  const ocsf = ocsfRecord(refused);

  test.each([
    ['an event with no audit ID', anonymous],
    ['an event with no verb', { ...refused, verb: null }],
    ['an entry with no method', { ...entry, protoPayload: { ...protoPayload, methodName: undefined } }],
    ['an OCSF record with no request', { ...ocsf, api: { ...ocsf.api, request: undefined } }],
  ])('%s, alone on its line and beside whole ones', async (_, record) => {
    for (const content of [jsonLines([...beats, record]), json({ batch: [...beats, record] })]) {
      expect((await analyzeContent(content)).summary).toMatchObject({ records: beats.length, skipped: 1 });
    }
  });

  test('but not an original that was cut, when its fields stand beside it', async () => {
    const report = await analyzeEvents(log.map((event) => elasticDocument(event, json(event).slice(0, 300))));
    expect(report.summary).toMatchObject({ records: log.length, skipped: 0 });
  });

  test('a table of Azure that is cut keeps its whole rows', async () => {
    const text = json(azureTable(log));
    const report = await analyzeContent(text.slice(0, text.indexOf(log[20].auditID)));
    expect([report.summary.records, gapsIn(report)]).toEqual([20, ['damage input']]);
  });
});

describe('exports that say they are cut', () => {
  const [first, second] = [log.slice(0, 20), log.slice(20)];
  const hits = (events, total, { sorted = true, ...markers } = {}) => ({
    ...markers,
    hits: {
      total,
      hits: events.map((audit) => ({ _source: { kubernetes: { audit } }, sort: sorted ? [1] : undefined })),
    },
  });
  const insights = (events, recordsMatched, status = 'Complete') => ({
    results: events.map((event) => [{ field: '@message', value: json(event) }]),
    statistics: { recordsMatched },
    status,
  });
  const cloudWatch = (events, markers) => ({ events: events.map(eksEvent), ...markers });
  const gke = (events, nextPageToken) => ({ entries: events.map((event) => toGkeEntry(event)), nextPageToken });
  const token = { nextToken: 'abc' };
  const atLeast = (value) => ({ value, relation: 'gte' });
  const LATER = { from: first.at(-1).stageTimestamp };
  const EARLIER = { to: log[2].stageTimestamp };
  const ANYWHERE = {};

  const reversedKeys = (value) =>
    Object.fromEntries(
      Object.entries(value)
        .reverse()
        .map(([key, field]) => [key, key === 'hits' && field.hits ? reversedKeys(field) : field]),
    );
  const LAYOUTS = {
    'a file each': (pages) => Object.fromEntries(pages.map((page, at) => [`page-${9 - at}`, json(page)])),
    'indented in one file': (pages) => ({ all: pages.map((page) => json(page, undefined, 2)).join('\n') }),
    'markers on the other side': (pages) => ({ all: pages.map((page) => json(reversedKeys(page))).join('') }),
    'one array': (pages) => ({ all: json(pages) }),
  };

  describe.each(Object.entries(LAYOUTS))('%s', (_, layout) => {
    test.each([
      ['a total above sorted hits', [hits(first, { value: 31 })], LATER],
      ['a total as a number', [hits(first, 31)], LATER],
      ['hits sorted newest first', [hits(log.slice(2).reverse(), 31)], EARLIER],
      ['unsorted hits', [hits(first, 31, { sorted: false })], ANYWHERE],
      ['a lower bound', [hits(first, atLeast(20))], LATER],
      ['two pages of three', [hits(first.slice(0, 10), 31), hits(first.slice(10), 31)], LATER],
      ['one page twice', [hits(first, 31), hits(first, 31)], LATER],
      ['a timeout', [hits(log, 31, { timed_out: true })], ANYWHERE],
      ['a failed shard', [hits(log, 31, { _shards: { total: 3, failed: 1 } })], ANYWHERE],
      ['more matches than rows', [insights(first, 31)], LATER],
      ['a query that still runs', [insights(first, 20, 'Running')], ANYWHERE],
      ['a token', [cloudWatch(first, token)], LATER],
      ['the token of --max-items', [cloudWatch(first, { NextToken: 'abc' })], LATER],
      [
        'a token on every page',
        [cloudWatch(first.slice(0, 9), token), cloudWatch(first.slice(9), token), cloudWatch([], token)],
        LATER,
      ],
      [
        'a token after an earlier, whole export',
        [cloudWatch(first.slice(0, 3)), cloudWatch(first.slice(3), token)],
        LATER,
      ],
      ['a token of Cloud Logging, newest first', [gke(log.slice(2).reverse(), 'abc')], EARLIER],
      ['a partial table', [{ ...azureTable(log), error: { code: 'PartialError' } }], ANYWHERE],
    ])('%s', async (_, pages, range) => {
      const report = await analyze(folderOf(layout(pages)));
      const { gaps } = report.coverage;
      expect(gaps.map(({ kind, from, to }) => ({ kind, from, to }))).toEqual([{ kind: 'cut-export', ...range }]);
      expect(verdicts(report)).toEqual(range === ANYWHERE ? DOUBTED : LOST);
    });

    test.each([
      ['every hit', [hits(log, 31, { timed_out: false, _shards: { total: 3, failed: 0 } })]],
      ['pages that add up', [hits(first, 31), hits(second, 31)]],
      ['pages of a growing index', [hits(first, 29), hits(second, 31)]],
      ['later pages with no total', [hits(first, 31), hits(second, undefined)]],
      ['pages past a lower bound', [hits(first, atLeast(20)), hits(second, atLeast(20))]],
      ['a query asked again from where it ended', [insights(first, 31), insights(log.slice(19), 12)]],
      ['a last page with no token', [cloudWatch(first, token), cloudWatch(second, { nextToken: null })]],
      ['an empty last page', [cloudWatch(log, token), cloudWatch([])]],
      ['the tokens that are always there', [cloudWatch(log, { nextForwardToken: 'f/1', nextBackwardToken: 'b/1' })]],
      ['pages of Cloud Logging, newest first', [gke(second.toReversed(), 'abc'), gke(first.toReversed())]],
      ['a whole table', [azureTable(log)]],
    ])('but not %s', async (_, pages) => {
      const report = await analyze(folderOf(layout(pages)));
      expect([report.coverage.gaps, verdicts(report)]).toEqual([[], LOST]);
    });
  });

  test.each([
    ['a total', hits(first, 31), ['cut-export input']],
    ['a token', cloudWatch(log, token), ['cut-export input']],
    ['matches', insights(log, 31), []],
  ])('%s, in a file that is read in ranges', async (_, page, gaps) => {
    const report = await analyzeContent(json(page, undefined, 2), { threads: 2, rangeBytes: 4096 });
    expect(gapsIn(report)).toEqual(gaps);
  });

  test('a token in a file that is no audit log says nothing', async () => {
    const other = json({ events: [{ message: 'started' }], nextToken: 'abc' });
    expect(gapsIn(await analyze(folderOf({ a: jsonLines(log), other })))).toEqual([]);
  });
});

describe('damage never accuses', () => {
  const retry = request(1000, 'create', 'secrets/a/b', 201);
  const bystander = request(1001, 'get', 'pods/x/y', 200);

  test.each(['JSON Lines', 'GKE sink', 'AKS storage blob'])(
    'a retry in %s, cut at any byte, and the next record after it',
    async (name) => {
      const lineOf = (event) => EXPORTS[name]([event]).split('\n').at(-2);
      const around = (events) => events.map((event) => `${lineOf(event)}\n`).join('');
      const [before, after, line] = [around(log.slice(3, 7)), around([bystander, ...log.slice(7, 11)]), lineOf(retry)];
      expect(verdicts(await analyzeContent(before + after))).toEqual(LOST);
      const accusing = [];
      for (let cut = 1; cut < line.length; cut++) {
        const { findings, summary } = await analyzeContent(before + line.slice(0, cut) + after);
        if (summary.records < 9 || findings.some(({ severity }) => severity === 'error')) accusing.push(cut);
      }
      expect(accusing).toEqual([]);
    },
  );

  test('in a file in no order, a cut record may be from any time', async () => {
    const shuffled = log.map((_, at) => json(log[(at * 17) % log.length]));
    const cut = shuffled.findIndex((line, at) =>
      [line, shuffled[at + 1]].every((one) => log.slice(12).some((event) => json(event) === one)),
    );
    expect(verdicts(await analyzeContent(shuffled.toSpliced(cut + 1, 0, json(retry).slice(0, 90)).join('\n')))).toEqual(
      DOUBTED,
    );
  });
});

describe("an earlier run's evidence", () => {
  const run = (...args) => JSON.parse(kubemortem([...args, '--format', 'json']).stdout);

  test('is passed over beside logs, and read when it is named or alone', () => {
    const job = folderOf({ 'audit.log': jsonLines(log) });
    const [out, evidence] = [join(job, 'report'), join(job, 'report/evidence.jsonl')];
    kubemortem([job, '--out', out]);
    writeFileSync(join(job, 'audit.log'), jsonLines(beats));
    const again = run(job);
    expect([again.findings, again.summary.records, again.coverage.complete]).toEqual([[], beats.length, true]);
    expect(again.coverage.passedOver).toContainEqual({ file: evidence, reason: expect.stringContaining('evidence') });
    expect(run(fileOf(zip({ log: jsonLines(beats), old: readFileSync(evidence) }))).findings).toEqual([]);
    expect(verdicts(run(job, evidence))).toEqual(LOST);
    expect(verdicts(run(out))).toEqual(LOST);
  });
});
