// An absent record is evidence only if the log could have held it.
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { investigate } from '../src/index.ts';
import { toGkeEntry } from './cluster/gke.js';
import {
  analyzeContent,
  analyzeEvents,
  FIXTURES,
  fileOf,
  fixtureEvents,
  jsonLines,
  keyOf,
  verdicts,
} from './support/logs.js';
import {
  alreadyExists,
  EPOCH,
  holding,
  later,
  notFound,
  portOutOfRange,
  quotaConflict,
  request,
  times,
  timestamp,
  withoutMessage,
} from './support/made-up.js';
import {
  bob,
  cases,
  conflict,
  heartbeat,
  kubectl,
  POD,
  reportAbout,
  reportOnFiles,
  SECRET,
  taken,
  WEB,
} from './support/rule-cases.js';

const LOST = 'conflict-abandoned likely lost';
const UNKNOWN = 'conflict-abandoned possible unknown';
const kindsOf = ({ coverage }) => coverage.gaps.map(({ kind }) => kind);
const minutes = (count) => count * 60_000;

describe('a stream that stops', () => {
  const whole = heartbeat(-minutes(5), minutes(5));
  const first = later(-0.5 - minutes(5));
  const before = heartbeat(-minutes(5), 2000);

  test.each([
    ['a whole file', { a: [...whole, conflict()] }, LOST],
    ['two servers', { a: [...whole, conflict()], b: heartbeat(1 - minutes(5), minutes(5)) }, LOST],
    ['a file that is rotated just after', { z: [...before, conflict()], a: heartbeat(4000, minutes(5)) }, LOST],
    [
      'two servers that each rotate',
      {
        a1: [...before, conflict()],
        a2: heartbeat(4000, minutes(5)),
        b1: heartbeat(1 - minutes(5), minutes(2)),
        b2: heartbeat(minutes(2) + 2001, minutes(5)),
      },
      LOST,
    ],
    ['a hole just after', { a: [...before, conflict(), ...heartbeat(minutes(2), minutes(5))] }, UNKNOWN, 'silence'],
    [
      'a rotated file that is missing',
      { 'a.log.3': [...before, conflict()], 'a.log.1': heartbeat(minutes(2), minutes(5)) },
      UNKNOWN,
      'silence',
    ],
    [
      'a hole long after',
      { a: [...heartbeat(-minutes(5), minutes(2)), conflict(), ...heartbeat(minutes(3), minutes(5))] },
      LOST,
      'silence',
    ],
    [
      'a hole long before',
      { a: [...heartbeat(-minutes(5), -minutes(3)), ...heartbeat(-minutes(1), minutes(5)), conflict()] },
      LOST,
      'silence',
    ],
    ["the client's server ends", { a: [...before, conflict()], b: whole }, UNKNOWN, 'stream-ends'],
    [
      'another server ends, which a retry may have gone to',
      { a: before, b: [...whole, conflict()] },
      UNKNOWN,
      'stream-ends',
    ],
    [
      'another server ends long after',
      { a: heartbeat(1 - minutes(5), minutes(2)), b: [...whole, conflict()] },
      LOST,
      'stream-ends',
    ],
    [
      'a server whose first file is missing',
      { a: [...whole, conflict()], b: heartbeat(minutes(2) + 1, minutes(5)) },
      UNKNOWN,
      'stream-starts',
    ],
    ['a copy of the start of a file', { a: [first, ...whole, conflict()], b: [first, ...before] }, LOST],
    ['a slow rhythm is no hole', { a: [...heartbeat(-minutes(20), minutes(20), minutes(1)), conflict()] }, LOST],
    [
      'nor are pauses that come all the time',
      { a: [...times(10, (n) => heartbeat(minutes(n - 5) - 20_000, minutes(n - 5), 1000)).flat(), conflict()] },
      LOST,
    ],
  ])('%s', async (_, files, verdict, ...gaps) => {
    const report = await reportOnFiles(files);
    expect([verdicts(report), kindsOf(report)]).toEqual([[verdict], gaps]);
    expect(report.coverage.complete).toBe(gaps.length === 0);
    expect(report.summary.verdict.includes('This log is partial')).toBe(gaps.length > 0);
    expect(report.findings[0].settle !== undefined).toBe(verdict === UNKNOWN);
  });

  test('a gap says when, and in which file, and a finding how long its stream went on', async () => {
    const report = await reportOnFiles({ a: [...before, conflict(), ...heartbeat(minutes(2), minutes(5))] });
    expect(report.coverage.gaps).toMatchObject([
      { from: timestamp(3000), to: timestamp(minutes(2)), source: { file: expect.stringMatching(/a$/) } },
    ]);
    expect(report.findings[0].logContinuedSeconds).toBeCloseTo(3, 1);
  });

  test.each([
    ['a library', {}, true],
    ['kubectl', kubectl, false],
  ])('a hole that only a slow retry could be in leaves an error by %s', async (_, client, warns) => {
    const a = [...heartbeat(-minutes(5), 30_000), conflict(0, client), ...heartbeat(minutes(2), minutes(5))];
    const [{ severity, caveats, settle }] = (await reportOnFiles({ a })).findings;
    expect([severity, /slow retry/.test(caveats), settle !== undefined]).toEqual(['error', warns, warns]);
  });

  test('a hole between the real error and the retries may hide that it was put right', async () => {
    const handler = [request(0, 'create', POD, 201), request(10, 'create', WEB, portOutOfRange(80))];
    const retries = times(3, (n) => request(minutes(n + 2), 'create', POD, alreadyExists));
    const a = [...heartbeat(-minutes(5), 30_000), ...handler, ...retries, ...heartbeat(90_000, minutes(9))];
    expect((await reportOnFiles({ a })).findings.at(-1)).toMatchObject({
      rule: 'retry-hits-own-object',
      outcome: 'unknown',
      title: 'Pod shop/runner seems to exist, but a create failed',
    });
  });

  test('the evidence carries the gap', async () => {
    const log = jsonLines([...before, conflict(), ...heartbeat(minutes(2), minutes(5))]);
    const again = await analyzeContent((await investigate(fileOf(log))).evidence());
    expect([verdicts(again), kindsOf(again)]).toEqual([[UNKNOWN], ['silence']]);
  });
});

