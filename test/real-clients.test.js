// What real programs do around a refusal, in made-up logs that vary one thing at a time.
import { describe, expect, test } from 'vitest';
import { isKubernetesComponent } from '../src/audit/components.ts';
import { programOf, stopsOnError } from '../src/audit/programs.ts';
import { keyOf, verdicts } from './support/logs.js';
import {
  alreadyExists,
  holding,
  notFound,
  portOutOfRange,
  portTaken,
  quotaConflict,
  refusal,
  request,
  service,
  times,
  withoutMessage,
} from './support/made-up.js';
import { bob, cases, conflict, kubectl, OTHER, POD, reportAbout, SECRET, taken, WEB } from './support/rule-cases.js';

const GO = '(linux/amd64) kubernetes/$Format';
const tofu = { agent: 'HashiCorp/1.0 Terraform/1.11.5' };
const helm = (version) => ({ agent: `Helm/${version}` });
const APPLY = '?fieldManager=m&force=false';
const deleted = { status: 'Success', code: 200 };
const findingOn = async (events) => (await reportAbout(events)).findings[0];
const relatedAs = (role, { related }) => related.filter((one) => one.role === role).map(({ object }) => keyOf(object));

test.each([
  [`kubectl/v1.34.3 ${GO}`, 'kubectl', true],
  [`kubectl.1.31/v1.31.9 ${GO}`, 'kubectl', true],
  [`oc/4.17.0 ${GO}`, 'kubectl', true],
  [`ocs-operator/v0.0.0 ${GO}`, 'client-go', false],
  [`kubectl-argo-rollouts/v0.0.0 ${GO}`, 'client-go', false],
  [`helm-controller/v0.0.0 ${GO}`, 'flux', false],
  ['Helm/3.19.0', 'helm', true],
  [tofu.agent, 'terraform', true],
  [`terraform-provider-kubernetes_v2.38.0_x5/v0.0.0 ${GO}`, 'terraform', true],
  [`terraform-operator/v0.0.0 ${GO}`, 'client-go', false],
  ['OpenAPI-Generator/31.0.0/python', 'python', false],
  ['octant', undefined, false],
])('%s is %s', (userAgent, program, stops) => {
  const client = { user: 'alice', userAgent };
  expect([programOf(client), stopsOnError(client)]).toEqual([program, stops]);
});

test.each([
  ['system:serviceaccount:kube-system:job-controller', `k3s/v1.34.3+k3s1 ${GO}`, true],
  ['system:k3s-supervisor', 'deploy@node-1/v1.34.3+k3s1 (linux/amd64) k3s/48ffa7b6', true],
  ['system:serviceaccount:openshift-infra:build-controller', `openshift-controller-manager/v0.0.0 ${GO}`, true],
  ['system:serviceaccount:openshift-logging:operator', `openshift-controller-manager/v0.0.0 ${GO}`, false],
  ['alice', `k3s/v1.34.3+k3s1 ${GO}`, false],
])('whether %s, as %s, is the platform itself', (user, userAgent, expected) => {
  expect(isKubernetesComponent({ user, userAgent })).toBe(expected);
});

const holder = request(-9000, 'create', OTHER, 201, { ...bob, ...holding(30080) });
const forced = (bodies, port) => [
  request(-5000, 'create', WEB, 201, { ...kubectl, ...(bodies && holding(30001)) }),
  request(-30, 'patch', WEB, portTaken(30080), kubectl),
  request(-20, 'delete', WEB, deleted, kubectl),
  request(-10, 'get', WEB, notFound, kubectl),
  request(0, 'create', WEB, portTaken(30080), kubectl),
  request(20, 'create', WEB, 201, { ...kubectl, ...(bodies && holding(port)) }),
];

cases('a write lands only if what it asked for is there', [
  [
    'kubectl apply --force puts the old Service back',
    [holder, ...forced(true, 30001)],
    'port-collision confirmed lost',
  ],
  ['with another port, it was corrected', [holder, ...forced(true, 30002)]],
  [
    'a refused patch and then a refused create',
    [
      holder,
      request(-5000, 'create', WEB, 201, holding(30001)),
      request(-30, 'patch', WEB, portTaken(30080), { request: service(30080) }),
      taken(0),
    ],
    'port-collision likely lost',
  ],
]);

test('with no bodies, a rollback is told from a success by a tool that cannot choose a port', async () => {
  expect(await findingOn([holder, ...forced(false)])).toMatchObject({ rule: 'port-collision', outcome: 'lost' });
});

test('an apply of an object that never existed was not created', async () => {
  const { title } = await findingOn([request(0, 'patch', SECRET, quotaConflict, { query: APPLY })]);
  expect(title).toBe('Secret shop/token was not created');
});

