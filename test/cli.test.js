import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { progressLine } from '../src/cli/progress.ts';
import { RULES } from '../src/rules/index.ts';
import { CLI, fileOf, fixtureLog, folderOf, jsonLines, kubemortem, ROOT, rulesOn } from './support/logs.js';
import { later, notFound, quotaConflict, request, times } from './support/made-up.js';

const DEMO = 'fixtures/demo/audit.jsonl';
const json = (...args) => JSON.parse(kubemortem([...args, '-o', 'json']).stdout);
const lostSecrets = (count, namespaceOf = () => 'a') =>
  jsonLines([...times(count, (n) => request(n, 'create', `secrets/${namespaceOf(n)}/s${n}`, quotaConflict)), later()]);

describe('the text report', () => {
  test('is as wide as COLUMNS, or else as the terminal', () => {
    const widthOf = (env) =>
      Math.max(
        ...kubemortem([DEMO], { env })
          .stdout.split('\n')
          .filter((line) => !line.includes('kubectl'))
          .map(({ length }) => length),
      );
    const NODE_OPTIONS = '--import=data:text/javascript,process.stdout.columns=140';
    expect(widthOf({ NODE_OPTIONS, COLUMNS: '70' })).toBeLessThanOrEqual(70);
    expect(widthOf({ NODE_OPTIONS, COLUMNS: '' })).toBeGreaterThan(120);
  });

  test('--incident shows one, and leaves the exit code to all', () => {
    const { incidents } = json(DEMO);
    expect(json(DEMO, '--incident', incidents[1].id.slice(0, 6)).incidents).toEqual([incidents[1]]);
    expect(kubemortem([DEMO, '--incident', incidents[1].id]).status).toBe(1);
  });

  test('has colour only when asked, since this is no terminal', () => {
    expect(kubemortem([DEMO], { env: { CI: 'true', FORCE_COLOR: '1' } }).stdout).not.toContain('\x1b');
    expect(kubemortem([DEMO, '--color', 'always'], { env: { NO_COLOR: '1' } }).stdout).toContain('\x1b[31m');
  });

  test('on a terminal has colour, unless NO_COLOR is set', () => {
    const terminal = `--import=data:text/javascript,process.stdout.isTTY=true`;
    expect(kubemortem([DEMO], { env: { NODE_OPTIONS: terminal, NO_COLOR: '', TERM: 'xterm' } }).stdout).toContain(
      '\x1b[31m',
    );
    expect(kubemortem([DEMO], { env: { NODE_OPTIONS: terminal, NO_COLOR: '1', TERM: 'xterm' } }).stdout).not.toContain(
      '\x1b',
    );
  });

  test('ends quietly when its reader does', () => {
    const { stdout, stderr } = spawnSync(
      'sh',
      ['-c', '"$@" | head -n 1', 'sh', process.execPath, CLI, fileOf(lostSecrets(2000)), '--all'],
      { encoding: 'utf8' },
    );
    expect([stdout, stderr]).toEqual(['2,000 objects were not written.\n', '']);
  });

  test("shows times in the chosen zone, and never in the machine's", () => {
    const path = fileOf(lostSecrets(1));
    expect(kubemortem([path], { env: { TZ: 'Asia/Tokyo' } }).stdout).toContain('09:00:00.000');
    expect(kubemortem([path, '--timezone', 'Asia/Kolkata'], { env: { TZ: 'Asia/Tokyo' } }).stdout).toContain(
      '14:30:00.000',
    );
  });
});

test.each([
  ['healthy', [], 0],
  ['demo', [], 1],
  ['demo', ['--fail-on', 'never'], 0],
  ['create-race', [], 0],
  ['create-race', ['--fail-on', 'warning'], 1],
  ['demo', ['--namespace', 'nowhere'], 0],
])('%s %j exits %i', (name, flags, status) => {
  expect(kubemortem(['analyze', fixtureLog(name), ...flags]).status).toBe(status);
});

