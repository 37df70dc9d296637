import { spawnSync } from 'node:child_process';
import { copyFileSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { parse } from 'yaml';
import { fixtureLog, folderOf } from './support/logs.js';
import { pathWith, script } from './support/proxy.js';

const action = parse(readFileSync('action.yml', 'utf8'));
const DEMO = resolve('fixtures/demo/audit.jsonl');

let workspace;
beforeEach(() => {
  workspace = mkdtempSync(join(tmpdir(), 'kubemortem-'));
});
afterEach(() => rmSync(workspace, { recursive: true }));

/** Runs the analysis step as a runner would, with the environment that action.yml gives it. */
function run(inputs, buildOutcome = 'success') {
  const step = action.runs.steps.find(({ id }) => id === 'analyze');
  const evaluate = (expression) => {
    const [, name] = /inputs\.([\w-]+)/.exec(expression) ?? [];
    return name ? (inputs[name] ?? action.inputs[name].default) : buildOutcome;
  };
  const runner = mkdtempSync(join(workspace, 'runner-'));
  const env = {
    ...Object.fromEntries(Object.entries(step.env).map(([name, expression]) => [name, evaluate(expression)])),
    PATH: pathWith(),
    GITHUB_ACTION_PATH: resolve('.'),
    GITHUB_OUTPUT: join(runner, 'output'),
    GITHUB_STEP_SUMMARY: join(runner, 'summary'),
    RUNNER_TEMP: runner,
  };
  const { status, stdout, stderr } = spawnSync(step.run, { shell: true, cwd: workspace, env, encoding: 'utf8' });
  expect(status, stderr).toBe(0);
  const lines = readFileSync(env.GITHUB_OUTPUT, 'utf8').trim().split('\n');
  const outputs = Object.fromEntries(lines.map((line) => line.split('=')));
  return {
    outputs,
    stderr,
    commands: stdout.match(/^\s*::.*/gm) ?? [],
    summary: readFileSync(env.GITHUB_STEP_SUMMARY, 'utf8'),
    read: (name) => readFileSync(join(outputs['report-dir'], name), 'utf8'),
  };
}

test('no expression reaches a shell, and every input is used', () => {
  for (const { run = '' } of action.runs.steps) expect(run).not.toMatch(/\$\{\{/);
  const used = JSON.stringify(action.runs).match(/(?<=inputs\.)[\w-]+/g);
  expect(new Set(used)).toEqual(new Set(Object.keys(action.inputs)));
});

test('only the last step can fail the job, after the upload', () => {
  const [upload, last] = action.runs.steps.slice(-2);
  const strict = action.runs.steps.filter((step) => step.id !== 'analyze' && !step['continue-on-error']);
  expect(upload.uses).toMatch(/^actions\/upload-artifact@/);
  expect(strict).toEqual([last]);
  expect(last.if).toBe("steps.analyze.outputs.fail == 'true'");
});

test('by default publishes the findings and passes', () => {
  const { outputs, summary, commands, read } = run({ logs: DEMO });
  const report = JSON.parse(read('report.json'));
  expect(outputs).toMatchObject({ fail: 'false', 'exit-code': '0', errors: String(report.summary.errors) });
  expect(Object.keys(outputs)).toEqual(expect.arrayContaining(Object.keys(action.outputs)));
  expect(summary).toBe(read('report.md'));
  expect(commands.filter((line) => line.startsWith('::error '))).toHaveLength(report.incidents.length);
  expect(readdirSync(outputs['report-dir'])).toEqual(expect.arrayContaining(['report.html', 'junit-kubemortem.xml']));
});

test('fails on findings when asked to, and only on findings', () => {
  expect(run({ logs: DEMO, 'fail-on': 'error' }).outputs).toMatchObject({ fail: 'true', 'exit-code': '1' });
  expect(run({ logs: resolve('fixtures/healthy'), 'fail-on': 'warning' }).outputs).toMatchObject({ fail: 'false' });
});

test('fails on a log that is too partial to decide, unless it never fails', () => {
  const logs = folderOf({ audit: readFileSync(fixtureLog('healthy')), 'old.xz': Buffer.from('fd377a585a00', 'hex') });
  const { outputs, commands } = run({ logs, 'fail-on': 'error' });
  expect(outputs).toMatchObject({ fail: 'true', 'exit-code': '3' });
  expect(commands).toContainEqual(expect.stringMatching(/^::error .*Undecided/));
  expect(run({ logs }).outputs).toMatchObject({ fail: 'false' });
});

test('with a baseline, only a new finding fails the job or is annotated', () => {
  const baseline = join(run({ logs: DEMO }).outputs['report-dir'], 'report.json');
  const same = run({ logs: DEMO, baseline, 'fail-on': 'error' });
  expect(same.outputs).toMatchObject({ fail: 'false', new: '0' });
  expect(same.commands.filter((line) => line.startsWith('::error '))).toEqual([]);
  const other = run({ logs: resolve('fixtures/stale-retry'), baseline, 'fail-on': 'error' });
  expect(other.outputs).toMatchObject({ fail: 'true', new: '1' });
});

test('passes each input on as it is, with no shell between', () => {
  const odd = '-a log; $(touch made) *.jsonl';
  copyFileSync(DEMO, join(workspace, odd));
  mkdirSync(join(workspace, 'more'));
  copyFileSync('fixtures/stale-retry/audit.jsonl', join(workspace, 'more/audit.jsonl'));
  writeFileSync(join(workspace, 'ignores.yaml'), 'ignore: [{ rule: create-race, reason: on purpose }]');
  const { read } = run({
    logs: `${odd}\r\n\n  more\n`,
    config: 'ignores.yaml',
    timezone: 'Asia/Tokyo',
    redact: 'true',
    args: '--window=2m\n--out\nelsewhere',
  });
  const { settings, coverage, ignores } = JSON.parse(read('report.json'));
  expect(settings).toMatchObject({ windowSeconds: 120, timezone: 'Asia/Tokyo', redacted: true });
  expect(coverage.sources).toHaveLength(2);
  expect(ignores).toMatchObject([{ status: 'used' }]);
  expect(readdirSync(workspace).filter((name) => name === 'made' || name === 'elsewhere')).toEqual([]);
});

test.each([
  ['a missing log', { logs: '100%0A.log' }, '100%250A.log'],
  ['a missing baseline', { logs: DEMO, baseline: 'main/report.json' }, 'main/report.json'],
  ['no log', { logs: '' }, '"logs"'],
  ['a redact that is neither true nor false', { logs: DEMO, redact: 'yes' }, '"redact"'],
  ['an option that skips the analysis', { logs: DEMO, args: '--help' }, 'no report'],
  ['a failed build', { logs: DEMO }, 'built', 'failure'],
])('%s is an error annotation, and fails the job only when asked to', (_, inputs, reason, build = 'success') => {
  const { outputs, commands, summary } = run(inputs, build);
  expect(outputs).toEqual({ 'exit-code': '2', fail: 'false' });
  expect(commands).toEqual([expect.stringMatching(/^::error /)]);
  expect(commands[0]).toContain(reason);
  expect(summary).toContain('not analysed');
  expect(run({ ...inputs, 'fail-on': 'error' }, build).outputs.fail).toBe('true');
});

test('a misspelt fail-on fails the job', () => {
  expect(run({ logs: DEMO, 'fail-on': 'errors' }).outputs).toEqual({ 'exit-code': '2', fail: 'true' });
});

test('a damaged log is still published, and is exit 2 under --strict', () => {
  writeFileSync(join(workspace, 'cut.jsonl'), readFileSync(DEMO, 'utf8').slice(0, -100));
  expect(run({ logs: 'cut.jsonl' }).stderr).toContain('cut.jsonl');
  const { outputs, summary, read } = run({ logs: 'cut.jsonl', args: '--strict', 'fail-on': 'error' });
  expect(outputs).toMatchObject({ 'exit-code': '2', fail: 'true' });
  expect(summary).toBe(read('report.md'));
});

test.each([
  ['records a script, and fails when that does', {}, 'exit 2', { fail: 'true', 'exit-code': '2' }],
  ['passes when it does', {}, 'true', { fail: 'false', 'exit-code': '0' }],
  ['fails on a race that is not handled', { race: 'quota-conflict' }, 'true', { fail: 'true', 'exit-code': '1' }],
])('%s', (_, inputs, last, expected) => {
  const client = script('await call("POST", "/api/v1/namespaces/ci/secrets", { metadata: { name: "a" } })');
  const { outputs, commands } = run({ ...inputs, context: 'mock', run: `'${client.join("' '")}'\n${last}` });
  expect(outputs).toMatchObject(expected);
  expect(commands.some((line) => line.startsWith('::error '))).toBe('race' in inputs);
});
