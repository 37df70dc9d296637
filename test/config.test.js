import { expect, test } from 'vitest';
import { loadConfig } from '../src/index.ts';
import { analyzeEvents, fileOf, jsonLines, kubemortem } from './support/logs.js';
import { KUBECTL, later, quotaConflict, request } from './support/made-up.js';

const events = [
  request(0, 'create', 'secrets/e2e-1/a', quotaConflict, { user: 'tester', agent: KUBECTL }),
  request(0, 'create', 'secrets/shop/b', quotaConflict, { user: 'tester' }),
  request(5, 'create', 'secrets/shop/b', quotaConflict, { user: 'operator' }),
  later(),
];

test.each([
  [{ rule: 'conflict-*' }, []],
  [{ object: 'secret/e2e-*/*' }, ['b']],
  [{ userAgent: 'kubectl/*' }, ['b']],
  // One of the two clients that lost b is not the tester.
  [{ user: 'tester' }, ['b']],
  [{ user: 'tester', rule: 'create-race' }, ['a', 'b']],
  [{ rule: '*', expires: '2020-01-01' }, ['a', 'b']],
  [{ rule: '*', expires: '2999-01-01' }, []],
])('%j leaves %j', async (entry, names) => {
  for (const redact of [false, true]) {
    const { findings, summary, ignoredFindings } = await analyzeEvents(events, {
      ignore: [{ ...entry, reason: 'on purpose' }],
      redact,
    });
    expect(findings.map(({ object }) => object.name)).toEqual(names);
    expect(summary.ignored).toBe(2 - names.length);
    expect(ignoredFindings.map(({ object, reason }) => `${object.name} ${reason}`)).toEqual(
      ['a', 'b'].filter((name) => !names.includes(name)).map((name) => `${name} on purpose`),
    );
  }
});

test('ignored findings are counted and do not fail the run, and idle entries are reported', () => {
  const config = fileOf(`version: 1
ignore:
  - { rule: conflict-abandoned, reason: provoked }
  - { user: nobody, reason: left over }
  - { user: tester, reason: was to be fixed, expires: 2020-01-01 }
`);
  const { status, stdout, stderr } = kubemortem([fileOf(jsonLines(events)), '--config', config]);
  expect(status).toBe(0);
  expect(stdout).toMatch(/2 findings are left out by filters or ignores/);
  expect(stdout).toMatch(/ used .*provoked\n.* unused .*left over\n.* expired .*2020-01-01/);
  expect(stderr).toMatch(/ignore 2 .* is unused.*\n.*ignore 3 .* is expired/);
});

test('name patterns reach the baseline from the file, and are checked when a caller gives them', async () => {
  const logOf = (namespace) =>
    fileOf(jsonLines([request(0, 'create', `secrets/${namespace}/a`, quotaConflict), later()]));
  const gate = [logOf('t-mole'), '--baseline', fileOf(kubemortem([logOf('t-otter'), '-o', 'json']).stdout)];
  expect(kubemortem(gate).status).toBe(1);
  expect(kubemortem([...gate, '--config', fileOf('sameNames:\n  namespace: [t-*]\n')]).status).toBe(0);
  await expect(analyzeEvents(events, { sameNames: { name: 'a*' } })).rejects.toThrow('sameNames.name: expected a list');
});

test('JSON, UTF-16 and an empty file are read', async () => {
  const config = { ignore: [{ user: 'a', reason: 'b' }] };
  expect(await loadConfig(fileOf(Buffer.from(`\ufeff${JSON.stringify(config)}`, 'utf16le')))).toEqual(config);
  expect(await loadConfig(fileOf(''))).toEqual({ ignore: [] });
});

test.each([
  ['ignore:\n  - user: a\n', /:2: ignore.0.reason: every ignore needs a reason/],
  ['ignore:\n  - reason: a\n', /:2: .*at least one of/],
  ['ignore:\n  - reason: a\n    rule: typo\n', /:3: .*no rule is called "typo"/],
  ['ignore:\n  - reason: a\n    user: b\n    expires: 1/2/2027\n', /:4: .*expected a date/],
  ['ignore:\r  - reason: a\r    user: b\r    expires: 31/01/2020\r', /:4: .*expected a date/],
  ['ignore:\n  - reason: a\n    object: secrets\n', /:3: .*resource\/namespace\/name/],
  ['sameNames:\n  name: app-*\n', /:2: sameNames.name: expected a list/],
  ['sameNames:\n  name:\n    - ci/app-*\n', /:3: .*with no \//],
  ['sameNames:\n  user: ["!bob"]\n', /:2: .*no leading !/],
  ['sameNames:\n  namespaces: [a]\n', /:2: .*Unrecognized key/],
  ['ignores: []\n', /:1: Unrecognized key/],
  ['```yaml\nignore: []\n```\n', /:1: .*code fence/],
  ['// ours\n{"ignore": []}\n', /:1: a comment starts with #/],
  ['version: 1\nignore:\u00a0[]\nsameNames: {}\n', /:2: .*no-break space/],
  ['version: 2\n', /:1: version/],
  ['ignore: [\n', /:\d: /],
])('%j is refused with its line', (text, message) => expect(loadConfig(fileOf(text))).rejects.toThrow(message));
