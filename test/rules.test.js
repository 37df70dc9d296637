import { describe, expect, test } from 'vitest';
import { investigate } from '../src/index.ts';
import { toGkeEntry } from './cluster/gke.js';
import { analyzeContent, analyzeEvents, fileOf, jsonLines, keyOf, verdicts } from './support/logs.js';
import {
  alreadyExists,
  beingDeleted,
  CONTROLLER,
  holding,
  later,
  laterWrite,
  notFound,
  portOutOfRange,
  portTaken,
  quotaConflict,
  refusal,
  request,
  service,
  staleVersion,
  times,
  withoutMessage,
} from './support/made-up.js';
import {
  APP,
  bob,
  cases,
  conflict,
  heartbeat,
  kubectl,
  OTHER,
  operator,
  POD,
  SECRET,
  stale,
  taken,
  WEB,
} from './support/rule-cases.js';

const terminating = (...ports) => ({
  response: { ...service(...ports), metadata: { deletionTimestamp: 'x', finalizers: ['a'] } },
});
const fieldConflict = refusal(409, 'Conflict', 'Apply failed with 1 conflict: conflict with "hpa": .spec.replicas');

cases('quota conflicts', [
  [
    'a 404 seen by another replica is no reaction',
    [conflict(0, { pod: 'a' }), request(10, 'get', SECRET, notFound, { pod: 'b' })],
    'conflict-abandoned likely lost',
  ],
  [
    'the check before the create is no reaction',
    [request(-10, 'get', SECRET, notFound), conflict()],
    'conflict-abandoned likely lost',
  ],
  [
    'a read before a refused retry is no misreading',
    [conflict(), request(10, 'get', SECRET, notFound), conflict(20)],
    'conflict-abandoned likely lost',
  ],
  [
    "kubectl's later read is another run",
    [conflict(0, kubectl), request(900, 'get', SECRET, notFound, kubectl)],
    'conflict-abandoned confirmed lost',
  ],
  [
    'a replace that gets 404',
    [conflict(), request(10, 'update', SECRET, notFound)],
    'conflict-misread-as-exists confirmed lost',
  ],
  [
    'a read after the window is no reaction',
    [conflict(), request(100_000, 'get', SECRET, notFound)],
    'conflict-abandoned likely lost',
  ],
  [
    'a misreading that someone else makes good',
    [conflict(), request(10, 'patch', SECRET, notFound), request(5000, 'create', SECRET, 201, bob)],
    'conflict-misread-as-exists confirmed recovered',
  ],
  [
    'a read, and a retry after the window',
    [conflict(), request(10, 'get', SECRET, notFound), request(120_000, 'create', SECRET, 201)],
    'conflict-misread-as-exists possible recovered',
  ],
  [
    'a namespace made just before, by a clock that is ahead, takes nothing away',
    [request(-5000, 'create', SECRET, 201), request(-4970, 'create', 'namespaces//shop', 201, bob), conflict()],
  ],
  ['a retry after the window still lands', [conflict(), request(300_000, 'create', SECRET, 201)]],
  ['the object was there all along', [conflict(), request(200_000, 'get', SECRET, 200, bob)]],
  [
    'a list that selects the name does not show that it exists',
    [conflict(), request(50, 'list', SECRET, 200, bob)],
    'conflict-abandoned likely lost',
  ],
  [
    'a dry run creates nothing',
    [conflict(), request(50, 'create', SECRET, 201, { query: '?dryRun=All' })],
    'conflict-abandoned likely lost',
  ],
  [
    'a retry that is refused for another reason',
    [conflict(), request(50, 'create', SECRET, refusal(403, 'Forbidden', 'exceeded quota: limits'))],
  ],
  ['generateName', [request(0, 'create', 'pods/shop/', quotaConflict)]],
  ['a binding', [request(0, 'create', `${POD}/binding`, withoutMessage(quotaConflict))]],
  [
    'a webhook that answers 409',
    [request(0, 'create', SECRET, refusal(409, 'Conflict', 'admission webhook "a.b" denied the request: no'))],
  ],
  [
    'no message, on a create',
    [request(0, 'create', SECRET, withoutMessage(quotaConflict))],
    'conflict-abandoned likely lost',
  ],
  [
    'no message, on an apply to a missing object',
    [request(-10, 'get', SECRET, notFound), request(0, 'patch', SECRET, withoutMessage(quotaConflict))],
    'conflict-abandoned likely lost',
  ],
  [
    "another client's update does not land this one",
    [request(0, 'update', WEB, quotaConflict), request(50, 'update', WEB, 200, bob)],
    'conflict-abandoned likely lost',
  ],
  ['a namespace that was being deleted', [request(-500, 'delete', 'namespaces//shop', 200, bob), conflict()]],
  [
    'a namespace that was made anew',
    [
      request(-9000, 'create', SECRET, 201),
      request(-8000, 'delete', 'namespaces//shop', 200),
      request(-500, 'create', 'namespaces//shop', 201),
      conflict(),
    ],
    'conflict-abandoned likely lost',
  ],
  ['slow retries are one finding', times(3, (at) => conflict(at * 150_000)), 'conflict-abandoned likely lost'],
]);

