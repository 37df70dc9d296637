#!/usr/bin/env node
// Stands in for kubectl and its cluster, so that the proxy's own faults can be tested with no server.
// The context "mock" works, "down" has no cluster, and a request for /die ends this process.
// A create of the name "contended" gets a Conflict.
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

const flag = (name) => process.argv.find((word) => word.startsWith(`--${name}=`))?.split('=')[1];
const context = flag('context');
const objects = new Map();

function answer({ method, url, headers }, body) {
  const path = url.split('?')[0];
  const status = (code, reason) => [code, { kind: 'Status', status: 'Failure', reason, code }];
  if (path === '/die') process.exit(1);
  if (path === '/api') return [200, { sawToken: 'authorization' in headers }];
  if (method !== 'POST') return objects.has(path) ? [200, objects.get(path)] : status(404, 'NotFound');
  const object = JSON.parse(body);
  object.metadata.name ??= `${object.metadata.generateName}${objects.size}`;
  if (object.metadata.name === 'contended') return status(409, 'Conflict');
  if (objects.has(`${path}/${object.metadata.name}`)) return status(409, 'AlreadyExists');
  objects.set(`${path}/${object.metadata.name}`, object);
  return [201, object];
}

if (!['mock', 'down'].includes(context)) {
  console.error(`error: cannot locate context ${context}`);
  process.exit(1);
} else if (process.argv.includes('view')) {
  console.log(JSON.stringify({ contexts: [{ context: { user: 'dev@example.com', namespace: 'ci' } }] }));
} else {
  createServer(async (incoming, outgoing) => {
    if (context === 'down') {
      console.error('E1230 03:00:00.000000 1 proxy_server.go:147] Error while proxying request: connection refused');
      return outgoing.writeHead(500).end();
    }
    const [code, content] = answer(incoming, await text(incoming));
    outgoing.writeHead(code, { 'content-type': 'application/json' }).end(JSON.stringify(content));
  }).listen(flag('unix-socket'), () => console.log('Starting to serve'));
}