describe('the client that carried on', () => {
  const mounting = (secretName, more) => ({ request: { spec: { volumes: [{ secret: { secretName, ...more } }] } } });
  const owned = (uid) => ({ request: { metadata: { ownerReferences: [{ uid }] } } });

  test.each([
    ['nothing follows', [conflict()], 'stopped', []],
    ['its next write', [conflict(), request(20, 'create', POD, 201)], 'went-on', []],
    ['a Pod that needs it', [conflict(), request(8000, 'create', POD, 201, mounting('token'))], 'went-on', [POD]],
    [
      'or can do without',
      [conflict(), request(20, 'create', POD, 201, mounting('token', { optional: true }))],
      'went-on',
      [],
    ],
    ['a write after a pause may be other work', [conflict(), request(8000, 'create', POD, 201)], undefined, []],
    ['so is one in another namespace', [conflict(), request(20, 'create', 'pods/lab/a', 201)], 'stopped', []],
    ['or for another owner', [conflict(0, owned('a')), request(20, 'create', POD, 201, owned('b'))], 'stopped', []],
    ['or by another client', [conflict(), request(20, 'create', POD, 201, bob)], 'stopped', []],
    ['kubectl fails all the same', [conflict(0, kubectl), request(20, 'create', POD, 201, kubectl)], 'stopped', []],
  ])('%s', async (_, events, reaction, dependents) => {
    const finding = await findingOn(events);
    expect([finding.rule, finding.reaction]).toEqual(['conflict-abandoned', reaction]);
    expect(relatedAs('dependent', finding)).toEqual(dependents);
    expect(finding.timeline.some(({ role }) => role === 'next-step')).toBe(reaction === 'went-on');
  });
});

describe('two handlers that fail together', () => {
  const handlers = (pods, services, metadataOf) => [
    ...pods.map((name, at) => request(at, 'create', `pods/shop/${name}`, 201, metadataOf(at))),
    ...services.map((name, at) =>
      request(20 - at, 'create', `services/shop/${name}`, portOutOfRange(80), metadataOf(at)),
    ),
    ...pods.flatMap((name) => times(3, (n) => request((n + 1) * 60_000, 'create', `pods/shop/${name}`, alreadyExists))),
  ];
  const sending = (metadata) => ({ request: { metadata } });
  const apart = [['services/shop/x'], ['services/shop/y']];

  test.each([
    ['owners', handlers(['a', 'b'], ['x', 'y'], (at) => sending({ ownerReferences: [{ uid: `u${at}` }] })), apart],
    ['labels', handlers(['a', 'b'], ['x', 'y'], (at) => sending({ labels: { app: 'z', of: `c${at}` } })), apart],
    ['names', handlers(['x-pod', 'y-pod'], ['x', 'y'], () => ({})), apart],
    ['nothing', handlers(['a', 'b'], ['x', 'y'], () => ({})), [[], []]],
  ])('are told apart by %s', async (_, events, causes) => {
    const { findings } = await reportAbout(events);
    const hidden = findings.filter(({ rule }) => rule === 'retry-hits-own-object');
    expect(hidden.map((finding) => relatedAs('root-cause', finding))).toEqual(causes);
  });
});

const bareApply = request(0, 'patch', SECRET, withoutMessage(quotaConflict), { query: APPLY, took: 30 });
const onQuota = (at, namespace) =>
  request(at, 'update', `resourcequotas/${namespace}/limits/status`, withoutMessage(quotaConflict), {
    user: 'system:apiserver',
  });

test.each([
  ['during it', onQuota(10, 'shop'), 'conflict-abandoned'],
  ['after it', onQuota(500, 'shop'), undefined],
  ['in another namespace', onQuota(10, 'lab'), undefined],
])("before 1.24, an apply's Conflict, and the server's own on a quota %s", async (_, own, rule) => {
  const rules = (await reportAbout([bareApply, own])).findings.map((finding) => finding.rule);
  expect(rules.find((id) => id.startsWith('conflict-'))).toBe(rule);
});