cases("Kubernetes' own components", [
  ['their silence', [conflict(0, CONTROLLER)]],
  ['a quick burst', times(8, (at) => conflict(at * 20, CONTROLLER))],
  [
    'a loop that never lands',
    [...times(8, (at) => conflict(at * 30_000, CONTROLLER)), ...heartbeat(0, 600_000)],
    'conflict-abandoned likely lost',
  ],
  [
    'a loop that lands',
    [...times(8, (at) => conflict(at * 30_000, CONTROLLER)), request(250_000, 'create', SECRET, 201, CONTROLLER)],
  ],
  ['an add-on in kube-system is not one', [conflict(0, { user: CONTROLLER.user })], 'conflict-abandoned likely lost'],
  ['nor is a borrowed user agent', [conflict(0, { agent: CONTROLLER.agent })], 'conflict-abandoned likely lost'],
]);

cases('ports', [
  ['one Service asks for a port twice', [taken(0, { request: service(30080, 30080) })], 'port-invalid confirmed lost'],
  [
    'an invalid port that is corrected',
    [request(0, 'create', WEB, portOutOfRange(80)), request(9000, 'create', WEB, 201)],
    'port-invalid confirmed recovered',
  ],
  [
    'a health-check port is refused with 500',
    [
      request(-50, 'create', OTHER, 201, { ...bob, response: { spec: { healthCheckNodePort: 31000 } } }),
      request(
        0,
        'create',
        WEB,
        refusal(
          500,
          'InternalError',
          'Internal error occurred: failed to allocate requested HealthCheck NodePort 31000: provided port is already allocated',
        ),
      ),
    ],
    'port-collision likely lost',
  ],
  [
    'a fixed cluster IP hides a duplicate too',
    [
      request(-50, 'create', WEB, 201, { ...bob, response: { spec: { clusterIP: '10.96.0.9' } } }),
      request(
        0,
        'create',
        WEB,
        refusal(
          422,
          'Invalid',
          'Service "web" is invalid: spec.clusterIPs: Invalid value: ["10.96.0.9"]: failed to allocate IP 10.96.0.9: provided IP is already allocated',
        ),
      ),
    ],
    'exists-masked-by-port likely exists',
  ],
  [
    "the winner's clock is ahead",
    [taken(0), request(600, 'create', WEB, 201, { ...bob, ...holding(30080) })],
    'exists-masked-by-port likely exists',
  ],
  [
    "the loser's clock is ahead",
    [
      request(-50, 'create', WEB, 201, bob),
      request(-5, 'get', WEB, notFound),
      request(0, 'create', WEB, portTaken(30080)),
    ],
    'exists-masked-by-port likely exists',
  ],
  [
    "a create that arrives before its own delete's end is stamped",
    [request(-900, 'create', WEB, 201, holding(30080)), request(-3, 'delete', WEB, 200), taken(0)],
    'port-not-released likely lost',
  ],
  [
    'of two threads that lost, only one reads',
    [taken(0), taken(1), request(1, 'create', WEB, 201, holding(30080)), request(20, 'get', WEB, 200)],
    'exists-masked-by-port likely exists',
  ],
  [
    'both threads that lost read',
    [
      taken(0),
      taken(1),
      request(1, 'create', WEB, 201, holding(30080)),
      request(20, 'get', WEB, 200),
      request(21, 'get', WEB, 200),
    ],
  ],
  ['a Service older than the log is read back', [taken(0), request(20, 'get', WEB, 200)]],
  ['with no sign of the holder, it may be this Service', [taken(0)], 'port-collision possible lost'],
  [
    'an unknown holder of a port for a missing Service',
    [request(-20, 'get', WEB, notFound), taken(0)],
    'port-collision likely lost',
  ],
  [
    'a dry run holds no port',
    [request(-50, 'create', OTHER, 201, { ...holding(30080), query: '?dryRun=All' }), taken(0)],
    'port-collision possible lost',
  ],
  [
    'a holder that shows only when it is deleted',
    [taken(0), request(9000, 'delete', OTHER, 200, { response: service(30080) })],
    'port-collision likely lost',
  ],
  [
    'a quick retry after a release is not a rival',
    [
      request(-900, 'create', WEB, 201, holding(30080)),
      request(-50, 'delete', WEB, 200),
      taken(0),
      request(200, 'create', WEB, 201, holding(30080)),
    ],
    'port-not-released likely recovered',
  ],
  [
    'a release long ago explains nothing',
    [
      request(-2e6, 'create', OTHER, 201, holding(30080)),
      request(-1e6, 'delete', OTHER, 200),
      request(-20, 'get', WEB, notFound),
      taken(0),
    ],
    'port-collision likely lost',
  ],
  [
    'but a finalizer holds on for any time',
    [
      request(-2e6, 'create', OTHER, 201, holding(30080)),
      request(-1e6, 'delete', OTHER, 200, terminating(30080)),
      taken(0),
    ],
    'port-not-released confirmed lost',
  ],
  [
    'a released port was taken by a third Service',
    [
      request(-900, 'create', WEB, 201, holding(30080)),
      request(-500, 'delete', WEB, 200, { response: service(30080) }),
      request(-200, 'create', OTHER, 201, { ...bob, ...holding(30080) }),
      taken(0),
    ],
    'port-collision likely lost',
  ],
  [
    "a namespace's teardown releases its ports",
    [
      request(-900, 'create', OTHER, 201, holding(30080)),
      request(-100, 'deletecollection', 'services/infra/', 200, CONTROLLER),
      taken(0),
    ],
    'port-not-released likely lost',
  ],
  [
    'a release with no bodies',
    [request(-50, 'delete', WEB, 200), request(0, 'create', WEB, portTaken(30080))],
    'port-not-released possible lost',
  ],
]);

