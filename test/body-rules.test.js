// The rules that need no refusal, at the edges that the recorded stories do not reach.
import { describe, expect, test } from 'vitest';
import { investigate, render } from '../src/index.ts';
import {
  analyzeContent,
  analyzeEvents,
  fileOf,
  fixtureEvents,
  jsonLines,
  verdicts,
  withoutSources,
} from './support/logs.js';
import {
  alreadyExists,
  CONTROLLER,
  laterWrite,
  notFound,
  refusal,
  request,
  staleVersion,
  times,
} from './support/made-up.js';
import { readRecords } from './support/oracle.js';
import { APP, bob, cases, kubectl, POD, reportAbout, SECRET } from './support/rule-cases.js';

const object = (version, spec, metadata) => ({
  kind: 'Thing',
  metadata: { name: 'app', resourceVersion: String(version), ...metadata },
  spec,
});
const created = (spec, target = APP) =>
  request(-5000, 'create', target, 201, { request: object('', spec), response: object(1, spec) });

/** Each step is who patches, and the spec that results. */
const patches = (steps, { every = 1000, target = APP } = {}) =>
  steps.map(([who, spec], at) =>
    request(at * every, 'patch', target, 200, { ...who, request: { spec }, response: object(at + 2, spec) }),
  );
const alice = {};
const rounds = (count, changed, restored, other = bob) =>
  times(count, (at) => [
    [other, changed(at)],
    [alice, restored],
  ]).flat();
const fight = (count, options, other) => [
  created({ size: 1 }, options?.target),
  ...patches(
    rounds(count, () => ({ size: 5 }), { size: 1 }, other),
    options,
  ),
];
const byHand = { ...kubectl, user: 'bob', query: '?fieldManager=kubectl-patch' };
const applying = { ...kubectl, user: 'bob', query: '?fieldManager=kubectl-client-side-apply' };
const helm = { agent: 'Helm/3.19.0' };
const releases = (...names) =>
  times(8, (at) => {
    const annotations = { 'meta.helm.sh/release-name': names[at % 2] };
    const response = object(at + 2, { size: at % 2 }, { annotations });
    return request(at * 1000, 'patch', APP, 200, { ...helm, user: at % 4 ? 'bob' : 'alice', response });
  });
const FIGHT = 'write-fight confirmed lost';
const deleted = { status: 'Success', code: 200 };
const remade = (count, contentOf, deleter = bob) =>
  times(count, (at) => [
    request(at * 2000, 'delete', POD, deleted, deleter),
    request(at * 2000 + 100, 'create', POD, 201, contentOf(at)),
  ]).flat();
const sending = (spec) => ({ request: { metadata: { name: 'runner' }, spec } });

