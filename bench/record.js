// What `record` costs, against a real control plane on 127.0.0.1. It needs the binaries of the cluster tests.
import { strictEqual } from 'node:assert';
import { delimiter, dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { findBinaries, findClients } from '../test/cluster/control-plane/binaries.js';
import { ADMIN, kubeconfig } from '../test/cluster/control-plane/credentials.js';
import { startControlPlane } from '../test/cluster/control-plane/start.js';
import { Workspace } from '../test/cluster/control-plane/workspace.js';
import { kubemortem, measure } from './measure.js';

const CLIENT = fileURLToPath(new URL('record-client.py', import.meta.url));

export async function measureRecord(print) {
  const binaries = { ...findBinaries(), ...findClients() };
  const workspace = new Workspace();
  try {
    const { servers, tokens } = await startControlPlane(workspace, binaries, { old: false });
    const config = workspace.write('bench.json', kubeconfig(servers[0], tokens[ADMIN]));
    const env = ['env', `KUBECONFIG=${config}`, `PATH=${dirname(binaries.kubectl)}${delimiter}${process.env.PATH}`];
    const client = (...args) => [binaries.python, CLIENT, ...args];
    const recorded = (command) => [...env, ...kubemortem('record', '--context=loopback', '--', ...command)];
    const items = Array.from({ length: 1000 }, () => ({
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: { generateName: 'bench-' },
    }));
    const list = workspace.write('list.json', JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));
    const creators = {
      kubectl: ['kubectl', 'create', '--validate=false', '-f', list],
      Python: client('create', '1000'),
    };
    for (const [name, creates] of Object.entries(creators)) {
      const [through, direct] = measure([recorded(creates), [...env, ...creates]], 3);
      for (const { status, stderr } of [through, direct]) strictEqual(status, 0, stderr);
      print(`1,000 creates from ${name}, through \`record\``, through, 'without it', direct);
    }
    const [long, short] = measure(
      [400, 40].map((megabytes) => recorded(client('watch', `${megabytes}`, config))),
      1,
    );
    for (const { status, stderr } of [long, short]) strictEqual(status, 0, stderr);
    print(
      'a watch of 400 MB, through `record`',
      long,
      'a tenth of it',
      short,
      `${(long.megabytes / short.megabytes).toFixed(2)} x the memory`,
    );
  } finally {
    await workspace.close();
  }
}
