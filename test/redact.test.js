import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { isKubernetesComponent } from '../src/audit/components.ts';
import { programOf } from '../src/audit/programs.ts';
import { analyze, investigate } from '../src/index.ts';
import { aliasOf, Redactor } from '../src/report/redaction/redactor.ts';
import {
  analyzeContent,
  essence,
  FIXTURES,
  fileOf,
  fixtureLog,
  folderOf,
  jsonLines,
  kubemortem,
  verdicts,
} from './support/logs.js';
import { CONTROLLER, KUBECTL, later, PYTHON, quotaConflict, refusal, request, times } from './support/made-up.js';

const redactor = new Redactor('', { users: ['mark'], activity: [], slices: [], failures: [] });
const redacted = (userAgent, user = 'someone') => redactor.client({ user, userAgent });

test.each([
  ['deploy-tool/1.2 (jsmith-macbook.corp.example.com; José Smith)', /^name-\w+\/1\.2 \(name-/],
  ['jsmith-macbook', /^name-\w+$/],
  ['jsmith-macbook/1.0', /^name-\w+\/1\.0$/],
  ['build.example.com/1.0', /^name-\w+\/1\.0$/],
  ['mark-tool/1.0', /^name-\w+\/1\.0$/],
  [`${PYTHON} host=jsmith-macbook`, /^OpenAPI-Generator\/31\.0\.0\/python name-/],
  ['Helm/3.19.0+jsmith', /^Helm\/3\.19\.0\+name-/],
  ['HashiCorp/1.0 Terraform/1.11.5 jsmith/1.0', /^HashiCorp\/1\.0 Terraform\/1\.11\.5 name-/],
  [
    'jsmith/v0.0.0 (linux/amd64) kubernetes/$Format/macbook',
    /^name-\w+\/v0\.0\.0 \(linux\/amd64\) kubernetes\/\$Format\//,
  ],
  [`tool/1.0 ${'(a) '.repeat(60)} jsmith`, /^name-\w+\/1\.0 /],
  ['terraform-provider-jsmith_v2.38.0/v0.0.0', /^terraform-provider-name-\w+_v2\./],
  ['node-fetch-jsmith/1.0', /^node-fetch-name-/],
  ['deploy@jsmith-macbook/v1.30.4+k3s1 (linux/amd64) k3s/98262b5d', /k3s\/98262b5d$/, 'system:k3s-supervisor'],
])('the user agent %s loses its names, and not its kind', (userAgent, kept, user = 'someone') => {
  const shown = redacted(userAgent, user);
  expect(shown.userAgent).toMatch(kept);
  expect(shown.userAgent).not.toMatch(/smith|macbook|example|Jos|mark/i);
  for (const kindOf of [programOf, isKubernetesComponent]) expect(kindOf(shown)).toBe(kindOf({ user, userAgent }));
});

test('agents with no name in them stay, and agents that differ stay apart', () => {
  for (const agent of [KUBECTL, PYTHON, CONTROLLER.agent])
    expect(redacted(agent, CONTROLLER.user).userAgent).toBe(agent);
  expect(redacted('tool/1.0 (a)')).not.toEqual(redacted('tool/1.0 (b)'));
  expect(redacted('billing/1.0')).not.toEqual(redacted('shipping/1.0'));
});

test('a field manager that is the address of someone who sent no request goes', async () => {
  const message =
    'Apply failed with 1 conflict: conflict with "o\'brien+k8s@example.com" using apps/v1: .spec.replicas';
  const events = [request(0, 'patch', 'deployments.apps/a/b', refusal(409, 'Conflict', message)), later()];
  const { report, evidence } = await investigate(fileOf(jsonLines(events)), { redact: true });
  expect(report.findings[0].fieldConflicts).toEqual([
    { manager: expect.stringMatching(/^user-\w+$/), field: '.spec.replicas' },
  ]);
  expect(JSON.stringify(report) + evidence()).not.toMatch(/brien|example\.com/);
});

test.each([
  ['kubectl-client-side-apply', /^kubectl-client-side-apply$/],
  ['helm', /^helm$/],
  ['kube-controller-manager', /^kube-controller-manager$/],
  ['jsmith-tool', /^name-\w+$/],
])('of the field manager %s, only a name that rules know stays', async (manager, shown) => {
  const message = `Apply failed with 1 conflict: conflict with "${manager}": .spec.replicas`;
  const events = [request(0, 'patch', 'deployments.apps/a/b', refusal(409, 'Conflict', message)), later()];
  const report = await analyzeContent(jsonLines(events), { redact: true });
  expect(report.findings[0].fieldConflicts[0].manager).toMatch(shown);
  expect(JSON.stringify(report)).not.toContain('jsmith');
});

test.each(['backup-2026-03-04-05-00', 'pvc-2f1c0a52-1234-4000-8000-123456789012', 'web-8080', 'v1.2.3', '05:00:04'])(
  'the name %s is no address',
  (name) => expect(redactor.name(name)).toBe(name),
);

test('no two addresses share an alias', () => {
  const aliases = times(20_000, (at) => redactor.name(`10.0.${at >> 8}.${at & 255}`));
  expect(new Set(aliases).size).toBe(20_000);
});

test.each(FIXTURES)('%s: redaction changes no verdict and no count', async (name) => {
  const judged = (report) => [
    verdicts(report).sort(),
    report.incidents.map(({ impact }) => `${impact.attempts} ${impact.refused}`).sort(),
  ];
  expect(judged(await analyze(fixtureLog(name), { redact: true }))).toEqual(judged(await analyze(fixtureLog(name))));
});

describe('the key', () => {
  const lost = (user) => jsonLines([request(0, 'create', 'secrets/a/10.1.2.3', quotaConflict, { user }), later()]);
  const path = fileOf(lost('ci-12345'));
  const userOf = ({ findings }) => findings[0].clients[0].user;

  test.each([undefined, ''])(
    'with the key %j, nothing that stands for a name lasts beyond the call',
    async (redactKey) => {
      const options = { redact: true, redactKey };
      const [one, two] = [await analyze(path, options), await analyze(path, options)];
      for (const read of [userOf, ({ findings }) => findings[0].id, ({ incidents }) => incidents[0].id])
        expect(read(one)).not.toBe(read(two));
      expect(one.settings.aliases).toBe('random');
      expect(one).not.toHaveProperty('userPatterns');
    },
  );

  test('a random one serves all runs of a call, and their evidence', async () => {
    const { report, evidence } = await investigate([path, fileOf(lost('ci-12345'))], { redact: true, separate: true });
    expect(report.findings.map(({ clients }) => clients[0].user)).toEqual([userOf(report), userOf(report)]);
    for (const { name } of report.runs) expect(evidence(name)).toContain(userOf(report));
  });

  test("the user's own gives lasting aliases", async () => {
    const report = await analyze(path, { redact: true, redactKey: 'k' });
    expect([userOf(report), report.settings.aliases]).toEqual([aliasOf('k', 'user', 'ci-12345'), 'keyed']);
    expect((await analyze(path, { redactKey: 'k' })).settings).not.toHaveProperty('aliases');
  });

  test('with none, an alias in --user is refused, unless the log has a user of that name', () => {
    const ask = (log) =>
      kubemortem([log, '--redact', '--user', 'user-0123456789'], { env: { KUBEMORTEM_REDACT_KEY: '' } });
    expect(ask(path)).toMatchObject({ status: 2, stderr: expect.stringContaining('KUBEMORTEM_REDACT_KEY') });
    expect(ask(fileOf(lost('user-0123456789'))).status).toBe(1);
  });
});

describe('a mark planted in every string', () => {
  const POD_UID = '7c1e5b0a-9d3f-4e2b-8a6c-5f4d3c2b1a09';

  function logWith(mark, namespace) {
    const client = (user) => ({ user, agent: `${mark}/1.0 (${mark})`, pod: mark });
    const bodyOf = (turn) => ({
      kind: 'Thing',
      metadata: {
        name: mark,
        generateName: `${mark}-`,
        namespace,
        resourceVersion: String(turn + 1),
        finalizers: [`example.com/${mark}`],
        labels: { [mark]: `${mark}${turn % 2}` },
        annotations: { [`example.com/${mark}`]: `${turn % 2}` },
        ownerReferences: [{ kind: 'Node', name: mark, uid: mark }],
        managedFields: [{ manager: mark }],
      },
      [mark]: { on: turn % 2 },
      spec: { [mark]: turn % 2, list: [{ name: mark, [`to.${mark}`]: turn % 2 }], serviceAccountName: mark },
    });
    const fight = times(9, (turn) => {
      const response = bodyOf(turn);
      const sent = turn === 8 ? [{ op: 'replace', path: `/spec/${mark}`, value: 0 }] : response;
      const options = { ...client(turn % 2 ? 'one' : mark), request: sent, response };
      return request(turn * 100, turn ? 'patch' : 'create', `things/${namespace}/${mark}`, turn ? 200 : 201, options);
    });
    const quota = { ...quotaConflict, message: quotaConflict.message.replace('limits', namespace) };
    const owned = refusal(409, 'Conflict', `Apply failed with 1 conflict: conflict with "${mark}": .data.${mark}`);
    const webhook = refusal(400, '', `admission webhook "${namespace}" denied the request`);
    const events = [
      ...fight,
      request(2000, 'create', `secrets/${namespace}/${mark}`, quota, { ...client('one'), request: bodyOf(0) }),
      request(2001, 'create', `secrets/${namespace}/other`, 201, client('two')),
      request(3000, 'patch', `configmaps/${namespace}/${mark}`, owned, client('one')),
      request(4000, 'create', `pods/${namespace}/${mark}`, webhook, client('one')),
    ].map((event) => {
      const extra = { ...event.user.extra, 'authentication.kubernetes.io/pod-uid': [POD_UID] };
      return { ...event, auditID: `${event.auditID}/${mark}`, user: { ...event.user, extra } };
    });
    return jsonLines([...events, later()]);
  }

  test.each([
    ['10.98.76.54', /98\.76/],
    ['node.10.98.76.54', /98\.76/],
    ['ip-10-98-76-54.ec2.internal', /98-76/],
    ['worker-1-10-98-76-54', /98-76/],
    ['fd00:beef::cafe', /:beef|:cafe/],
    ['host:2a01:beef:1:2:3:4:5:cafe', /:beef|:cafe/],
    ['fd00-beef--cafe', /beef--cafe/],
    ['dan.quux@corp.example', /quux|corp\.example/],
    [POD_UID, /7c1e5b0a/],
  ])('%s reaches no output, and the evidence gives the same findings', async (mark, trace) => {
    const namespace = /[:@]/.test(mark) ? 'shop' : mark;
    const input = folderOf({ [`${mark}/audit.log`]: logWith(mark, namespace), [`${mark}.txt`]: 'notes' });
    const ignore = [{ rule: 'stale-retry', reason: `ask ${mark}` }];
    const flags = ['--redact', '-n', `${namespace},x${mark}`];
    const out = folderOf();
    const printed = [
      [input, '--out', out, '--all', '--config', fileOf(JSON.stringify({ ignore }))],
      [input, '--format', 'github', '--separate'],
      ['timeline', input, '--object', `*/${namespace}/${mark}`, '--all'],
      ['timeline', input, '--format', 'json'],
    ].map((args) => kubemortem([...args, ...flags]));
    expect(printed.map(({ status }) => status)).toEqual([1, 1, 0, 0]);
    const files = Object.fromEntries(readdirSync(out).map((name) => [name, readFileSync(join(out, name), 'utf8')]));
    const outputs = [...Object.values(files), ...printed.flatMap(({ stdout, stderr }) => [stdout, stderr])];
    expect(outputs.flatMap((output) => output.match(new RegExp(`.{0,60}(${trace.source}|7c1e5b0a)`)) ?? [])).toEqual(
      [],
    );

    const [report, plain] = [JSON.parse(files['report.json']), await analyze(input)];
    expect(JSON.stringify(plain)).toMatch(trace);
    expect(report.findings.map(({ rule }) => rule)).toEqual(['write-fight', 'conflict-abandoned', 'apply-conflict']);
    const attempts = ({ incidents }) => incidents.map(({ impact }) => impact.attempts).sort();
    expect([verdicts(report), attempts(report)]).toEqual([verdicts(plain), attempts(plain)]);
    expect(essence(await analyzeContent(files['evidence.jsonl']))).toEqual(essence(report));
  });
});