cases('write-fight', [
  ['three rounds', fight(3), FIGHT],
  ['two', fight(2)],
  ['rounds that are minutes apart', fight(3, { every: 100_000 })],
  ['one client that changes its mind', fight(3, {}, alice)],
  ["against Kubernetes' own controller", fight(3, {}, CONTROLLER), FIGHT],
  [
    'an autoscaler whose numbers vary',
    [created({ replicas: 1 }), ...patches(rounds(3, (at) => ({ replicas: at + 2 }), { replicas: 1 }))],
    FIGHT,
  ],
  [
    'a queue with new work each time',
    [created({ job: 0 }), ...patches(rounds(3, (at) => ({ job: at + 1 }), { job: 0 }))],
  ],
  [
    'a field whose name has "lock" in it',
    [created({ cidrBlock: 'a' }), ...patches(rounds(3, () => ({ cidrBlock: 'b' }), { cidrBlock: 'a' }))],
    FIGHT,
  ],
  [
    'a lock that changes hands, with a new term each time',
    [
      created({ owner: 'a' }),
      ...patches(times(6, (term) => (term % 2 ? [alice, { owner: 'a', term }] : [bob, { owner: 'b', term }]))),
    ],
  ],
  ['one side works by hand', fight(3, {}, byHand)],
  ['one side applies a manifest', fight(3, {}, applying), FIGHT],
  [
    'kubectl, whose command the log does not show',
    fight(3, {}, { ...applying, query: '?fieldManager=ci' }).map((event) => ({ ...event, requestObject: undefined })),
    'write-fight possible lost',
  ],
  ['one Helm release, whoever runs it', releases('web', 'web')],
  ['two releases', releases('web', 'shop'), FIGHT],
  [
    'rounds in two lives',
    [
      ...fight(2),
      request(5000, 'delete', APP, 200),
      ...[request(6000, 'create', APP, 201, { response: object(10, { size: 1 }) })],
      ...[5, 1].map((size, at) =>
        request(7000 + at, 'patch', APP, 200, { ...(at ? alice : bob), response: object(11 + at, { size }) }),
      ),
    ],
  ],
  [
    'a flag that one sets and the other clears may be a request',
    [created({ sync: false }), ...patches(rounds(3, () => ({ sync: true }), { sync: false }))],
    'write-fight possible lost',
  ],
  ['in a namespace that is being deleted', [request(-6000, 'delete', 'namespaces//shop', 200, bob), ...fight(3)]],
  ['the same object, deleted and made again', remade(3, () => sending({ job: 1 })), FIGHT],
  ['new work under one name', remade(3, (at) => sending({ job: at }))],
  ['with no bodies, it may be either', remade(3, () => ({})), 'write-fight possible lost'],
  [
    'a deploy tool may be making a later push',
    remade(3, () => ({ ...sending({ job: 1 }), ...applying, user: 'ci' })),
    'write-fight possible lost',
  ],
  ['a person deletes it', remade(3, () => sending({ job: 1 }), byHand)],
  ['it is deleted when it has finished', remade(3, () => sending({ job: 1 }), CONTROLLER)],
  [
    'the garbage collector deletes it',
    remade(3, () => sending({ job: 1 }), {
      ...CONTROLLER,
      user: 'system:serviceaccount:kube-system:generic-garbage-collector',
    }),
    FIGHT,
  ],
  ['a client that cleans up after itself', remade(3, () => sending({ job: 1 }), alice)],
]);

test('a fight of three rounds, a day apart, says so', async () => {
  const daily = times(6, (at) => {
    const [who, spec] = at % 2 ? [alice, { size: 1 }] : [bob, { size: 5 }];
    const time = Math.floor(at / 2) * 86_400_000 + (at % 2) * 1000;
    return request(time, 'patch', APP, 200, { ...who, request: { spec }, response: object(at + 2, spec) });
  });
  const { findings } = await analyzeEvents([created({ size: 1 }), ...daily]);
  expect(findings[0].explanation).toContain('3 rounds in 48 h, about 24 h apart');
});

test.each([
  ['version', { agent: 'operator/1.0' }, { agent: 'operator/2.0' }, 'alice (operator/1.0) and alice (operator/2.0)'],
  ['pod', { pod: 'old' }, { pod: 'new' }, 'alice (pod old) and alice (pod new)'],
])('two fighters that differ only by %s are named apart', async (_, one, other, names) => {
  const turns = times(6, (at) => (at % 2 ? [other, { size: 1 }] : [one, { size: 5 }]));
  const report = await reportAbout([created({ size: 1 }), ...patches(turns)]);
  expect(report.incidents[0].because).toContain(names);
  const proof = (await render(report, 'junit')).split('\n').filter((line) => /^\d\d:.*: patch/.test(line));
  expect([...new Set(proof.map((line) => /^\S+ (.*?):/.exec(line)[1]))].join(' and ')).toBe(names);
});

const read = (at, who) => request(at, 'get', APP, 200, who);
const theirChange = request(100, 'patch', APP, 200, {
  ...bob,
  request: { spec: { size: 5 } },
  response: object(2, { size: 5, image: 'a' }, { generation: 2 }),
});
const old = { size: 1, image: 'b' };
const put = (at, version, answer = 200, metadata = { uid: 'u' }, { spec = old, ...who } = {}) =>
  request(at, 'update', APP, answer, {
    ...who,
    version,
    request: object(version ?? '', spec, metadata),
    ...(answer === 200 && { response: object(3, spec, { generation: 3 }) }),
  });