describe('filters', () => {
  const events = [
    request(0, 'create', 'secrets/a/one', quotaConflict, { user: 'system:serviceaccount:ci:bot' }),
    request(60_000, 'create', 'configmaps/b/two', quotaConflict),
    request(60_010, 'get', 'configmaps/b/two', notFound),
    later(),
  ];
  const path = fileOf(jsonLines(events));

  test.each([
    [['--namespace', 'a'], 'one'],
    [['--namespace', '!a'], 'two'],
    [['-n', 'a', '-n', 'b'], 'one', 'two'],
    [['--resource', 'cm'], 'two'],
    [['--resource', 'Secret'], 'one'],
    [['--name', '*o*', '--name', '!t*'], 'one'],
    [['--user', 'ci:*'], 'one'],
    [['--rule', '*misread*'], 'two'],
    [['--min-confidence', 'confirmed'], 'two'],
    [['--since', '2026-03-14T09:00:30Z'], 'two'],
    [['--until', '2026-03-14 10:00:30', '--timezone', 'Europe/Berlin'], 'one'],
    [['--since', '2026-03-14', '--until', '2026-03-14'], 'one', 'two'],
    [['--until', '2026-03-13', '--timezone', 'Pacific/Honolulu'], 'one', 'two'],
    [['--since', '1m30s'], 'two'],
    [['--since', '2h', '--until', '90s'], 'one'],
  ])('%j', (flags, ...names) => {
    const { findings, summary, warnings } = json(path, ...flags);
    expect(findings.map(({ object }) => object.name)).toEqual(names);
    expect(summary).toMatchObject({ filtered: 2 - names.length, refusedWrites: 2 });
    expect(warnings).toEqual([]);
    // The table is of requests, which have no rule and no confidence.
    if (!/rule|confidence/.test(flags[0])) expect(summary.refusals).toMatchObject([{ total: names.length }]);
  });

  test.each([
    [['-n', 'elsewere'], 'No namespace in the log matches "elsewere". Did you mean elsewhere?'],
    [['-n', 'a,zzz*'], 'No namespace in the log matches "zzz*".'],
    [['--user', 'bot'], 'No user in the log matches "bot". Did you mean ci:bot?'],
    [['--resource', 'secert'], 'No resource in the log matches "secert". Did you mean secrets?'],
    [['--since', '2026-03-15'], expect.stringContaining('runs from 2026-03-14T09:00:00Z to 2026-03-14T09:02:00Z')],
    [['--user', 'alicee', '--redact'], 'No user in the log matches the --user filter.'],
  ])('%j matches nothing, and says so', (flags, text) => {
    const { stdout, stderr } = kubemortem([path, ...flags, '-o', 'json']);
    const { warnings, summary } = JSON.parse(stdout);
    expect(warnings).toEqual([{ kind: 'unmatched-filter', text }]);
    expect(stderr).toBe(`kubemortem: warning: ${warnings[0].text}\n`);
    expect(summary.verdict).toContain('A filter matches nothing');
  });

  test('choose what is reported, not what is evidence', () => {
    const [{ object, related }] = json(fixtureLog('port-collision')).findings;
    expect(related[0].object.namespace).not.toBe(object.namespace);
    expect(json(fixtureLog('port-collision'), '--namespace', object.namespace).findings[0].related).toEqual(related);
  });
});

