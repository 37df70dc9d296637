// Made-up cases for the rules on a 403 or a 404, and for cluster IPs. Times are in milliseconds, and a request takes 4.
import { describe, expect, test } from 'vitest';
import { analyze, investigate } from '../src/index.ts';
import { toGkeEntry } from './cluster/gke.js';
import { analyzeContent, analyzeEvents, fixtureLog, verdicts } from './support/logs.js';
import {
  alreadyExists,
  beingDeleted,
  CONTROLLER,
  laterWrite,
  notFound,
  refusal,
  request,
  times,
  withoutMessage,
} from './support/made-up.js';
import { bob, cases, kubectl, OTHER, POD, reportAbout, SECRET, WEB } from './support/rule-cases.js';

const SHOP = 'namespaces//shop';
const THING = 'things.example.com/shop/one';
const DEFINITION = 'customresourcedefinitions.apiextensions.k8s.io//things.example.com';
const forbidden = (what, why) => refusal(403, 'Forbidden', `${what} is forbidden: ${why}`);
const noAccount = forbidden(
  'pods "runner"',
  'error looking up service account shop/default: serviceaccount "default" not found',
);
const noNamespace = refusal(404, 'NotFound', 'namespaces "shop" not found');
const full = forbidden('secrets "token"', 'exceeded quota: limits, requested: secrets=1');
const dying = forbidden(
  'secrets "token"',
  'unable to create new content in namespace shop because it is being terminated',
);
const create = (at, target, answer = 201, options = {}) => request(at, 'create', target, answer, options);
const account = (at, name = 'default') => create(at, `serviceaccounts/shop/${name}`, 201, CONTROLLER);
const deleted = request(-3000, 'delete', SHOP, 200, bob);

const EARLY = 'create-too-early likely lost';
const early = create(0, POD, noAccount);
const tooEarly = [
  ['a Pod before its account', [early, account(500)], EARLY],
  ['by kubectl', [create(0, POD, noAccount, kubectl), account(500)], 'create-too-early confirmed lost'],
  ['an applied Pod', [request(0, 'patch', POD, noAccount), account(500)], EARLY],
  ['a create before its Namespace', [create(0, SECRET, noNamespace), create(500, SHOP)], EARLY],
  ['an apply before its Namespace', [request(0, 'patch', SECRET, noNamespace), create(500, SHOP)], EARLY],
  ['tries that all come too early', [early, create(200, POD, noAccount), account(500)], EARLY],
  [
    'first the Namespace, then the account',
    [create(-900, POD, noNamespace), create(-500, SHOP), early, account(500)],
    EARLY,
  ],
  ['a retry that lands', [early, account(500), create(900, POD)]],
  ['a retry that fails for another reason', [early, account(500), create(900, POD, full)]],
  ['another account', [early, account(500, 'other')]],
  ['an account in another namespace', [early, create(500, 'serviceaccounts/other/default')]],
  ["Kubernetes' own Pods", [...times(6, (n) => create(n * 3000, POD, noAccount, CONTROLLER)), account(16_000)]],
  [
    'a plain patch of what is missing',
    [request(0, 'patch', THING, notFound), create(500, DEFINITION), create(600, SHOP)],
  ],
  ['an operator after a teardown', [deleted, create(0, SECRET, noNamespace), create(500, SHOP, 201, bob)]],
  ['an install after a teardown', [deleted, create(0, SECRET, noNamespace), create(500, SHOP)], EARLY],
];
cases('create-too-early', [
  ...tooEarly,
  ['an apply before its definition', [request(0, 'patch', THING, 404), create(500, DEFINITION)], EARLY],
  ['another definition', [request(0, 'patch', THING, 404), create(500, `${DEFINITION}.au`)]],
  [
    'a dry run of the definition',
    [request(0, 'patch', THING, 404), create(500, DEFINITION, 201, { query: '?dryRun=All' })],
  ],
  ['made 60 s after', [early, account(60_004)], EARLY],
  ['or later', [early, account(60_005)]],
  ['made 5 s before', [account(-5004), early], EARLY],
  ['or earlier', [account(-5005), early]],
  [
    'a repair by someone else',
    [early, account(500), create(90_005, POD, 201, bob)],
    'create-too-early likely recovered',
  ],
  ['but not within the window', [early, account(500), create(90_004, POD, 201, bob)]],
  [
    'a 403 with no message',
    [create(0, POD, withoutMessage(noAccount)), account(500)],
    'create-too-early possible lost',
  ],
  ["a create's 404 with no message", [create(0, SECRET, withoutMessage(noNamespace)), create(500, SHOP)], EARLY],
  [
    "a patch's",
    [request(0, 'patch', SECRET, withoutMessage(noNamespace)), create(500, SHOP)],
    'create-too-early possible lost',
  ],
]);
cases('create-too-early on GKE', tooEarly, toGkeEntry);