const base = created({ size: 1, image: 'a' });
const finalized = (at, version, finalizers, who) =>
  request(at, 'patch', APP, 200, {
    ...who,
    request: { metadata: { finalizers } },
    response: object(version, {}, { finalizers }),
  });

/** bob patches `theirs` over `before` at 100 ms, and another patch then leaves `ours`. */
const patchedOver = (before, theirs, ours, { body = { spec: ours }, at = 200, ...who } = {}) => [
  created(before),
  request(100, 'patch', APP, 200, { ...bob, request: { spec: theirs }, response: object(2, theirs) }),
  request(at, 'patch', APP, 200, { ...who, request: body, response: object(3, ours) }),
];
const person = { ...byHand, user: 'ann' };
const lists = [{ hosts: ['a'] }, { hosts: ['a', 'b'] }, { hosts: ['a', 'c'] }];
const subtree = [{ image: 'a' }, { image: 'a', env: 'x' }, { image: 'b' }];
const replaceSpec = { op: 'replace', path: '/spec', value: { image: 'b' } };
const manifest = (metadata) => ({
  annotations: { 'kubectl.kubernetes.io/last-applied-configuration': JSON.stringify({ metadata }) },
});
const LIKELY = 'lost-update likely lost';

cases('lost-update', [
  [
    'a read 60 s before the change',
    [request(-70_000, 'create', APP, 201, { response: base.responseObject }), read(-59_900), theirChange, put(200)],
    LIKELY,
  ],
  [
    'a read longer before',
    [request(-70_000, 'create', APP, 201, { response: base.responseObject }), read(-60_000), theirChange, put(200)],
  ],
  ['a manifest that was never fetched', [base, read(0), theirChange, put(200, undefined, 200, {})]],
  [
    'an old generation, minutes later',
    [base, theirChange, put(400_000, '2', 200, { generation: 1 })],
    'lost-update confirmed lost',
  ],
  [
    'a backup that only reverts',
    [base, theirChange, put(200, '2', 200, { generation: 1 }, { spec: { size: 1, image: 'a' } })],
    'lost-update possible lost',
  ],
  [
    'the get of "kubectl replace" is no read',
    [base, read(0, person), theirChange, read(180, person), put(200, '2', 200, { uid: 'u', ...manifest({}) }, person)],
    LIKELY,
  ],
  [
    'but it sends none for a file with a version',
    [
      base,
      read(0, person),
      theirChange,
      read(180, person),
      put(200, '2', 200, { uid: 'u', ...manifest({ resourceVersion: '2' }) }, person),
    ],
  ],
  [
    'and without the annotation it may be either',
    [base, read(0, person), theirChange, read(180, person), put(200, '2', 200, { uid: 'u' }, person)],
    'lost-update possible lost',
  ],
  [
    'the refused content, forced in by a delete and a create',
    [
      base,
      theirChange,
      put(150, '1', staleVersion),
      request(300, 'delete', APP, deleted),
      request(400, 'create', APP, 201, { request: object('', old), response: object(9, old) }),
    ],
    'lost-update confirmed lost',
  ],
  [
    'an apply of a fetched copy',
    [
      read(0, { ...applying, user: 'ann' }),
      read(150, { ...applying, user: 'ann' }),
      ...patchedOver({ size: 1, image: 'a' }, { size: 5, image: 'a' }, old, {
        ...applying,
        user: 'ann',
        body: { spec: old, metadata: manifest({ uid: 'u' }) },
      }),
    ],
    LIKELY,
  ],
  [
    'an apply of a manifest',
    [
      read(0, { ...applying, user: 'ann' }),
      read(150, { ...applying, user: 'ann' }),
      ...patchedOver({ size: 1, image: 'a' }, { size: 5, image: 'a' }, old, {
        ...applying,
        user: 'ann',
        body: { spec: old, metadata: manifest({}) },
      }),
    ],
  ],
  [
    'a list that kubectl patches from an old read',
    [read(0, person), read(150, person), ...patchedOver(...lists, person)],
    LIKELY,
  ],
  ['or from a fresh one', [read(0, person), read(120, person), read(150, person), ...patchedOver(...lists, person)]],
  [
    'a text that two add to',
    [read(0), ...patchedOver({ users: 'root' }, { users: 'root,bob' }, { users: 'root,ann' })],
    LIKELY,
  ],
  ['a text that each sets', [read(0), ...patchedOver({ note: 'build 1' }, { note: 'build 2' }, { note: 'build 3' })]],
  [
    'but not in an editor',
    [
      read(0, person),
      ...patchedOver({ note: 'a' }, { note: 'b' }, { note: 'c' }, { ...person, query: '?fieldManager=kubectl-edit' }),
    ],
    LIKELY,
  ],
  ['a subtree from a saved plan', [read(0), ...patchedOver(...subtree, { body: [replaceSpec], at: 400_000 })], LIKELY],
  [
    'with a test',
    [read(0), ...patchedOver(...subtree, { body: [{ op: 'test', path: '/spec/image', value: 'a' }, replaceSpec] })],
  ],
  [
    'a field that the patch removes by name',
    [read(0), ...patchedOver(...subtree, { body: { spec: { image: 'b', env: null } } })],
  ],
  [
    'a finalizer that its owner had removed is put back',
    [created({}), finalized(-900, 2, ['x/a', 'x/b'], bob), finalized(0, 3, ['x/b'], bob), finalized(50, 4, ['x/a'])],
    LIKELY,
  ],
  ['no version, and a read from before', [base, read(0), theirChange, put(200)], 'lost-update likely lost'],
  ['a read since makes it a revert', [base, read(0), theirChange, read(150), put(200)]],
  ['with no read, the copy has no age', [base, theirChange, put(200)]],
  [
    'the same content after a Conflict',
    [base, theirChange, put(150, '1', staleVersion), put(200, '2')],
    'lost-update confirmed lost',
  ],
  [
    'a new version on an old generation',
    [base, theirChange, put(200, '2', 200, { generation: 1 })],
    'lost-update confirmed lost',
  ],
  ['a new version on the newest', [base, theirChange, put(200, '2', 200, { generation: 2 })]],
  [
    'the change is made again',
    [
      ...[base, read(0), theirChange, put(200)],
      request(900, 'patch', APP, 200, {
        ...bob,
        request: { spec: { size: 5 } },
        response: object(4, { ...old, size: 5 }),
      }),
    ],
    'lost-update likely recovered',
  ],
  [
    'a list replaced from an old one',
    [created({}), finalized(0, 2, ['x/a'], bob), finalized(50, 3, ['x/b'])],
    'lost-update likely lost',
  ],
  ['a list that is added to', [created({}), finalized(0, 2, ['x/a'], bob), finalized(50, 3, ['x/a', 'x/b'])]],
  ['a list that is emptied', [created({}), finalized(0, 2, ['x/a'], bob), finalized(50, 3, [])]],
]);