const otherAsks = (at, verb, body) => request(at, verb, OTHER, verb === 'create' ? 201 : 200, { request: body });
const REQUEST_LEVEL = [
  ['an update to another port releases it', 'update', service(30081), 'port-not-released likely lost'],
  ['so does a change of type', 'patch', { spec: { type: 'ClusterIP' } }, 'port-not-released likely lost'],
  ['a port listed without its nodePort keeps it', 'update', service(30081, undefined), 'port-collision likely lost'],
  ['a patch may only add a port', 'patch', service(30081), 'port-collision likely lost'],
].map(([name, verb, body, verdict]) => [
  name,
  [otherAsks(-900, 'create', service(30080)), otherAsks(-30, verb, body), taken(0)],
  verdict,
]);

cases('ports, with request bodies alone', REQUEST_LEVEL);

test.each(REQUEST_LEVEL)('the evidence keeps what a request body showed: %s', async (_, events, verdict) => {
  const { evidence } = await investigate(fileOf(jsonLines([...events, later()])));
  expect(verdicts(await analyzeContent(evidence()))).toEqual([verdict]);
});

cases(
  'GKE, which logs neither a 201 nor how long a request took',
  [
    [
      'an apply after the wait',
      [
        request(-20, 'delete', SECRET, 200),
        request(0, 'create', SECRET, beingDeleted),
        request(5000, 'patch', SECRET, 200),
      ],
    ],
    [
      'a patch straight to the dying object',
      [
        request(-20, 'delete', SECRET, 200),
        request(0, 'create', SECRET, beingDeleted),
        request(20, 'patch', SECRET, 200),
      ],
      'create-during-delete confirmed lost',
    ],
    [
      "another client's patch may only take a finalizer away",
      [
        request(-20, 'delete', SECRET, 200),
        request(0, 'create', SECRET, beingDeleted),
        request(5000, 'patch', SECRET, 200, bob),
      ],
      'create-during-delete likely lost',
    ],
    [
      'an apply after a quota Conflict',
      [request(-5000, 'delete', SECRET, 200), conflict(), request(100, 'patch', SECRET, 200)],
    ],
    [
      'a Service that is applied anew holds its port',
      [
        request(-9000, 'delete', OTHER, 200, { response: service(30080) }),
        request(-5000, 'patch', OTHER, 200, holding(30080)),
        taken(0),
      ],
      'port-collision likely lost',
    ],
    [
      'a Namespace that is applied anew is no longer being deleted',
      [
        request(-9000, 'delete', 'namespaces//shop', 200, bob),
        request(-500, 'patch', 'namespaces//shop', 200, { ...bob, response: { metadata: { name: 'shop' } } }),
        conflict(),
      ],
      'conflict-abandoned likely lost',
    ],
    [
      'a wait for the port looks like a race',
      [taken(0), request(500, 'create', WEB, 201, holding(30080))],
      'exists-masked-by-port possible exists',
    ],
  ],
  toGkeEntry,
);

