import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { analyze, investigate, render } from '../src/index.ts';
import { PastedSearch } from '../src/questions/pasted/fetching.ts';
import { FORMATS } from '../src/render/index.ts';
import { FIXTURES, fileOf, fixtureLog, jsonLines, keyOf, kubemortem, ROOT } from './support/logs.js';
import {
  alreadyExists,
  KUBECTL,
  later,
  laterWrite,
  notFound,
  portTaken,
  quotaConflict,
  refusal,
  request,
  staleVersion,
  times,
  withoutMessage,
} from './support/made-up.js';

describe.each(FIXTURES.filter((name) => name.startsWith('real-')))('what %s printed', (name) => {
  const { findings, harmless = [] } = JSON.parse(readFileSync(join(ROOT, 'fixtures', name, 'expected.json'), 'utf8'));
  const textsOf = (entries) => [...new Set(entries.flatMap(({ error }) => error ?? []))];

  test('leads to its finding, and to no other if it names the object', async () => {
    expect(textsOf(findings).length).toBeGreaterThan(0);
    for (const text of textsOf(findings)) {
      const report = await analyze(fixtureLog(name), { errors: [text] });
      const ids = new Set(report.pastedErrors.flatMap((error) => error.findings));
      const found = report.findings.filter(({ id }) => ids.has(id)).map(({ object }) => keyOf(object));
      const own = findings.filter(({ error }) => error === text).map(({ object }) => object);
      expect(found, text).toEqual(expect.arrayContaining(own));
      const named = (object) => text.includes(object.split('/')[2]);
      if (own.every(named))
        expect(
          found.filter((object) => !named(object)),
          text,
        ).toEqual([]);
    }
  });

  test.runIf(textsOf(harmless).length > 0)('leads to no finding where it was harmless, and hides none', async () => {
    for (const text of textsOf(harmless).filter((text) => !textsOf(findings).includes(text))) {
      const report = await analyze(fixtureLog(name), { errors: [text] });
      expect([...new Set(report.pastedErrors.map(({ status }) => status))], text).toEqual(['no-finding']);
      expect(report.findings).toEqual((await analyze(fixtureLog(name))).findings);
    }
  });
});

const events = [
  request(1000, 'create', 'secrets/shop/token', quotaConflict),
  request(1010, 'get', 'secrets/shop/token', notFound),
  request(2000, 'create', 'secrets/shop/sibling', quotaConflict),
  request(9000, 'create', 'secrets/blog/login', quotaConflict, { agent: KUBECTL }),
  request(8990, 'create', 'secrets/blog/theme', 201, { agent: KUBECTL }),
  request(12_000, 'create', 'services/shop/web', portTaken(30080)),
  request(15_000, 'update', 'deployments.apps/shop/api', staleVersion),
  request(15_100, 'update', 'deployments.apps/shop/api', 200),
  request(
    16_000,
    'create',
    'pods/shop/runner',
    refusal(403, 'Forbidden', 'pods "runner" is forbidden: exceeded quota: limits'),
  ),
  request(16_000, 'create', 'configmaps/shop/settings', alreadyExists),
  request(16_010, 'patch', 'configmaps/shop/settings', 200),
  later(),
];
const log = fileOf(jsonLines(events));
const QUOTA = quotaConflict.message;
const PORT = portTaken(30080).message.replace('"x"', '"web"');
const ask = (text, options) => analyze(log, { errors: [text], ...options });
const namesIn = ({ findings, pastedErrors }) =>
  findings
    .filter(({ id }) => pastedErrors.some((error) => error.findings.includes(id)))
    .map(({ object }) => object.name);

