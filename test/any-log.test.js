// The verdict must not depend on whose clock stamped a request, which pod sent it, or how the export was made.
import { describe, expect, test } from 'vitest';
import { programOf } from '../src/audit/programs.ts';
import { analyze, investigate } from '../src/index.ts';
import { withEntriesJoined } from '../src/records/split-entries.ts';
import { toGkeEntry } from './cluster/gke.js';
import {
  analyzeContent,
  analyzeEvents,
  essence,
  fileOf,
  fixtureEvents,
  folderOf,
  jsonLines,
  verdicts,
} from './support/logs.js';
import {
  alreadyExists,
  beingDeleted,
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
import { readRecords } from './support/oracle.js';
import { reportThroughSql } from './support/sql.js';

const SECRET = 'secrets/a/x';
const WEB = 'services/a/web';
const FLUX = { agent: 'kustomize-controller/v0.0.0 (linux/amd64) kubernetes/$Format' };
const ARGO = { agent: 'argocd-application-controller/v2.13.1 (linux/amd64)' };
const SPARK = { agent: 'fabric8-kubernetes-client/7.3.1' };
const LOST = ['conflict-abandoned likely lost'];
const OPEN = ['conflict-abandoned possible unknown'];
const until = (end, events) => analyzeEvents([...events, later(end)]);
const create = (at, answer, client) => request(at, 'create', SECRET, answer, client);
const update = (at, answer, client) => request(at, 'update', SECRET, answer, client);

describe("two servers' clocks", () => {
  const onTwo = (first, second) =>
    analyze(
      folderOf({
        'a.log': jsonLines([later(0), ...first, later()]),
        'b.log': jsonLines([later(1), ...second, later()]),
      }),
    );
  const old = { version: '5' };
  const stale = times(2, (n) => update(4500 + n * 500, staleVersion, old));
  const deleted = request(1000, 'delete', SECRET, 200);

  test.each([
    ['a create', [create(5000, quotaConflict), request(5010, 'get', SECRET, notFound)], [create(4950, 201)], []],
    ['an update', [update(5000, quotaConflict, old)], [update(4950, 200, old)], []],
    ['a fresh copy', stale, [update(4450, 200, { version: '6' })], []],
    ['a create after a delete', [deleted, create(5000, beingDeleted)], [create(4950, 201)], []],
    ['not over a second earlier', [update(5000, quotaConflict, old)], [update(3900, 200, old)], LOST],
    ['not on one server', [update(4950, 200, old), update(5000, quotaConflict, old)], [], LOST],
    [
      'not the write that it was based on',
      [update(5000, quotaConflict, old)],
      [update(4950, 200, { version: '4' })],
      LOST,
    ],
    ["not another's", [update(5000, quotaConflict, old)], [update(4950, 200, { user: 'bob' })], LOST],
    ['not what made it stale', stale, [update(4450, 200, old)], ['stale-retry confirmed lost']],
    [
      'not a create that was deleted again',
      [request(4980, 'delete', SECRET, 200), create(5000, beingDeleted)],
      [create(4950, 201)],
      ['create-during-delete likely lost'],
    ],
  ])('a success stamped before the refusal may be its retry: %s', async (_, first, second, expected) => {
    expect(verdicts(await onTwo(first, second))).toEqual(expected);
  });
});

describe('a new pod', () => {
  const [first, second] = [{ pod: 'job-1', version: '5' }, { pod: 'job-2' }];
  const refused = update(5000, quotaConflict, first);

  test.each([
    ['lands an update', [refused, update(20_000, 200, second)], []],
    [
      'lands one after stale retries',
      [...times(3, (n) => update(n * 500, staleVersion, first)), update(20_000, 200, second)],
      [],
    ],
    ['is no repair, however late', [create(0, quotaConflict, first), create(110_000, 201, second)], []],
    [
      'is not a replica that was at work already',
      [request(0, 'get', SECRET, 200, second), refused, update(20_000, 200, second)],
      LOST,
    ],
    ['is not another program', [refused, update(20_000, 200, { ...second, agent: KUBECTL })], LOST],
    ['is not another user', [refused, update(20_000, 200, { ...second, user: 'bob' })], LOST],
  ])('%s', async (_, events, expected) => {
    expect(verdicts(await until(120_000, events))).toEqual(expected);
  });
});

describe('a rhythm of its own', () => {
  const tries = (seconds, client) => seconds.map((second) => create(second * 1000, quotaConflict, client));

  test.each([
    ['once a minute', tries([0, 60, 120]), 190, 195],
    ['every five minutes', tries([0, 300, 600]), 950, 965],
    ['doubling', tries([0, 10, 30, 70]), 160, 170],
    ['Flux, seen once', tries([0], FLUX), 4300, 4330],
    ['Flux, at its interval', tries([0, 600], FLUX), 1310, 1330],
    ['Argo CD', tries([0, 5, 15], ARGO), 38, 40],
    ['Argo CD, out of tries', tries([0, 5, 15, 35, 75, 155], ARGO), 164, 166],
    ['but one long pause is none', tries([0, 3000]), 3009, 3011],
  ])('%s', async (_, events, early, overdue) => {
    const [open] = (await until(early * 1000, events)).findings;
    expect(open).toMatchObject({ confidence: 'possible', outcome: 'unknown', undecided: true });
    expect(open.reaction).toBeUndefined();
    expect(verdicts(await until(overdue * 1000, events))).toEqual(LOST);
  });

  test('holds for a port too, but not where no retry can succeed', async () => {
    const holder = request(0, 'create', 'services/b/api', 201, { user: 'bob', ...holding(30080) });
    const loop = (verb, answer) => times(3, (n) => request(1000 + n * 60_000, verb, WEB, answer));
    const collisions = loop('create', portTaken(30080));
    const freed = request(130_000, 'delete', 'services/b/api', 200, { user: 'bob' });
    expect(verdicts(await until(140_000, [holder, ...collisions]))).toEqual(['port-collision likely lost']);
    const owned = refusal(409, 'Conflict', 'Apply failed with 1 conflict: conflict with "hpa": .spec.type');
    expect(verdicts(await until(140_000, [holder, ...collisions, freed]))).toEqual(['port-collision possible unknown']);
    expect(verdicts(await until(140_000, loop('patch', owned)))).toEqual(['apply-conflict likely lost']);
  });

  test('the evidence is as undecided as the log', async () => {
    const { evidence } = await investigate(fileOf(jsonLines([...tries([0, 60, 120]), later(140_000)])));
    expect(verdicts(await analyzeContent(evidence()))).toEqual(OPEN);
  });
});

describe("somebody else's create", () => {
  const oncall = { user: 'oncall', agent: KUBECTL };

  test('is harmless within the episode, and a repair after it', async () => {
    const made = (at) => until(7_300_000, [create(0, quotaConflict), create(at, 201, oncall)]);
    expect(verdicts(await made(89_000))).toEqual([]);
    const report = await made(7_200_000);
    expect(verdicts(report)).toEqual(['conflict-abandoned likely recovered']);
    expect(report.findings[0].explanation).toMatch(/missing for 2 h.*until oncall created it/);
  });

  test('repairs a port collision, on any port', async () => {
    const report = await until(400_000, [
      request(0, 'create', 'services/b/api', 201, { user: 'bob', ...holding(30080) }),
      request(1000, 'create', WEB, portTaken(30080)),
      request(300_000, 'create', WEB, 201, { ...oncall, ...holding(30081) }),
    ]);
    expect(verdicts(report)).toEqual(['port-collision likely recovered']);
  });
});

describe('programs that others wrote', () => {
  test.each([
    [FLUX.agent, 'flux'],
    ['helm-controller/v0.0.0 (linux/amd64) kubernetes/$Format', 'flux'],
    [ARGO.agent, 'argo-cd'],
    ['pulumi-kubernetes/v4.18.0', 'pulumi'],
    ['kubernetes-client-javascript/1.3.0', 'node'],
    ['gitlab-runner 17.5.0 (17-5-stable; go1.22.7; linux/amd64)', 'gitlab-runner'],
    ['Kubernetes Java Client/21.0.0', 'java'],
  ])('%s is known', (userAgent, id) => expect(programOf({ user: 'alice', userAgent })).toBe(id));

  const stories = (client) => [
    [create(0, quotaConflict, client)],
    [request(0, 'delete', SECRET, 200), create(50, beingDeleted, client)],
    [create(0, 201, { user: 'bob' }), create(2, alreadyExists, client)],
    times(3, (n) => update(n * 500, staleVersion, { ...client, version: '5' })),
    [
      request(0, 'create', WEB, 201, { user: 'bob', ...holding(30080) }),
      request(2, 'create', WEB, portTaken(30080), client),
    ],
  ];

  test.each([...stories(FLUX), ...stories(ARGO)].map((events) => [events]))(
    'no fix is for their code: %#',
    async (events) => {
      const [{ fix }] = (await until(9_000_000, events)).findings;
      expect(fix).toMatch(/^The client is (Flux|Argo CD), whose code/);
      expect(fix).not.toMatch(/client-go|Status\.reason|AlreadyExists|resourceVersion/);
    },
  );

  test('Spark goes on under a new name', async () => {
    const pod = (at, name, answer) => request(at, 'create', `pods/a/${name}`, answer, SPARK);
    const refused = pod(0, 'etl-exec-2', quotaConflict);
    expect(verdicts(await until(60_000, [refused, pod(1000, 'etl-exec-3', 201)]))).toEqual([]);
    const report = await until(60_000, [refused, pod(1000, 'other-exec-3', 201)]);
    expect(verdicts(report)).toEqual(['conflict-abandoned possible lost']);
    expect(report.findings[0].fix).toMatch(/^The client is Spark/);
    expect(verdicts(await until(60_000, [pod(0, 'db-1', quotaConflict), pod(1000, 'db-2', 201)]))).toEqual(LOST);
  });
});

describe('entries that Cloud Logging split', () => {
  const piecesOf = (entry, shares) =>
    shares.map((share, index) => ({
      ...entry,
      insertId: `${entry.insertId}.${index}`,
      split: { uid: entry.insertId, ...(index > 0 && { index }), totalSplits: shares.length },
      protoPayload: { ...entry.protoPayload, request: undefined, response: undefined, ...share },
    }));
  const inThree = (entry) => {
    const { request, response: { metadata, ...rest } = {} } = entry.protoPayload;
    if (!metadata?.name) return [entry];
    return piecesOf(entry, [{ request }, { response: { metadata } }, { response: rest }]);
  };
  const entries = fixtureEvents('lost-update')
    .filter(({ responseStatus }) => responseStatus)
    .map((event) => toGkeEntry(event));
  const pieces = entries.flatMap(inThree);

  test('are joined by key, end to end and by position', async () => {
    const shares = [
      { request: { data: { a: 'one', b: 'tw' }, list: ['x', { k: 'y' }] } },
      { request: { data: { b: 'o' }, list: ['', { k: 'z', n: 1 }, 2] } },
    ];
    const { records } = await readRecords(fileOf(jsonLines(piecesOf(toGkeEntry(update(0, 200)), shares).reverse())));
    expect(withEntriesJoined(records.map(({ event }) => event)).map(({ content }) => content.request)).toEqual([
      { data: { a: 'one', b: 'two' }, list: ['x', { k: 'yz', n: 1 }, 2] },
    ]);
  });

  test('give the findings of whole ones, however they come', async () => {
    const expected = essence(await analyzeEvents(entries));
    expect(expected.length).toBeGreaterThan(0);
    const [odd, even] = [1, 0].map((rest) => jsonLines(pieces.filter((_, at) => at % 2 === rest).reverse()));
    const folder = folderOf({ 'a.json': odd, 'b.json': even, 'c.json': odd });
    const { report, evidence } = await investigate(folder);
    expect(essence(report)).toEqual(expected);
    expect(essence(await analyzeContent(evidence()))).toEqual(expected);
    expect(essence(await analyze(folder, { strict: true }))).toEqual(expected);
    expect(essence(await reportThroughSql(fileOf(jsonLines(pieces))))).toEqual(expected);
    expect(essence(await analyzeEvents(pieces.map(({ split: _, ...entry }) => entry)))).toEqual(expected);
  });

  test.each([0, 1, 2])('are no bodies without piece %i', async (missing) => {
    const rest = pieces.filter(({ split }) => !split || (split.index ?? 0) !== missing);
    expect(verdicts(await analyzeEvents(rest))).toEqual([]);
  });
});

describe('coverage', () => {
  const kinds = ({ coverage }) => coverage.gaps.map(({ kind }) => kind);

  test('says when only some writes of a resource have bodies', async () => {
    const body = { metadata: { name: 'x' } };
    const write = (namespace, options) => request(0, 'update', `deployments.apps/${namespace}/x`, 200, options);
    const shown = write('prod', { request: body, response: body });
    const note = ({ coverage }) => coverage.notes.find(({ id }) => id === 'no-object-bodies')?.text;
    expect(note(await until(60_000, [shown]))).toBeUndefined();
    const path = fileOf(jsonLines([shown, write('dev'), later()]));
    for (const report of [await analyze(path), await reportThroughSql(path)])
      expect(note(report)).toMatch(/^Some updates and patches of deployments are logged without/);
  });

  test("says when it holds one user's requests alone, which still show that user's loss", async () => {
    const own = [create(0, quotaConflict), ...times(30, (n) => request(n * 2000, 'update', 'configmaps/a/c', 200))];
    const report = await analyzeEvents(own);
    expect([kinds(report), verdicts(report)]).toEqual([['one-user'], LOST]);
    expect(report.incidents[0].impact.partial).toBe(true);
    expect(report.findings[0].caveats[0]).toMatch(/somebody else may have created/);
    expect(kinds(await until(60_000, own))).toEqual([]);
  });

  test('does not call an export of reads "only failures"', async () => {
    const reads = times(30, (n) => toGkeEntry(request(n * 2000, 'get', SECRET, 200, { user: `u${n % 2}` })));
    const report = await analyzeEvents(reads);
    expect([kinds(report), report.undecided.reason]).toEqual([['reads-only'], 'the log has no write to judge.']);
  });
});