cases('AlreadyExists', [
  [
    'a delete an hour earlier may have been a dry run',
    [request(-3.6e6, 'delete', POD, 200), request(0, 'create', POD, withoutMessage(alreadyExists))],
    'create-during-delete possible lost',
  ],
  [
    'a handler that gets through to the other object hides nothing',
    [
      request(0, 'create', POD, 201),
      request(10, 'delete', SECRET, refusal(429, 'TooManyRequests', 'wait')),
      request(500, 'delete', SECRET, 200),
      ...times(3, (at) => request((at + 1) * 1000, 'create', POD, alreadyExists)),
    ],
  ],
  [
    "a moment's retries on an own object may be a cache that lags",
    [
      request(0, 'create', POD, 201),
      request(5, 'update', APP, refusal(500, '', 'etcdserver: request timed out')),
      ...[12, 25].map((at) => request(at, 'create', POD, alreadyExists)),
    ],
    'retry-hits-own-object possible exists',
  ],
  [
    'a terminating object, with no message',
    [request(-50, 'delete', POD, 200), request(0, 'create', POD, withoutMessage(alreadyExists))],
    'create-during-delete likely lost',
  ],
  [
    'waiting it out for minutes',
    [...times(3, (at) => request(at * 100_000, 'create', POD, beingDeleted)), request(400_000, 'create', POD, 201)],
  ],
  [
    'someone else made it again first',
    [
      request(-90, 'delete', POD, 200),
      request(-50, 'create', POD, 201, bob),
      request(0, 'create', POD, alreadyExists),
      request(20, 'get', POD, 200),
    ],
  ],
  [
    'a winner more than 5 s earlier',
    [request(-6000, 'create', POD, 201, bob), request(0, 'create', POD, alreadyExists, kubectl)],
  ],
  ['no winner in the log', [request(0, 'create', POD, alreadyExists, kubectl)]],
  ['a client that races its own cache', [request(-20, 'create', POD, 201), request(0, 'create', POD, alreadyExists)]],
  [
    'a loser whose update is refused still went on',
    [
      request(0, 'create', POD, 201, bob),
      request(1, 'create', POD, alreadyExists),
      request(20, 'update', POD, staleVersion),
    ],
  ],
  [
    "kubectl's later patch is another run",
    [
      request(0, 'create', POD, 201, kubectl),
      request(1, 'create', POD, alreadyExists, kubectl),
      request(50, 'patch', POD, 200, kubectl),
    ],
    'create-race confirmed exists',
  ],
  [
    'two races are two findings',
    [0, 9000].flatMap((at) => [
      request(at, 'create', POD, 201, bob),
      request(at + 1, 'create', POD, alreadyExists, kubectl),
      request(at + 3000, 'delete', POD, { status: 'Success', code: 200 }, bob),
    ]),
    'create-race confirmed exists',
    'create-race confirmed exists',
  ],
  [
    'Helm ignores it for a Namespace',
    [
      request(0, 'create', 'namespaces//a', 201, bob),
      request(1, 'create', 'namespaces//a', alreadyExists, { agent: 'Helm/3.17.0' }),
    ],
  ],
  [
    'an own object hides a webhook denial, with slow retries',
    [
      request(0, 'create', POD, 201),
      request(10, 'create', SECRET, refusal(400, '', 'admission webhook "a" denied the request')),
      ...times(3, (at) => request((at + 1) * 120_000, 'create', POD, alreadyExists)),
    ],
    'retry-hits-own-object likely exists',
  ],
  [
    'a handler that goes on to the failing step hides nothing',
    [
      request(0, 'create', POD, 201),
      ...times(4, (at) => request(at * 1000 + 10, 'create', WEB, portOutOfRange(80))),
      ...times(3, (at) => request((at + 1) * 1000, 'create', POD, alreadyExists)),
    ],
    'port-invalid confirmed lost',
  ],
  [
    'nor does one whose failure was in another namespace',
    [
      request(0, 'create', POD, 201),
      request(10, 'create', OTHER, portOutOfRange(80)),
      ...times(3, (at) => request((at + 1) * 1000, 'create', POD, alreadyExists)),
    ],
    'port-invalid confirmed lost',
  ],
]);