describe('a query that left requests out', () => {
  const failures = times(30, (n) => request(n * 2000, 'get', 'pods/shop/gone', notFound, bob));
  const others = (verb, code) => times(30, (n) => request(n * 2000, verb, `pods/shop/p${n}`, code, bob));

  test.each([
    ['only failures', failures, 'failures-only'],
    ['failures and reads', others('get', 200), 'failures-only'],
    ['only creates', others('create', 201), 'verbs'],
  ])('%s', async (_, rest, kind) => {
    const report = await analyzeEvents([conflict(), ...rest]);
    expect([verdicts(report), kindsOf(report)]).toEqual([[UNKNOWN], [kind]]);
    expect(report.summary.errors).toBe(0);
    expect(report.findings[0].title).toMatch(/may not have been created/);
  });

  test.each([
    [
      'GKE',
      (event) => toGkeEntry(event),
      `gcloud logging read 'protoPayload.serviceName="k8s.io" resource.labels.cluster_name="production" timestamp>="2026-03-14T08:58:00Z" timestamp<="2026-03-14T09:03:00Z"' --project=example-project --format=json > audit.json`,
    ],
    [
      'EKS',
      (event) => (event.user.username === 'bob' ? { ...event, user: { username: 'eks:node-manager' } } : event),
      `aws logs filter-log-events --log-group-name /aws/eks/CLUSTER/cluster --log-stream-name-prefix kube-apiserver-audit --start-time ${EPOCH - minutes(2)} --end-time ${EPOCH + minutes(3)} --output json > audit.json`,
    ],
    ['an unknown platform', (event) => event, undefined],
  ])('on %s, it says what to export', async (_, convert, command) => {
    const [{ settle }] = (await analyzeEvents([conflict(), ...failures].map(convert))).findings;
    expect(settle.text).toMatch(/^Export every request, with no filter .* from 2026-03-14T08:58:00Z to/);
    expect(settle.command).toBe(command);
  });

  test("a cluster's name cannot change the command", async () => {
    const entries = [conflict(), ...failures].map((event) => toGkeEntry(event, { cluster: `x"' ; rm y` }));
    expect((await analyzeEvents(entries)).findings[0].settle.command).toContain('cluster_name="CLUSTER"');
  });
});

describe('reads are logged resource by resource', () => {
  const masked = [request(-50, 'create', WEB, 201, { ...bob, ...holding(30080) }), taken(0), later()];

  test.each([
    ['none of Services', [], 'possible'],
    ['a get of one', [request(9, 'get', 'services/a/b', 200, bob)], 'likely'],
    ['a watch of them', [request(9, 'watch', 'services/a/', 200, bob)], 'likely'],
  ])('%s', async (_, reads, confidence) => {
    const report = await analyzeEvents([...masked, ...reads]);
    expect(verdicts(report)).toEqual([`exists-masked-by-port ${confidence} exists`]);
    expect(report.findings[0].settle?.text).toEqual(reads[0] ? undefined : expect.stringContaining('get on services'));
  });
});

const received = (event) => {
  const { responseStatus: _, ...rest } = event;
  return { ...rest, stage: 'RequestReceived', stageTimestamp: event.requestReceivedTimestamp };
};
const bothStages = (event) => [received(event), event];

cases('a request with no answer', [
  ['may have landed', [...bothStages(conflict()), received(request(50, 'create', 'secrets/shop/', 201))], UNKNOWN],
  ['unless it is of another client', [conflict(), received(request(50, 'create', 'secrets/shop/', 201, bob))], LOST],
  ['or on another object', [conflict(), received(request(50, 'update', 'secrets/shop/other', 200))], LOST],
  ['or is answered after all', [conflict(), ...bothStages(request(50, 'create', 'secrets/shop/other', 201))], LOST],
]);

