// A client for `record` and `provoke` to run: `node proxy-client.js SCRIPT`, where the script may await `call`.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { request } from 'node:https';
import { text } from 'node:stream/consumers';

const config = JSON.parse(readFileSync(process.env.KUBECONFIG, 'utf8'));
const [{ cluster }] = config.clusters;
const ca = Buffer.from(cluster['certificate-authority-data'], 'base64');

async function call(method, path, body, extra) {
  const type = method === 'PATCH' ? 'application/merge-patch+json' : 'application/json';
  const headers = {
    authorization: `Bearer ${config.users[0].user.token}`,
    'user-agent': 'script/1',
    'content-type': type,
    ...extra,
  };
  const [response] = await once(
    request(`${cluster.server}${path}`, { method, headers, ca }).end(body && JSON.stringify(body)),
    'response',
  );
  return { code: response.statusCode, body: JSON.parse(await text(response)) };
}

const AsyncFunction = call.constructor;
await new AsyncFunction('call', 'config', process.argv[2])(call, config);
