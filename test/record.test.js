// The proxy's safety, faults and reports, against a mock. test/cluster/checks/provoke.js has the races on a real server.
import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import Ajv from 'ajv';
import { afterEach, expect, test, vi } from 'vitest';
import { analyze, provoke, record } from '../src/index.ts';
import { portAllocated, quotaConflict, timedOut } from '../src/live/statuses.ts';
import { fileOf, fixtureEvents, fixtureLog, folderOf, verdicts } from './support/logs.js';
import { pathWith, runProxy, script, statusesOf } from './support/proxy.js';

const SECRETS = '/api/v1/namespaces/ci/secrets';
const CANARY = 'Y2FuYXJ5LTdmM2E=';
const create = (name = 'pull', path = SECRETS) =>
  `await call('POST', '${path}', { metadata: { name: '${name}' }, data: { key: '${CANARY}' } })`;
const RECORD = ['record', '--context=mock'];
const QUOTA = ['provoke', '--context=mock', '--race', 'quota-conflict'];
const waiting = `${create()}; console.log(process.pid); await new Promise((done) => setTimeout(done, 50_000));`;
const isRunning = (pattern) =>
  execFileSync('ps', ['-A', '-o', 'pid=,stat=,args='])
    .toString()
    .split('\n')
    .some((line) => pattern.test(line) && !/^ *\d+ Z/.test(line));

afterEach(() => vi.unstubAllEnvs());

test.each([
  ['conflict-abandoned', 409, ({ details }) => quotaConflict(details.name)],
  [
    'port-not-released',
    422,
    ({ details, message }) => portAllocated(details.name, 0, Number(/value: (\d+)/.exec(message)[1])),
  ],
  ['timeout-then-exists', 504, timedOut],
])("the imitated answer of %s is a real server's, field by field", (fixture, code, imitate) => {
  const { responseStatus } = fixtureEvents(fixture).find(
    (event) => event.verb === 'create' && event.responseStatus?.code === code,
  );
  expect(imitate(responseStatus)).toEqual({ kind: 'Status', apiVersion: 'v1', ...responseStatus });
});

test('a finding that was provoked asks for no repair', async () => {
  const { report } = await runProxy(QUOTA, script(`${create()}; await call('GET', '${SECRETS}/pull')`));
  expect(report.findings.map(({ advice }) => [advice.now, advice.verify.command])).toEqual([
    [{ text: expect.stringContaining('on purpose') }, undefined],
  ]);
});

test("record keeps the command's output, exit code, context and namespace", async () => {
  const run = await runProxy(
    RECORD,
    script(`${create()}; console.log(JSON.stringify(config.contexts)); process.exitCode = 7`),
  );
  expect(JSON.parse(run.stdout)).toMatchObject([{ name: 'mock', context: { namespace: 'ci' } }]);
  expect(run).toMatchObject({
    status: 7,
    report: { command: { exitCode: 7, requests: 1 }, provoked: [], coverage: { complete: true } },
  });
  expect(run.report.coverage.notes.map(({ id }) => id)).toEqual(['recording']);
  expect(run.left()).toEqual([]);
});

test.each([
  [[], 0],
  [['--fail-on=error'], 1],
])('with %j, a finding makes a command that passed exit %d', async (flags, status) => {
  const run = await runProxy([...RECORD, ...flags], script(create('contended')));
  expect([run.report.summary.errors > 0, run.status]).toEqual([true, status]);
});

test('it answers 401 without the token, and never passes the token on', async () => {
  const source = `for (const authorization of ['', 'Bearer x', undefined]) console.log(JSON.stringify(await call('GET', '/api', undefined, authorization === undefined ? {} : { authorization })))`;
  const answers = (await runProxy(RECORD, script(source))).stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(answers).toMatchObject([{ code: 401 }, { code: 401 }, { code: 200, body: { sawToken: false } }]);
});