cases('updates', [
  ['one conflict', [stale(0, '7')]],
  ['a fresh version each time', [stale(0, '7'), stale(200, '8'), stale(400, '9')]],
  ['two threads with one version', [stale(0, '7'), stale(1, '7')]],
  [
    "a controller's status write is no landing",
    [stale(0, '7'), stale(200, '7'), request(300, 'update', `${APP}/status`, 200, CONTROLLER)],
    'stale-retry confirmed lost',
  ],
  [
    "nor is the client's own",
    [stale(0, '7'), request(100, 'update', `${APP}/status`, 200), stale(200, '7')],
    'stale-retry confirmed lost',
  ],
  ['retries slower than the window', times(3, (at) => stale(at * 150_000, '7')), 'stale-retry confirmed lost'],
  ['a cache that lags for a moment', [stale(0, '7'), stale(9, '7')], 'stale-retry possible lost'],
  [
    'a success in between starts anew',
    [stale(0, '7'), stale(200, '7'), request(400, 'update', APP, 200), stale(600, '9'), stale(800, '9')],
    'stale-retry confirmed lost',
  ],
  [
    'Leases',
    times(5, (at) =>
      request(at * 200, 'update', 'leases.coordination.k8s.io/shop/lock', staleVersion, { version: '7' }),
    ),
  ],
  [
    "a controller's first backoffs",
    [0, 10, 25, 50, 95].map((at) => stale(at, '7', operator)),
    'stale-retry possible lost',
  ],
  [
    'the same from one that reads from the server',
    [request(-20, 'get', APP, 200, operator), ...[0, 10, 25].map((at) => stale(at, '7', operator))],
    'stale-retry confirmed lost',
  ],
  [
    'an apply that races the one that makes the object',
    [request(0, 'patch', APP, 201, { ...bob, took: 12 }), request(5, 'patch', APP, fieldConflict)],
    'apply-conflict likely lost',
  ],
  [
    'an apply that the same user forces from a new pod',
    [
      request(0, 'patch', APP, fieldConflict, { pod: 'a' }),
      request(20_000, 'patch', APP, 200, { pod: 'b', query: '?force=true' }),
    ],
  ],
  [
    "but not another user's apply",
    [request(0, 'patch', APP, fieldConflict), request(20_000, 'patch', APP, 200, { ...bob, query: '?force=true' })],
    'apply-conflict likely lost',
  ],
  ['a dry-run apply', [request(0, 'patch', APP, fieldConflict, { query: '?dryRun=All&force=false' })]],
  [
    'an apply that is forced much later',
    [request(0, 'patch', APP, fieldConflict), request(300_000, 'patch', APP, 200)],
  ],
]);

