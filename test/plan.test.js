// The plan may only skip work: on any log, each way of choosing records must give the oracle's report.
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { withFiles } from '../src/excerpt/open.ts';
import { NEEDS } from '../src/rules/index.ts';
import { toGkeEntry } from './cluster/gke.js';
import { fileOf, jsonLines } from './support/logs.js';
import {
  alreadyExists,
  beingDeleted,
  COLLECTOR,
  CONTROLLER,
  holding,
  KUBECTL,
  later,
  notFound,
  portTaken,
  quotaConflict,
  refusal,
  request,
  staleVersion,
  times,
} from './support/made-up.js';
import { oracleReport, reportOn } from './support/oracle.js';
import { reportThroughSql, verdictOf } from './support/sql.js';

const SECRET = 'secrets/a/x';
const noMessage = { code: 409, reason: 'Conflict' };
const FLUX = 'kustomize-controller/v0.0.0 (linux/amd64) kubernetes/$Format';
const timeout = refusal(504, 'Timeout', 'too slow');
const full = refusal(403, 'Forbidden', 'exceeded quota: limits');
const terminating = refusal(403, 'Forbidden', 'unable to create new content because it is being terminated');
const noAccount = refusal(403, 'Forbidden', 'serviceaccount "default" not found');
const noNamespace = refusal(404, 'NotFound', 'namespaces "a" not found');
const body = (mode, version) => ({ metadata: { resourceVersion: String(version) }, data: { mode } });

/** A few requests of one client on one object, such as real clients send in a row. A third item overrides the move. */
const MOVES = [
  ...[201, alreadyExists, quotaConflict, beingDeleted, timeout, full, noMessage].map((answer) => [['create', answer]]),
  ...['update', 'patch'].flatMap((verb) =>
    [200, staleVersion, quotaConflict, notFound, noMessage].map((answer) => [[verb, answer]]),
  ),
  ...['get', 'delete'].flatMap((verb) => [[[verb, 200]], [[verb, notFound]]]),
  [['deletecollection', 200]],
  ...[terminating, noNamespace, { code: 403, reason: 'Forbidden' }].map((answer) => [['create', answer]]),
  times(2, (n) => ['create', n ? full : 201]),
  [
    ['delete', 200, { target: 'namespaces//a' }],
    ['patch', 200, { target: 'namespaces//a' }],
    ['create', terminating],
  ],
  [
    ['create', noNamespace],
    ['create', 201, { target: 'namespaces//a' }],
  ],
  [
    ['create', noAccount, { target: 'pods/a/x' }],
    ['create', 201, { target: 'serviceaccounts/a/default' }],
  ],
  [
    ['patch', 404, { target: 'things.example.com/a/x' }],
    ['create', 201, { target: 'customresourcedefinitions.apiextensions.k8s.io//things.example.com' }],
  ],
  times(2, (n) => ['create', n ? 201 : quotaConflict]),
  times(3, (n) => (n === 1 ? ['get', notFound] : ['create', n ? 201 : quotaConflict])),
  times(3, (n) => ['update', n === 2 ? 200 : staleVersion]),
  times(6, () => ['update', staleVersion]),
  times(3, (n) => ['create', n ? alreadyExists : 201]),
  times(2, (n) => (n ? ['patch', 200] : ['create', alreadyExists])),
  times(6, () => ['get', notFound]),
  times(2, (n) => ['create', n ? quotaConflict : 201]),
  times(4, (n) => (n % 2 ? ['create', n > 1 ? 201 : quotaConflict] : ['patch', notFound])),
  times(2, (n) => ['update', n ? 200 : quotaConflict]),
  // A new pod's retry, and a repair by hand.
  times(2, (n) => ['patch', n ? 200 : quotaConflict, { pod: `job-${n + 1}`, delay: n * 15_000 }]),
  times(2, (n) => ['create', n ? 201 : quotaConflict, n ? { user: 'oncall', delay: 200_000 } : {}]),
];
const carol = { user: 'carol' };
const withBodies = (mode, version) => ({ request: body(mode, version), response: body(mode, version) });
const OWNED = { request: { metadata: { ownerReferences: [{ kind: 'Secret', name: 'y' }] } } };
/** Moves in which a second client takes part. */
const RACES = [
  [
    ['patch', 200, withBodies('old', 7)],
    ['patch', 200, { ...carol, ...withBodies('old', 1000) }],
    ['update', staleVersion, { request: body('new', 7) }],
  ],
  ...[{}, OWNED].map((bodies) => [
    ['create', 201, bodies],
    ['delete', 200, COLLECTOR],
  ]),
  [
    ['delete', 200],
    ['delete', notFound, carol],
    ['create', 201],
    ['delete', 200, { ...carol, request: { kind: 'DeleteOptions' } }],
  ],
];
const move = fc.record({
  requests: fc.constantFrom(...MOVES, ...RACES, ...RACES),
  target: fc.constantFrom(SECRET, SECRET, 'secrets/a/y', 'secrets/b/x', 'things.example.com/a/x', 'namespaces//a'),
  status: fc.constantFrom(false, false, false, true),
  client: fc.constantFrom(
    {},
    {},
    { user: 'bob' },
    { agent: KUBECTL },
    CONTROLLER,
    { pod: 'job-1' },
    { pod: 'job-2' },
    { agent: FLUX },
  ),
  pause: fc.constantFrom(1, 20, 900, 4000, 8000, 100_000),
  pace: fc.constantFrom(2, 30, 2500, 60_000),
  extra: fc.constantFrom(
    ...times(6, () => 'none'),
    'bodies',
    'bodies',
    'dry run',
    'twice',
    'unanswered',
    'port',
    'skew',
  ),
});

