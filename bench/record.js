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
    const creates = client('create', '1000');
    const [through, direct] = measure([recorded(creates), [...env, ...creates]], 3);
    const [long, short] = measure(
      [400, 40].map((megabytes) => recorded(client('watch', `${megabytes}`, config))),
      1,
    );
    for (const { status, stderr } of [through, direct, long, short]) strictEqual(status, 0, stderr);
    print('1,000 creates from Python, through `record`', through, 'without it', direct);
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