const MASKED = 'exists-masked-by-quota likely exists';
const [there, denied] = [create(-9000, SECRET, 201, bob), create(0, SECRET, full)];
const masked = [
  ['an object that is there', [there, denied], MASKED],
  ['by kubectl', [there, create(0, SECRET, full, kubectl)], 'exists-masked-by-quota confirmed exists'],
  ['older than the log', [denied, request(5000, 'get', SECRET, 200, bob)], MASKED],
  ['cleaned up afterwards', [there, denied, request(5000, 'delete', SECRET, 200)], MASKED],
  ['a new object', [denied]],
  ['one that was deleted', [there, request(-5000, 'delete', SECRET, 200, bob), denied]],
  ['one that is made later', [denied, create(5000, SECRET, 201, bob)]],
  ['the client reads it', [there, denied, request(50, 'get', SECRET, 200)]],
  ['the client patches it', [there, denied, request(50, 'patch', SECRET, 200)]],
  ['the client replaces it', [there, denied, request(50, 'delete', SECRET, 200), create(90, SECRET)]],
];
cases('exists-masked-by-quota', [
  ...masked,
  ['a winner in flight', [create(-10, SECRET, 201, { ...bob, took: 50 }), denied], MASKED],
  ['no message', [there, create(0, SECRET, withoutMessage(full))]],
]);
cases('exists-masked-by-quota on GKE', masked, toGkeEntry);

test('with no reads, a client that may have read its object is only suspected', async () => {
  expect(verdicts(await analyzeEvents([there, denied, laterWrite()]))).toEqual([
    'exists-masked-by-quota possible exists',
  ]);
});

test('the AlreadyExists of the last five minutes are counted, and the 403 is in no table', async () => {
  const duplicates = [-300_001, -300_000, -50].map((at) => create(at, 'secrets/shop/old', alreadyExists));
  const { findings, failedWrites, summary } = await reportAbout([...duplicates, there, denied]);
  expect(findings[0].explanation).toContain('2 creates of this resource');
  expect([failedWrites, summary.refusedWrites]).toEqual([[], 3]);
});

const INSTALL = 'create-during-delete confirmed lost';
const install = create(0, SECRET, dying, kubectl);
const installs = [
  ['kubectl', [deleted, install], INSTALL],
  ['a server-side apply', [deleted, request(0, 'patch', SECRET, dying, { agent: 'Helm/4.2.0' })], INSTALL],
  ['a delete that is older than the log', [install], INSTALL],
  ['the old object is still seen', [deleted, install, request(50, 'get', SECRET, 200, bob)], INSTALL],
  [
    'a script that patched the Namespace',
    [deleted, request(-50, 'patch', SHOP, 200), create(0, SECRET, dying)],
    'create-during-delete likely lost',
  ],
  [
    'or tried to create it',
    [deleted, create(-50, SHOP, beingDeleted), create(0, SECRET, dying)],
    ...times(2, () => 'create-during-delete likely lost'),
  ],
  ['an operator', [deleted, create(0, SECRET, dying)]],
  [
    'one that wrote the Namespace before its delete',
    [request(-4000, 'patch', SHOP, 200), deleted, create(0, SECRET, dying)],
  ],
  ['or that deleted it', [request(-3000, 'delete', SHOP, 200), create(0, SECRET, dying)]],
  ['or takes its finalizer away afterwards', [deleted, create(0, SECRET, dying), request(50, 'patch', SHOP, 200)]],
  ['a second run that lands', [deleted, install, create(200_000, SHOP), create(200_050, SECRET, 201, kubectl)]],
];
const unexplained = (at) => create(at, SECRET, withoutMessage(dying), kubectl);
cases('an install into a terminating Namespace', [
  ...installs,
  ['no message, within the window of the delete', [deleted, unexplained(87_004)], 'create-during-delete possible lost'],
  ['or later', [deleted, unexplained(87_005)]],
]);
cases('an install into a terminating Namespace on GKE', installs, toGkeEntry);

const IP = '10.96.0.9';
const ADDRESS = `ipaddresses.networking.k8s.io//${IP}`;
const server = { user: 'system:apiserver', agent: 'kube-apiserver/v1.34.3 (linux/amd64) kubernetes/df11db1', took: 1 };
const invalid = (why) => refusal(422, 'Invalid', `Service "web" is invalid: spec.clusterIPs: ${why}`);
const ipTaken = invalid(`failed to allocate IP ${IP}: provided IP is already allocated`);
const outOfRange = invalid('failed to allocate IP fd00::b: the provided network does not match the current range');
const asking = (clusterIP) => ({ request: { spec: { clusterIP } } });
const having = (clusterIP) => ({ ...asking(clusterIP), response: { spec: { clusterIP } } });
const absent = request(-9000, 'get', WEB, notFound);
const made = create(-4999, ADDRESS, 201, server);
const leak = [absent, create(-5000, WEB, outOfRange, asking(IP)), made];
const refused = create(0, WEB, ipTaken, asking(IP));
const COLLISION = 'port-collision likely lost';