describe('what the log cannot show', () => {
  test.each([
    [9000, 'conflict-abandoned possible unknown', 'warning'],
    [11_000, 'conflict-abandoned likely lost', 'error'],
  ])('%i ms of silence', async (end, verdict, severity) => {
    const report = await analyzeEvents([conflict(), later(end)]);
    expect(verdicts(report)).toEqual([verdict]);
    expect(report.findings[0]).toMatchObject({ severity, logContinuedSeconds: end / 1000 });
  });

  test('a futile loop that is still running needs no silence', async () => {
    const loop = times(5, (at) => request(at * 60_000, 'create', WEB, portOutOfRange(38786)));
    expect(verdicts(await analyzeEvents([laterWrite(0), ...loop]))).toEqual(['port-invalid confirmed lost']);
  });

  test('with no reads, a masked duplicate is only possible', async () => {
    const report = await analyzeEvents([
      request(-50, 'create', WEB, 201, { ...bob, ...holding(30080) }),
      taken(0),
      laterWrite(),
    ]);
    expect(verdicts(report)).toEqual(['exists-masked-by-port possible exists']);
  });

  test('an exec is not a sign that reads are logged', async () => {
    const { coverage } = await analyzeEvents([request(0, 'get', `${POD}/exec`, 101), laterWrite()]);
    expect(coverage.reads).toBe(false);
  });

  test('no findings in a blind log is no clean bill of health', async () => {
    expect((await analyzeEvents([laterWrite(0), laterWrite()])).summary.verdict).toMatch(
      /has no reads, so it cannot rule them out/,
    );
    expect((await analyzeEvents([request(0, 'get', SECRET, 200), later()])).summary.verdict).not.toMatch(/cannot/);
  });

  test('--window decides what is a reaction', async () => {
    const events = [conflict(), request(100_000, 'get', SECRET, notFound), later(600_000)];
    expect(verdicts(await analyzeEvents(events, { windowSeconds: 120 }))).toEqual([
      'conflict-misread-as-exists confirmed lost',
    ]);
  });

  test('GKE: an operator that creates first on every pass is no race', async () => {
    const events = [request(0, 'create', POD, 201), request(400, 'create', POD, alreadyExists), laterWrite()];
    expect(verdicts(await analyzeEvents(events.map((event) => toGkeEntry(event))))).toEqual([]);
  });
});

