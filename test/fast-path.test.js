// The indexed path, the plain one that --strict uses, and the oracle must give the same answers.
import { appendFileSync, openSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { setTimeout } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { withFiles } from '../src/excerpt/open.ts';
import { selector } from '../src/excerpt/selection.ts';
import { analyze } from '../src/index.ts';
import { Store } from '../src/read/files/store.ts';
import { QUOTA_NEEDS } from '../src/rules/shared/quota.ts';
import { toGkeEntry } from './cluster/gke.js';
import { zip } from './support/archives.js';
import { EXPORTS } from './support/exports.js';
import {
  FIXTURES,
  fileOf,
  fixtureEvents,
  fixtureLog,
  folderOf,
  jsonLines,
  kubemortem,
  verdicts,
} from './support/logs.js';
import {
  alreadyExists,
  CONTROLLER,
  EPOCH,
  holding,
  later,
  laterWrite,
  notFound,
  portTaken,
  quotaConflict,
  refusal,
  request,
  service,
  staleVersion,
  times,
} from './support/made-up.js';
import { oracleReport, readRecords, reportOn } from './support/oracle.js';

const RUNS = { seed: 500, numRuns: 12, endOnFailure: true };
const demo = fixtureEvents('demo');
const everyRecordParsed = (path) => analyze(path, { strict: true });
const micros = (at) => (EPOCH + at) * 1000;

/** What the log answers when the kernel has made its rows, and when every record was parsed. */
async function fromEach(path, ask, options = {}) {
  const strict = { strict: true };
  return {
    fast: await withFiles([path], options, (log) => ask(log, options)),
    plain: await withFiles([path], strict, (log) => ask(log, strict)),
  };
}

async function expectSameReport(path, options) {
  const { fast, plain } = await fromEach(path, reportOn, options);
  const expected = await oracleReport(path);
  expect(plain).toEqual(expected);
  expect(fast).toEqual(expected);
  return fast;
}

const excerptFor = (log, needs) => log.excerpt({ needs: [needs], window: 90e6, screened: true, countsByName: true });

async function batchesFor(log, candidates) {
  const batches = [];
  for await (const batch of (await excerptFor(log, { candidates })).batches) batches.push(batch);
  return batches;
}

/** The same requests a day earlier. After them the fast source has met every kind, and parses next to nothing. */
const dayBefore = (events) =>
  events.map((event) => {
    const earlier = (time) => new Date(Date.parse(time) - 86_400_000).toISOString();
    const [requestReceivedTimestamp, stageTimestamp] = [event.requestReceivedTimestamp, event.stageTimestamp].map(
      earlier,
    );
    return { ...event, auditID: `earlier-${event.auditID}`, requestReceivedTimestamp, stageTimestamp };
  });

test.each(FIXTURES)('%s: every source gives the same report', (name) => expectSameReport(fixtureLog(name)));

test.each(Object.keys(EXPORTS))('%s: so do ranges on several threads', async (name) => {
  const path = fileOf(EXPORTS[name](demo));
  expect(await analyze(path, { threads: 2, rangeBytes: 9001 })).toEqual(await everyRecordParsed(path));
});

test('and so do any fixtures together, in any layout, order, packing and number of copies', async () => {
  const native = FIXTURES.filter((name) => fixtureEvents(name).length < 700 && fixtureEvents(name)[0].auditID);
  const file = fc.record({
    fixture: fc.constantFrom(...native),
    layout: fc.constantFrom(...Object.keys(EXPORTS).filter((name) => !/YAML|CSV|document/.test(name))),
    asLines: fc.boolean(),
    reversed: fc.boolean(),
    twice: fc.boolean(),
    gzip: fc.boolean(),
  });
  const options = fc.record({ threads: fc.constantFrom(1, 2), rangeBytes: fc.integer({ min: 5000, max: 200_000 }) });
  let findings = 0;
  await fc.assert(
    fc.asyncProperty(fc.array(file, { minLength: 1, maxLength: 2 }), options, async (files, options) => {
      const contents = files.flatMap(({ fixture, layout, asLines, reversed, twice, gzip }) => {
        const events = [...dayBefore(fixtureEvents(fixture)), ...fixtureEvents(fixture)];
        const text = EXPORTS[asLines ? 'JSON Lines' : layout](reversed ? events.toReversed() : events);
        return times(twice ? 2 : 1, () => (gzip ? gzipSync(text) : text));
      });
      findings += (await expectSameReport(folderOf({ ...contents }), options)).findings.length;
    }),
    RUNS,
  );
  expect(findings).toBeGreaterThan(RUNS.numRuns);
});

describe('requests that differ in one thing from one that was parsed', () => {
  const clients = [
    {},
    { user: 'bob' },
    { pod: 'one' },
    { agent: 'other/1' },
    CONTROLLER,
    { ...CONTROLLER, agent: 'other/1' },
    { user: 'system:apiserver', agent: 'kube-apiserver/v1.34.0' },
  ];
  const targets = [
    ...['secrets/a/x', 'secrets/a/a', 'secrets/b/x', 'secrets/a/', 'secrets/a/x/status', 'secrets.example.com/a/x'],
    ...['services/a/x', 'services/a/', 'namespaces//c', 'namespaces//d', 'nodes//x', 'leases.coordination.k8s.io/a/x'],
  ];
  const closedEarly = { code: 200, message: 'Connection closed early' };
  const answers = [200, 200, 200, 201, 0, notFound, staleVersion, alreadyExists, quotaConflict, 504, closedEarly];
  const bodies = [
    {},
    { request: {}, response: { metadata: { name: 'x' } } },
    { request: {}, response: { metadata: { name: 'x', deletionTimestamp: '2026-03-14T09:00:00Z' } } },
    { request: { dryRun: ['All'] } },
    { query: '?dryRun=All' },
  ];
  const verbs = ['get', 'list', 'create', 'update', 'patch', 'delete', 'deletecollection'];
  const extras = [{}, { cluster: 'east' }, { impersonatedUser: { username: 'carol' } }];
  const parts = [verbs, targets, answers, clients, bodies, extras];
  const change = fc.tuple(fc.nat(parts.length - 1), fc.nat(99));
  const sorted = (list) => list.map((item) => JSON.stringify(item)).sort();
  const selections = [
    { objects: ['x', ''].map((name) => ({ group: '', resource: 'secrets', namespace: 'a', name })) },
    { objects: [{ group: '', resource: 'namespaces', namespace: '', name: 'c' }] },
    { namespaceWrites: true },
    { patterns: [{ user: ['b*'], namespace: ['!b'] }, { namespace: ['d'] }, { name: ['a'], to: micros(5e4) }] },
    { patterns: [{ auditIDPrefix: 'id-1' }] },
  ].map((selection) => ({ ...selection, content: true }));

  async function everything(log) {
    const { logged, users, namespaces, activity, received } = log.survey();
    const { events, context, counted, writeTimes } = await excerptFor(log, QUOTA_NEEDS);
    const fetched = [];
    for (const selection of selections) fetched.push(await log.lookUp(selection));
    return {
      received,
      lists: [events, context, counted, writeTimes, logged, users, namespaces, activity].map(sorted),
      fetched,
    };
  }

  async function candidates(log) {
    const wanted = [
      { kind: 'overwritten' },
      { kind: 'contested', seconds: 2, times: 2 },
      { kind: 'terminating' },
      { kind: 'recreated', times: 3 },
      { kind: 'surplus', seconds: 20 },
    ];
    const found = [];
    for (const { of, events } of await batchesFor(log, wanted))
      found.push(...events.map((event) => [of, event.auditID, event.content]));
    return sorted(found);
  }

  test.each([
    ['native', (event) => event],
    ['GKE', toGkeEntry],
  ])('are told apart as %s records', async (_, convert) => {
    await fc.assert(
      fc.asyncProperty(fc.array(change, { minLength: 300, maxLength: 300 }), async (changes) => {
        let chosen = parts.map(([first]) => first);
        const events = changes.map(([part, choice], at) => {
          // A walk that often starts again stays among kinds that were met before.
          if (at % 5 === 0) chosen = parts.map((all, n) => (n === 0 ? all[choice % all.length] : all[0]));
          chosen[part] = parts[part][choice % parts[part].length];
          const [verb, target, answer, client, body, extra] = chosen;
          return { ...request(at * 700, verb, target, answer, { ...client, ...body }), ...extra, auditID: `id-${at}` };
        });
        const path = fileOf(jsonLines(events.map((event) => convert(event))));
        const { fast, plain } = await fromEach(path, everything);
        expect(fast).toEqual(plain);
        const all = (await readRecords(path)).records.map(({ event }) => event);
        expect(fast.fetched).toEqual(selections.map((selection) => all.filter(selector(selection))));
        const batches = await fromEach(path, candidates);
        expect(batches.fast).toEqual(batches.plain);
      }),
      RUNS,
    );
  });
});

describe('candidates', () => {
  const body = { request: {}, response: { metadata: {} } };
  const edit = (at, user, more) => request(at, 'update', 'configmaps/a/x', 200, { user, ...body, ...more });
  const made = (at, target = 'configmaps/a/x', answer = 201, client = {}) =>
    request(at, 'create', target, answer, client);
  const deleted = (at, target = 'configmaps/a/x', client = {}) => request(at, 'delete', target, 200, client);
  const patch = (at, user) => request(at, 'patch', 'configmaps/a/x', 200, { user, ...body });
  const status = (at) => request(at, 'update', 'configmaps/a/x/status', 200, { ...CONTROLLER, ...body });
  const rounds = (count) => times(count, (n) => [patch(n * 3e5, 'alice'), edit(n * 3e5 + 2000, '', CONTROLLER)]).flat();
  const going = { response: { metadata: { deletionTimestamp: '2026-03-14T09:00:00Z' } } };
  const cycles = (count, client) =>
    times(count, (n) => [made(n * 1e4, undefined, 201, client), deleted(n * 1e4 + 50)]).flat();
  const [overwritten, contested, recreated, surplus] = [
    { kind: 'overwritten' },
    { kind: 'contested', seconds: 60, times: 3 },
    { kind: 'recreated', times: 3 },
    { kind: 'surplus', seconds: 20 },
  ];
  const twins = (answer) => [made(0, 'pods/a/', answer), made(900, 'pods/a/')];

  test.each([
    ['an edit soon after another client', overwritten, true, [edit(0, 'bob'), edit(5, 'alice'), edit(59_000, 'alice')]],
    ['an edit soon after a component', overwritten, true, [edit(0, '', CONTROLLER), edit(59_000, 'alice')]],
    ['an edit long after another client', overwritten, true, [edit(0, 'bob'), edit(130_000, 'alice')]],
    ['edits by one client', overwritten, false, [edit(0, 'alice'), edit(5, 'alice')]],
    ['an edit by a component', overwritten, false, [edit(0, 'alice'), edit(5000, '', CONTROLLER)]],
    ["an update after a controller's status", overwritten, false, [status(0), edit(5000, 'alice')]],
    ["a patch after a controller's status", overwritten, false, [status(0), patch(5000, 'alice')]],
    ["a patch after another client's", overwritten, true, [patch(0, 'bob'), patch(5000, 'alice')]],
    ["an edit after another client's create", overwritten, false, [made(0), edit(5000, 'bob')]],
    ['three edits, minutes apart, that a controller answers', contested, true, rounds(3)],
    ['two', contested, false, [...rounds(2), status(7e5), status(8e5)]],
    ['a dry run', overwritten, false, [edit(0, 'bob'), edit(5000, 'alice', { query: '?dryRun=All' })]],
    ['an edit of an object that is going', { kind: 'terminating' }, true, [edit(0, 'alice', going)]],
    ['an edit of one that is not', { kind: 'terminating' }, false, [edit(0, 'alice')]],
    ['an object made and deleted three times', recreated, true, cycles(3)],
    [
      'two of the deletes being dry runs',
      recreated,
      false,
      cycles(3).map((event, at) =>
        at % 2 && at > 1 ? { ...event, requestObject: { dryRun: ['All'] } } : { ...event, requestObject: {} },
      ),
    ],
    ['twice', recreated, false, cycles(2)],
    ['three times by a component', recreated, false, cycles(3, CONTROLLER)],
    ['two nameless creates and a delete', surplus, true, [...twins(201), deleted(9000, 'pods/a/p')]],
    ['one of them answered 504', surplus, true, [...twins(504), deleted(9000, 'pods/a/p')]],
    ['a late delete', surplus, false, [...twins(201), deleted(30_000, 'pods/a/p')]],
    ["another's delete", surplus, false, [...twins(201), deleted(9000, 'pods/a/p', { user: 'bob' })]],
  ])('%s', async (_, candidate, picked, events) => {
    const read = request(-9e6, 'get', 'configmaps/a/x', 200);
    const wanted = candidate === surplus ? events : [read, ...events];
    const { fast, plain } = await fromEach(fileOf(jsonLines([read, ...events, ...times(9, later)])), async (log) =>
      (await batchesFor(log, [candidate])).flatMap(({ events }) => events.map(({ auditID }) => auditID)).sort(),
    );
    expect(fast).toEqual(picked ? wanted.map(({ auditID }) => auditID).sort() : []);
    expect(plain).toEqual(fast);
  });

  test('come in batches, and no object in two', async () => {
    const large = { request: {}, response: { data: 'x'.repeat(100_000) } };
    const events = ['alice', 'bob'].flatMap((user, at) =>
      times(40, (n) => request(at * 5000, 'update', `configmaps/a/x${n}`, 200, { user, ...large })),
    );
    const { fast, plain } = await fromEach(fileOf(gzipSync(jsonLines(events))), async (log) =>
      (await batchesFor(log, [overwritten])).map(({ events }) => new Set(events.map(({ object }) => object.name))),
    );
    for (const batches of [fast, plain]) {
      expect(batches.length).toBeGreaterThan(2);
      expect(batches.flatMap((names) => [...names])).toHaveLength(40);
    }
  });
});

/** JSON that means the same as `value`, spelled as `style` and the stream of coin flips decide. */
function respell(value, style, flips) {
  const flip = () => flips.next().value;
  const space = () => (style.spaces && flip() ? ' \t' : '');
  const unicode = (letter) => `\\u${letter.charCodeAt(0).toString(16).padStart(4, '0')}`;
  const string = (text) => {
    const plain = JSON.stringify(text);
    const slashes = style.slashes ? plain.replaceAll('/', '\\/') : plain;
    return style.escapes && flip() && flip() && flip() ? slashes.replace(/(?<=^")[a-z]/, unicode) : slashes;
  };
  const write = (item) => {
    if (typeof item === 'string') return string(item);
    if (typeof item === 'number') return style.numbers && flip() ? `${item / 10}e1` : String(item);
    if (Array.isArray(item)) return `[${item.map(write).join(',')}]`;
    if (typeof item !== 'object' || item === null) return String(item);
    const members = Object.entries(item).filter(([, field]) => field !== undefined);
    if (style.reorder && flip()) members.reverse();
    return `{${space()}${members.map(([key, field]) => `${string(key)}${space()}:${space()}${write(field)}${space()}`).join(',')}}`;
  };
  return write(value);
}

const decoy = {
  code: 409,
  verb: 'create',
  responseStatus: { code: 409 },
  objectRef: { name: 'x' },
  note: '"code":409 \\"} \\',
  items: [demo[0]],
  stageTimestamp: '2099-01-01T00:00:00Z',
};
const tricky = [
  request(0, 'create', 'secrets/shop/größe-名前', quotaConflict),
  request(10, 'get', 'secrets/shop/größe-名前', notFound),
  request(20, 'create', 'roles.rbac.authorization.k8s.io/shop/a"b\\c', quotaConflict),
  request(30, 'create', 'roles.rbac.authorization.k8s.io/shop/a"b\\c', 201),
  request(40, 'update', 'widgets.example.com/shop/decoy', 200, { request: decoy, response: decoy }),
  request(50, 'update', 'widgets.example.com/shop/big', 200, { request: { text: '\\"'.repeat(80_000) } }),
  request(55, 'deletecollection', 'pods/shop/', refusal(409, 'Conflict', 'no')),
  { ...request(60, 'get', 'pods/shop/a', 200), '"code': 409, responseStatus: { '"code': 200 } },
];

test('spaces, key order, escapes, odd names and decoys in bodies change nothing', async () => {
  const style = fc.record({
    spaces: fc.boolean(),
    slashes: fc.boolean(),
    escapes: fc.boolean(),
    reorder: fc.boolean(),
    numbers: fc.boolean(),
  });
  await fc.assert(
    fc.asyncProperty(
      style,
      fc.infiniteStream(fc.boolean()),
      fc.boolean(),
      fc.integer({ min: 2000, max: 90_000 }),
      async (style, flips, gke, rangeBytes) => {
        const records = [...demo.slice(0, 99), ...tricky, ...demo.slice(99)].map((event) =>
          gke ? toGkeEntry(event) : event,
        );
        const path = fileOf(records.map((record) => `${respell(record, style, flips)}\n`).join(''));
        const [fast, plain] = [
          await analyze(path, { threads: 2, rangeBytes }),
          await everyRecordParsed(fileOf(jsonLines(records))),
        ];
        expect(fast).toEqual(await everyRecordParsed(path));
        expect(fast.summary).toEqual(plain.summary);
        expect(fast.findings.map(({ object }) => object.name)).toContain('größe-名前');
      },
    ),
    RUNS,
  );
});

test('GKE entries with one gRPC code can be a 404 and a refusal', async () => {
  const entry = (answer) => {
    const { protoPayload, ...rest } = toGkeEntry(request(0, 'update', 'secrets/a/b', answer));
    return {
      ...rest,
      protoPayload: { ...protoPayload, response: undefined, status: { code: 2, message: answer.message } },
    };
  };
  const path = fileOf(jsonLines([entry(notFound), entry(staleVersion), ...times(3, (at) => toGkeEntry(later(at)))]));
  expect((await expectSameReport(path)).summary.refusedWrites).toBe(1);
});

test('a repeated key counts as its last value does', async () => {
  const refused = JSON.stringify(request(0, 'create', 'secrets/a/b', quotaConflict));
  const path = fileOf(
    `${refused.replace('"verb"', '"verb":"get","responseStatus":{"code":200},"verb"')}\n${jsonLines([later()])}`,
  );
  expect((await analyze(path)).findings).toHaveLength(1);
});

test.each([
  ['an escaped key', '"impersonated\\u0055ser":{"username":"carol"}', { users: expect.arrayContaining(['carol']) }],
  ['a repeated key that lacks what the first had', '"responseStatus":{}', { received: true }],
])('a record that differs from one that was parsed only in %s is parsed too', async (_, member, facts) => {
  const [first, second] = times(2, (at) => JSON.stringify(request(at, 'create', `secrets/a/x${at}`, 201)));
  const path = fileOf(`${first}\n${second.slice(0, -1)},${member}}\n${jsonLines(times(9, later))}`);
  expect(await withFiles([path], {}, (log) => log.survey())).toMatchObject(facts);
});

test('damage at the seams between ranges is counted as in one reading', async () => {
  await fc.assert(
    fc.asyncProperty(
      fc.constantFrom('JSON Lines', 'gcloud JSON'),
      fc.array(fc.nat(150_000), { maxLength: 30 }),
      async (name, cuts) => {
        const damaged = cuts.reduce(
          (text, at) => text.slice(0, at) + text.slice(text.indexOf('\n', at)),
          EXPORTS[name](demo),
        );
        const path = fileOf(damaged);
        expect(await analyze(path, { threads: 2, rangeBytes: 5000 })).toEqual(await analyze(path, { threads: 1 }));
      },
    ),
    RUNS,
  );
});

test('any one change to the bytes of a record costs no other record, and no error that parsing would give', async () => {
  const victim = JSON.stringify(request(50, 'create', 'secrets/a/b', 201));
  const alike = request(-5, 'create', 'secrets/a/other', 201);
  const around = (line) =>
    `${jsonLines([later(-9), alike, request(0, 'create', 'secrets/a/b', quotaConflict)])}${line}\n${jsonLines(times(4, (n) => later(1e5 + n)))}`;
  const change = fc.tuple(
    fc.nat(260),
    fc.nat(2),
    fc.constantFrom('', '"', '\\', '\\"', '\\\\', ' ', '\n', '{', '","verb":"get'),
  );
  await fc.assert(
    fc.asyncProperty(change, async ([at, removed, added]) => {
      const path = fileOf(around(victim.slice(0, at) + added + victim.slice(at + removed)));
      const [fast, parsed] = [await analyze(path), await everyRecordParsed(path)];
      // A retry is never parsed where its row shows that it landed, so a flaw elsewhere in it raises no doubt.
      const onlyDoubt = parsed.summary.skipped > fast.summary.skipped && parsed.summary.errors === 0;
      expect(verdicts(fast)).toEqual(onlyDoubt ? [] : verdicts(parsed));
      expect(fast.summary.records).toBeGreaterThanOrEqual(7);
    }),
    { ...RUNS, numRuns: 300 },
  );
});

describe('the Services that held a port', () => {
  const first = request(-9000, 'create', 'services/a/first', 201, holding(31000));
  const refused = request(0, 'create', 'services/a/web', portTaken(30080), { user: 'bob', request: service(30080) });
  const holder = (at, verb, bodies) => request(at, verb, 'services/b/holder', verb === 'create' ? 201 : 200, bodies);
  const jsonPatch = { request: [{ op: 'add', path: '/spec/ports/0/nodePort', value: 30080 }] };
  const takenIP = refusal(422, 'Invalid', 'failed to allocate IP 10.96.0.9: provided IP is already allocated');

  test.each([
    ['a create', [holder(-500, 'create', holding(30080)), refused], 'port-collision'],
    [
      'a delete that names no port',
      [holder(-500, 'create', holding(30080)), holder(-50, 'delete'), refused],
      'port-not-released',
    ],
    [
      'a JSON Patch, then such a delete',
      [holder(-500, 'patch', jsonPatch), holder(-50, 'delete'), refused],
      'port-not-released',
    ],
    ['a port as a string', [holder(-500, 'create', holding('30080')), refused], 'port-collision'],
    [
      'a health-check port',
      [holder(-500, 'create', { response: { spec: { healthCheckNodePort: 30080 } } }), refused],
      'port-collision',
    ],
    [
      'a cluster IP',
      [
        holder(-500, 'create', { response: { spec: { clusterIP: '10.96.0.9' } } }),
        request(0, 'create', 'services/a/web', takenIP),
      ],
      'port-collision',
    ],
  ])('%s', async (_, events, rule) => {
    // The holder's writes and the refusal are in different files, and the first of them may be compressed.
    const files = events.map((event) => jsonLines([{ ...first, auditID: `${event.auditID}-first` }, event, later()]));
    for (const content of [files, [gzipSync(files[0]), ...files.slice(1)]]) {
      const folder = folderOf({ ...content });
      const report = await analyze(folder);
      expect(report.findings).toMatchObject([{ rule, related: [{ object: { name: 'holder' } }] }]);
      expect(report).toEqual(await everyRecordParsed(folder));
    }
  });
});

describe('a write to a Service', () => {
  const ports = (...numbers) => ({ spec: { ports: numbers.map((nodePort, port) => ({ port, nodePort })) } });
  const patchOf = (path, value) => [{ op: 'add', path, value }];
  const owned = { metadata: { managedFields: [{ fieldsV1: { 'f:nodePort': {} } }] } };

  test.each([
    ['among other ports', (port) => ({ ...owned, ...ports(31234, port, 32000) })],
    ['after the type', (port) => ({ spec: { type: 'NodePort', healthCheckNodePort: port } })],
    ['as a string', (port) => ports(String(port))],
    ['as the value of a JSON Patch', (port) => patchOf('/spec/ports/0/nodePort', port)],
    ['inside that value', (port) => patchOf('/spec/ports/-', { nodePort: port })],
    ['with an exponent', ports, ':30080', ':3008e1'],
    ['with a decimal', ports, ':30080', ':30080.0'],
    ['after spaces', ports, ':30080', ' :  30080'],
    ['under a key with an escape', ports, 'nodePort":30080', 'node\\u0050ort":30080'],
  ])('is found by its port %s', async (_, bodyOf, plain = '', spelled = '') => {
    const write = (at, port) => request(at, 'patch', `services/a/s${at}`, 200, { request: bodyOf(port) });
    const events = [write(0, 31001), write(1, 31002), write(2, 30080), ...times(9, later)];
    const path = fileOf(jsonLines(events).replace(plain, spelled));
    const found = await withFiles([path], {}, (log) => log.lookUp({ claims: ['30080'] }));
    expect(found.map(({ object }) => object.name)).toEqual(['s2']);
  });
});

describe('requests far from their refusal', () => {
  const filler = jsonLines(times(1000, (at) => later(at))).repeat(14);
  const check = (name) => request(-10, 'get', `secrets/a/${name}`, notFound);
  const race = (name) => [
    request(0, 'create', `secrets/a/${name}`, 201, { user: 'bob' }),
    request(1, 'create', `secrets/a/${name}`, alreadyExists),
  ];
  const log =
    jsonLines([check('first'), ...race('last')]) + filler + jsonLines([...race('first'), check('last'), later()]);

  test.each([
    ['across the pages of the index', log],
    ['in a compressed file', gzipSync(log, { level: 1 })],
  ])('are found %s', async (_, content) => {
    const { findings } = await analyze(fileOf(content), { threads: 1 });
    const lines = findings.map(({ object, timeline }) => [object.name, timeline.map(({ source }) => source.line)]);
    expect(Object.fromEntries(lines)).toEqual({ first: [1, 14_004, 14_005], last: [14_006, 2, 3] });
  });
});

test('a record of which no copy was kept is found by unpacking its file again', async () => {
  const watches = times(3000, (at) => request(at, 'watch', 'pods/a/', 200, CONTROLLER));
  const selection = { patterns: [{ from: micros(1004), to: micros(2003) }] };
  const found = await withFiles([fileOf(gzipSync(jsonLines(watches)))], {}, (log) => log.lookUp(selection));
  expect(found.map(({ auditID, source }) => [auditID, source.line])).toEqual(
    watches.slice(1000, 2000).map(({ auditID }, at) => [auditID, 1001 + at]),
  );
});

test("of the API server's requests, only the writes that failed around a refusal are read", async () => {
  const server = { user: 'system:apiserver', agent: 'kube-apiserver/v1.34.0' };
  const charge = (at, answer, client = server) => request(at, 'update', 'resourcequotas/a/q/status', answer, client);
  const events = [
    charge(-3000, staleVersion),
    charge(1000, 200),
    charge(1100, staleVersion),
    charge(1200, staleVersion, {}),
    request(1090, 'create', 'secrets/a/b', quotaConflict),
  ];
  const { context } = await withFiles([fileOf(gzipSync(jsonLines(events)))], {}, (log) => excerptFor(log, QUOTA_NEEDS));
  expect(context.map(({ auditID }) => auditID)).toEqual([events[2].auditID]);
});

describe('a stream that is read while it still comes', () => {
  /** Long enough for a worker to start, and to catch up in the middle of a record. */
  async function* slowly(bytes, failure) {
    const part = Math.ceil(bytes.length / 4);
    for (let at = 0; at < bytes.length; at += part) {
      yield bytes.subarray(at, at + part);
      await setTimeout(150);
    }
    if (failure) throw failure;
  }
  const plain = Buffer.from(jsonLines([...dayBefore(demo), ...demo]));

  test.each([
    ['plain', plain, 2],
    ['plain, with no worker', plain, 1],
    ['gzipped', gzipSync(plain), 2],
    ['cut', plain.subarray(0, -700), 2],
    ['zipped', zip({ 'audit.log': plain }), 2],
  ])('gives the report of --strict: %s', async (_, bytes, threads) => {
    const report = await analyze(slowly(bytes), { threads });
    expect(report.findings.length).toBeGreaterThan(7);
    expect(report).toEqual(await everyRecordParsed(Readable.from([bytes])));
  });

  test('has progress with no total', async () => {
    const seen = [];
    await analyze(slowly(plain), { threads: 2, onProgress: (progress) => seen.push(progress) });
    expect(seen.at(-1)).toEqual({ pass: 1, bytes: plain.length, totalBytes: undefined });
  });

  test('is an error if it fails, though all that came was read', () =>
    expect(analyze(slowly(plain, new Error('connection reset')), { threads: 2 })).rejects.toThrow(
      'cannot read (stream 1): connection reset',
    ));
});

test('a large compressed file needs no temporary folder', () => {
  const large = { request: { data: 'x'.repeat(1e6) } };
  const filler = jsonLines([request(-1e4, 'create', 'secrets/a/large', 201, large)]);
  const path = fileOf(
    Buffer.concat([...times(70, () => filler), jsonLines(demo)].map((text) => gzipSync(text, { level: 1 }))),
  );
  const { stdout } = kubemortem([path, '--format', 'json'], { env: { TMPDIR: join(folderOf(), 'missing') } });
  expect(JSON.parse(stdout).findings).toHaveLength(8);
});

test('a routine failure that is logged twice counts once, beside another of the same instant', async () => {
  const [twice, other] = times(2, () => request(0, 'update', 'leases.coordination.k8s.io/a/lock', staleVersion));
  expect((await expectSameReport(fileOf(jsonLines([twice, twice, other])))).summary.refusedWrites).toBe(2);
});

test('routine failures are counted though the first of them is flawed', async () => {
  const conflict = (at) => request(at, 'update', 'leases.coordination.k8s.io/a/lock', staleVersion);
  const lines = times(9, (at) => JSON.stringify(conflict(at)));
  const path = fileOf(
    `${lines.with(1, lines[1].replace('"user":{', '"user":{,')).join('\n')}\n${jsonLines(times(4, later))}`,
  );
  expect((await analyze(path)).summary).toMatchObject({ refusedWrites: 8, skipped: 1 });
});

test('one flawed byte in any record gives the findings of --strict, which may doubt those beside it', async () => {
  const lines = jsonLines(demo).split('\n');
  const flaws = [
    ['"level":', '"level" '],
    ['"stage":', '"stage"::'],
    ['"annotations":{', '"annotations":{,'],
    ['"sourceIPs":["', '"sourceIPs":["\t'],
  ];
  await fc.assert(
    fc.asyncProperty(fc.nat(demo.length - 1), fc.constantFrom(...flaws), async (at, [good, bad]) => {
      const path = fileOf(lines.with(at, lines[at].replace(good, bad)).join('\n'));
      const [fast, parsed] = [await analyze(path), await everyRecordParsed(path)];
      expect(parsed.summary.records).toBe(demo.length - 1);
      const isDoubted = ({ id }) => parsed.findings.some((one) => one.id === id && one.outcome === 'unknown');
      const ids = ({ findings }) => findings.map(({ id }) => id).sort();
      const sure = ({ findings }) => verdicts({ findings: findings.filter((one) => !isDoubted(one)) });
      expect(ids(fast)).toEqual(ids(parsed));
      expect(sure(fast)).toEqual(sure(parsed));
    }),
    { ...RUNS, numRuns: 40 },
  );
});

describe.each([
  ['by default', {}],
  ['with --strict', { strict: true }],
])('a live log that changes after it was indexed, %s', (_, options) => {
  const log = jsonLines([
    request(0, 'create', 'secrets/a/retried', quotaConflict),
    request(50, 'create', 'secrets/a/retried', 201),
    request(90, 'create', 'secrets/a/lost', quotaConflict),
    request(95, 'get', 'secrets/a/lost', notFound),
    laterWrite(99),
    ...times(60, (n) => later(n * 500)),
  ]);
  const other = jsonLines(times(200, (n) => later(1e6 + n)));

  async function changedBy(change, newer = 0) {
    const folder = folderOf({ 'audit.log': log });
    await setTimeout(20);
    for (let n = 0; n < newer; n++) writeFileSync(join(folder, `${n}.log`), jsonLines([later(n)]));
    return withFiles([folder], options, async (log) => {
      change(join(folder, 'audit.log'));
      const { findings, coverage } = await reportOn(log, options);
      const errors = findings.filter(({ severity }) => severity === 'error').map(({ object }) => object.name);
      return { errors, changed: coverage.gaps.some(({ kind }) => kind === 'changed') };
    });
  }
  const rotate = (path) => {
    renameSync(path, `${path}.1`);
    writeFileSync(path, other);
  };

  test.each([
    ['grows', (path) => appendFileSync(path, other)],
    ['is rotated', rotate],
    ['is deleted', (path) => rmSync(path)],
  ])('is read as it was when it %s', async (_, change) => {
    expect(await changedBy(change)).toEqual({ errors: ['lost'], changed: false });
  });

  test.each([
    ['is truncated', (path) => writeFileSync(path, ''), 0],
    ['is truncated and grows again', (path) => writeFileSync(path, other), 0],
    ['is edited in place', (path) => writeFileSync(path, readFileSync(path, 'utf8').replace(':201', ':500')), 0],
    ['is rotated, and was not among those kept open', rotate, 40],
    ['is deleted, and was not among those kept open', (path) => rmSync(path), 40],
  ])('accuses nobody when it %s', async (_, change, newer) => {
    expect(await changedBy(change, newer)).toEqual({ errors: [], changed: true });
  });
});

test('other threads read bodies too, and lose no finding', async () => {
  const state = (mode, version) => ({
    metadata: { resourceVersion: String(version) },
    mode,
    filler: 'x'.repeat(45_000),
  });
  const events = times(90, (object) =>
    times(7, (n) => {
      const bodies = { request: { mode: 1 }, response: state(object % 9 ? n : n % 2, n + 1) };
      return request(n * 500, 'update', `things.example.com/a/x${object}`, 200, { user: `u${n % 2}`, ...bodies });
    }),
  );
  const path = fileOf(jsonLines([...events.flat(), later()]));
  const report = await analyze(path, { threads: 2 });
  expect(report.findings).toHaveLength(10);
  expect(report).toEqual(await analyze(path, { threads: 1 }));
});

test('a store gives back what went to its memory and to its file, to any thread', () => {
  const file = fileOf('');
  const shared = { memory: new SharedArrayBuffer(100), descriptor: openSync(file, 'r+') };
  const [one, another] = times(2, () => new Store(shared));
  const texts = times(20, (n) => String(n).repeat(n + 3));
  const stored = texts.map((text, n) => (n % 2 ? one : another).append(Buffer.from(text)));
  expect(stored.map((place) => one.read(place, 1, place.length - 1).toString())).toEqual(
    texts.map((text) => text.slice(1)),
  );
  expect(readFileSync(file).length).toBeGreaterThan(400);
  one.close();
});
