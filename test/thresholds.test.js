// Each number that decides a verdict, with a made-up log on either side of it. Times are in milliseconds.
import { describe, expect, test } from 'vitest';
import { toGkeEntry } from './cluster/gke.js';
import { analyzeEvents, verdicts } from './support/logs.js';
import {
  alreadyExists,
  CONTROLLER,
  holding,
  later,
  notFound,
  portTaken,
  refusal,
  request,
  staleVersion,
  times,
} from './support/made-up.js';
import {
  APP,
  bob,
  conflict,
  ending,
  heartbeat,
  kubectl,
  OTHER,
  operator,
  POD,
  reportAbout,
  reportOnFiles,
  SECRET,
  stale,
  taken,
  WEB,
} from './support/rule-cases.js';

/** How long a made-up request takes. A pause is counted from the end of one request to the start of the next. */
const TOOK = 4;
const NOTHING = '';

/** A row is what is measured, a function from its value to what the report says, and two values with what it must say. */
function thresholds(title, table) {
  const sides = table.flatMap(([name, said, ...both]) =>
    both.map(([value, expected]) => [name, value, expected, said]),
  );
  describe(title, () => {
    test.each(sides)('%s: %d gives "%s"', async (_, value, expected, said) => expect(await said(value)).toBe(expected));
  });
}

const ofFindings = (report) => verdicts(report).join();
/** What is read off the report on a log that goes on long after these events. */
const on =
  (eventsFor, read = ofFindings) =>
  async (value) =>
    read(await reportAbout(eventsFor(value)));
/** `count` requests, of which the last starts `span` after the first. */
const spread = (count, span, make) => times(count, (n) => make((n * span) / (count - 1)));

const ABANDONED = 'conflict-abandoned likely lost';
const UNDECIDED = 'conflict-abandoned possible unknown';
const exists = (at, options) => request(at, 'create', SECRET, alreadyExists, options);
const timeout = refusal(504, 'Timeout', 'request did not complete within requested timeout');

thresholds('creates', [
  [
    'from the winner of a race to its loser',
    on((pause) => [request(0, 'create', SECRET, 201, bob), exists(TOOK + pause, kubectl)]),
    [5000, 'create-race confirmed exists'],
    [5001, NOTHING],
  ],
  [
    "from the loser of a race to a winner whose server's clock is ahead",
    on((pause) => [exists(0, kubectl), request(TOOK + pause, 'create', SECRET, 201, bob)]),
    [1000, 'create-race confirmed exists'],
    [1001, NOTHING],
  ],
  [
    'reads that found it missing, which tell two runs under one identity',
    on((reads) => [
      ...times(reads, (n) => request(n * 10, 'get', SECRET, notFound)),
      request(100, 'create', SECRET, 201),
      exists(200),
    ]),
    [1, NOTHING],
    [2, 'create-race possible exists'],
  ],
  [
    'from a Conflict to the read that misreads it',
    on((pause) => [conflict(), request(TOOK + pause, 'get', SECRET, notFound)]),
    [89_990, 'conflict-misread-as-exists confirmed lost'],
    [90_010, ABANDONED],
  ],
  [
    'AlreadyExists after a timeout',
    on((count) => [request(0, 'create', SECRET, timeout), ...times(count, (n) => exists(1000 + n * 1000))]),
    [1, NOTHING],
    [2, 'timeout-then-exists likely exists'],
  ],
  [
    'from a timeout to AlreadyExists',
    on((pause) => [request(0, 'create', SECRET, timeout), exists(TOOK + pause), exists(pause + 1000)]),
    [90_000, 'timeout-then-exists likely exists'],
    [90_001, NOTHING],
  ],
  [
    "from a create to its retries' end, after a later step failed",
    on((span) => [
      request(-200, 'create', SECRET, 201),
      request(-100, 'create', POD, refusal(403, 'Forbidden', 'alice may not')),
      ...spread(3, span, exists),
    ]),
    [199, 'retry-hits-own-object possible exists'],
    [200, 'retry-hits-own-object likely exists'],
  ],
]);

const generated = (at, name) =>
  request(at, 'create', 'pods/shop/', 201, {
    request: { metadata: { generateName: 'job-' }, spec: { size: 1 } },
    response: { kind: 'Pod', metadata: { generateName: 'job-', name }, spec: { size: 1 } },
  });
const removed = (at, name) => request(at, 'delete', `pods/shop/${name}`, 200);
const twins = (apart) => [generated(0, 'job-aaaaa'), generated(apart, 'job-bbbbb')];
const DUPLICATE = 'duplicate-create likely recovered';

