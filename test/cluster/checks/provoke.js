import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { verdicts } from '../../support/logs.js';
import { examplesOf, expectShown, readersFolder, runExample } from '../../support/manual.js';
import { pathWith, runProxy, script, statusesOf } from '../../support/proxy.js';
import { helmRelease } from '../clients/helm.js';
import { apply, kubectl } from '../clients/kubectl.js';
import {
  collectionPath,
  configMap,
  fixedPortService,
  namespace,
  objectPath,
  pod,
  secret,
  withMetadata,
} from '../clients/manifests.js';
import { provision } from '../clients/python.js';
import { startRelay } from '../clients/relay.js';
import { ADMIN, kubeconfig } from '../control-plane/credentials.js';
import { LOOPBACK } from '../control-plane/ports.js';
import { Scene } from '../scene.js';

const shell = (source) => ({ program: 'sh', args: ['-ec', source] });
const scripted = (source) => ({ args: script(source) });
const send = (method, object, body = object) =>
  `(await call('${method}', '${method === 'POST' ? collectionPath(object) : objectPath(object)}', ${JSON.stringify(method === 'GET' ? undefined : body)}))`;
const generated = (ns) => withMetadata(configMap(ns), { generateName: 'run-' });
const update = (object) =>
  `(await call('PUT', '${objectPath(object)}', { ...${send('GET', object)}.body, data: { mode: 'new' } }))`;
const NOT = 'not-handled';

/** Each is a race, a client, what it must come to, the command, and what is to exist before. */
const RACES = [
  ['quota-conflict', 'Python that patches on any 409', [NOT], (ns) => provision('patch-on-409', [secret(ns, 'a')])],
  [
    'quota-conflict',
    'the same, on an object that was there',
    [NOT],
    (ns) => provision('patch-on-409', [secret(ns, 'a')]),
    (ns) => secret(ns, 'a'),
  ],
  ['quota-conflict', 'Python that goes by the reason', ['handled'], (ns) => provision('by-reason', [secret(ns, 'a')])],
  [
    'quota-conflict',
    'Python with one of two paths fixed',
    ['handled', NOT],
    (ns) => provision('by-reason,ignore-409', [secret(ns, 'a'), secret(ns, 'b')]),
  ],
  ['quota-conflict', 'kubectl create, in protobuf', [NOT], (ns) => kubectl('-n', ns, 'create', 'configmap', 'a')],
  [
    'quota-conflict',
    'a server-side apply that would create',
    [NOT],
    (ns) => apply(configMap(ns, 'a'), '--server-side'),
  ],
  [
    'quota-conflict',
    'one that would not',
    [],
    (ns) => apply(configMap(ns, 'a'), '--server-side'),
    (ns) => configMap(ns, 'a'),
  ],
  [
    'quota-conflict',
    'Helm 3.16',
    [NOT],
    (ns, scene) => helmRelease(scene, 'oldHelm', ns, 'app').install([configMap(ns, 'a')]),
  ],
  [
    'quota-conflict',
    'Helm 3.19, which retries',
    ['handled'],
    (ns, scene) => helmRelease(scene, 'helm3', ns, 'app').install([configMap(ns, 'a')]),
  ],
  ['create-race', 'kubectl apply of a Namespace', [NOT], (ns) => apply(namespace(`${ns}-preview`))],
  [
    'create-race',
    'server-side apply, which has no create',
    [],
    (ns) => apply(namespace(`${ns}-preview`), '--server-side'),
  ],
  [
    'create-race',
    'Python that takes only 409 for "exists", with a fixed port',
    [NOT],
    (ns) => provision('ignore-409', [fixedPortService(ns, 'a', 80, 30901)]),
  ],
  [
    'create-race',
    'Python that looks after a 422 too',
    ['handled'],
    (ns) => provision('look', [fixedPortService(ns, 'a', 80, 30902)]),
  ],
  ['create-race', 'a handler that trips over its own Pod', [NOT], (ns) => provision('raise', [pod(ns, 'a')])],
  ['create-race', 'one that goes on to it', ['handled'], (ns) => provision('look', [pod(ns, 'a')])],
  [
    'create-race',
    'a script that ignores the error',
    ['handled'],
    (ns) => shell(`kubectl -n ${ns} create configmap a || true`),
  ],
  [
    'create-race',
    'an object that was there',
    [],
    (ns) => provision('ignore-409', [secret(ns, 'a')]),
    (ns) => secret(ns, 'a'),
  ],
  [
    'port-not-released',
    'kubectl create, in protobuf',
    [NOT],
    (ns) => kubectl('-n', ns, 'create', 'service', 'nodeport', 'a', '--tcp=80', '--node-port=30903'),
  ],
  [
    'port-not-released',
    'Helm 4',
    [NOT],
    (ns, scene) => helmRelease(scene, 'helm4', ns, 'app').install([fixedPortService(ns, 'a', 80, 30904)]),
  ],
  [
    'port-not-released',
    'Python that waits for the port',
    ['handled'],
    (ns) => provision('look', [fixedPortService(ns, 'a', 80, 30905)]),
  ],
  [
    'port-not-released',
    'an apply that moves to another port',
    [NOT],
    (ns) => apply(fixedPortService(ns, 'a', 80, 30906)),
    (ns) => fixedPortService(ns, 'a', 80, 30907),
  ],
  [
    'port-not-released',
    'one that keeps its port',
    [],
    (ns) => apply(fixedPortService(ns, 'a', 80, 30908), '--server-side'),
    (ns) => fixedPortService(ns, 'a', 80, 30908),
  ],
  [
    'stale-version',
    'kubectl replace',
    [NOT],
    (ns) => shell(`kubectl -n ${ns} get cm a -o json | sed s/default/new/ | kubectl replace -f -`),
    (ns) => configMap(ns, 'a'),
  ],
  [
    'stale-version',
    'a client that reads again',
    ['handled'],
    (ns) => scripted(`while (${update(configMap(ns, 'a'))}.code === 409);`),
    (ns) => configMap(ns, 'a'),
  ],
  [
    'stale-version',
    'an update with no version',
    [],
    (ns) => scripted(send('PUT', configMap(ns, 'a'))),
    (ns) => configMap(ns, 'a'),
  ],
  ['timeout', 'Python that stops', [NOT], (ns) => provision('ignore-409', [secret(ns, 'a')])],
  ['timeout', 'Python that looks', ['handled'], (ns) => provision('look', [secret(ns, 'a')])],
  [
    'timeout',
    'a retry under a generated name',
    [NOT],
    (ns) => scripted(`while (${send('POST', generated(ns))}.code === 504);`),
  ],
  [
    'timeout',
    'one that deletes the surplus',
    ['handled'],
    (ns) =>
      scripted(
        `${send('POST', generated(ns))}; await call('DELETE', '${collectionPath(generated(ns))}/' + ${send('POST', generated(ns))}.body.metadata.name)`,
      ),
  ],
];