const dying = { deletionTimestamp: '2026-03-14T09:00:00Z', finalizers: ['x/a'] };
const deletion = (who = bob) => request(0, 'delete', APP, 200, { ...who, response: object(2, { size: 1 }, dying) });
const onDying = (body, who = applying, spec = { size: 2 }) =>
  request(100, 'patch', APP, 200, { ...who, request: body, response: object(3, spec, { ...dying, ...body.metadata }) });
const letGo = (who = { user: 'finalizer' }) =>
  request(900, 'patch', APP, 200, {
    ...who,
    request: { metadata: { finalizers: null } },
    response: object(4, { size: 2 }, { ...dying, finalizers: undefined }),
  });
const resize = { spec: { size: 2 } };
const label = { metadata: { labels: { a: 'b' } } };
const made = created({ size: 1 });

cases('write-to-terminating', [
  [
    'a change, and then it is gone',
    [made, deletion(), onDying(resize), letGo()],
    'write-to-terminating confirmed lost',
  ],
  [
    'by a client that may have noticed',
    [made, deletion(), onDying(resize, alice), letGo()],
    'write-to-terminating likely lost',
  ],
  ['it is still there', [made, deletion(), onDying(resize)]],
  ['it is made again', [made, deletion(), onDying(resize), letGo(), request(2000, 'create', APP, 201, kubectl)]],
  ["only a controller's label", [made, deletion(), onDying(label, alice, { size: 1 }), letGo()]],
  [
    "a manifest's label",
    [made, deletion(), onDying(label, applying, { size: 1 }), letGo()],
    'write-to-terminating confirmed lost',
  ],
  ['a change by hand', [made, deletion(), onDying(resize, byHand), letGo()]],
  ["by the finalizer's holder", [made, deletion(), onDying(resize, alice), letGo(alice)]],
  ['its owner had gone', [made, deletion(CONTROLLER), onDying(resize), letGo()]],
]);

