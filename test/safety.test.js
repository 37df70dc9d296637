import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { toGkeEntry } from './cluster/gke.js';
import { analyzeEvents, folderOf, jsonLines, kubemortem } from './support/logs.js';
import { later, notFound, portTaken, quotaConflict, refusal, request, times } from './support/made-up.js';

/** Everything that a run and a timeline print or write. */
function allOutput(files, flags = [], object = 'secret/shop/token') {
  const [input, out] = [folderOf(files), folderOf()];
  const runs = [
    [input, '--out', out, '--all'],
    [input, '--format', 'github'],
    ['timeline', input, '--object', object],
    ['timeline', input, '--object', object, '--format', 'json'],
  ];
  const printed = runs.flatMap((args) => Object.values(kubemortem([...args, ...flags])));
  expect(readdirSync(out)).toHaveLength(5);
  return [...printed, ...readdirSync(out).map((file) => readFileSync(join(out, file), 'utf8'))].join('\n');
}

describe('no part of a body reaches any output', () => {
  const body = {
    metadata: { annotations: { a: 'CANARY' }, finalizers: ['CANARY'], resourceVersion: 'CANARY' },
    data: { password: 'CANARY' },
    spec: { clusterIP: 'CANARY', ports: [{ name: 'CANARY', nodePort: 30080 }] },
  };
  const bodies = { request: body, response: body };
  const echoing = (status) => ({
    ...status,
    message: `${status.message}, Invalid value: "CANARY"`,
    details: { name: 'CANARY', causes: [{ message: 'CANARY' }] },
  });
  const events = [
    request(0, 'create', 'secrets/shop/token', echoing(quotaConflict), { request: body, query: '?token=CANARY' }),
    request(10, 'patch', 'secrets/shop/token', echoing(notFound), { request: body }),
    request(
      20,
      'create',
      'secrets/shop/token',
      refusal(422, 'CANARY', 'Secret "token" is invalid: data: Invalid value: "CANARY"'),
      { user: 'bob' },
    ),
    request(30, 'create', 'secrets/shop/token', refusal(400, '', 'admission webhook "w" denied the request: CANARY'), {
      user: 'carol',
    }),
    request(40, 'create', 'services/shop/holder', 201, bodies),
    request(50, 'create', 'services/shop/web', echoing(portTaken(30080)), { request: body, user: 'bob' }),
    request(
      60,
      'patch',
      'deployments.apps/shop/app',
      refusal(
        409,
        'Conflict',
        'Apply failed with 2 conflicts: conflicts with "m":\n- .args[="CANARY]CANARY"]\n- .env[name="CANARY"].value',
      ),
      bodies,
    ),
    request(70, 'get', 'pods/shop/a/exec', 101, { query: '?command=CANARY' }),
    later(),
  ].map((event) => ({
    ...event,
    annotations: { note: 'CANARY' },
    user: { ...event.user, extra: { token: ['CANARY'] } },
  }));

  test.each([
    ['native', events],
    ['GKE', events.map((event) => toGkeEntry(event))],
  ])('%s', (_, records) => {
    const output = allOutput({
      log: `${jsonLines(records)}{"auditID":"a","data":"CANARY\nCANARY\n${jsonLines(records.slice(-1))}`,
      other: 'CANARY',
    });
    expect(output).toMatch(/conflict-misread-as-exists[\s\S]*port-collision[\s\S]*apply-conflict/);
    expect(output).not.toMatch(/canary/i);
  });
});

test('a marker in an env value, an annotation or a Secret is shown only when asked for, and never from a Secret', () => {
  const bodyOf = (resource, value, version) => ({
    metadata: { name: 'token', resourceVersion: String(version), annotations: { note: `${resource}-MARKER-${value}` } },
    data: { password: `${resource}-MARKER-${value}` },
    spec: { containers: [{ name: 'main', env: [{ name: 'KEY', value: `${resource}-MARKER-${value}` }] }] },
  });
  const fightOn = (resource) =>
    times(8, (at) => {
      const body = bodyOf(resource, at % 2, at + 1);
      const options = { user: `user-${at % 2}`, request: body, response: body };
      return request(at * 100, at === 0 ? 'create' : 'patch', `${resource}/shop/token`, at === 0 ? 201 : 200, options);
    });
  const files = { log: jsonLines([...fightOn('secrets'), ...fightOn('pods'), later()]) };
  const byDefault = allOutput(files, [], '*/shop/token');
  expect(byDefault).toContain('spec.containers[0].env[0].value');
  expect(byDefault).not.toContain('MARKER');
  const asked = allOutput(files, ['--show-values'], '*/shop/token');
  expect(asked).toContain('pods-MARKER');
  expect(asked).not.toContain('secrets-MARKER');
});