const account = { user: 'system:serviceaccount:shop:operator' };
const misread = (options, verb = 'get') => [conflict(0, options), request(10, verb, SECRET, notFound, options)];
const through = (pod, username) => (event) => ({
  ...event,
  user: { username: 'proxy', extra: { 'authentication.kubernetes.io/pod-name': [pod] } },
  impersonatedUser: { username },
});

cases('identity', [
  ['replicas may share an account', misread(account), 'conflict-misread-as-exists likely lost'],
  ['but not a pod', misread({ ...account, pod: 'a' }), 'conflict-misread-as-exists confirmed lost'],
  [
    'a patch of the missing object is no chance',
    misread(account, 'patch'),
    'conflict-misread-as-exists confirmed lost',
  ],
  [
    'one user through two proxies',
    misread().map((event, at) => through(`proxy-${at}`, 'dave')(event)),
    'conflict-misread-as-exists confirmed lost',
  ],
  ['two users through one proxy', misread().map((event, at) => through('proxy-0', `user-${at}`)(event)), LOST],
]);

test('an aggregated API logs a request twice, and it counts once, with its message', async () => {
  const inner = request(2, 'create', 'widgets.example.com/shop/w', quotaConflict);
  const passedOn = request(0, 'create', 'widgets.example.com/shop/', 409, { took: 9 });
  const report = await reportAbout([{ ...passedOn, auditID: inner.auditID }, inner]);
  expect(report.summary.refusedWrites).toBe(1);
  expect(report.coverage.messages).toBe(true);
  expect(report.findings).toMatchObject([{ count: 1, object: { name: 'w' } }]);
});

test('two refusals that share an audit ID, one with no message, stay two', async () => {
  const refused = (at, answer) => ({ ...request(at, 'create', SECRET, answer), auditID: 'same' });
  const { summary } = await reportAbout([refused(0, alreadyExists), refused(50, withoutMessage(alreadyExists))]);
  expect(summary.refusedWrites).toBe(2);
});

describe('no partial copy of a recording blames a client that the whole one clears', () => {
  const timeOf = ({ stageTimestamp }) => Date.parse(stageTimestamp) - EPOCH;
  const isRead = ({ verb }) => ['get', 'list', 'watch'].includes(verb);
  const blamed = ({ findings }) =>
    findings.filter(({ severity }) => severity === 'error').map(({ object }) => keyOf(object));
  /** Ten seconds of silence count, so a hole can hide a retry that comes later than that. */
  const retriedSlowly = (refusal, events) =>
    events.some(
      (event) =>
        event.responseStatus?.code === 201 &&
        keyOf(event.objectRef ?? {}) === keyOf(refusal.objectRef) &&
        timeOf(event) - timeOf(refusal) > 10_000,
    );

  test.each(FIXTURES.filter((name) => !name.includes('gke')))('%s', async (name) => {
    const events = fixtureEvents(name);
    const [start, end] = [Math.min, Math.max].map((pick) => pick(...events.map(timeOf)));
    // A fixture is a slice, so it gets back the rhythm of a server, and a second server that goes on.
    const [own, other] = [0, 1].map((shift) => heartbeat(start + shift - minutes(2), end + minutes(4)));
    const whole = { a: [...events, ...own], b: other };
    const refusals = events.filter(({ responseStatus, objectRef }) => responseStatus?.code > 404 && objectRef);
    const guilty = (await reportOnFiles(whole)).findings.map(({ object }) => keyOf(object));
    const slow = refusals.filter((one) => retriedSlowly(one, events)).map(({ objectRef }) => keyOf(objectRef));
    const moment = fc
      .tuple(fc.constantFrom(...(refusals[0] ? refusals : events).map(timeOf)), fc.integer({ min: -300, max: 1500 }))
      .map(([time, after]) => time + after);
    const keeping = (keep) => ({ a: whole.a.filter(keep), b: whole.b.filter(keep) });
    const resources = [...new Set(events.filter(isRead).map(({ objectRef }) => objectRef?.resource))];
    const copies = [
      moment.map((from) => keeping((event) => timeOf(event) <= from || timeOf(event) > from + minutes(1))),
      moment.map((from) => ({ ...whole, a: whole.a.filter((event) => timeOf(event) <= from) })),
      fc.constant(keeping(({ responseStatus }) => responseStatus?.code >= 400)),
      fc
        .constantFrom('none', ...resources)
        .map((resource) => keeping((event) => !isRead(event) || event.objectRef?.resource !== resource)),
    ];
    for (const [at, copy] of copies.entries()) {
      await fc.assert(
        fc.asyncProperty(copy, async (files) => {
          if (files.a.length === 0) return;
          const report = await reportOnFiles(files);
          const warned = report.findings.filter(({ object, settle }) => settle && slow.includes(keyOf(object)));
          const excused = [...guilty, ...warned.map(({ object }) => keyOf(object))];
          expect(blamed(report).filter((key) => !excused.includes(key))).toEqual([]);
        }),
        { seed: 9, numRuns: [3, 3, 1, 2][at], endOnFailure: true },
      );
    }
  });
});