const timedOut = refusal(504, 'Timeout', 'Timeout: request did not complete within requested timeout');
const tries = (count) => times(count, (at) => request((at + 1) * 1000, 'create', SECRET, alreadyExists));
const timeout = request(0, 'create', SECRET, timedOut);

cases('timeout-then-exists', [
  ['retries that never read', [timeout, ...tries(3)], 'timeout-then-exists likely exists'],
  ['one may be taken for success', [timeout, ...tries(1)]],
  ['a read afterwards', [timeout, ...tries(3), request(3100, 'get', SECRET, 200)]],
  ['it was there before', [request(-900, 'get', SECRET, 200, bob), timeout, ...tries(3)]],
  ["the timeout was another client's", [request(0, 'create', SECRET, timedOut, bob), ...tries(3)]],
  ['it did not land', [timeout, request(500, 'get', SECRET, notFound), request(600, 'create', SECRET, 201)]],
]);

const generate = (at, suffix, { spec = {}, who = alice, answer = 201 } = {}) => {
  const metadata = { generateName: 'job-', ownerReferences: [{ name: 'app', uid: 'u' }] };
  const response = answer === 201 && { metadata: { ...metadata, name: `job-${suffix}`, resourceVersion: '1' }, spec };
  return request(at, 'create', 'pods/shop/', answer, { ...who, request: { metadata, spec }, response });
};
const remove = (at, suffix, options) => request(at, 'delete', `pods/shop/job-${suffix}`, 200, options);
const twins = [generate(0, 'aaaaa'), generate(40, 'bbbbb')];
const SURPLUS = 'duplicate-create likely recovered';

cases('duplicate-create', [
  ['one of two is deleted at once', [...twins, remove(300, 'bbbbb')], SURPLUS],
  ['the first had timed out', [generate(0, '', { answer: timedOut }), twins[1], remove(300, 'zzzzz')], SURPLUS],
  ['both stay', twins],
  ['both go', [...twins, remove(300, 'bbbbb'), remove(310, 'aaaaa')]],
  ['it goes much later', [...twins, remove(60_000, 'bbbbb')]],
  ['someone else deletes it', [...twins, remove(300, 'bbbbb', bob)]],
  ['they differ', [twins[0], generate(40, 'bbbbb', { spec: { shard: 2 } }), remove(300, 'bbbbb')]],
  ['the owner was scaled down', [...twins, request(200, 'patch', APP, 200, bob), remove(300, 'bbbbb')]],
  ['it had finished', [...twins, remove(300, 'bbbbb', { response: { metadata: {}, status: { phase: 'Succeeded' } } })]],
]);

test('of three copies, each surplus says that there were three', async () => {
  const { findings } = await reportAbout([...twins, generate(80, 'ccccc'), remove(300, 'bbbbb'), remove(310, 'ccccc')]);
  expect(findings.map(({ explanation }) => explanation)).toEqual(
    times(2, () => expect.stringMatching(/create 3 times in 8\d ms.*left another/)),
  );
});