function logOf(moves) {
  let at = 0;
  let version = 0;
  const events = moves.flatMap(({ requests, target, status, client, pause, pace, extra }) => {
    at += pause;
    return requests.flatMap(([verb, answer, { target: ownTarget, delay = 0, ...own } = {}]) => {
      at += pace + delay;
      const onPort = extra === 'port' && verb === 'create' && !ownTarget;
      const state = body(client.user ?? 'alice', ++version);
      const event = request(
        // A server whose clock is behind answers the successes.
        extra === 'skew' && answer < 300 ? at - 100 : at,
        verb,
        ownTarget ??
          (onPort
            ? `services/a/${target.at(-1)}`
            : verb === 'deletecollection'
              ? 'secrets/a/'
              : `${target}${status && verb === 'update' ? '/status' : ''}`),
        onPort && answer !== 201 ? portTaken(30080) : answer,
        {
          ...client,
          version: '7',
          ...(extra === 'bodies' && verb !== 'get' && { request: state, response: answer < 300 ? state : undefined }),
          ...(extra === 'dry run' && { query: '?dryRun=All' }),
          ...(onPort && answer === 201 && holding(30080)),
          ...own,
        },
      );
      const received = { ...event, stage: 'RequestReceived', responseStatus: undefined, responseObject: undefined };
      return extra === 'twice' ? [event, event] : extra === 'unanswered' ? [received] : [event];
    });
  });
  // The kernel makes a row only for a kind of request that it has met, and never near the end of a file.
  const met = events.map((event) =>
    JSON.parse(
      JSON.stringify(event)
        .replace(/"(a|b)"/g, '"met-$1"')
        .replace('"auditID":"', '$&met-'),
    ),
  );
  return [...met, ...events, ...times(4, (n) => later(at + 200_000 + n))];
}

const logs = fc.array(move, { minLength: 1, maxLength: 10, size: 'max' }).map(logOf);
const indexed = (path, options) => withFiles([path], options, (log) => reportOn(log, options));

test.each([
  ['native', (events) => events],
  ['GKE', (events) => events.filter(({ responseStatus }) => responseStatus).map((event) => toGkeEntry(event))],
])('the indexed path, the plain one and SQL give the report of the oracle, on random %s logs', async (_, convert) => {
  const rules = new Set();
  let runs = 0;
  await fc.assert(
    fc.asyncProperty(logs, fc.constantFrom({}, {}, { namespace: ['a'] }), async (events, filters) => {
      const path = fileOf(jsonLines(convert(events)));
      const expected = await oracleReport(path, filters);
      for (const { rule } of expected.findings) rules.add(rule);
      expect(await indexed(path, filters)).toEqual(expected);
      expect(await indexed(path, { ...filters, strict: true })).toEqual(expected);
      if (runs++ % 3 === 0)
        expect(verdictOf(await reportThroughSql(path, filters, indexed))).toEqual(verdictOf(expected));
    }),
    { seed: Number(process.env.SEED ?? 19), numRuns: Number(process.env.RUNS ?? 150) },
  );
  expect(rules.size).toBeGreaterThan(5);
  expect([...rules]).toEqual(expect.arrayContaining(['create-too-early', 'exists-masked-by-quota']));
  expect([...rules]).toEqual(expect.arrayContaining(['update-abandoned', 'stale-delete']));
});

describe('a refusal is only counted', () => {
  const create = (at, answer, client) => request(at, 'create', SECRET, answer, client);
  const update = (at, answer, client) => request(at, 'update', SECRET, answer, client);

  test.each([
    ['when its retry lands', [create(0, quotaConflict), create(50, 201)], true],
    ['but not after the window', [create(0, quotaConflict), create(91_000, 201)], false],
    ["nor by another's write", [update(0, staleVersion), update(50, 200, { user: 'bob' })], false],
    ['when the object was there', [create(0, 201), create(50, quotaConflict)], true],
    [
      'but not if it is then missed',
      [create(0, 201), create(50, quotaConflict), request(60, 'get', SECRET, notFound)],
      false,
    ],
    ['when an operator meets its old object', [create(0, 201), create(9000, alreadyExists)], true],
    ['but not a new one of another', [create(0, 201, { user: 'bob' }), create(4000, alreadyExists)], false],
    ['nor one that was deleted', [request(0, 'delete', SECRET, 200), create(9000, alreadyExists)], false],
    ["when it is Kubernetes' own", times(4, (n) => update(n * 5000, staleVersion, CONTROLLER)), true],
    ['but not in a loop', times(5, (n) => update(n * 5000, staleVersion, CONTROLLER)), false],
  ])('%s', async (_, events, onlyCounted) => {
    const options = { needs: NEEDS, window: 90e6, screened: true, countsByName: false };
    const excerpt = await withFiles([fileOf(jsonLines(events))], {}, (log) => log.excerpt(options));
    expect([excerpt.counted.length, excerpt.events.length]).toEqual(onlyCounted ? [1, 0] : [0, events.length]);
  });
});
