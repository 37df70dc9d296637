// Made-up logs. Times are in milliseconds, and a request takes 4.
import { expect, test } from 'vitest';
import { investigate, render } from '../src/index.ts';
import { toGkeEntry } from './cluster/gke.js';
import { analyzeContent, analyzeEvents, fileOf, jsonLines, verdicts } from './support/logs.js';
import { CONTROLLER, later, request, staleVersion, times } from './support/made-up.js';
import { APP, bob, cases, ending, kubectl, reportAbout } from './support/rule-cases.js';

const [CONFIRMED, LIKELY, POSSIBLE] = ['confirmed', 'likely', 'possible'].map((how) => `update-abandoned ${how} lost`);

const app = (version, spec = {}, metadata = {}) => ({
  kind: 'Deployment',
  metadata: { name: 'app', resourceVersion: String(version), ...metadata },
  spec: { image: 'old', replicas: 1, paused: true, ...spec },
});
const create = (response = app(1)) => request(0, 'create', APP, 201, { user: 'owner', request: response, response });
const wins = (at, response, client = bob) => request(at, 'update', APP, 200, { ...client, response });
const refused = (at, body, client, verb = 'update', target = APP) =>
  request(at, verb, target, staleVersion, { ...client, request: body });
const NEW = { image: 'hunter2' };
const start = [create(), wins(1000, app(2, { replicas: 2 }))];
const dropped = (client) => [...start, refused(2000, app(1, NEW), client)];
const patch = (spec) => refused(2000, { metadata: { resourceVersion: '1' }, spec }, {}, 'patch');
const twice = [...dropped(), wins(3000, app(3, { replicas: 3 })), refused(4000, app(2, { ...NEW, replicas: 2 }))];
const deleted = (at) => request(at, 'delete', APP, 200, { user: 'owner' });
const holding = (version, ...finalizers) => app(version, {}, { finalizers });
const leader = (version, who) => app(version, {}, { annotations: { 'control-plane.alpha.kubernetes.io/leader': who } });
const status = (at, response) => request(at, 'patch', `${APP}/status`, 200, { ...CONTROLLER, response });

const table = [
  ['a controller drops its change', dropped(), POSSIBLE],
  ['kubectl does', dropped(kubectl), CONFIRMED],
  ['a client runs out of tries', twice, LIKELY],
  ['it reads once more, and may have found nothing to do', [...twice, request(5000, 'get', APP, 200)], POSSIBLE],
  ['the same version twice is another rule', [...dropped(), refused(3000, app(1, NEW))], 'stale-retry confirmed lost'],
  ['a change that only removes', [...start, refused(2000, app(1, { paused: undefined }))], POSSIBLE],
  ['a patch with a version', [...start, patch(NEW)], POSSIBLE],
  ['a patch that removes', [...start, patch({ paused: null })], POSSIBLE],
  ['a patch that changes nothing', [...start, patch({ image: 'old' })]],
  ['an update that changes nothing', [...start, refused(2000, app(1))]],
  ['one that changes only the status', [...start, refused(2000, { ...app(1), status: { ready: 1 } })]],
  ['a subresource', [...start, refused(2000, app(1, NEW), {}, 'update', `${APP}/status`)]],
  ["Kubernetes' own controller", dropped(CONTROLLER)],
  ['an election in an annotation', [create(leader(1, 'a')), wins(1000, leader(2, 'b')), refused(2000, leader(1, 'c'))]],
  ['the winner made the change', [create(), wins(1000, app(2, NEW)), refused(2000, app(1, NEW))]],
  ['another pod makes it much later', [...dropped({ pod: 'a' }), wins(300_000, app(3, NEW), { pod: 'b' })]],
  ['it lands later', [...dropped(), wins(300_000, app(3, NEW), {})]],
  ['a later write has no body, and may have made it', [...dropped(), request(300_000, 'patch', APP, 200, bob)]],
  ['a cache lacks its own write', [create(), wins(1000, app(2, { image: 'x' }), {}), refused(1020, app(1, NEW))]],
  ['a finalizer is not added', [create(), wins(1000, holding(2, 'b')), refused(2000, holding(1, 'a'))], POSSIBLE],
  ['it is added beside another', [create(), wins(1000, holding(2, 'b', 'a')), refused(2000, holding(1, 'a'))]],
  ['status writes have no bodies', [create(), status(500), status(1000), refused(2000, app(5, NEW))], POSSIBLE],
  [
    'hundreds of them come in between',
    [create(), ...times(300, (n) => status(10 + n * 5, app(n + 2))), refused(2000, app(1, NEW))],
    POSSIBLE,
  ],
  ['the version is older than the log', dropped().slice(1)],
  ['a read shows it', [request(0, 'get', APP, 200, { response: app(1) }), ...dropped().slice(1)], POSSIBLE],
  ['the log lacks the winner', [create(), refused(2000, app(1, NEW))]],
  ['the refusal has no body', [...start, request(2000, 'update', APP, staleVersion, { version: '1' })]],
  ['the object is deleted 9.99 s later', [...dropped(), deleted(11_994)]],
  ['or 10.01 s later', [...dropped(), deleted(12_014)], POSSIBLE],
  ['its namespace is being deleted', [...dropped(), request(1500, 'delete', 'namespaces//shop', 200)]],
];
cases('update-abandoned', table);
cases('update-abandoned on GKE', table, (event) => toGkeEntry(event));

test.each([
  [9999, []],
  [10_000, [CONFIRMED]],
])('a log that goes on for %d ms after the Conflict gives %j', async (rest, expected) => {
  expect(verdicts(await analyzeEvents([...dropped(kubectl), later(2000 + rest)]))).toEqual(expected);
});

test('it names the field and the winner, and the summary counts the refusal as reported', async () => {
  const report = await reportAbout(dropped());
  const { findings, summary } = report;
  expect(await render(report, 'text')).toContain('alice (refused)');
  expect(findings[0].explanation).toMatch(/spec\.image .* bob's update had come first/);
  expect(findings[0].timeline.find(({ role }) => role === 'winner').auditID).toBe(start[1].auditID);
  expect(summary.refusals).toMatchObject([{ total: 1, reported: 1, unresolved: 0 }]);
});

test.each([false, true])('no value reaches the report or the evidence (redact: %s)', async (redact) => {
  const { report, evidence } = await investigate(fileOf(jsonLines([...dropped(), ...ending()])), { redact });
  expect(verdicts(await analyzeContent(evidence()))).toEqual([POSSIBLE]);
  expect(JSON.stringify(report) + evidence()).not.toContain(NEW.image);
});

test('a pasted Conflict leads to the finding', async () => {
  const errors = [`Error from server (Conflict): ${staleVersion.message.replace('"x"', '"app"')}`];
  const { pastedErrors, findings } = await reportAbout(dropped(kubectl), { errors });
  expect(pastedErrors).toMatchObject([{ status: 'finding', findings: [findings[0].id] }]);
});