describe('refusals are one line with the cause and the next step', () => {
  test.each([
    [['no/such/file'], /cannot read no\/such\/file: no such file or folder\. Check the path/],
    [[fileOf('')], /it is empty/],
    [[folderOf()], /it holds no files/],
    [[fileOf('[]\n')], /it is an empty list/],
    [
      [fileOf('\ufeff"TimeGenerated [UTC]","protoPayload.@type"\r\n')],
      /a table with no rows\. Check that the export ran/,
    ],
    [[fileOf('@timestamp;@logStream\n2026-03-14;a\n')], /a table with no column of audit records/],
    [
      [fileOf('2017-03-21T03:57:09.106841886-04:00 AUDIT: id="c939d2a7" ip="127.0.0.1" method="GET"\n')],
      /legacy text format.*--audit-log-format=json/,
    ],
    [
      [fileOf('{"protoPayload":{"serviceName":"compute.googleapis.com"}}\n')],
      /another Google Cloud service \(compute.googleapis.com\)/,
    ],
    [
      [fileOf('I0314 09:00:00.000000       1 server.go:1] Version: v1.34.3\n')],
      /plain output of the API server.*--audit-policy-file/,
    ],
    [
      [fileOf('{"kind":"Event","apiVersion":"audit.k8s.io/v1","auditID":"a')],
      /no whole audit record .*line 1: record is cut off/,
    ],
    [[DEMO, '--window', 'soon'], /--window.*such as 90s/],
    [[DEMO, '--format', 'pdf'], /Allowed choices/],
    [[DEMO, '--timezone', 'Mars/Olympus'], /unknown time zone/],
    [[DEMO, '--since', '01/02/2026'], /--since: cannot read/],
    [[DEMO, '--since', '2026-02-30'], /--since: cannot read/],
    [[DEMO, '--rule', 'typo'], /no rule is called "typo"/],
    [[DEMO, '--out', '--redact'], /--out.*value is missing/],
    [[DEMO, '-n', ''], /--namespace.*value is missing/],
    [[DEMO, '-n', 'a,'], /namespace filter has an empty pattern/],
    [[DEMO, '--colour'], /unknown option/],
    [[DEMO, '--config', 'no/such.yaml'], /cannot read no\/such.yaml/],
    [[DEMO, '--since', '1h', '--until', '2h'], /--since is later than --until/],
    [[DEMO, '--incident', 'zzz'], /zzz/],
    [[DEMO, '--error', '--redact'], /--error.*value is missing/],
    [[DEMO, '--errors-from', 'no/such.log'], /cannot read no\/such.log/],
    [['--errors-from', '-'], /standard input cannot be both/],
    [[DEMO, '--redact', '--show-values'], /would show what --redact hides/],
    [['timelin', DEMO, '--port', '1'], /no command or file called "timelin". Did you mean timeline\?/],
    [['timeline', DEMO, '--audit-id', 'a'], /several audit IDs start with a/],
    [['explain', 'typo'], /no rule is called "typo"/],
    [['timeline', DEMO], /timeline needs a subject/],
    [['timeline', DEMO, '--object', 'secret'], /does not name an object/],
  ])('%j', (args, message) => {
    const { status, stdout, stderr } = kubemortem(args);
    expect([status, stdout]).toEqual([2, '']);
    expect(stderr).toMatch(/^kubemortem: .*\n$/);
    expect(stderr).toMatch(message);
  });

  test('a folder for --out that cannot be made', () => {
    expect(kubemortem([DEMO, '--out', `${DEMO}/x`])).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/^kubemortem: cannot write .*\n$/),
    });
  });

  test('a report that is cut short by a limit on file size', () => {
    const script = 'ulimit -f 16; "$@" > "$0"';
    const command = [process.execPath, CLI, join(ROOT, DEMO), '-o', 'json', '--fail-on', 'never'];
    expect(spawnSync('sh', ['-c', script, fileOf(''), ...command], { encoding: 'utf8' })).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/^kubemortem: cannot write the report: the file size limit was reached.*\n$/),
    });
  });

  test('no room to spool standard input', () => {
    const TMPDIR = folderOf();
    const script = 'ulimit -f 16; cat "$0" | "$@"';
    const { status, stderr } = spawnSync('sh', ['-c', script, join(ROOT, DEMO), process.execPath, CLI], {
      encoding: 'utf8',
      env: { ...process.env, TMPDIR },
    });
    expect(status).toBe(2);
    expect(stderr).toMatch(/^kubemortem: cannot write a temporary file .*TMPDIR.*\n$/);
    expect(readdirSync(TMPDIR)).toEqual([]);
  });
});

describe('--strict', () => {
  const healthy = [request(0, 'update', 'configmaps/a/b', 200), later(15_000)];

  test.each([
    [
      'a file that is not read',
      { a: jsonLines(healthy), b: Buffer.from('fd377a585a000004e6d6b446', 'hex') },
      /b: .*xz/,
    ],
    [
      'an export that says it is cut',
      {
        a: JSON.stringify({ events: healthy.map((event) => ({ message: JSON.stringify(event) })), nextToken: 'more' }),
      },
      /a: The export is cut/,
    ],
    ['a damaged record', { a: jsonLines(healthy).slice(0, -50) }, /skipped 1 damaged record, at .*a:2/, 0],
  ])('exits 2 on %s, which is otherwise a warning', (_, files, message, otherwise = 3) => {
    const folder = folderOf(files);
    for (const [flags, status, level] of [
      [[], otherwise, 'warning'],
      [['--strict'], 2, '--strict'],
    ]) {
      const result = kubemortem([folder, ...flags]);
      expect(result).toMatchObject({ status, stderr: expect.stringMatching(`^kubemortem: ${level}: .*\n$`) });
      expect(result.stderr).toMatch(message);
    }
  });

  test('leaves a log that is whole but holds only failures to its findings', () => {
    const path = fileOf(jsonLines([request(0, 'create', 'secrets/a/b', quotaConflict)]));
    expect(json(path).coverage.complete).toBe(false);
    expect(kubemortem([path, '--strict'])).toMatchObject({ status: 3, stderr: '' });
  });
});