test.each([
  ['a bare quota error', QUOTA, 'token', 'sibling', 'login'],
  ['kubectl', `Error from server (Conflict): error when creating "a.yaml": ${QUOTA}`, 'login'],
  [
    'kubectl, after a success',
    `secret/token created\nError from server (Conflict): ${QUOTA}`,
    'token',
    'sibling',
    'login',
  ],
  ['a patch by kubectl', `Name: "sibling", Namespace: "shop"\nfor: "a.yaml": error when patching: ${QUOTA}`, 'sibling'],
  ['kubectl, after its sibling', `secret/theme created\nError from server (Conflict): ${QUOTA}`, 'login'],
  ['Helm 4', `conflict occurred while applying object shop/token /v1, Kind=Secret: ${QUOTA}`, 'token'],
  [
    'Python',
    `HTTP response headers: {'Audit-Id': '${events[2].auditID}'}\nHTTP response body: ${JSON.stringify(quotaConflict)}`,
    'sibling',
  ],
  ['the Date of a response', `{'Date': 'Sat, 14 Mar 2026 09:00:09 GMT'}\n${QUOTA}`, 'login'],
  [
    'fabric8',
    `Failure executing: POST at: https://10.0.0.1/api/v1/namespaces/blog/secrets. Message: ${QUOTA}.`,
    'login',
  ],
  [
    'the Java client',
    `ApiException: Message: \nHTTP response code: 409\nHTTP response body: ${JSON.stringify(quotaConflict)}\nHTTP response headers: {audit-id=[${events[0].auditID}]}`,
    'token',
  ],
  ['klog', `E0314 18:00:09.010000 1 sync.go:7] "failed" err=${JSON.stringify(QUOTA)}`, 'login'],
  ['zap', JSON.stringify({ level: 'error', ts: '2026-03-14T10:00:02+01:00', error: QUOTA }), 'sibling'],
  [
    'Terraform',
    `\x1b[31m│\x1b[0m Error: ${QUOTA.replace(' "limits":', '\n│ "limits":')}\n│\n│   with kubernetes_secret_v1.sibling,`,
    'sibling',
  ],
  ['a later 404', 'Error from server (NotFound): secrets "token" not found', 'token'],
  ['an audit ID alone', events[1].auditID, 'token'],
  ['escaped twice', JSON.stringify(JSON.stringify(PORT)), 'web'],
  ['HTML', PORT.replaceAll('"', '&quot;'), 'web'],
  ['a shell that ate the quotes', PORT.replaceAll('"', ''), 'web'],
  ["a runner's stamps within it", PORT.replace(/(^|is )/g, '\r\n2026-03-14T09:00:13.0000000Z $1'), 'web'],
])('%s', async (_, text, ...names) => {
  const report = await ask(text);
  expect(namesIn(report)).toEqual(names);
  expect(report.pastedErrors.map(({ status }) => status)).toEqual(['finding']);
});

test('a terminal may wrap it at any column', async () => {
  for (let width = 11; width < 90; width += 6) {
    const wrapped = `Error: ${PORT}`.replace(new RegExp(`.{${width}}`, 'g'), '$&\n');
    expect(namesIn(await ask(wrapped)), wrapped).toEqual(['web']);
  }
});

test('the whole incident is kept, and no other', async () => {
  const { findings, incidents, summary } = await ask(events[0].auditID);
  expect(findings.map(({ object }) => object.name)).toEqual(['token', 'sibling']);
  expect([incidents.length, summary.filtered]).toEqual([1, 2]);
});

