import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { examineLog, reportLog, withLog } from '../src/api/report-on.ts';
import { analyze, investigate, timeline } from '../src/index.ts';
import { openBaseline } from '../src/questions/baseline/index.ts';
import { FaultIndex } from '../src/questions/faults/fault-index.ts';
import { alikeNames, outlineOf, shapeOf } from '../src/questions/faults/names.ts';
import {
  analyzeEvents,
  FIXTURES,
  fileOf,
  fixtureEvents,
  fixtureLog,
  folderOf,
  jsonLines,
  kubemortem,
  ROOT,
  rerunOfStored,
} from './support/logs.js';
import {
  alreadyExists,
  beingDeleted,
  KUBECTL,
  later,
  notFound,
  portTaken,
  quotaConflict,
  refusal,
  request,
  staleVersion,
  times,
  withoutMessage,
} from './support/made-up.js';

const marks = ({ findings }) => findings.map(({ baseline }) => baseline);
const withAliases = (report, aliases) => ({ ...report, settings: { ...report.settings, aliases } });

async function against(before, after, options, earlier = options) {
  const report = await analyzeEvents([...before, later()], earlier);
  const baseline = earlier?.redact ? withAliases(report, 'keyed') : report;
  return analyzeEvents([...after, later()], { ...options, baseline });
}

test.each([
  ['web-7d9f8b6c5-x2x7q', 'web-5c689d88bb-nstrs', true],
  ['pr9', 'pr10', true],
  ['api-v1', 'api-v2', true],
  ['job-9db8e45e-549c-4dda-a814-fadc67af9a97', 'job-40215f05-7c6e-4924-ab7a-5332c6ce5c95', true],
  ['web-osoeg', 'web-y0bit', true],
  ['web-osoeg', 'web-y0bits', false],
  ['web-abcd', 'web-x7k2', false],
  ['job-bcdfg', 'job-xkqzt', true],
  ['job-bcdfg', 'job-xkqztw', false],
  ['job-bcdf', 'job-xkqz', false],
  ['db-mysql', 'db-pgsql', false],
  ['db-MYSQL', 'db-PGSQL', false],
  ['app-sklad', 'app-zakaz', false],
  ['app-склад', 'app-заказ', false],
  ['web-x7k2p', 'api-x7k2p', false],
  ['web-1', 'web-1-2', false],
  ['web-1', 'web.2', false],
  ['sh.helm.release.v1.shop.v1', 'sh.helm.release.v1.shop.v12', true],
  ['system:node:ip-10-0-1-7', 'system:node:ip-10-0-44-191', true],
])('%s and %s differ only in generated parts: %s', (a, b, alike) => {
  expect([alikeNames(a, b), alikeNames(b, a)]).toEqual([alike, alike]);
});

test("a name's outline and shape lose nothing that pairing needs", () => {
  const part = fc.string({ unit: fc.constantFrom(...'abbccx1'), minLength: 4, maxLength: 6 });
  const property = fc.property(part, part, (a, b) => {
    expect(alikeNames(shapeOf(a), b)).toBe(alikeNames(a, b));
    if (alikeNames(a, b)) expect(outlineOf(a)).toBe(outlineOf(b));
  });
  fc.assert(property, { seed: 13, numRuns: 2000 });
});

