import { describe, expect, test } from 'vitest';
import { timeline } from '../src/index.ts';
import { fileOf, jsonLines, kubemortem } from './support/logs.js';
import {
  EPOCH,
  holding,
  later,
  notFound,
  portTaken,
  request,
  service,
  staleVersion,
  times,
} from './support/made-up.js';

const events = [
  request(0, 'get', 'configmaps/shop/settings', notFound),
  request(10, 'create', 'configmaps/shop/settings', 201),
  request(20, 'delete', 'configmaps/shop/settings', { status: 'Success', code: 200 }),
  request(25, 'get', 'configmaps/shop/settings', notFound),
  { ...request(30, 'get', 'secrets/shop/settings', 200), auditID: 'abcdef' },
  request(40, 'update', 'leases.coordination.k8s.io/shop/lock', staleVersion),
  request(50, 'update', 'leases.coordination.k8s.io/shop/lock', 200),
  request(60, 'create', 'namespaces//shop', 201),
  request(100, 'create', 'services/a/first', 201, holding(30080)),
  request(200, 'create', 'services/b/second', portTaken(30080), { user: 'bob', request: service(30080) }),
  request(300, 'patch', 'services/a/first', 200, holding(30081)),
  later(),
];
const path = fileOf(jsonLines(events));
const stepsOf = async (subject, options) =>
  (await timeline(path, subject, options)).histories.flatMap(({ steps }) =>
    steps.map(({ verb, code }) => `${verb} ${code}`),
  );

test.each([
  [{ object: 'cm/shop/settings' }, 'get 404', 'create 201', 'delete 200', 'get 404'],
  [{ object: 'Secret/shop/settings' }, 'get 200'],
  [{ object: 'lease.coordination.k8s.io/shop/lock' }, 'update 409', 'update 200'],
  [{ object: 'namespace/shop' }, 'create 201'],
  [{ auditID: events[1].auditID }, 'get 404', 'create 201', 'delete 200', 'get 404'],
  [{ port: 30080 }, 'create 201', 'create 422', 'patch 200'],
  [{ port: 30080, user: ['bob'] }, 'create 422'],
  [{ auditID: 'abc' }, 'get 200'],
  [{ object: 'svc/*/*' }, 'create 201', 'patch 200', 'create 422'],
  [{ object: '*/shop/lo*' }, 'update 409', 'update 200'],
  [{ user: ['bob'] }, 'create 422'],
  [{ namespace: ['a', 'b'] }, 'create 201', 'create 422', 'patch 200'],
  [{ user: ['alice'], namespace: ['!shop'] }, 'create 201', 'patch 200'],
])('%j', async (subject, ...steps) => expect(await stepsOf(subject)).toEqual(steps));

test('a time range narrows any subject', async () => {
  const range = { since: new Date(EPOCH + 10), until: new Date(EPOCH + 20) };
  for (const subject of [{ object: 'cm/shop/settings' }, { namespace: ['shop'] }])
    expect(await stepsOf(subject, range)).toEqual(['create 201', 'delete 200']);
  expect((await timeline(path, { user: ['bob'] }, range)).subject).toBe('user bob in that time');
});

test('under redaction a user is found by name or by alias, and is not named', async () => {
  const keyed = { redact: true, redactKey: 'k' };
  const found = await timeline(path, { user: ['bob'] }, keyed);
  expect(JSON.stringify(found)).not.toContain('bob');
  expect(found.findings).toHaveLength(1);
  const byAlias = { user: [found.histories[0].steps[0].client.user] };
  expect(await stepsOf(byAlias, keyed)).toEqual(['create 422']);
  await expect(timeline(path, byAlias, { redact: true })).rejects.toThrow('each run has aliases of its own');
});

test('a user that the log lacks is warned of', () => {
  expect(kubemortem(['timeline', path, '--user', 'alicia']).stderr).toContain('Did you mean alice?');
});

const on = (at, verb, answer, options) => request(at, verb, 'configmaps/shop/settings', answer, options);
const loop = (count, ...steps) =>
  times(count, (n) => steps.map(([verb, answer], at) => on(n * 100 + at * 10, verb, answer))).flat();