describe('advice', () => {
  const RELEASE = 'secrets/shop/sh.helm.release.v1.app.v1';
  const lost = (verb, target, options) => [request(0, verb, target, quotaConflict, options)];
  const raced = (options) => [request(0, 'create', POD, 201, bob), request(1, 'create', POD, alreadyExists, options)];

  test.each([
    ['Helm 3.16 on a chart object', lost('create', SECRET, helm('3.16.4')), /from 3\.17 on: upgrade it/],
    ['Helm 3.19 on one', lost('create', SECRET, helm('3.19.0')), /retry loop/, /upgrade it/],
    ['Helm 3.16 on its release', lost('create', RELEASE, helm('3.16.4')), /No version of Helm retries/, /upgrade it/],
    ['Helm 3.16 on an update', lost('update', SECRET, helm('3.16.4')), /retries an update/, /upgrade it/],
    ['Helm 4.2.0 on an apply', lost('patch', SECRET, { ...helm('4.2.0'), query: APPLY }), /from 4\.2\.4 on/],
    ['Helm 4.2.4 on one', lost('patch', SECRET, { ...helm('4.2.4'), query: APPLY }), /retry loop/, /upgrade it/],
    ['kubectl, which has no code to change', lost('create', SECRET, kubectl), /run the tool again/, /Status\.reason/],
    ['Python, which may be Ansible', lost('create', SECRET), /json\.loads.*Ansible/],
    ['a library has no step to run again', lost('create', SECRET), /send the write again/, /run the/i],
    ['OpenTofu after a race', raced(tofu), /would fail again.*Import it/, /apply the configuration again/i],
  ])('%s', async (_, events, wanted, unwanted = /undefined/) => {
    const { now, fix } = await findingOn(events);
    expect(`${now} ${fix}`).toMatch(wanted);
    expect(`${now} ${fix}`).not.toMatch(unwanted);
  });

  test('a quota that was replaced was not modified', async () => {
    const replaced = refusal(
      409,
      'Conflict',
      'Operation cannot be fulfilled on resourcequotas "limits": StorageError: invalid object, Code: 4, Key: /registry/resourcequotas/shop/limits, ResourceVersion: 0, AdditionalErrorMsg: Precondition failed: UID in precondition: a, UID in object meta: b',
    );
    const finding = await findingOn([request(0, 'create', SECRET, replaced)]);
    expect(finding.explanation).toMatch(/deleted or replaced/);
    expect(JSON.stringify(finding)).not.toMatch(/modified/);
  });

  test('a name that starts with a dash reaches kubectl as a name', async () => {
    const { advice } = await findingOn(lost('create', 'roles.rbac.authorization.k8s.io/shop/--all'));
    expect(advice.now.command).toBe(`kubectl -n shop get role/'--all'`);
  });
});

describe('a create race', () => {
  const content = (image) => ({ request: { metadata: { name: 'runner' }, spec: { image } } });

  test.each([
    [content('a'), content('a'), /both sent the same content/],
    [content('a'), content('b'), /the loser's content was not applied/],
    [{}, {}, /the loser's command failed/],
  ])('says whether %j and %j differ', async (theirs, ours, because) => {
    const { incidents } = await reportAbout([
      request(0, 'create', POD, 201, { ...bob, ...theirs }),
      request(1, 'create', POD, alreadyExists, {
        ...kubectl,
        ...ours,
        query: '?fieldManager=kubectl-client-side-apply',
      }),
    ]);
    expect(incidents[0].because).toMatch(because);
  });

  test('of two Helm runs under one identity need not overlap', async () => {
    const create = (at, answer) =>
      request(at, 'create', 'secrets/shop/sh.helm.release.v1.a.v2', answer, helm('3.19.0'));
    expect(verdicts(await reportAbout([create(0, 201), create(80, alreadyExists)]))).toEqual([
      'create-race confirmed exists',
    ]);
  });
});

const swept = (options) => [
  request(-900, 'create', SECRET, 201, { request: { metadata: { labels: { app: 'web', tier: 'a' } } } }),
  request(-500, 'deletecollection', 'secrets/shop/', 200, options),
  conflict(),
];
const GONE = ['conflict-abandoned likely lost'];

cases('a deletecollection', [
  ...[
    ['', GONE],
    ['app=web', GONE],
    ['app in (db, web),tier!=b,!old', GONE],
    ['tier', GONE],
    ['app=db', []],
    ['app=web,tier notin (a)', []],
    ['size>1', []],
  ].map(([selector, found]) => [
    `with the selector "${selector}"`,
    swept({ query: `?labelSelector=${encodeURIComponent(selector)}` }),
    ...found,
  ]),
  ['with a field selector', swept({ query: '?fieldSelector=type%3Dx' })],
  ['that is a dry run', swept({ query: '?dryRun=All' })],
  ['whose answer lists the object', swept({ response: { items: [{ metadata: { name: 'token' } }] } }), ...GONE],
  ['or does not', swept({ response: { items: [{ metadata: { name: 'other' } }] } })],
]);

describe('the table of failed creates', () => {
  const full = refusal(403, 'Forbidden', 'secrets "token" is forbidden: exceeded quota: limits, requested: secrets=1');
  const denied = request(0, 'create', SECRET, full);

  test.each([
    ['quota-deleted', [request(0, 'create', SECRET, refusal(404, 'NotFound', 'resourcequotas "limits" not found'))]],
    ['not-found', [request(0, 'create', SECRET, refusal(404, 'NotFound', 'namespaces "shop" not found'))]],
    [
      'account-missing',
      [request(0, 'create', 'pods/shop/p', refusal(403, 'Forbidden', 'serviceaccount "a" not found'))],
    ],
    ['quota-used-up', [...times(3, (n) => request(n - 9000, 'create', 'secrets/shop/old', alreadyExists)), denied]],
  ])('names %s', async (cause, events) => {
    const { failedCreates, summary } = await reportAbout(events);
    expect(failedCreates.map((row) => row.cause)).toEqual([cause]);
    expect(summary.verdict).toMatch(/1 request by .* failed/);
  });
});
