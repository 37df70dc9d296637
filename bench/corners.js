// Made-up logs that would show quadratic work, and inputs beyond the limits.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import {
  alreadyExists,
  holding,
  KUBECTL,
  later,
  notFound,
  portTaken,
  quotaConflict,
  request,
  service,
  staleVersion,
  times,
  timestamp,
} from '../test/support/made-up.js';
import { cached, DEMO, writeParts } from './logs.js';

const lines = (events) => events.map((event) => `${JSON.stringify(event)}\n`).join('');
const secret = (n) => [
  request(n * 50, 'create', `secrets/ns-${n % 500}/s-${n}`, quotaConflict),
  request(n * 50 + 9, 'get', `secrets/ns-${n % 500}/s-${n}`, notFound),
];

function log(name, step) {
  return (size) =>
    cached(`${name}-${size}.json`, (path) =>
      writeParts(
        path,
        (function* () {
          for (let n = 0; n < size; n++) yield lines(step(n));
          yield lines([later(1e11)]);
        })(),
      ),
    );
}

const onePort = (n) => [
  request(n * 1000, 'create', `services/a/holder-${n}`, 201, holding(30080)),
  request(n * 1000 + 100, 'create', `services/b/loser-${n}`, portTaken(30080), {
    user: 'bob',
    request: service(30080),
  }),
  request(n * 1000 + 200, 'delete', `services/a/holder-${n}`, 200, { response: service(30080) }),
];

const race = (n) => [
  request(n * 9000, 'get', 'pods/a/b', notFound, { agent: KUBECTL }),
  request(n * 9000 + 5, 'create', 'pods/a/b', 201, { user: 'bob' }),
  request(n * 9000 + 6, 'create', 'pods/a/b', alreadyExists, { agent: KUBECTL }),
  request(n * 9000 + 3000, 'delete', 'pods/a/b', { status: 'Success', code: 200 }, { user: 'bob' }),
];

const smallFiles = (size) =>
  cached(`files-${size}`, (folder) => {
    mkdirSync(folder, { recursive: true });
    for (let n = 0; n < size; n++) writeFileSync(join(folder, `${n}.log`), lines([...secret(n), later(1e9 + n)]));
  });

const THING = 'things.example.com/a/b';
const thing = (version, spec, metadata) => ({
  kind: 'Thing',
  metadata: { name: 'b', resourceVersion: `${version + 1}`, ...metadata },
  spec,
});
const keys = (count, value) => Object.fromEntries(times(count, (n) => [`k${n}`, value]));
/** The nth of the writes that two clients make in turn. */
const turn = (n, spec, verb = 'update', metadata = {}) =>
  request(n * 500, verb, THING, 200, {
    user: `u${n % 2}`,
    request: verb === 'patch' ? { spec } : thing(n - 1, spec, metadata),
    response: thing(n, spec, metadata),
  });
/** A log whose records grow with the size, and not their number. */
const wide = (name, events) => (size) => log(`${name}-of-${size}`, () => events(size))(1);

const abandoned = (n) => [
  ...[2 * n, 2 * n + 1].map((count) => turn(count, { count }, 'patch')),
  request(n * 1000 + 509, 'update', THING, staleVersion, {
    pod: `p-${n}`,
    request: thing(2 * n, { count: 2 * n, own: n }),
  }),
];

const retried = (n) =>
  [quotaConflict, 201].map((answer, at) => request(n * 5 + at * 4, 'create', `secrets/a/s-${n}`, answer));
const pastedErrors = (size) => [
  log('retried', retried)(3 * size),
  '--errors-from',
  cached(`errors-${size}.txt`, (path) =>
    writeParts(
      path,
      times(
        size,
        (n) =>
          `${timestamp(n * 15)} Error from server (Conflict): error when creating "f${n}.yaml": ${quotaConflict.message}\n`,
      ),
    ),
  ),
];

/** A name, the full size, how to build it at a size, and how many findings that must give. */
export const CORNERS = [
  [
    'refusals on one object',
    200_000,
    log('one-object', (n) => [request(n * 10, 'update', 'deployments.apps/a/b', staleVersion, { version: '7' })]),
    () => 1,
  ],
  [
    'refusals on one object, each by a new pod',
    200_000,
    log('many-pods', (n) => [request(n * 10, 'create', 'secrets/a/b', quotaConflict, { pod: `p-${n}` })]),
    () => 1,
  ],
  [
    'refusals on one object, minutes apart',
    200_000,
    log('slow', (n) => [request(n * 100_000, 'create', 'secrets/a/b', quotaConflict)]),
    () => 1,
  ],
  ['findings', 50_000, log('findings', secret), (size) => size],
  ['races to create one object', 10_000, log('races', race), (size) => size],
  ['uses of one port', 10_000, log('one-port', onePort), (size) => size],
  [
    'keys in each change of a fight',
    100_000,
    wide('wide', (size) => times(9, (n) => turn(n, keys(size, `v${n % 2}`)))),
    () => 1,
  ],
  [
    'items in a list that is patched',
    100_000,
    wide('list', (size) =>
      times(30, (n) => turn(n, { items: times(size, (at) => `item-${at || `first-${n}`}`) }, 'patch')),
    ),
    () => 0,
  ],
  [
    'updates of one object of 300 keys',
    20_000,
    log('long', (n) => [turn(n, { ...keys(300, 'v'.repeat(30)), count: n })]),
    () => 0,
  ],
  ['rounds of one fight', 50_000, log('rounds', (n) => [turn(n, { size: n % 2 })]), () => 1],
  ['abandoned updates of one object', 20_000, log('abandoned', abandoned), () => 1],
  ['pasted errors, against three times as many refusals', 5000, pastedErrors, () => 0],
  ['small files', 5000, smallFiles, (size) => size],
];

const beforeDemo = (name, parts) => () =>
  cached(name, (path) => writeParts(path, [...parts(), '\n', readFileSync(DEMO)]));

/** A name, how to build it, and whether the demo's records follow the bad part. */
export const BEYOND_LIMITS = [
  [
    'a 1 GB line',
    beforeDemo('long-line.json', () => ['{"kind":"Event","a":"', ...Array(1000).fill('x'.repeat(1e6))]),
    true,
  ],
  ['100,000 open brackets', beforeDemo('brackets.json', () => times(100_000, () => '[')), true],
  [
    'a gzip of 20 GB of zeros',
    () => cached('zeros.gz', (path) => writeParts(path, Array(200).fill(gzipSync(Buffer.alloc(1e8))))),
    false,
  ],
];
