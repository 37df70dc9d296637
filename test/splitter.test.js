import fc from 'fast-check';
import { Assembler } from 'stream-json/assembler.js';
import { jsonParser } from 'stream-json/core/parser.js';
import { expect, test } from 'vitest';
import { KubemortemError } from '../src/index.ts';
import { asJsonText } from '../src/read/containers/index.ts';
import { Splitter } from '../src/read/framing/splitter.ts';
import { TimestampReader } from '../src/records/timestamps.ts';
import { unwrap } from '../src/records/unwrap.ts';
import { EXPORTS } from './support/exports.js';
import { analyzeContent, fixtureEvents } from './support/logs.js';

const RUNS = { seed: 422, numRuns: 150 };
const chunkSizes = fc.array(fc.oneof(fc.integer({ min: 1, max: 70 }), fc.integer({ min: 1, max: 5000 })), {
  minLength: 1,
  maxLength: 8,
});

function* chunks(bytes, sizes) {
  for (let at = 0, turn = 0; at < bytes.length; turn++) {
    const size = sizes[turn % sizes.length];
    yield bytes.subarray(at, at + size);
    at += size;
  }
}

function splitterInto(onValue, damage = []) {
  return new Splitter({
    frame({ bytes, start, end, line }) {
      try {
        return onValue(JSON.parse(bytes.toString('utf8', start, end)), line) ? 'record' : 'other';
      } catch {
        return 'invalid';
      }
    },
    wrapper() {},
    damage: (line) => damage.push(line),
  });
}

/** The audit IDs that come out of the whole input layer, with their lines. */
async function recordsIn(bytes, sizes) {
  const found = [];
  const splitter = splitterInto((value, line) => {
    const before = found.length;
    const reading = ({ event }) => event && found.push(`${event.auditID}@${line}`);
    unwrap(value, undefined, { timestamps: new TimestampReader(), reading, broken() {} });
    return found.length > before;
  });
  const text = await asJsonText(
    (async function* () {
      yield* chunks(bytes, sizes);
    })(),
    () => {},
  );
  for await (const chunk of text.bytes) for (const part of chunks(chunk, sizes)) splitter.push(part);
  splitter.finish(true);
  return found;
}

test('it frames what stream-json reads, in any layout and at any chunk boundary', () => {
  const awkward = fc.string({
    unit: fc.constantFrom('\\', '"', '{', '}', '[', ']', ',', ':', '\n', 'é', '😀', 'a'),
    maxLength: 150,
  });
  const object = fc.dictionary(awkward, fc.oneof(awkward, fc.jsonValue({ maxDepth: 3 })), { noNullPrototype: true });
  fc.assert(
    fc.property(
      fc.array(object, { maxLength: 12 }),
      fc.constantFrom(0, 2, '\t'),
      fc.constantFrom('array', '\n', '\r\n', ''),
      chunkSizes,
      (values, indent, layout, sizes) => {
        const write = (value) => JSON.stringify(value, undefined, indent);
        const text = layout === 'array' ? write(values) : values.map(write).join(layout);
        const assembler = new Assembler();
        const oracle = [];
        for (const token of jsonParser({ jsonStreaming: true })(text).values ?? []) {
          assembler.consume(token);
          if (assembler.done && token.name.startsWith('end')) oracle.push(assembler.current);
        }
        const framed = [];
        const damage = [];
        const splitter = splitterInto((value) => framed.push(value), damage);
        for (const chunk of chunks(Buffer.from(text), sizes)) splitter.push(chunk);
        splitter.finish(true);
        expect(framed).toEqual(oracle.flat());
        expect(damage).toEqual([]);
      },
    ),
    RUNS,
  );
});

const events = fixtureEvents('incident-jump-pod').slice(0, 8);
const texts = Object.entries(EXPORTS)
  .map(([name, write]) => [name, write(events)])
  .filter(([, content]) => typeof content === 'string');
const idOf = (record) => record.split('@')[0];

test.each(texts)('%s: chunk boundaries change nothing', async (_, content) => {
  const bytes = Buffer.from(content);
  const whole = await recordsIn(bytes, [bytes.length]);
  expect(whole).toHaveLength(events.length);
  await fc.assert(
    fc.asyncProperty(chunkSizes, async (sizes) => void expect(await recordsIn(bytes, sizes)).toEqual(whole)),
    { ...RUNS, numRuns: 10 },
  );
});