test('a race that is not handled opens every report, and no secret is in any', async () => {
  const run = await runProxy(
    QUOTA,
    script(`${create()}; await call('GET', '${SECRETS}/pull'); console.log(config.users[0].user.token)`),
  );
  expect([run.status, statusesOf(run.report), verdicts(run.report)]).toEqual([
    1,
    ['quota-conflict secrets/pull not-handled'],
    ['conflict-misread-as-exists confirmed lost'],
  ]);
  expect(run.stderr.trim()).toMatch(/^This is a test, not an incident.*not handled: quota-conflict.*error\[conflict/s);
  expect(run.read('report.md')).toMatch(/^# [^\n]*provoked[^#]*## Races provoked/i);
  expect(run.read('junit-kubemortem.xml')).toMatch(
    /<testcase [^>]*name="provoked: quota-conflict on Secret ci\/pull"[^>]*><failure/,
  );
  for (const name of readdirSync(run.out))
    for (const secret of [CANARY, run.stdout.trim()]) expect(run.read(name)).not.toContain(secret);
  expect(verdicts(await analyze(join(run.out, 'evidence.jsonl')))).toEqual(verdicts(run.report));
  const schema = JSON.stringify(createRequire(import.meta.url)('kubemortem/report.schema.json'));
  const closed = JSON.parse(schema, (_, value) =>
    value?.type === 'object' ? { additionalProperties: false, ...value } : value,
  );
  const validate = new Ajv({ allErrors: true }).compile(closed);
  expect(validate(run.report) || validate.errors).toBe(true);
});

test('with --redact, the user is in no file', async () => {
  const run = await runProxy([...QUOTA, '--redact'], script(create()));
  expect(statusesOf(run.report)).toHaveLength(1);
  for (const name of readdirSync(run.out)) expect(run.read(name)).not.toContain('dev@example.com');
});

test.each([
  ['all are handled', `${create()}; ${create()}`, 0],
  ['all are handled, and the command fails', `${create()}; ${create()}; process.exit(9)`, 1],
  ['one of two paths is fixed', `${create()}; ${create()}; ${create('push')}`, 1],
  ['a dry run is left alone', create('pull', `${SECRETS}?dryRun=All`), 3],
  ['so is a subresource', create('pull', '/api/v1/namespaces/ci/pods/a/eviction'), 3],
  ['a Lease', create('pull', '/apis/coordination.k8s.io/v1/namespaces/ci/leases'), 3],
  ['an Event', create('pull', '/api/v1/namespaces/ci/events'), 3],
  ['and what has no namespace', create('pull', '/api/v1/namespaces'), 3],
])('provoke: %s', async (_, source, status) => {
  expect((await runProxy(QUOTA, script(source))).status).toBe(status);
});

test.each([
  [['--name=push'], ['secrets/push']],
  [['--resource=cm'], ['configmaps/pull']],
  [['-n', 'other'], []],
])('%j chooses what is hit', async (flags, hit) => {
  const { report } = await runProxy(
    [...QUOTA, ...flags],
    script([create(), create('push'), create('pull', '/api/v1/namespaces/ci/configmaps')].join(';')),
  );
  expect(report.provoked.map(({ object }) => `${object.resource}/${object.name}`)).toEqual(hit);
});

test('--from takes the races and resources of a report, and names what it cannot replay', async () => {
  const from = fileOf(
    JSON.stringify(await analyze(['incident-plugin-quota', 'port-invalid'].map(fixtureLog), { separate: false })),
  );
  const run = await runProxy(
    ['provoke', '--context=mock', `--from=${from}`],
    script(`${create()}; ${create('pull', '/api/v1/namespaces/ci/configmaps')}`),
  );
  expect(statusesOf(run.report)).toEqual(['quota-conflict secrets/pull not-handled']);
  expect(run.stderr).toMatch(/Cannot replay: port-invalid on Service/);
});

test('a command that sent nothing is told that it may have ignored KUBECONFIG', async () => {
  const run = await runProxy(QUOTA, ['true']);
  expect([run.status, run.report.summary.verdict]).toEqual([3, expect.stringContaining('may have ignored KUBECONFIG')]);
});

test.each([
  ['no context', ['record'], /--context/],
  ['an unknown context', ['record', '--context=nope'], /cannot use the context "nope": cannot locate/],
  ['a cluster that is down', ['record', '--context=down'], /cannot reach the cluster .*connection refused/],
  ['no kubectl', RECORD, /kubectl is not on PATH/, { PATH: '/nowhere' }],
  ['no race', ['provoke', '--context=mock'], /either --race or --from/],
  ['an unknown race', ['provoke', '--context=mock', '--race=quota'], /no race is called "quota"/],
  [
    'a file that is no report',
    ['provoke', '--context=mock', '--from=package.json'],
    /cannot use package.json for --from/,
  ],
  ['a folder that cannot be written', [...RECORD, '--out=package.json/x'], /cannot write/],
])('%s exits 2, and the command is never started', async (_, flags, message, env) => {
  const run = await runProxy(flags, ['/bin/echo', 'started'], { env });
  expect([run.status, run.stdout, run.stderr, run.left()]).toEqual([2, '', expect.stringMatching(message), []]);
});

test('--out never replaces the report of --from', async () => {
  const folder = folderOf({ 'report.json': JSON.stringify(await analyze(fixtureLog('demo'))) });
  const run = await runProxy(
    ['provoke', '--context=mock', `--from=${folder}/report.json`, `--out=${folder}`],
    ['true'],
  );
  expect([run.status, run.stderr]).toEqual([2, expect.stringContaining('the report of --from')]);
});

test('a command that does not exist exits 2', async () => {
  const run = await runProxy(RECORD, ['no-such-program']);
  expect([run.status, run.stderr, run.left()]).toEqual([
    2,
    expect.stringContaining('cannot run no-such-program: no such file'),
    [],
  ]);
});

test('a body over the limit is refused, and the next request is served', async () => {
  const source = `console.log((await call('POST', '${SECRETS}', { data: 'x'.repeat(9 << 20) })).code, (${create()}).code)`;
  const run = await runProxy(RECORD, script(source));
  expect([run.stdout, run.stderr]).toEqual(['413 201\n', expect.stringContaining('over 8 MiB')]);
});

test('when the cluster goes away, what was recorded is reported, and no client is blamed', async () => {
  const run = await runProxy(QUOTA, script(`${create()}; await call('GET', '/die'); console.log((${create()}).code)`));
  expect([run.stdout, run.report.summary.errors, run.left()]).toEqual(['503\n', 0, []]);
  expect(run.report.warnings).toMatchObject([
    { text: expect.stringContaining('The cluster did not answer 2 requests') },
  ]);
});

test.each([
  ['SIGTERM', '', 143, 'SIGTERM'],
  ['SIGINT', '', 130, 'SIGINT'],
  ['SIGTERM', "process.on('SIGTERM', () => {});", 143, 'SIGKILL'],
])('%s ends a command that does %j, and it is still reported', async (signal, handler, status, endedBy) => {
  const run = await runProxy(
    QUOTA,
    ['sh', '-c', '"$@"; true', 'sh', ...script(handler + waiting)].slice(handler ? 4 : 0),
    { onOutput: (child) => child.kill(signal) },
  );
  expect([run.status, run.report.command.signal, verdicts(run.report), run.left()]).toEqual([
    status,
    endedBy,
    ['conflict-abandoned possible unknown'],
    [],
  ]);
  expect(isRunning(new RegExp(`^ *${run.stdout.trim()} |${run.temporary}`))).toBe(false);
});

test('--timeout stops a command that hangs', async () => {
  const run = await runProxy([...RECORD, '--timeout=5s'], script(waiting));
  expect([run.status, run.report.command.requests, run.stderr]).toEqual([
    143,
    1,
    expect.stringContaining('has not ended after 5 s'),
  ]);
});

test('even SIGKILL leaves no kubectl and no file', async () => {
  const run = await runProxy(RECORD, script(`console.log('up'); await new Promise((done) => setTimeout(done, 500))`), {
    onOutput: (child) => child.kill('SIGKILL'),
  });
  await expect.poll(() => [run.left(), isRunning(new RegExp(run.temporary))], { timeout: 10_000 }).toEqual([[], false]);
});

test('the library has both', async () => {
  vi.stubEnv('PATH', pathWith());
  const command = script(`${create()}; ${create()}`);
  expect((await record(command, { context: 'mock' })).report.command).toEqual({ exitCode: 0, requests: 2 });
  expect(statusesOf((await provoke(command, { context: 'mock', races: ['quota-conflict'] })).report)).toEqual([
    'quota-conflict secrets/pull handled',
  ]);
  await expect(record(command, {})).rejects.toThrow('no context is named');
});