thresholds('duplicates', [
  [
    'between two creates',
    on((apart) => [...twins(apart), removed(apart + 100, 'job-bbbbb')]),
    [4999, DUPLICATE],
    [5001, NOTHING],
  ],
  [
    'from the second create to its delete',
    on((pause) => [...twins(100), removed(100 + TOOK + pause, 'job-bbbbb')]),
    [10_000, DUPLICATE],
    [10_001, NOTHING],
  ],
  [
    'how long the other copy outlives it',
    on((longer) => [...twins(100), removed(200, 'job-bbbbb'), removed(200 + longer, 'job-aaaaa')]),
    [10_000, NOTHING],
    [10_001, DUPLICATE],
  ],
]);

const reaction = ({ incidents, findings }) => JSON.stringify([incidents, findings]);
const goesOn = (pause) => [conflict(), request(TOOK + pause, 'create', 'configmaps/shop/next', 201)];
const says = (words) => (report) => String(reaction(report).includes(words));

thresholds('what the client did next', [
  ['the pause before it goes on', on(goesOn, says('It went on')), [2999, 'true'], [3000, 'false']],
  ['the pause in which a new run could start', on(goesOn, says('A new run')), [250, 'false'], [251, 'true']],
  [
    'from a Conflict to a Pod that needs the missing Secret',
    on(
      (pause) => [
        conflict(),
        request(TOOK + pause, 'create', POD, 201, {
          request: { kind: 'Pod', spec: { volumes: [{ name: 'v', secret: { secretName: 'token' } }] } },
        }),
      ],
      says('on the missing object'),
    ),
    [9990, 'true'],
    [10_010, 'false'],
  ],
]);

const STALE = 'stale-retry confirmed lost';
const MAY_BE_STALE = 'stale-retry possible lost';
const staleTries = (count, span, options) => spread(count, span, (at) => stale(at, '7', options));

thresholds('stale retries', [
  ['tries with one version', on((count) => times(count, (n) => stale(n * 500, '7'))), [1, NOTHING], [2, STALE]],
  ['tries with no version', on((count) => times(count, (n) => stale(n * 500))), [2, NOTHING], [3, MAY_BE_STALE]],
  ['the span of two tries', on((span) => staleTries(2, span)), [99, MAY_BE_STALE], [100, STALE]],
  ["the span of a controller's tries", on((span) => staleTries(3, span, operator)), [199, MAY_BE_STALE], [200, STALE]],
  [
    'the span of tries on a status',
    on((span) => spread(3, span, (at) => request(at, 'update', `${APP}/status`, staleVersion, { version: '7' }))),
    [999, MAY_BE_STALE],
    [1000, STALE],
  ],
]);

const ofFailedWrites = ({ failedWrites }) => failedWrites.map(({ verb, code }) => `${verb} ${code}`).join();
const gone = [request(-2000, 'create', SECRET, 201), request(-1000, 'delete', SECRET, 200, bob)];
const missing = (verb, count, span) => [...gone, ...spread(count, span, (at) => request(at, verb, SECRET, notFound))];
const LOOPED = 'conflict-abandoned possible lost';
const componentLoop = (count, span) => spread(count, span, (at) => conflict(at, CONTROLLER));

thresholds('loops', [
  ["refusals of Kubernetes' own controller", on((count) => componentLoop(count, 12_000)), [4, NOTHING], [5, LOOPED]],
  ['their span', on((span) => componentLoop(5, span)), [9999, NOTHING], [10_000, LOOPED]],
  ...['get', 'update'].flatMap((verb) => [
    [
      `${verb}s of a deleted object`,
      on((count) => missing(verb, count, 12_000), ofFailedWrites),
      [4, NOTHING],
      [5, `${verb} 404`],
    ],
    [
      `the span of those ${verb}s`,
      on((span) => missing(verb, 5, span), ofFailedWrites),
      [9999, NOTHING],
      [10_000, `${verb} 404`],
    ],
  ]),
]);

const thing = (version, spec, metadata) => ({
  kind: 'Thing',
  metadata: { name: 'app', resourceVersion: String(version), ...metadata },
  spec,
});
const made = (spec) => request(-5000, 'create', APP, 201, { request: thing('', spec), response: thing(1, spec) });
const sized = (at, version, size, who) =>
  request(at, 'patch', APP, 200, { ...who, request: { spec: { size } }, response: thing(version, { size }) });