describe('every fixture', () => {
  const drawn = (alphabet, length) => (random) =>
    Array.from({ length }, () => alphabet[random.nextInt(0, alphabet.length - 1)]).join('');
  const hex = (length) => drawn('0123456789abcdef', length);
  const GENERATORS = [
    drawn('bcdfghjklmnpqrstvwxz2456789', 5),
    (random) => `${drawn('abcdefghijklmnopqrstuvwxyz', 5)(random)}${random.nextInt(0, 9)}`,
    hex(40),
    (random) => String(random.nextInt(1, 99_999)),
    (random) => [8, 4, 4, 4, 12].map((length) => `4${hex(length - 1)(random)}`).join('-'),
  ];

  /** The log of another run: its own suffix on each namespace and account, other pods, ports and client versions. */
  function rerun(events, generate, random) {
    const fresh = new Map();
    const renamed = (name, make) => fresh.get(name) ?? fresh.set(name, make()).get(name);
    const text = JSON.stringify(events);
    const namesBy = (pattern) => [...text.matchAll(pattern)].map(([, name]) => name);
    const namespaces = new Set(namesBy(/(?:"namespace":"|namespaces\/)([\w-]+)/g));
    for (const own of ['default', 'kube-system', 'kube-node-lease']) namespaces.delete(own);
    const shift = random.nextInt(1, 900);
    const minor = random.nextInt(1, 9);
    return text
      .replace(/(?<="namespace":"|namespaces\/|"resource":"namespaces"[^{}]*"name":")[\w-]+/g, (name) =>
        namespaces.has(name) ? renamed(name, () => `${name}-${generate(random)}`) : name,
      )
      .replace(/(?<=serviceaccount:(?!kube-system)[\w-]+:)[\w-]+/g, (name) =>
        renamed(`:${name}`, () => `${name}-${generate(random)}`),
      )
      .replace(/(?<=pod-name":\[")[^"]+/g, (name) => renamed(`pod ${name}`, () => `pod-${generate(random)}`))
      .replace(/(?<=\b(?:token|web|jump|settings|flags|new|app|dask|user)-)(?=[a-z]*\d)[a-z\d]{5}\b/g, (suffix) =>
        renamed(`-${suffix}`, () => GENERATORS[0](random)),
      )
      .replace(/(?<=nodePort":|Invalid value: )30\d{3}\b/g, (port) => Number(port) + shift)
      .replace(/(?<=(?:userAgent|UserAgent)":"[\w-]+\/v?\d+\.\d+\.)\d+/g, minor);
  }

  const firing = FIXTURES.filter(
    (name) => JSON.parse(readFileSync(join(ROOT, 'fixtures', name, 'expected.json'), 'utf8')).findings.length > 0,
  );

  test.each(firing)('%s: a run with other random parts has nothing new, and another client has', async (name) => {
    const events = fixtureEvents(name);
    const generator = GENERATORS[firing.indexOf(name) % GENERATORS.length];
    const property = fc.asyncProperty(fc.gen(), async (gen) => {
      const random = { nextInt: (min, max) => gen(() => fc.noBias(fc.integer({ min, max }))) };
      const baseline = await analyze(fileOf(rerun(events, generator, random)));
      const second = rerun(events, generator, random);
      const same = await analyze(fileOf(second), { baseline });
      expect(same.baseline).toEqual({ new: 0, known: baseline.findings.length, gone: [] });
      expect(same.findings).toMatchObject(
        (await analyze(fileOf(second), {})).findings.map(({ id, severity, count }) => ({ id, severity, count })),
      );
      const { user } =
        same.findings[0].clients.find(({ user }) => !user.includes('kube-system')) ?? same.findings.at(-1).clients[0];
      const other = await analyze(fileOf(second.replaceAll(`"${user}"`, '"newcomer"')), { baseline });
      const byNewcomer = ({ clients }) => clients.some((client) => client.user === 'newcomer');
      expect(other.baseline.new).toBeGreaterThan(0);
      expect(marks(other)).toEqual(other.findings.map((finding) => (byNewcomer(finding) ? 'new' : 'known')));
    });
    await fc.assert(property, { seed: 13, numRuns: 2, endOnFailure: true });
  });
});

const lose = (target, options, answer = quotaConflict) => [request(0, 'create', target, answer, options)];
const collide = (target, port = 30080, options = {}) => lose(target, options, portTaken(port));
const otherQuota = refusal(409, 'Conflict', quotaConflict.message.replace('limits', 'budget'));

test.each([
  ["a quota's other victim", lose('secrets/a/one'), lose('secrets/a/two'), 'known'],
  ['another quota', lose('secrets/a/one'), lose('secrets/a/one', {}, otherQuota), 'new'],
  ["another namespace's quota", lose('secrets/a/one'), lose('secrets/b/one'), 'new'],
  [
    'a quota that only the baseline names',
    lose('secrets/a/one'),
    lose('secrets/a/two', {}, withoutMessage(quotaConflict)),
    'known',
  ],
  [
    'a quota that only this log names',
    lose('secrets/a/one', {}, withoutMessage(quotaConflict)),
    lose('secrets/a/two'),
    'known',
  ],
  ['another resource', lose('secrets/a/one'), lose('configmaps/a/one'), 'new'],
  ['another program', lose('secrets/a/one'), lose('secrets/a/one', { agent: KUBECTL }), 'new'],
  [
    'one more client',
    lose('secrets/a/one'),
    [...lose('secrets/a/one'), ...lose('secrets/a/one', { user: 'bob' })],
    'new',
  ],
  ['another port', collide('services/a/web'), collide('services/a/web', 31999), 'known'],
  ['another name', collide('services/a/web'), collide('services/a/api'), 'new'],
])('%s', async (_, before, after, mark) => expect(marks(await against(before, after))).toEqual([mark]));

describe('names', () => {
  const fine = (target, options) => request(-500, 'create', target, 201, options);
  const read = (target, options) => request(-500, 'get', target, 200, options);
  const account = (name) => ({ user: `system:serviceaccount:${name}` });
  const web = (namespace, options) => collide(`services/${namespace}/web`, 30080, options);
  const [web1, web2] = ['services/a/web-1', 'services/a/web-2'].map((target) => collide(target));
  const created = fine('namespaces//mole');

  test.each([
    ['a generated name', web1, web2, 'known'],
    ['one whose twin was created', web1, [fine('services/a/web-1'), ...web2], 'new'],
    ['one whose twin was only read, elsewhere', web1, [read('pods/b/web-1'), ...web2], 'new'],
    ['one whose twin also fails', web1, [...web1, ...web2], 'known', 'new'],
    ['a generated namespace', web('pr9'), web('pr10'), 'known'],
    ['one whose twin is in use', web('pr9'), [read('pods/pr9/x'), ...web('pr10')], 'new'],
    ["one whose twin's account is", web('pr9'), [read('pods/b/x', account('pr9:x')), ...web('pr10')], 'new'],
    ['a namespace that this log creates', web('otter'), [created, ...web('mole')], 'known'],
    ['one that it does not', web('otter'), web('mole'), 'new'],
    [
      'one that it creates in a dry run',
      web('otter'),
      [fine('namespaces//mole', { query: '?dryRun=All' }), ...web('mole')],
      'new',
    ],
    [
      "one that it creates beside the baseline's",
      web('otter'),
      [created, read('namespaces//otter'), ...web('mole')],
      'new',
    ],
    [
      'an account of that namespace',
      web('otter', account('otter:ci')),
      [created, ...web('mole', account('mole:ci'))],
      'known',
    ],
    ['another account of it', web('otter', account('otter:ci')), [created, ...web('mole', account('mole:cd'))], 'new'],
    ['a generated user', web('a', { user: 'ci-1' }), web('a', { user: 'ci-2' }), 'known'],
    [
      'one whose twin is at work',
      web('a', { user: 'ci-1' }),
      [read('pods/b/x', { user: 'ci-1' }), ...web('a', { user: 'ci-2' })],
      'new',
    ],
  ])('%s', async (_, before, after, ...wanted) => {
    for (const redact of [false, true]) expect(marks(await against(before, after, { redact }, {}))).toEqual(wanted);
  });

  test("an evidence file cannot show that the baseline's name is nowhere in its log", async () => {
    const evidence = fileOf((await investigate(fileOf(jsonLines([...web2, later()])))).evidence());
    const against = async (events) => analyze(evidence, { baseline: await analyzeEvents([...events, later()]) });
    expect([marks(await against(web1)), marks(await against(web2))]).toEqual([['new'], ['known']]);
  });

  const [otter, mole] = ['app-otter', 'app-mole'].map((name) => collide(`services/a/${name}`));
  test.each([
    [{ name: ['app-*'] }, otter, mole, 'known'],
    [{ name: ['app-*'] }, otter, [fine('services/a/app-otter'), ...mole], 'known'],
    [{ name: ['app-o*', 'app-*'] }, otter, mole, 'new'],
    [{ namespace: ['app-*'] }, otter, mole, 'new'],
    [{ name: ['web-1'] }, web1, web2, 'new'],
    [{ namespace: ['t-*'] }, web('t-otter'), web('t-mole'), 'known'],
    [{ namespace: ['t-*'] }, web('t-otter'), web('mole'), 'new'],
    [{ user: ['ci:*'] }, web('a', account('ci:otter')), web('a', account('ci:mole')), 'known'],
    [{ user: ['ci:*'] }, web('a', account('ci:otter')), web('a', account('cd:mole')), 'new'],
  ])('with the patterns %j, case %#', async (sameNames, before, after, mark) =>
    expect(marks(await against(before, after, { sameNames }))).toEqual([mark]),
  );

  test.each([
    ['generated', web1, web2, undefined, 1],
    ['side by side', web1, [...web1, ...web2], undefined, 2],
    ['words', otter, mole, undefined, 2],
    ['words with a pattern', otter, mole, { name: ['app-*'] }, 1],
    ['of a namespace that the run creates', web('otter'), [created, ...web('mole')], undefined, 1],
  ])('in separate runs: %s', async (_, first, second, sameNames, faults) => {
    const runs = [first, second].map((events) => fileOf(jsonLines([...events, later()])));
    expect((await analyze(runs, { separate: true, sameNames })).faults).toHaveLength(faults);
  });

  test('a key meets a bounded number of groups, however many faults there are', () => {
    const index = new FaultIndex({ lacks: (kind) => kind === 'name', createsNamespace: () => false });
    const key = (name) => ({ fixed: '', user: 'ci', namespace: 'a', name });
    const word = (n) => [...String(10_000 + n)].map((digit) => 'abcdefghij'[digit]).join('');
    for (const n of times(5000, (n) => n)) for (const name of [`job-${n}`, `app-a${word(n)}`]) index.add(key(name), n);
    expect(index.find(key('job-7000')).map(({ values }) => values.length)).toEqual([5000]);
    expect(index.find(key('app-x7k2p9')).length).toBeLessThan(200);
    expect(index.find(key(`app-a${word(4999)}`)).map(({ values }) => values)).toEqual([[4999]]);
  });
});

describe('severity', () => {
  const LEVELS = {
    error: { severity: 'error' },
    undecided: { severity: 'warning', undecided: true },
    warning: { severity: 'warning' },
  };

  test.each([
    ['error', 'error', 'known'],
    ['error', 'undecided', 'known'],
    ['error', 'warning', 'known'],
    ['undecided', 'error', 'new'],
    ['undecided', 'undecided', 'known'],
    ['undecided', 'warning', 'known'],
    ['warning', 'error', 'new'],
    ['warning', 'undecided', 'new'],
    ['warning', 'warning', 'known'],
  ])('%s in the baseline and %s now is %s', async (earlier, now, mark) => {
    const inputs = [fileOf(jsonLines([...collide('services/a/web'), later()]))];
    const examination = await withLog(inputs, {}, (source) => examineLog(source, {}));
    const [before, after] = [earlier, now].map((level) => {
      const reported = reportLog(examination, {});
      Object.assign(reported.report.findings[0], LEVELS[level]);
      return reported;
    });
    (await openBaseline(before.report, {}, false)).answer(after.report, [after]);
    expect([marks(after.report), after.report.baseline.gone]).toEqual([[mark], []]);
  });
});

describe('a fault that is gone', () => {
  const on = (target) => (at, verb, answer, options) => request(at, verb, target, answer, options);
  const [secret, map, app] = ['secrets/a/one', 'configmaps/a/one', 'deployments.apps/a/one'].map(on);
  const abandoned = [secret(0, 'create', quotaConflict)];
  const retried = (target) => [...lose(target), request(50, 'create', target, 201)];
  const kubectl = { agent: KUBECTL };
  const won = map(0, 'create', 201, { user: 'bob' });
  const raced = [map(-9, 'get', notFound), won, map(2, 'create', alreadyExists)];
  const deleting = [map(-20, 'delete', 200, { user: 'bob' }), map(0, 'create', beingDeleted)];
  const stale = [0, 100, 200].map((at) => app(at, 'update', staleVersion, { version: '7' }));

  test.each([
    ['a retry', abandoned, [...abandoned, secret(50, 'create', 201)], 'handled', 409, 201],
    ['a retry of another object', abandoned, retried('secrets/a/two'), 'not-met'],
    ["a retry under this run's name", lose('secrets/a/key-1'), retried('secrets/a/key-2'), 'handled', 409, 201],
    [
      'a retry of its twin',
      lose('secrets/a/key-1'),
      [...retried('secrets/a/key-2'), request(0, 'create', 'secrets/a/key-1', 201)],
      'not-met',
    ],
    ['a second run', abandoned, [...abandoned, secret(20_000, 'create', 201)], 'not-met'],
    [
      'a long backoff',
      abandoned,
      [...abandoned, secret(8000, 'create', quotaConflict), secret(24_000, 'create', 201)],
      'handled',
      409,
      409,
      201,
    ],
    [
      'a second run of kubectl',
      lose('secrets/a/one', kubectl),
      [...lose('secrets/a/one', kubectl), secret(3000, 'create', 201, kubectl)],
      'not-met',
    ],
    [
      'a read-back and a second run',
      abandoned,
      [...abandoned, secret(20, 'get', notFound), secret(3000, 'create', 201)],
      'not-met',
    ],
    [
      'a check before each try',
      abandoned,
      [...abandoned, secret(3000, 'get', notFound), secret(3020, 'create', 201)],
      'handled',
      409,
      201,
    ],
    [
      'a patch of nothing',
      abandoned,
      [...abandoned, secret(20, 'patch', notFound), secret(50, 'create', 201)],
      'not-met',
    ],
    [
      'a patch before each try',
      abandoned,
      [secret(-20, 'patch', notFound), ...abandoned, secret(20, 'patch', notFound), secret(50, 'create', 201)],
      'handled',
      409,
      201,
    ],
    ['only a read after a lost race', raced, [...raced, map(50, 'get', 200)], 'not-met'],
    [
      'polling for a delete',
      deleting,
      [...deleting, map(900, 'get', notFound), map(3000, 'create', 201)],
      'handled',
      409,
      201,
    ],
    ['a write to the dying object', deleting, [...deleting, map(50, 'patch', 200), map(900, 'create', 201)], 'not-met'],
    [
      'the stale version once more',
      stale,
      [...stale.slice(0, 2), app(150, 'get', 200), app(160, 'update', 200, { version: '8' })],
      'not-met',
    ],
    ['an update with no version', stale, [stale[0], app(60, 'update', 200)], 'not-met'],
    ['no contention', abandoned, [secret(0, 'create', 201)], 'not-met'],
    [
      "another client's retry",
      abandoned,
      [secret(0, 'create', quotaConflict, { user: 'bob' }), secret(50, 'create', 201, { user: 'bob' })],
      'not-met',
    ],
    [
      'an object that another client made',
      abandoned,
      [...abandoned, secret(50, 'create', 201, { user: 'bob' })],
      'not-met',
    ],
    [
      'a misreading that happened to be right',
      abandoned,
      [secret(-99, 'get', 200), ...abandoned, secret(50, 'patch', 200)],
      'not-met',
    ],
    ['another refusal', abandoned, [secret(0, 'update', staleVersion), secret(50, 'update', 200)], 'not-met'],
    [
      'another way to fail',
      abandoned,
      [
        ...abandoned,
        secret(50, 'get', notFound),
        ...lose('secrets/a/two'),
        request(50, 'create', 'secrets/a/two', 201),
      ],
      'not-met',
    ],
    ['going on after a lost race', raced, [...raced, map(50, 'patch', 200)], 'handled', 409, 200],
    ['waiting for a delete', deleting, [...deleting, map(900, 'create', 201)], 'handled', 409, 201],
    ['an object that was not being deleted', deleting, [...raced, map(50, 'patch', 200)], 'not-met'],
    [
      'a fresh read',
      stale,
      [stale[0], app(50, 'get', 200), app(60, 'update', 200, { version: '8' })],
      'handled',
      409,
      200,
    ],
    ['one conflict and silence', stale, [stale[0]], 'not-met'],
  ])('%s', async (_, before, after, status, ...proof) => {
    const { gone } = (await against(before, after)).baseline;
    expect(gone).toMatchObject([{ status }]);
    expect(gone[0].timeline.map(({ code }) => code)).toEqual(proof);
    if (status === 'not-met') expect(gone[0].explanation).toContain('the fix is unproven');
  });

  test('under a quota is judged for each object that was lost', async () => {
    const before = ['one', 'two', 'six'].flatMap((name) => lose(`secrets/a/${name}`));
    expect((await against(before, retried('secrets/a/two'))).baseline.gone).toMatchObject([
      { status: 'handled', title: 'Secret a/two, written by alice (python)' },
      { status: 'not-met', title: 'Secret a/one and 1 more, written by alice (python)' },
    ]);
  });

  test.each([{ namespace: ['b'] }, { ignore: [{ user: 'alice', reason: 'known' }] }])(
    'is not one that %j hides',
    async (options) => {
      expect((await against(abandoned, abandoned, options, {})).baseline).toEqual({ new: 0, known: 0, gone: [] });
    },
  );
});

describe('redaction', () => {
  const by = (user) => lose('secrets/a/one', { user, agent: 'jsmith-tools/1.0' });
  const [plain, redacted] = [{ redactKey: 'k' }, { redactKey: 'k', redact: true }];

  test.each([
    [plain, redacted],
    [redacted, plain],
    [redacted, redacted],
  ])('%j against %j', async (now, earlier) => {
    const before = by('system:serviceaccount:e2e-x7k2p:deployer');
    expect(marks(await against(before, by('system:serviceaccount:e2e-9qv4d:deployer'), now, earlier))).toEqual([
      'known',
    ]);
    const other = await against(before, by('system:serviceaccount:e2e-9qv4d:importer'), now, earlier);
    expect(marks(other)).toEqual(['new']);
    if (now.redact) expect(JSON.stringify(other)).not.toMatch(/deployer|importer|jsmith/);
  });

  test.each([
    ['ci-9', 'ci-10', [], 'known'],
    ['ci-x7k2p', 'ci-bcdfg', [], 'known'],
    ['ci-x7k2p', 'ci-bcdfghj', [], 'new'],
    ['ci-9', 'ci-10', [request(0, 'get', 'pods/a/b', 200, { user: 'ci-9' })], 'new'],
    ['alice', 'bob', [], 'new'],
  ])('the alias of %s against %s, case %#', async (before, after, others, mark) =>
    expect(marks(await against(by(before), [...by(after), ...others], plain, redacted))).toEqual([mark]),
  );

  test.each([
    ['random', undefined, /random and match no other run/],
    ['random', 'k', /random and match no other run/],
    ['keyed', undefined, /is not set/],
  ])('%s aliases are refused before any log is read, under the key %s', async (aliases, redactKey, why) => {
    const report = await analyzeEvents(by('alice'), redacted);
    const refused = analyze('never/read', { baseline: withAliases(report, aliases), redactKey });
    await expect(refused).rejects.toThrow(why);
    await expect(refused).rejects.toThrow('KUBEMORTEM_REDACT_KEY');
  });

  test('under another key is warned of', async () => {
    const { warnings } = await against(by('alice'), by('alice'), { redactKey: 'other' }, redacted);
    expect(warnings).toMatchObject([{ kind: 'baseline-key' }]);
    expect((await against(by('alice'), [request(0, 'get', 'pods/a/b', 200)], plain, redacted)).warnings).toEqual([]);
  });
});

describe('the command', () => {
  const DEMO = rerunOfStored();
  const STORED = join(ROOT, 'test/stored/v1/report.json');
  const stored = readFileSync(STORED, 'utf8');

  test("fails only on what the first release's report lacks", () => {
    expect(kubemortem([DEMO, '--baseline', STORED, '--fail-on', 'warning'])).toMatchObject({ status: 0, stderr: '' });
    const { status, stdout } = kubemortem([fixtureLog('stale-retry'), '--baseline', STORED]);
    expect([status, stdout.replace(/\s+/g, ' ')]).toEqual([1, expect.stringContaining('1 finding is new')]);
  });

  test('reads a report that PowerShell redirected', async () => {
    const baseline = fileOf(Buffer.from(`\ufeff${stored.replaceAll('\n', '\r\n')}`, 'utf16le'));
    expect((await analyze(DEMO, { baseline })).baseline).toEqual({ new: 0, known: 8, gone: [] });
  });

  test.each([
    [/no such file/, () => 'no/such.json'],
    [/it is a folder/, () => folderOf()],
    [/it is empty/, () => fileOf('')],
    [/cut off or damaged/, () => fileOf(stored.slice(0, 900))],
    [/not a JSON report/, () => DEMO],
    [/not a report of kubemortem analyze/, () => fileOf(jsonLines([later()]))],
    [/not a report of kubemortem analyze/, () => timeline(DEMO, { port: 30081 })],
    [/its schemaVersion is 2/, () => ({ ...JSON.parse(stored), schemaVersion: 2 })],
    [/findings\.0\.clients/, () => fileOf(stored.replace('"clients"', '"users"'))],
  ])('refuses what is no report: %s', async (message, make) => {
    await expect(analyze('never/read', { baseline: await make() })).rejects.toThrow(message);
  });
});