describe('the report around the findings', () => {
  test('one quota is one incident, and two ports are two', async () => {
    const secrets = times(40, (at) => request(at * 100, 'create', `secrets/shop/s${at}`, quotaConflict));
    const ports = [30001, 30002].map((port) => request(0, 'create', `services/shop/p${port}`, portTaken(port)));
    const { incidents } = await analyzeEvents([...secrets, ...ports, later()]);
    expect(incidents.map(({ findings }) => findings.length)).toEqual([40, 1, 1]);
    expect(incidents[0].title).toMatch(/^40 Secrets in shop were not created/);
  });

  test('a later run on the same quota is another incident', async () => {
    const { incidents } = await analyzeEvents([
      conflict(),
      request(3e6, 'create', 'secrets/shop/b', quotaConflict),
      later(4e6),
    ]);
    expect(incidents).toHaveLength(2);
  });

  test('an incident says for how many objects the misreading is shown', async () => {
    const events = [
      conflict(),
      request(10, 'get', SECRET, notFound),
      request(0, 'create', 'secrets/shop/b', quotaConflict),
      later(),
    ];
    expect((await analyzeEvents(events)).incidents[0].because).toMatch(/taken for "already exists" for 1 of them/);
  });

  test('several losers are one finding, and others that got 404 are affected', async () => {
    const events = [
      conflict(0),
      conflict(5, bob),
      request(900, 'get', SECRET, notFound, { user: 'carol', pod: 'web-1' }),
      later(),
    ];
    const { findings } = await analyzeEvents(events);
    expect(findings).toMatchObject([
      { count: 2, clients: [{ user: 'alice' }, { user: 'bob' }], affected: [{ client: { pod: 'web-1' } }] },
    ]);
  });

  test('the impersonated user is the client', async () => {
    const events = [
      { ...conflict(), impersonatedUser: { username: 'dave' } },
      request(10, 'get', SECRET, notFound),
      later(),
    ];
    expect((await analyzeEvents(events)).findings).toMatchObject([
      { rule: 'conflict-abandoned', clients: [{ user: 'dave' }] },
    ]);
  });

  test('an audit ID that a client reuses hides no request', async () => {
    const events = [conflict(), request(10, 'get', SECRET, notFound), later()].map((event) => ({
      ...event,
      auditID: 'same',
    }));
    expect(verdicts(await analyzeEvents(events))).toEqual(['conflict-misread-as-exists confirmed lost']);
  });

  test('creates that failed for other reasons are listed only if they never landed', async () => {
    const denied = refusal(403, 'Forbidden', 'exceeded quota: limits, requested: 1');
    const events = [
      request(0, 'create', SECRET, denied),
      request(0, 'create', POD, denied),
      request(50, 'create', POD, 201),
      later(),
    ];
    const { findings, failedCreates, summary } = await analyzeEvents(events);
    expect(findings).toEqual([]);
    expect(failedCreates.map(({ cause, objects }) => [cause, objects.map(keyOf)])).toEqual([
      ['quota-exceeded', [SECRET]],
    ]);
    expect(summary.verdict).toMatch(/1 request by alice failed for other reasons/);
  });

  test("the port's states tell a holder from a finalizer", async () => {
    const events = [
      request(-900, 'create', OTHER, 201, holding(30080)),
      request(-500, 'delete', OTHER, 200, terminating(30080)),
      taken(0),
      later(),
    ];
    const [{ states }] = (await analyzeEvents(events)).findings;
    expect(states.filter(({ subject }) => subject === 'port').map(({ state }) => state)).toEqual([
      'held',
      'unreleased',
    ]);
  });

  test.each([
    [
      'Apply failed with 2 conflicts: conflicts with "a" using v1 at 2026-03-14T09:00:00Z:\n- .x\n- .y[name="v]"].z',
      'a .x',
      'a .y[*].z',
    ],
    [
      'Apply failed with 2 conflicts: conflicts with "a":\n- .x\nconflicts with "b" with subresource "scale" using apps/v1:\n- .y',
      'a .x',
      'b .y',
    ],
  ])('managers and fields are read from %j', async (message, ...expected) => {
    const [finding] = (await analyzeEvents([request(0, 'patch', APP, refusal(409, 'Conflict', message)), later()]))
      .findings;
    expect(finding.fieldConflicts.map(({ manager, field }) => `${manager} ${field}`)).toEqual(expected);
  });
});
