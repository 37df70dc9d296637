// Made-up logs. Times are in milliseconds, and a request takes 4.
import { expect, test } from 'vitest';
import { investigate } from '../src/index.ts';
import { toGkeEntry } from './cluster/gke.js';
import { analyzeContent, analyzeEvents, fileOf, jsonLines, verdicts } from './support/logs.js';
import { COLLECTOR, CONTROLLER, later, laterWrite, notFound, request } from './support/made-up.js';
import { APP, bob, cases, ending, POD, reportAbout } from './support/rule-cases.js';

const [CONFIRMED, LIKELY, POSSIBLE] = ['confirmed', 'likely', 'possible'].map((how) => `stale-delete ${how} lost`);
const BORN = 100_000;

const owned = (kind = 'Deployment') => ({
  request: { metadata: { ownerReferences: [{ kind, name: 'app', uid: 'hunter2' }] } },
});
const create = (options, at = BORN) => request(at, 'create', POD, 201, options);
const remove = (at, target, options) => request(BORN + at, 'delete', target, 200, options);
const collected = (options = owned(), after = 2000) => [create(options), remove(after, POD, COLLECTOR)];
const dying = (...finalizers) => ({
  response: { metadata: { deletionTimestamp: '2026-03-14T09:00:00Z', finalizers } },
});
const sharedAccount = {
  user: 'system:kube-controller-manager',
  agent: `${CONTROLLER.agent}/generic-garbage-collector`,
};

const collections = [
  ['its owner is not there', collected(), CONFIRMED],
  ['collected after 9.99 s', collected(owned(), 9994), CONFIRMED],
  ['or after 10.01 s', collected(owned(), 10_014)],
  ['its owner went 210 ms before the create', [remove(-210, APP), ...collected()], CONFIRMED],
  ['or 190 ms before', [remove(-190, APP), ...collected()]],
  ['a cascade', [...collected(), remove(1000, APP)]],
  ['a cascade through its owner', [...collected(), remove(1000, APP, COLLECTOR)]],
  [
    'one from a deletecollection',
    [...collected(), request(BORN + 1000, 'deletecollection', 'deployments.apps/shop/', 200)],
  ],
  ['one from a cluster-scoped owner', [...collected(owned('Node')), remove(1000, 'nodes//app')]],
  ['its owner had been terminating for 59 s', [remove(-59_000, APP, dying('foregroundDeletion')), ...collected()]],
  ['or for 61 s', [remove(-61_000, APP, dying('foregroundDeletion')), ...collected()], CONFIRMED],
  [
    'its owner had finished terminating',
    [remove(-5000, APP, dying('a')), request(BORN - 4000, 'update', APP, 200, dying()), ...collected()],
    CONFIRMED,
  ],
  [
    "an edit with no body may have taken its owner's finalizer",
    [...collected(owned('Pool')), request(BORN + 1900, 'patch', 'pools.example.com/shop/app', 200)],
  ],
  ["a sibling has the owner's name", [...collected(), remove(1000, 'services/shop/app', COLLECTOR)], CONFIRMED],
  ['it is made again', [...collected(), create({}, 500_000)]],
  ["Kubernetes' own controller made it", collected({ ...owned(), ...CONTROLLER })],
  ['its Namespace is being deleted', [remove(-5000, 'namespaces//shop'), ...collected()]],
  ['another controller deletes it', [create(owned()), remove(2000, POD, CONTROLLER)]],
  ['the collector has no account of its own', [create(owned()), remove(2000, POD, sharedAccount)], CONFIRMED],
  ['no bodies', collected({}), POSSIBLE],
  ['no bodies, and a sibling is collected', [...collected({}), remove(1000, APP, COLLECTOR)], POSSIBLE],
  ['no bodies, and anything else is deleted', [...collected({}), remove(1000, 'secrets/shop/any')]],
];

const byName = { ...bob, request: { kind: 'DeleteOptions' } };
const both = (at = -1000) => [remove(at, POD), remove(at + 100, POD, bob)];
const again = (options = byName, after = 2000) => [create(), remove(after, POD, options)];
const meanwhile = (verb, target, client, code = 200) => [
  ...both(),
  ...again(),
  request(BORN + 1000, verb, target, code, client),
];

const repeats = [
  ['a delete is repeated', [...both(), ...again()], LIKELY],
  ['with no options at all', [...both(), ...again({ ...bob, response: { kind: 'Pod' } })], LIKELY],
  [
    'one of the first two got 404',
    [remove(-900, POD), request(BORN - 800, 'delete', POD, notFound, bob), ...again()],
    LIKELY,
  ],
  ['9.99 s after the create', [...both(), ...again(byName, 9994)], LIKELY],
  ['or 10.01 s after', [...both(), ...again(byName, 10_014)]],
  ['59.99 s after the first delete', [...both(-57_994), ...again()], LIKELY],
  ['or 60.01 s after', [...both(-58_014), ...again()]],
  ['with a UID', [...both(), ...again({ ...bob, request: { preconditions: { uid: 'new' } } })]],
  ['with no bodies to tell', [...both(), ...again(bob)]],
  ['the deleter read it', meanwhile('get', POD, bob)],
  ['the deleter listed it', meanwhile('list', 'pods/shop/', bob)],
  ['the deleter wrote its status', meanwhile('patch', `${POD}/status`, bob)],
  ['someone else read it', meanwhile('get', POD, { user: 'carol' }), LIKELY],
  ['its creator had deleted it', meanwhile('delete', POD, {})],
  ['it had been evicted', meanwhile('create', `${POD}/eviction`, {}, 201)],
  ['its collection had been deleted', meanwhile('deletecollection', 'pods/shop/', {})],
  ['a queue', [create({}, BORN - 3000), remove(-1000, POD, bob), ...again()]],
  ['the deleter had not deleted the old one', [remove(-1000, POD), ...again()]],
  ['one client does it all', [remove(-1000, POD), ...again({ request: byName.request })]],
];

cases('stale-delete by the garbage collector', collections);
cases('stale-delete by name', repeats);
cases('stale-delete on GKE', [...collections, ...repeats], (event) => toGkeEntry(event));

test('without reads, the deleter may have read it', async () => {
  expect(verdicts(await analyzeEvents([...both(), ...again(), laterWrite(600_000)]))).toEqual([POSSIBLE]);
});

test('at the end of a log, it may yet be made again', async () => {
  const report = await analyzeEvents([...collected(), later(BORN + 3000)]);
  expect(verdicts(report)).toEqual(['stale-delete possible unknown']);
});

test('redaction changes no verdict, and the evidence has no UID', async () => {
  for (const [name, events, ...expected] of collections) {
    const { report, evidence } = await investigate(fileOf(jsonLines([...events, ...ending()])), { redact: true });
    expect(verdicts(report), name).toEqual(expected);
    if (expected.length > 0) expect(verdicts(await analyzeContent(evidence())), name).toEqual(expected);
    expect(evidence()).not.toContain('hunter2');
  }
});

test('a pasted 404 for the object leads to the finding', async () => {
  const events = [...collected(), request(BORN + 5000, 'get', POD, notFound)];
  const errors = ['Error from server (NotFound): pods "runner" not found'];
  const { pastedErrors, findings } = await reportAbout(events, { errors });
  expect(pastedErrors).toMatchObject([{ status: 'finding', findings: [findings[0].id] }]);
});