test.each([
  ['a loop', loop(50, ['get', 200], ['update', staleVersion]), 'get 200 x50', 'update 409 x50'],
  ['a renewal', loop(50, ['get', 200], ['update', 200]), 'get 200', 'update 200 x50', 'get 200 x49'],
  [
    'a recovery',
    loop(2, ['update', 200], ['update', staleVersion]),
    'update 200',
    'update 409',
    'update 200',
    'update 409',
  ],
  [
    'a create and a delete',
    loop(2, ['create', 201], ['delete', 200]),
    'create 201',
    'delete 200',
    'create 201',
    'delete 200',
  ],
  ['two clients', [on(0, 'get', 200), on(9, 'get', 200, { user: 'bob' })], 'get 200', 'get 200'],
  ['a long pause', [on(0, 'get', 200), on(100_000, 'get', 200)], 'get 200', 'get 200'],
])('repeats fold where no order is lost: %s', async (_, events, ...lines) => {
  const { histories } = await timeline(fileOf(jsonLines(events)), { namespace: ['shop'] }, { foldRepeats: true });
  const shown = histories[0].steps.map(
    ({ verb, code, repeats }) => `${verb} ${code}${repeats ? ` x${repeats.count}` : ''}`,
  );
  expect(shown).toEqual(lines);
});

test('the text folds repeats unless asked for all, and JSON lists each request', () => {
  const command = ['timeline', fileOf(jsonLines(loop(9, ['get', 200]))), '-n', 'shop'];
  const linesOf = (...flags) => kubemortem([...command, ...flags]).stdout.match(/ get /g).length;
  expect([linesOf(), linesOf('--all')]).toEqual([1, 9]);
  expect(JSON.parse(kubemortem([...command, '-o', 'json']).stdout).histories[0].steps).toHaveLength(9);
});

describe('the fields that each write changed', () => {
  const write = (at, target, version, content, user) =>
    request(at, 'patch', target, 200, { user, response: { metadata: { resourceVersion: version }, ...content } });
  const log = fileOf(
    jsonLines([
      write(0, 'deployments.apps/shop/web', '1', { spec: { replicas: 1, image: 'web:1' } }),
      write(10, 'deployments.apps/shop/web', '2', { spec: { replicas: 3, image: 'web:1' } }, 'bob'),
      request(15, 'update', 'deployments.apps/shop/web', staleVersion),
      write(20, 'deployments.apps/shop/web', '3', { spec: { replicas: 3, image: 'web:2' } }),
      write(30, 'secrets/shop/login', '4', { data: { password: 'hunter1' } }),
      write(40, 'secrets/shop/login', '5', { data: { password: 'hunter2' } }),
    ]),
  );
  const changesOf = async (subject, options) =>
    (await timeline(log, subject, options)).histories
      .flatMap(({ steps }) => steps.flatMap(({ changes = [] }) => changes))
      .map(({ path, from, to }) => `${path} ${from} ${to}`);

  test('are numbers or letters', async () => {
    expect(await changesOf({ object: 'deploy/shop/web' })).toEqual(['spec.replicas 1 3', 'spec.image A B']);
  });

  test("are only a user's own, and never a Secret's values", async () => {
    expect(await changesOf({ user: ['alice'] }, { showValues: true })).toEqual([
      'spec.image "web:1" "web:2"',
      'data.password A B',
    ]);
  });
});

test('states follow the requests', async () => {
  const statesOf = async (subject) => (await timeline(path, subject)).histories[0].states.map(({ state }) => state);
  expect(await statesOf({ object: 'cm/shop/settings' })).toEqual(['absent', 'exists', 'absent']);
  expect(await statesOf({ port: 30080 })).toEqual(['held', 'free']);
});

test('the command shows the findings on its subject, and exits 0', () => {
  const { status, stdout } = kubemortem(['timeline', path, '--port', '30080']);
  expect(status).toBe(0);
  expect(stdout).toMatch(/a\/first: takes 30080[\s\S]*a\/first: gives up 30080[\s\S]*error\[port-collision\]/);
});

test('an object under the wrong resource or namespace is pointed out', () => {
  expect(kubemortem(['timeline', path, '--object', 'shop/settings']).stdout).toContain(
    'Of that name, it has configmaps/shop/settings, secrets/shop/settings and',
  );
});

test.each([
  ['--object', 'secret/shop/nothing'],
  ['--audit-id', 'nothing'],
  ['--port', '31999'],
])('what the log never mentions is said to be so: %s', (...flags) => {
  expect(kubemortem(['timeline', path, ...flags]).stdout).toMatch(new RegExp(`^The log never mentions .*${flags[1]}`));
});
