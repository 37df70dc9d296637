import { closeSync, linkSync, openSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { folderOf, jsonLines, kubemortem } from './support/logs.js';
import { later, quotaConflict, request } from './support/made-up.js';

const LOSS = jsonLines([request(0, 'create', 'secrets/shop/token', quotaConflict), later()]);
const REPORTS = ['junit-kubemortem.xml', 'report.html', 'report.json', 'report.md'];

/** A working folder in which one run has written to `out`. */
function afterOneRun(out = 'out') {
  const cwd = folderOf({ 'logs/a.log': LOSS, 'b.log': LOSS, 'c.log': LOSS });
  const run = (args, options) => kubemortem([...args, '--out', out], { cwd, ...options });
  const at = (name) => join(cwd, name);
  const names = () => readdirSync(at(out)).sort();
  const contents = () => names().map((name) => [name, readFileSync(join(at(out), name), 'utf8')]);
  expect(run(['logs']).status).toBe(1);
  return { run, at, names, contents };
}

describe('--out refuses to replace or remove', () => {
  test.each([
    ['the baseline', ['logs', '--baseline', 'out/report.json']],
    ['the baseline under another spelling', ['logs', '--baseline', './logs/../out//report.json']],
    ['a symbolic link', ['logs', '--baseline', 'link'], (at) => symlinkSync(at('out/report.json'), at('link'))],
    ['a hard link', ['link'], (at) => linkSync(at('out/evidence.jsonl'), at('link'))],
    ['the config file', ['logs', '--config', 'out/report.json'], (at) => writeFileSync(at('out/report.json'), '{}')],
    ['the text of --errors-from', ['logs', '--errors-from', 'out/report.md']],
    ['evidence that is named', ['logs', 'out/evidence.jsonl']],
    ['evidence that it would remove', ['--separate', 'logs', 'out/evidence.jsonl']],
    ['evidence that is the only log in its folder', ['out'], (at) => writeFileSync(at('out/notes'), 'notes')],
    ['evidence that is the only log of its run', ['--separate', '.', 'out']],
    ['a log in an input folder', ['.'], (at) => writeFileSync(at('out/report.json'), LOSS)],
    ['a log that an output links to', ['logs'], (at) => symlinkSync(at('logs/a.log'), at('out/evidence-1.jsonl'))],
  ])('%s', (_, args, prepare) => {
    const { run, at, contents } = afterOneRun();
    prepare?.(at);
    const before = contents();
    const { status, stdout, stderr } = run(args);
    expect([status, stdout]).toEqual([2, '']);
    expect(stderr).toMatch(/--out would replace or remove out\/.*Give --out another folder/);
    expect(contents()).toEqual(before);
  });

  test.each([
    ['out/evidence.jsonl', []],
    ['out/report.json', ['logs', '--baseline', '-']],
  ])('%s as standard input', (file, args) => {
    const { run, at } = afterOneRun();
    const input = openSync(at(file));
    const { status, stderr } = run(args, { stdio: [input, 'pipe', 'pipe'] });
    closeSync(input);
    expect([status, stderr]).toEqual([2, expect.stringContaining(file)]);
  });
});

test.each(['logs/report', 'logs'])('--out %s, within the input, can be run again', (out) => {
  const { run, at } = afterOneRun(out);
  expect(run(['logs'])).toMatchObject({ status: 1, stderr: '' });
  expect(JSON.parse(readFileSync(at(`${out}/report.json`))).summary.records).toBe(2);
});

test('a baseline under another name may lie in the folder', () => {
  const { run, at } = afterOneRun();
  writeFileSync(at('out/baseline.json'), readFileSync(at('out/report.json')));
  expect(run(['logs', '--baseline', 'out/baseline.json']).status).toBe(0);
});

test("an earlier run's evidence is removed, and the user's files stay", () => {
  const { run, at, names } = afterOneRun();
  const own = ['evidence-7.jsonl', 'evidence-8.jsonl', 'evidence-9.jsonl', 'evidence-kept.jsonl'];
  writeFileSync(at('out/evidence-7.jsonl'), LOSS);
  writeFileSync(at('out/evidence-8.jsonl'), 'notes');
  writeFileSync(at('out/evidence-kept.jsonl'), readFileSync(at('out/evidence.jsonl')));
  symlinkSync(at('out/evidence-kept.jsonl'), at('out/evidence-9.jsonl'));
  for (const [args, written] of [
    [
      ['--separate', 'logs', 'b.log', 'c.log'],
      ['evidence-1.jsonl', 'evidence-2.jsonl', 'evidence-3.jsonl'],
    ],
    [
      ['--separate', 'logs', 'b.log', '--redact'],
      ['evidence-1.jsonl', 'evidence-2.jsonl'],
    ],
    [['logs'], ['evidence.jsonl']],
  ]) {
    run(args);
    expect(names()).toEqual([...own, ...written, ...REPORTS].sort());
  }
});