const fight = (rounds, pause) => [
  made({ size: 1 }),
  ...times(rounds, (n) => [
    sized(n * 130_000, 2 * n + 2, 5, bob),
    sized(n * 130_000 + TOOK + pause, 2 * n + 3, 1),
  ]).flat(),
];
const remade = (rounds, pause) =>
  times(rounds, (n) => [
    request(n * 30_000, 'delete', POD, { status: 'Success', code: 200 }, bob),
    request(n * 30_000 + TOOK + pause, 'create', POD, 201),
  ]).flat();
const finalized = (at, version, finalizers, who) =>
  request(at, 'patch', APP, 200, {
    ...who,
    request: { metadata: { finalizers } },
    response: thing(version, {}, { finalizers }),
  });
const FIGHT = 'write-fight confirmed lost';
const MAY_BE_FIGHT = 'write-fight possible lost';

thresholds('writes that undo others', [
  ['rounds over a field', on((rounds) => fight(rounds, 100)), [2, NOTHING], [3, FIGHT]],
  ['from a change to its undoing', on((pause) => fight(3, pause)), [60_000, FIGHT], [60_001, NOTHING]],
  ['rounds of delete and create', on((rounds) => remade(rounds, 100)), [2, NOTHING], [3, MAY_BE_FIGHT]],
  ['from such a delete to the create', on((pause) => remade(3, pause)), [10_000, MAY_BE_FIGHT], [10_001, NOTHING]],
  [
    'from a change to the patch from a cache that drops it',
    on((pause) => [
      made({}),
      finalized(0, 2, ['a.example/theirs'], bob),
      finalized(TOOK + pause, 3, ['a.example/ours']),
    ]),
    [60_000, 'lost-update likely lost'],
    [60_001, NOTHING],
  ],
  [
    'from the read that a patched list was made from to the change that it missed',
    on((pause) => [
      request(-70_000, 'create', APP, 201, { request: thing('', {}), response: thing(1, {}) }),
      request(-TOOK - pause, 'get', APP, 200, kubectl),
      finalized(0, 2, ['a.example/theirs'], bob),
      request(90, 'get', APP, 200, kubectl),
      finalized(100, 3, ['a.example/ours'], kubectl),
    ]),
    [60_000, 'lost-update likely lost'],
    [60_001, NOTHING],
  ],
]);

const released = (pause, target = OTHER) => [
  request(-pause - 9000, 'create', target, 201, holding(30080)),
  request(-pause - TOOK, 'delete', target, 200),
];
const bodiless = (at, verb, options) => request(at, verb, WEB, portTaken(30080), options);
const ofRules = ({ findings }) => findings.map(({ rule }) => rule).join();

thresholds('ports', [
  [
    "from another Service's delete to the refusal",
    on((pause) => [...released(pause), request(-20, 'get', WEB, notFound), taken(0)]),
    [600_000, 'port-not-released likely lost'],
    [600_001, 'port-collision likely lost'],
  ],
  [
    'the same from its own delete, with no bodies',
    on((pause) => [request(-pause - TOOK, 'delete', WEB, 200), bodiless(0, 'create')], ofRules),
    [600_000, 'port-not-released'],
    [600_001, 'port-collision'],
  ],
  [
    'from a release to the refusal, when a third Service then gets the port',
    on(
      (pause) => [
        ...released(pause),
        taken(0),
        request(200, 'create', 'services/shop/third', 201, { ...bob, ...holding(30080) }),
      ],
      ofRules,
    ),
    [4999, 'port-not-released'],
    [5000, 'port-collision'],
  ],
  [
    "from a refusal to a winner whose server's clock is ahead",
    on((pause) => [taken(0), request(TOOK + pause, 'create', WEB, 201, { ...bob, ...holding(30080) })], ofRules),
    [1000, 'exists-masked-by-port'],
    [1001, NOTHING],
  ],
  [
    'on GKE, from a refusal to a create by the same identity',
    async (pause) => {
      const events = [taken(0), request(pause, 'create', WEB, 201, holding(30080)), ...ending()];
      return ofFindings(await analyzeEvents(events.map((event) => toGkeEntry(event))));
    },
    [250, 'exists-masked-by-port likely exists'],
    [251, 'exists-masked-by-port possible exists'],
  ],
  [
    "from kubectl's refusal to a success that can only have put the old port back",
    on(
      (pause) => [bodiless(0, 'patch', kubectl), request(TOOK + pause, 'patch', WEB, 200, kubectl)],
      ({ findings }) => findings.map(({ outcome }) => outcome).join(),
    ),
    [4999, 'lost'],
    [5000, NOTHING],
  ],
  [
    'from a refused patch to the create that repeats it',
    on(
      (pause) => [bodiless(0, 'patch'), request(10, 'delete', WEB, 200), bodiless(TOOK + pause, 'create')],
      ({ findings }) => String(findings.length),
    ),
    [29_999, '1'],
    [30_000, '2'],
  ],
]);