test.each(texts)('%s: cut anywhere, it keeps every record before the cut', async (_, content) => {
  const order = (await recordsIn(Buffer.from(content), [1000])).map(idOf);
  await fc.assert(
    fc.asyncProperty(fc.nat(content.length), async (cut) => {
      const text = content.slice(0, cut);
      // A record is certainly whole once the next one's ID has begun.
      const certain = order.filter((id) => text.includes(id)).slice(0, -1);
      expect((await recordsIn(Buffer.from(text), [1000])).map(idOf).slice(0, certain.length)).toEqual(certain);
    }),
    { ...RUNS, numRuns: 25 },
  );
});

test.each([
  'JSON Lines',
  'pretty-printed by jq',
  'gcloud JSON',
  'EKS filter-log-events',
  'AKS storage blob',
  'logcli',
  'one-line array',
])('%s: random bytes and holes lose only the records that they touch', async (name) => {
  const bytes = Buffer.from(EXPORTS[name](events));
  const order = (await recordsIn(bytes, [1000])).map(idOf);
  const places = order.map((id) => bytes.indexOf(id));
  const junk = fc.oneof(
    fc.uint8Array({ maxLength: 200 }),
    fc.string({ unit: fc.constantFrom(...'{}[]",:\\\n ') }).map((text) => Buffer.from(text)),
  );
  await fc.assert(
    fc.asyncProperty(fc.nat(bytes.length), fc.nat(300), junk, chunkSizes, async (at, removed, inserted, sizes) => {
      const damaged = Buffer.concat([bytes.subarray(0, at), inserted, bytes.subarray(at + removed)]);
      // A record lies between the IDs of its neighbours.
      const untouched = order.filter(
        (_, n) => (places[n + 1] ?? Infinity) < at || (places[n - 1] ?? -Infinity) > at + removed,
      );
      expect((await recordsIn(damaged, sizes)).map(idOf)).toEqual(expect.arrayContaining(untouched));
    }),
    RUNS,
  );
});

test('random bytes behind any signature are refused, and never crash', async () => {
  const signatures = [
    '',
    '\x1f\x8b\x08',
    '\x28\xb5\x2f\xfd',
    'PK\x03\x04',
    `${'\0'.repeat(257)}ustar\0`,
    '\xff\xfe',
    'AuditId,Verb\n',
    'insertId: ',
    '{"a":{"b":[{"auditID":1},{"auditID":',
  ];
  await fc.assert(
    fc.asyncProperty(
      fc.constantFrom(...signatures),
      fc.uint8Array({ maxLength: 2000, size: 'max' }),
      async (signature, bytes) => {
        await expect(analyzeContent(Buffer.concat([Buffer.from(signature, 'latin1'), bytes]))).rejects.toBeInstanceOf(
          KubemortemError,
        );
      },
    ),
    RUNS,
  );
});

test('a record with any value in any field never crashes', async () => {
  const paths = (value) =>
    Object.entries(value).flatMap(([key, field]) => [
      [key],
      ...(typeof field === 'object' && field ? paths(field).map((path) => [key, ...path]) : []),
    ]);
  const sources = [events, JSON.parse(EXPORTS['gcloud JSON'](events))];
  const mutation = fc.constantFrom(...sources).chain((records) =>
    fc.nat(records.length - 1).chain((at) =>
      fc.record({
        records: fc.constant(records),
        at: fc.constant(at),
        path: fc.constantFrom(...paths(records[at])),
        value: fc.jsonValue({ maxDepth: 2 }),
      }),
    ),
  );
  await fc.assert(
    fc.asyncProperty(mutation, async ({ records, at, path, value }) => {
      const copy = structuredClone(records);
      path.slice(0, -1).reduce((parent, key) => parent[key], copy[at])[path.at(-1)] = value;
      const [fast, strict] = await Promise.all(
        [false, true].map((strict) => analyzeContent(JSON.stringify(copy), { strict })),
      );
      expect(fast.summary.records).toBeGreaterThanOrEqual(records.length - 1);
      expect(fast.summary).toEqual(strict.summary);
    }),
    RUNS,
  );
});