describe('values', () => {
  const over = (a, b, target) => [
    created({ key: a }, target),
    ...patches(
      rounds(3, () => ({ key: b }), { key: a }),
      { target },
    ),
  ];
  const shown = async (events, options) =>
    (await reportAbout(events, options)).findings[0].fields.map(({ path, values }) => [
      path,
      ...values.slice(0, 3).map(({ client, value }) => `${client.user} ${value}`),
    ]);

  test.each([
    ['a number', over(1, 5), {}, '5', '1'],
    ['a string', over('one', 'five'), {}, 'A', 'B'],
    ['a string, when asked for', over('one', 'five'), { showValues: true }, '"five"', '"one"'],
    ["a Secret's number, even then", over(1, 5, SECRET), { showValues: true }, 'A', 'B'],
  ])('%s', async (_, events, options, theirs, ours) => {
    expect(await shown(events, options)).toEqual([['spec.key', `bob ${theirs}`, `alice ${ours}`, `bob ${theirs}`]]);
  });

  test('the evidence is the same whatever they are, so it holds no hash of one', async () => {
    const evidenceFor = async (...values) => {
      const events = [...over(...values), ...remade(3, () => sending({ key: values[0] }))];
      const file = fileOf(jsonLines(events.map((event, at) => ({ ...event, auditID: `id-${at}` }))));
      const { report, evidence } = await investigate(file, { showValues: true });
      expect(report.findings).toHaveLength(2);
      return evidence().replaceAll(file, '');
    };
    expect(await evidenceFor('one', 'two')).toBe(await evidenceFor('red', 'tan'));
  });
});

test('a log with no bodies says what it cannot show, and which policy would', async () => {
  const { coverage, summary } = await analyzeEvents([request(0, 'patch', APP, 200), laterWrite()]);
  expect(coverage.notes).toContainEqual(
    expect.objectContaining({
      id: 'no-object-bodies',
      blind: true,
      policy: expect.stringContaining('RequestResponse'),
    }),
  );
  expect(summary.verdict).toMatch(/lacks the bodies of updates, so it cannot rule them out/);
});

test.each(['write-fight', 'lost-update', 'duplicate-create'])(
  'the order of keys changes no finding of %s',
  async (name) => {
    const reversed = (value, at) =>
      Array.isArray(value)
        ? value.map((item) => reversed(item, at))
        : value?.constructor === Object
          ? Object.fromEntries(
              Object.entries(value)
                .map(([key, inner]) => [key, reversed(inner, at)])
                [at % 2 ? 'toReversed' : 'slice'](),
            )
          : value;
    const events = fixtureEvents(name);
    const [plain, mixed] = await Promise.all(
      [events, events.map(reversed)].map(async (log) => withoutSources((await analyzeEvents(log)).findings)),
    );
    expect(plain).not.toEqual([]);
    expect(mixed).toEqual(plain);
  },
);

test('a fight among many reads is in the evidence', async () => {
  const polls = times(400, (at) => request(at * 10, 'get', APP, 200, { user: 'poller' }));
  const { evidence } = await investigate(fileOf(jsonLines([...fight(3), ...polls])));
  expect(verdicts(await analyzeContent(evidence()))).toEqual([FIGHT]);
});

test.each([
  ['a manifest and a scaler', applying, /out of the manifest/],
  ['two scalers', bob, /Let one scaler manage it/],
])('the advice for replicas fits %s', async (_, other, says) => {
  const events = [created({ replicas: 1 }), ...patches(rounds(3, () => ({ replicas: 2 }), { replicas: 1 }, other))];
  expect((await reportAbout(events)).findings[0].advice.fix).toMatch(says);
});

test.each([
  ['its manager', { query: '?fieldManager=kubectl-edit' }, 'edit'],
  ['naming none, as cordon does', { request: { spec: {} } }, 'other'],
  ['the annotation, on an old kubectl', { agent: 'kubectl/v1.17.5', request: { metadata: manifest({}) } }, 'apply'],
  ['an object that was never applied', { agent: 'kubectl/v1.17.5', request: {}, response: object(2, {}) }, 'other'],
  ['nothing', { agent: 'kubectl/v1.17.5', request: {}, response: object(2, {}, manifest({})) }, undefined],
  [
    'the manager that wrote last',
    {
      query: '?fieldManager=ci',
      request: {},
      response: object(
        2,
        {},
        {
          managedFields: ['kubectl-patch', 'kubectl-client-side-apply'].map((manager, at) => ({
            manager,
            time: `0${at}`,
          })),
        },
      ),
    },
    'apply',
  ],
])("kubectl's command is told by %s", async (_, options, command) => {
  const { records } = await readRecords(fileOf(jsonLines([request(0, 'patch', APP, 200, { ...kubectl, ...options })])));
  expect(records[0].event.command).toBe(command);
});