test('control characters and CI commands from a log never reach the terminal', () => {
  const hostile = '::error::x\x1b[2J\x07\x9b\r\n::add-mask::y\u202e##[error]';
  const target = `secrets/shop/${hostile}`;
  const events = [
    request(0, 'create', target, quotaConflict, { user: hostile, agent: hostile, pod: hostile }),
    later(),
  ].map((event) => ({ ...event, auditID: hostile + event.auditID }));
  const input = folderOf({ 'a\x1b[2Jb': `${jsonLines(events)}{"auditID":"cut` });
  for (const args of [[input], [input, '--format', 'json'], ['timeline', input, '--audit-id', events[0].auditID]]) {
    const { stdout, stderr } = kubemortem(args);
    expect(stdout).toContain('add-mask');
    expect((stdout + stderr).replaceAll('\n', '')).not.toMatch(/[\p{Cc}\u202e]/u);
    expect(stdout + stderr).not.toMatch(/^\s*::|##\[/m);
  }
});

test('a command to copy quotes a name that a shell would act on', async () => {
  const { findings } = await analyzeEvents([
    request(0, 'create', "roles.rbac.authorization.k8s.io/a/b'; rm x", quotaConflict),
    later(),
  ]);
  expect(findings[0].now).toContain(`kubectl -n a get role 'b'\\''; rm x'`);
});

describe('--redact', () => {
  const jane = { user: 'jane@corp.example', agent: 'tool/1.0 (jane@corp.example at 10.9.8.7)', pod: 'jane-shell' };
  const ipTaken = refusal(
    422,
    'Invalid',
    'Service "web" is invalid: spec.clusterIPs: failed to allocate IP 10.96.0.9: provided IP is already allocated',
  );
  const events = [
    request(0, 'create', 'secrets/shop/token', quotaConflict, jane),
    request(9, 'get', 'secrets/shop/token', notFound, { user: 'system:node:ip-10-1-2-3', agent: 'kubelet/v1.34.3' }),
    request(10, 'create', 'services/shop/holder', 201, {
      response: { spec: { clusterIPs: ['10.96.0.9', 'fd00:1::9'] } },
    }),
    request(20, 'create', 'services/shop/web', ipTaken, jane),
    request(
      30,
      'patch',
      'deployments.apps/shop/app',
      refusal(409, 'Conflict', 'Apply failed with 1 conflict: conflict with "jane@corp.example": .spec'),
    ),
    later(),
  ].map((event) => ({ ...event, cluster: 'paris-prod' }));

  test('leaves no user, pod, IP or cluster name in any output', () => {
    const files = { 'paris-prod-audit.log': jsonLines(events) };
    const secrets = /jane|alice|paris|10\.96\.0\.9|10\.9\.8\.7|10-1-2-3|fd00:1|192\.0\.2\.7/;
    expect(allOutput(files)).toMatch(secrets);
    expect(allOutput(files, ['--redact'])).not.toMatch(secrets);
  });

  test('keeps the findings, and gives aliases that depend only on the name and the key', async () => {
    const keyed = { redact: true, redactKey: 'k' };
    const userOf = ({ findings }) => findings[0].clients[0].user;
    const [plain, redacted] = [await analyzeEvents(events), await analyzeEvents(events, keyed)];
    expect(redacted.findings.map(({ id, related }) => [id, related.length])).toEqual(
      plain.findings.map(({ id, related }) => [id, related.length]),
    );
    expect(userOf(await analyzeEvents([events[0], events[5]], keyed))).toBe(userOf(redacted));
    expect(userOf(await analyzeEvents(events, { redact: true, redactKey: 'secret' }))).not.toBe(userOf(redacted));
  });
});