const ofGaps = ({ coverage }) => coverage.gaps.map(({ kind }) => kind).join();
const beat = (from, to, every = 1000) => heartbeat(from, to, every);
const onFiles =
  (filesFor, read = ofGaps, options = { separate: false }) =>
  async (value) =>
    read(await reportOnFiles(filesFor(value), options));
/** A log with a record every `every`, and none for `silence` whole seconds. */
const withHole = (silence, every = 1000, before = 30 * every) => ({
  log: [...beat(0, before, every), ...beat(before + 1000 + silence, before + 1000 + silence + 30 * every, every)],
});

thresholds('what a log can show', [
  [
    'how long it goes on after the last step',
    async (rest) => ofFindings(await analyzeEvents([conflict(), later(rest)])),
    [9999, UNDECIDED],
    [10_000, ABANDONED],
  ],
  [
    'the span of a loop that is still running at its end',
    async (span) => ofFindings(await analyzeEvents([later(-100), ...staleTries(3, span)])),
    [9999, 'stale-retry possible unknown'],
    [10_000, STALE],
  ],
  [
    'from the last step to a hole in which a slow retry could be',
    onFiles((before) => ({ log: [conflict(), ...withHole(30_000, 1000, before).log] }), says('a slow retry')),
    [89_000, 'true'],
    [90_000, 'false'],
  ],
  ['a silence in a busy log', onFiles(withHole), [20_000, NOTHING], [21_000, 'silence']],
  [
    'a silence in a log with a record every 10 s',
    onFiles((silence) => withHole(silence, 10_000)),
    [30_000, NOTHING],
    [31_000, 'silence'],
  ],
  [
    'seconds with a record, from which a silence can be told',
    onFiles((seconds) => ({ log: [...beat(0, (seconds - 2) * 1000), later(100_000)] })),
    [7, NOTHING],
    [8, 'silence'],
  ],
  [
    'long silences that make a habit',
    onFiles(
      (count) => ({ log: times(count + 1, (n) => beat(n * 150_000, n * 150_000 + 120_000)).flat() }),
      ({ coverage }) => String(coverage.gaps.length),
    ),
    [5, '5'],
    [6, '0'],
  ],
  [
    "how long before the other's one server's file ends",
    onFiles((early) => ({ a: beat(0, 100_000), b: [...beat(500, 80_500), later(100_000 - early)] })),
    [12_000, NOTHING],
    [12_001, 'stream-ends'],
  ],
  [
    'the same, with too few records for a rhythm',
    onFiles((early) => ({ a: beat(0, 100_000), b: [later(500), later(100_000 - early)] })),
    [20_000, NOTHING],
    [20_001, 'stream-ends'],
  ],
  [
    "how long after the other's it starts",
    onFiles((late) => ({ a: beat(0, 200_000), b: beat(late, 200_000) })),
    [60_000, NOTHING],
    [60_001, 'stream-starts'],
  ],
  [
    'the overlap of a rotated file with the next',
    onFiles(
      (overlap) => ({ a: beat(0, 100_000), b: [later(100_000 - overlap), later(105_000)], c: beat(500, 130_500) }),
      ({ coverage }) => coverage.gaps.map(({ source }) => source.file.at(-1)).join(),
    ),
    [5000, 'b'],
    [5001, 'a'],
  ],
]);

const ofRuns = ({ runs }) => String(runs?.length ?? 1);
const twoFolders = (apart, { every = 1000, lasting = 30_000 } = {}) => ({
  'one/audit.log': beat(0, lasting, every),
  'two/audit.log': beat(lasting + apart, 2 * lasting + apart, every),
});

thresholds('separate runs', [
  ['between two files', onFiles(twoFolders, ofRuns, {}), [30_000, '1'], [30_001, '2']],
  [
    'between two that pause for 10 s',
    onFiles((apart) => twoFolders(apart, { every: 10_000 }), ofRuns, {}),
    [50_000, '1'],
    [50_001, '2'],
  ],
  [
    'how long each lasts',
    onFiles((lasting) => twoFolders(100_000, { every: lasting, lasting }), ofRuns, {}),
    [999, '1'],
    [1000, '2'],
  ],
]);