describe('temporary files', () => {
  test('are gone after a run', () => {
    const TMPDIR = folderOf();
    expect(kubemortem([], { input: readFileSync(join(ROOT, DEMO)), env: { TMPDIR } }).status).toBe(1);
    expect(readdirSync(TMPDIR)).toEqual([]);
  });

  test.each(['SIGINT', 'SIGTERM', 'SIGKILL'])('never have a name, and %s ends the run at once', async (signal) => {
    const TMPDIR = folderOf();
    const child = spawn(process.execPath, [CLI, '-'], { env: { ...process.env, TMPDIR } });
    // More than a pipe holds, so the copy is under way once it is written.
    await new Promise((done) => child.stdin.write(Buffer.alloc(1 << 20, '\n'), done));
    expect(readdirSync(TMPDIR)).toEqual([]);
    child.kill(signal);
    expect(await once(child, 'exit')).toEqual([null, signal]);
    expect(readdirSync(TMPDIR)).toEqual([]);
  });
});

test('a text over the limit is refused before it is read to its end', async () => {
  const child = spawn(process.execPath, [CLI, DEMO, '--errors-from', '-'], { cwd: ROOT });
  child.stdin.on('error', () => {}).write(Buffer.alloc(65 << 20, 'output\n'));
  const [stderr, [status]] = await Promise.all([child.stderr.toArray(), once(child, 'close')]);
  expect([status, stderr.join('')]).toEqual([2, expect.stringContaining('over the limit of 64 MiB')]);
});

test.each([[[]], [['--redact']]])("one object's history need not fit in memory, with %j", (flags) => {
  const state = (n, mode) => ({
    metadata: { resourceVersion: `${n + 1}` },
    data: { mode, text: `${n}`.padEnd(50_000, 'x') },
  });
  const turns = times(600, (n) => {
    const response = state(n, n > 590 ? n % 2 : 0);
    return request(n * 100, 'update', 'configmaps/a/b', 200, {
      user: `u${n % 2}`,
      request: state(n - 1, response.data.mode),
      response,
    });
  });
  const quiet = turns.map((event, n) =>
    n > 590 ? JSON.parse(JSON.stringify(event).replace(/"\d+x+"/g, '"same"')) : event,
  );
  const env = { NODE_OPTIONS: '--max-old-space-size=40' };
  const { stdout } = kubemortem([fileOf(jsonLines([...quiet, later()])), '--format=json', ...flags], { env });
  expect(JSON.parse(stdout).findings.map(({ rule, fields }) => `${rule} ${fields[0].path}`)).toEqual([
    'write-fight data.mode',
  ]);
});

test('--out writes every report from one analysis, and still prints the text', () => {
  const folder = join(folderOf(), 'new/reports');
  const { stdout, status } = kubemortem([DEMO, '--out', folder]);
  expect([status, stdout]).toEqual([1, kubemortem([DEMO]).stdout]);
  const formats = {
    'report.html': 'html',
    'report.md': 'markdown',
    'report.json': 'json',
    'junit-kubemortem.xml': 'junit',
  };
  for (const [file, format] of Object.entries(formats)) {
    expect(readFileSync(join(folder, file), 'utf8')).toBe(kubemortem([DEMO, '--format', format]).stdout);
  }
  expect(rulesOn(json(join(folder, 'evidence.jsonl')))).toEqual(rulesOn(json(DEMO)));
});

test("explain lists the rules, and prints a rule's page", () => {
  expect(kubemortem(['explain']).stdout.match(/^[a-z-]+ {2}/gm)).toHaveLength(RULES.length);
  expect(kubemortem(['explain', 'create-race']).stdout).toContain('## What the log cannot show');
});

test('the progress bar has bytes, rate and time left', () => {
  expect(progressLine({ pass: 1, bytes: 2.5e9, totalBytes: 1e10 }, 5000)).toBe(
    'pass 1/2 [#####---------------] 2.5 GB of 10.0 GB, 500 MB/s, 15 s left',
  );
  expect(progressLine({ pass: 1, bytes: 1e9, totalBytes: undefined }, 5000)).toBe('pass 1/2 1.0 GB read, 200 MB/s');
  expect(progressLine({ pass: 1, bytes: 1e9, totalBytes: 1e9 }, 5000)).toMatch(/, 0 s left$/);
});