cases('a leaked cluster IP', [
  ['of the same Service', [...leak, refused], 'port-not-released confirmed lost'],
  [
    'of another',
    [absent, create(-5000, OTHER, outOfRange, asking(IP)), made, refused],
    'port-not-released confirmed lost',
  ],
  [
    'with no bodies',
    [absent, create(-5000, WEB, outOfRange), made, create(0, WEB, ipTaken)],
    'port-not-released likely lost',
  ],
  [
    'of another, with no bodies',
    [absent, create(-5000, OTHER, outOfRange), made, create(0, WEB, ipTaken)],
    'port-not-released possible lost',
  ],
  [
    'until it is repaired',
    [...leak, refused, request(70_000, 'delete', ADDRESS, 200, server), create(80_000, WEB, 201, having(IP))],
    'port-not-released confirmed recovered',
  ],
  ['an address that was given back', [...leak, request(-4997, 'delete', ADDRESS, 200, server), refused], COLLISION],
  ['one that a stored Service holds', [...leak, create(-5000, OTHER, 201, having(IP)), refused], COLLISION],
  [
    'one that was made after the create',
    [absent, create(-5003, WEB, outOfRange, asking(IP)), made, refused],
    COLLISION,
  ],
  [
    'one that the create did not ask for',
    [absent, create(-5000, OTHER, outOfRange, asking('10.96.0.8')), made, refused],
    COLLISION,
  ],
]);

const forced = (bodies, next, at = 100) => [
  create(-9000, OTHER, 201, { ...bob, ...(bodies && having(IP)) }),
  create(-8000, WEB, 201, { ...kubectl, ...(bodies && having('10.96.0.8')) }),
  request(-200, 'patch', WEB, invalid('may not change once set'), kubectl),
  request(-100, 'delete', WEB, 200, { ...kubectl, ...(bodies && { response: having('10.96.0.8').response }) }),
  create(0, WEB, ipTaken, { ...kubectl, ...(bodies && asking(IP)) }),
  create(at, WEB, 201, { ...kubectl, ...(bodies && having(next)) }),
];
cases('apply --force that is refused a cluster IP', [
  ['puts the old Service back', forced(true, '10.96.0.8'), 'port-collision confirmed lost'],
  ['or is run again with a free one', forced(true, '10.96.0.7')],
  ['with no bodies', forced(false), 'port-collision possible lost'],
]);

describe.each(['create-too-early', 'exists-masked-by-quota', 'dying-namespace', 'forced-address'])('%s', (name) => {
  test('comes out again from redacted evidence', async () => {
    const { report, evidence } = await investigate(fixtureLog(name), { redact: true });
    expect(verdicts(report)).toEqual(verdicts(await analyze(fixtureLog(name))));
    expect(verdicts(await analyzeContent(evidence()))).toEqual(verdicts(report));
  });
});

describe.each([
  ['a Pod', [early, account(500)], create(900, POD), noAccount.message],
  [
    'an apply',
    [request(0, 'patch', SECRET, noNamespace), create(500, SHOP)],
    request(2000, 'patch', SECRET, 201),
    noNamespace.message,
  ],
  ['a masked create', [there, denied], request(50, 'patch', SECRET, 200), full.message],
  ['an install', [deleted, install], create(700, SECRET, 201, kubectl), dying.message],
  [
    'a custom resource',
    [request(0, 'patch', THING, 404), create(500, DEFINITION)],
    request(2000, 'patch', THING, 201),
    'the server could not find the requested resource (patch things.example.com one)',
  ],
])('%s', (_, fault, retry, message) => {
  test('is found by its pasted error', async () => {
    const { pastedErrors, findings } = await reportAbout(fault, { errors: [`Error from server: ${message}`] });
    expect(pastedErrors.map((error) => error.findings)).toEqual([[findings[0].id]]);
  });

  test('is handled once the client lands the write', async () => {
    const { baseline } = await reportAbout([...fault, retry], { baseline: await reportAbout(fault) });
    expect(baseline.gone.map(({ status }) => status)).toEqual(['handled']);
  });
});

test('all that one install lost is one incident, whose 403s count as refused', async () => {
  const { incidents } = await reportAbout([deleted, install, create(50, WEB, dying, kubectl)]);
  expect(incidents.map(({ impact }) => impact)).toMatchObject([{ attempts: 2, refused: 2 }]);
});