/** `record` and `provoke`, with real clients and a real kubectl proxy. */
export function checkProvoke(clusterOf) {
  let namespaces = 0;
  const planeOf = () => clusterOf().controlPlane;
  const newNamespace = () => new Scene(planeOf()).namespace(`provoked-${++namespaces}`);

  function run(flags, { program, args, input }, { server = planeOf().servers[0], cwd } = {}) {
    const { binaries, tokens, workspace } = planeOf();
    const config = workspace.write(`user-${new URL(server.url).port}.json`, kubeconfig(server, tokens[ADMIN]));
    const command = [...(program ? [binaries[program] ?? program] : []), ...args];
    return runProxy([...flags, '--context=loopback', `--kubeconfig=${config}`], command, {
      input,
      cwd,
      env: { PATH: pathWith(binaries.kubectl) },
    });
  }

  test('the walk-through goes from an incident to a regression test, which the fixed client passes', async () => {
    const [cwd, examples] = [readersFolder(), examplesOf('docs/walkthrough.md')];
    const results = [];
    for (const example of examples) {
      if (!example.needsCluster) {
        runExample(example, cwd);
        continue;
      }
      // `run` gives the context of this cluster in place of the reader's.
      const [flags, [program, ...args]] = example.command
        .replace(/^kubemortem | --context \S+/g, '')
        .split(' -- ')
        .map((words) => words.split(' '));
      const { status, stdout, stderr, report } = await run(flags, { program, args }, { cwd });
      expectShown(stderr, example);
      results.push([status, stdout, statusesOf(report), verdicts(report)]);
    }
    expect(results).toEqual([
      [
        1,
        'pull-secret is there already\n',
        ['quota-conflict secrets/pull-secret not-handled'],
        ['conflict-misread-as-exists confirmed lost'],
      ],
      [0, '', ['quota-conflict secrets/pull-secret handled'], []],
    ]);
  });

  test.each(RACES)('%s: %s comes to %j', async (race, _, expected, commandIn, before) => {
    const [ns, scene] = [await newNamespace(), new Scene(planeOf())];
    if (before) await scene.admin.create(before(ns));
    const { status, report, stderr, left } = await run(
      ['provoke', '--race', race, '--name=!sh.helm.*'],
      commandIn(ns, scene),
    );
    expect(
      report?.provoked.map((one) => one.status),
      stderr,
    ).toEqual(expected);
    expect([status, left()], stderr).toEqual([expected.length === 0 ? 3 : Number(expected.includes(NOT)), []]);
    if (!expected.includes(NOT)) expect(report.summary.errors, stderr).toBe(0);
  });

  test('only create-race and timeout leave an object, and stale-version leaves no annotation', async () => {
    const [ns, { admin }] = [await newNamespace(), planeOf()];
    const objects = {
      'quota-conflict': configMap(ns, 'q'),
      'port-not-released': fixedPortService(ns, 'p', 80, 30909),
      'create-race': configMap(ns, 'c'),
      timeout: configMap(ns, 't'),
    };
    for (const [race, object] of Object.entries(objects))
      await run(['provoke', '--race', race], scripted(send('POST', object)));
    expect(await Promise.all(Object.values(objects).map((object) => admin.exists(object)))).toEqual([
      false,
      false,
      true,
      true,
    ]);
    const { report } = await run(['provoke', '--race', 'stale-version'], scripted(update(objects.timeout)));
    expect(verdicts(report)).toEqual(['update-abandoned possible lost']);
    expect((await admin.read(objects.timeout)).metadata.annotations).toBeUndefined();
  });

  test('record streams a watch, and gives each request the audit ID of the cluster', async () => {
    const ns = await newNamespace();
    const source = `k="kubectl -n ${ns}"; $k create configmap a; (sleep 1; $k label configmap a done=yes) &
      $k wait --for=jsonpath={.metadata.labels.done}=yes configmap/a; $k create configmap a`;
    const { status, stdout, report } = await run(['record'], shell(source));
    expect([status, stdout]).toEqual([1, expect.stringContaining('condition met')]);
    const { auditID } = report.findings[0].timeline.at(-1);
    await expect
      .poll(() => readFileSync(join(planeOf().logFolder, 'audit-0.log'), 'utf8').includes(auditID))
      .toBe(true);
  });

  test('a cluster that goes away is reported, and one that is down starts no command', async () => {
    const server = await startRelay(planeOf().servers[0], ({ path }, forward) =>
      path.includes('bye') ? server.close() : forward(),
    );
    const gone = await run(['record'], scripted(`console.log((await call('GET', '/api/v1/namespaces/bye')).code)`), {
      server,
    });
    expect([gone.stdout, gone.report.warnings[0].text]).toEqual([
      '503\n',
      expect.stringContaining('did not answer 1 request'),
    ]);
    const down = await run(['record'], shell('echo started'), { server });
    expect([down.status, down.stdout, down.stderr]).toEqual([2, '', expect.stringMatching(/cannot reach .*refused/)]);
  });

  test('kubectl exec upgrades its connection, to a mock', async () => {
    const [real] = planeOf().servers;
    const answers = {
      '/api': { versions: ['v1'] },
      '/api/v1': { groupVersion: 'v1', resources: [{ name: 'pods', kind: 'Pod', namespaced: true, verbs: ['get'] }] },
      '/api/v1/namespaces/default/pods/a': pod('default', 'a'),
    };
    const frame = (channel, content) => Buffer.from([0x82, content.length + 1, channel, ...Buffer.from(content)]);
    const mock = createServer({ cert: real.certificate, key: real.key }, ({ url }, outgoing) =>
      outgoing.setHeader('content-type', 'application/json').end(JSON.stringify(answers[url.split('?')[0]] ?? {})),
    ).on('upgrade', ({ headers }, socket) => {
      const accept = createHash('sha1')
        .update(`${headers['sec-websocket-key']}258EAFA5-E914-47DA-95CA-C5AB0DC85B11`)
        .digest('base64');
      socket
        .on('error', () => {})
        .write(
          `HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: ${accept}\r\nSec-WebSocket-Protocol: v5.channel.k8s.io\r\n\r\n`,
        );
      // The answer waits for the client's input, so that both directions are tried.
      socket.once('data', () =>
        socket.end(
          Buffer.concat([frame(1, 'from the pod'), frame(3, '{"status":"Success"}'), Buffer.from([0x88, 2, 3, 232])]),
        ),
      );
    });
    await once(mock.listen(0, LOOPBACK), 'listening');
    const server = { url: `https://${LOOPBACK}:${mock.address().port}`, certificate: real.certificate };
    const { status, stdout, stderr } = await run(['record'], shell('echo hello | kubectl exec -i a -- cat'), {
      server,
    }).finally(() => mock.close());
    expect([status, stdout], stderr).toEqual([0, 'from the pod']);
  });
}