test.each([
  [
    staleVersion.message.replace('"x"', '"api"'),
    /\(stale version\)\. alice's update succeeded 100 ms later\.$/,
    [409, 200],
  ],
  ['configmaps "settings" already exists', /was there already, and alice's patch succeeded/, [409, 200]],
  ['pods "runner" is forbidden: exceeded quota: limits', /quota exceeded.*not seen to land/, [403]],
  ['pods "runner" not found', /^No logged 404 fits it, but a create.*quota exceeded/, [403]],
])('%s is in the log, with what became of it', async (text, explanation, codes) => {
  const { pastedErrors, findings } = await ask(text);
  expect(pastedErrors).toMatchObject([{ status: 'no-finding', explanation: expect.stringMatching(explanation) }]);
  expect([findings.length, pastedErrors[0].timeline.map(({ code }) => code)]).toEqual([4, codes]);
});

test.each([
  ['another port', PORT.replace('30080', '30099')],
  ['another quota', QUOTA.replace('limits', 'other')],
  ['another resource', 'secrets "settings" already exists'],
  ['another object', `applying object shop/other /v1, Kind=Secret: ${QUOTA}`],
  ['another day', `2026-03-15T09:00:01Z ${QUOTA}`],
  ['another audit ID', `Audit-Id: 11111111-0000-4000-8000-000000000000\n${QUOTA}`],
  ['no error at all', 'make: *** [test] Error 2'],
])('%s is not in the log, whose span is given', async (_, text) => {
  const { pastedErrors, findings, summary } = await ask(text);
  expect(pastedErrors).toMatchObject([{ status: 'not-in-log' }]);
  expect(pastedErrors[0].explanation).toContain('from 2026-03-14T09:00:01Z to 2026-03-14T09:02:00Z');
  expect(pastedErrors[0].explanation).toMatch(/may have missed it: a stretch of time is missing\.|not searched/);
  expect(findings).toHaveLength(4);
  expect(summary.verdict).toMatch(
    /^(The error is not found in this log.* not narrowed|No error of the .* nothing matched)/,
  );
});

test("a job's output is read from a file, and none of it is shown", async () => {
  const output = [
    '--- FAIL: TestDeploy, with TOKEN=hunter2',
    'psql: role "hunter2" already exists',
    'vault: key "hunter2" not found',
    `Authorization: Bearer hunter2 ${PORT} hunter2`,
    `Authorization: Bearer hunter2 ${PORT} hunter2`,
    'configmaps "settings" already exists',
  ].join('\r\n');
  const report = await ask(output, { redact: true });
  expect(report.pastedErrors.map(({ status }) => status)).toEqual(['finding', 'no-finding', 'not-in-log']);
  for (const format of ['json', 'text', 'html']) expect(await render(report, format)).not.toMatch(/hunter2|alice/);
  const saved = kubemortem([log, '--errors-from', fileOf(Buffer.from(`\ufeff${output}`, 'utf16le'))]);
  expect(saved).toEqual(kubemortem([log, '--error', output]));
  expect(saved).toEqual(kubemortem([log, '--errors-from', '-'], { input: output }));
  expect(saved.stdout).toMatch(/^Of 3 errors, 1 is explained by a finding/);
});

test('too many errors are refused', () =>
  expect(ask(`${PORT}\n`.repeat(5001))).rejects.toThrow('the text holds over 5,000 errors'));

const askOf = async (records, text) => (await analyze(fileOf(jsonLines(records)), { errors: [text] })).pastedErrors;

describe('a text narrows the findings only if it leads to one', () => {
  test.each([
    ['no known error', 'FAIL: TestProvision (timeout waiting for pod)', 'nothing matched: The text'],
    ['a bare "not found"', 'sh: helm: command not found', 'nothing matched: The text'],
    ['an error that the log lacks', 'secrets "other" already exists', 'not found in this log: 409'],
    ['an error with no finding', 'configmaps "settings" already exists', 'in the log, but no finding: 409'],
  ])('%s leaves the log red', (_, text, said) => {
    expect(kubemortem([log, '--error', text])).toMatchObject({ status: 1, stdout: expect.stringContaining(said) });
  });

  test('one error in a finding is enough', async () => {
    const { findings, summary } = await ask(`configmaps "settings" already exists\n${QUOTA}`);
    expect(findings.map(({ object }) => object.name)).toEqual(['token', 'sibling', 'login']);
    expect(summary.verdict).not.toContain('not narrowed');
  });

  test('an error that leads only to a warning hides no worse finding', async () => {
    const { findings, pastedErrors } = await ask(PORT);
    expect(findings.map(({ object }) => object.name)).toEqual(['token', 'sibling', 'login', 'web']);
    expect(findings.at(-1)).toMatchObject({ id: pastedErrors[0].findings[0], severity: 'warning' });
  });

  test('a baseline that knows that finding does not pass the others', async () => {
    const baseline = await analyze(log, { resource: ['services'] });
    expect((await ask(PORT, { baseline })).baseline).toMatchObject({ new: 3, known: 1 });
  });

  test.each([
    ['an ignore', { ignore: [{ object: 'services/shop/web', reason: 'known' }] }],
    ['a filter', { resource: ['secrets'] }],
  ])('a finding that %s leaves out is not', async (_, options) => {
    const { findings, summary } = await ask(PORT, options);
    expect(findings.map(({ object }) => object.name)).toEqual(['token', 'sibling', 'login']);
    expect(summary.verdict).toContain('not narrowed');
  });
});

describe('a failure of any verb is found', () => {
  const MAP = 'configmaps/shop/flags';
  const MISSING = 'configmaps "flags" not found';
  const TIMEOUT = 'Timeout: request did not complete within the allotted timeout';
  const NO_READ = 'configmaps "flags" is forbidden: User "alice" cannot get resource "configmaps"';
  const NO_WEBHOOK =
    'Internal error occurred: failed calling webhook "a.example.com": failed to call webhook: Post "https://gone.dev.svc:443/?timeout=1s": service "gone" not found';

  test.each([
    ['get', MAP, notFound, MISSING],
    ['get', MAP, notFound, MISSING.replaceAll('"', '')],
    ['patch', MAP, notFound, MISSING],
    ['delete', MAP, notFound, MISSING],
    ['create', MAP, notFound, 'namespaces "shop" not found'],
    ['get', 'widgets.example.com/shop/flags', notFound, 'widgets.example.com "flags" not found'],
    ['get', MAP, refusal(403, 'Forbidden', NO_READ), NO_READ],
    ['list', 'configmaps/shop', refusal(504, 'Timeout', TIMEOUT), TIMEOUT],
    ['update', 'leases.coordination.k8s.io/shop/leader', refusal(504, 'Timeout', TIMEOUT), TIMEOUT],
    ['patch', MAP, refusal(500, 'InternalError', NO_WEBHOOK), NO_WEBHOOK],
  ])('%s on %s (%#)', async (verb, target, answer, text) => {
    expect(await askOf([request(1000, verb, target, answer), later()], text)).toMatchObject([
      { status: 'no-finding', timeline: [{ verb, code: answer.code }] },
    ]);
    expect(await askOf([request(1000, verb, target, 200), later()], text)).toMatchObject([{ status: 'not-in-log' }]);
  });

  test('by its audit ID, with what came next', async () => {
    const records = [request(1000, 'get', MAP, notFound), request(3000, 'create', MAP, 201), later()];
    expect(await askOf(records, records[0].auditID)).toMatchObject([{ timeline: [{ code: 404 }, { code: 201 }] }]);
  });

  test.each(['secrets "flags" not found', 'sh: flags: command not found', `2026-03-15T09:00:01Z ${MISSING}`])(
    'but not for %s',
    async (text) =>
      expect(await askOf([request(1000, 'get', MAP, notFound), later()], text)).toMatchObject([
        { status: 'not-in-log' },
      ]),
  );

  test('a 404 is told with how often it came, and who had deleted the object', async () => {
    const reads = times(3, (at) => request(2000 + at * 1000, 'get', MAP, notFound));
    const [{ explanation }] = await askOf(
      [request(1000, 'delete', MAP, 200, { user: 'bob' }), ...reads, later()],
      MISSING,
    );
    expect(explanation).toMatch(
      /^alice's get was answered 404 \(not found\), 3 times in 2.* bob had deleted the object\. It is not seen to exist afterwards\.$/,
    );
  });
});

describe('"not in this log" comes with its limits', () => {
  const MISSING = 'configmaps "flags" not found';
  const write = request(1000, 'update', 'configmaps/shop/other', 200);
  const bare = request(2000, 'update', 'configmaps/shop/other', withoutMessage(refusal(422, 'Invalid', '')));

  test.each([
    ['it has no reads of configmaps', [write, laterWrite()], MISSING],
    ['it has no request on that kind of object', [write, later()], 'Widget.example.com "a" is invalid: spec'],
    ['some of its failures have no message', [write, bare, later()], 'admission webhook "a" denied the request'],
    ['it holds only failures', [request(1000, 'get', 'configmaps/shop/other', notFound)], MISSING],
  ])('%s', async (limit, records, text) => {
    const { pastedErrors, summary } = await analyze(fileOf(jsonLines(records)), { errors: [text] });
    expect(pastedErrors).toMatchObject([{ status: 'not-in-log', explanation: expect.stringContaining(limit) }]);
    expect(summary.verdict).toMatch(/^The error is not found in this log, which cannot rule it out/);
  });

  test.each([
    ['a log with reads', [write, later()], MISSING],
    ['a write, in a log with no reads', [write, laterWrite()], 'configmaps "flags" already exists'],
    [
      'a custom kind',
      [request(1, 'update', 'widgets.example.com/shop/b', 200), later()],
      'Widget.example.com "a" is invalid: spec',
    ],
  ])('and with none for %s', async (_, records, text) => {
    expect(await askOf(records, text)).toMatchObject([
      { status: 'not-in-log', explanation: expect.not.stringContaining('missed') },
    ]);
  });

  test('evidence keeps only some requests', async () => {
    const evidence = fileOf((await investigate(log)).evidence());
    expect((await analyze(evidence, { errors: [MISSING] })).pastedErrors[0].explanation).toContain(
      'only some requests',
    );
  });

  test('reads are searched for 1,000 names', async () => {
    const errors = await askOf([write, later()], times(1001, (at) => `configmaps "m${at}" already exists`).join('\n'));
    expect(errors.filter(({ explanation }) => explanation.includes('too many')).map(({ subject }) => subject)).toEqual([
      '409 AlreadyExists, at line 1001 of the text',
    ]);
  });
});

describe('where no rule fits, only what the log shows is said', () => {
  const DENIED = 'admission webhook "a.example.com" denied the request';
  const denied = (at, verb, name = 'flags') => request(at, verb, `configmaps/shop/${name}`, refusal(400, '', DENIED));
  const done = (at, verb, options) =>
    request(at, verb, 'configmaps/shop/flags', verb === 'create' ? 201 : 200, options);

  test.each([
    [[denied(1000, 'create')], "alice's create was answered 400 (denied by a webhook). The write is not seen to land."],
    [[denied(1000, 'patch'), denied(3000, 'patch')], '2 times in 2'],
    [[denied(1000, 'patch'), done(1100, 'patch')], "alice's patch succeeded 100 ms later."],
    [[denied(1000, 'patch'), done(1100, 'patch', { user: 'bob' })], 'not seen to land.'],
    [[denied(1000, 'create'), done(1100, 'create', { user: 'bob' })], "bob's create succeeded 100 ms later."],
    [[denied(1000, 'delete'), done(1100, 'delete')], "alice's delete succeeded 100 ms later."],
    [[denied(1000, 'delete'), done(1100, 'patch')], 'not seen to land.'],
    [[denied(1000, 'delete'), request(1200, 'get', 'configmaps/shop/flags', notFound)], 'seen to be gone'],
    [[denied(500, 'patch', 'other'), denied(1000, 'patch'), done(1100, 'patch')], 'not seen to land.'],
  ])('case %#', async (records, said) => {
    const [{ explanation }] = await askOf([...records, later()], DENIED);
    expect(explanation).toContain(said);
    expect(explanation).not.toMatch(/harmless|no race|routine|was lost/);
  });
});

describe('a name from the text is shown only if the log holds it', () => {
  const TEXT = [
    'starting',
    'Error: client secret "Zx8Q_hunter2TOKEN" is invalid: expired',
    'secrets "hunter2" already exists',
    PORT.replace('30080', '86753091'),
    QUOTA.replace('limits', 'hunter2'),
    'secrets "hunter2" already exists',
    'Audit-Id: 86753091-0000-4000-8000-000000000000',
  ].join('\n');

  test.each(FORMATS)('%s', (format) => {
    const { status, stdout, stderr } = kubemortem([log, '--format', format, '--error', TEXT]);
    expect(status).toBe(1);
    expect(stdout + stderr).not.toMatch(/hunter2|86753091/i);
  });

  test('the others are told by their kind and place', async () => {
    expect((await ask(TEXT)).pastedErrors.map(({ subject }) => subject)).toEqual([
      '422 Invalid, at line 2 of the text',
      '409 AlreadyExists, at lines 3 and 6 of the text',
      '422 Invalid on Service web, at line 4 of the text',
      '409 Conflict on a quota, at line 5 of the text',
    ]);
    const { pastedErrors } = await analyze(log, { errors: ['nothing', 'secrets "a" already exists'] });
    expect(pastedErrors[0].subject).toBe('409 AlreadyExists, at line 1 of text 2');
  });

  test("an engine is sent only a name in the server's own wording", () => {
    const text = 'client secret "hunter2" is invalid: expired\nhunter3 not found\ndeployments.apps "api" not found';
    expect(new PastedSearch([text]).engineSelection).toEqual({ patterns: [{ name: ['api'] }] });
  });
});
