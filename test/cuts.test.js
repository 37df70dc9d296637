// Many correct clients share one log, an hour apart, and the record that clears each is damaged in another place.
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { toGkeEntry } from './cluster/gke.js';
import { csv, EXPORTS, eksEvent, flatten } from './support/exports.js';
import { analyzeContent, fileOf, jsonLines, kubemortem } from './support/logs.js';
import { later, laterWrite, quotaConflict, request, staleVersion, times } from './support/made-up.js';

const HOUR = 3_600_000;
const json = JSON.stringify;
const annotations = { 'authorization.k8s.io/decision': 'allow', 'example.com/note': 'a {b} "c" at 2026-03-14 09:00' };
const body = { kind: 'Thing', spec: { list: [{}, 1, true], applied: '{"a":{}}' } };

/** Each is the refusals, and the request that shows that the client got over them. */
const create = (at, name, more) => [
  [request(at, 'create', `secrets/a/${name}`, quotaConflict)],
  { ...request(at + 100, 'create', `secrets/a/${name}`, 201), ...more },
];
const annotated = (at, name) => create(at, name, { requestObject: body, annotations });
const update = (at, name) => [
  times(6, (n) => request(at - 2000 + 400 * n, 'update', `deployments.apps/a/${name}`, staleVersion, { version: '7' })),
  request(at + 100, 'update', `deployments.apps/a/${name}`, 200, { version: '8' }),
];

const onLines = (write) => ({ write, join: (texts) => `${texts.join('\n')}\n` });
const indented = (value) => json(value, undefined, 2);
const lines = onLines(json);
const header = Object.keys(flatten(create(0, 'x')[0][0]));
const rowOf = (event) => csv([Object.fromEntries(header.map((key) => [key, flatten(event)[key]]))]).split('\n');

/** `write` gives a record's text, and `join` the file. */
const LAYOUTS = [
  ['JSON Lines', create, lines],
  ['JSON Lines with bodies', annotated, lines],
  ['JSON Lines, after an update', update, onLines(json)],
  ['CRLF', create, { write: json, join: (texts) => texts.join('\r\n') }],
  ['no separator', annotated, { write: json, join: (texts) => texts.join('') }],
  ['a one-line array', annotated, { write: json, join: (texts) => `[${texts}]` }],
  ['prefixed lines', create, onLines((event) => `${event.stageTimestamp} {job="audit"} ${json(event)}`)],
  ['indented records', create, onLines(indented)],
  ['GKE entries', create, onLines((event) => json(toGkeEntry(event)))],
  ['a gcloud array', create, { write: (e) => indented(toGkeEntry(e)), join: (texts) => `[\n${texts.join(',\n')}\n]` }],
  [
    'gcloud YAML',
    create,
    { write: (e) => EXPORTS['gcloud YAML']([e]).slice(4, -1), join: (t) => `---\n${t.join('\n---\n')}` },
  ],
  ['EKS events', create, onLines((event) => json(eksEvent(event)))],
  ['the messages of EKS events', create, { write: json, join: (t) => jsonLines(t.map((message) => ({ message }))) }],
  ['CSV', create, { write: (event) => rowOf(event)[1], join: (texts) => [header, ...texts].join('\n') }],
];

/** The places in `damages` after which a client is blamed. The last client's retry leaves no trace, so it must be. */
async function blamedAfter(damages, story, { write, join }) {
  const texts = [...damages, undefined].flatMap((damage, n) => {
    const [at, name] = [n * HOUR, `x${String(n).padStart(4, '0')}`];
    const [refusals, retry] = story(at, name);
    const other = (after) => write({ ...later(at + after), requestObject: body });
    const around = damage ? damage(write(retry), other(50), other(150)) : [];
    return [...refusals.map(write), ...around, write(laterWrite(at + 200))];
  });
  const content = join([write(later(-HOUR)), ...texts, write(later((damages.length + 1) * HOUR))]);
  const blamed = [];
  for (const strict of [false, true]) {
    const { findings } = await analyzeContent(content, { strict });
    const errors = findings.filter(({ severity }) => severity === 'error').map(({ object }) => +object.name.slice(1));
    expect(errors).toContain(damages.length);
    blamed.push(...errors.filter((place) => place < damages.length).map((place) => ({ strict, place })));
  }
  return blamed;
}

describe.each(LAYOUTS)('in %s, no correct client is blamed', (_, story, layout) => {
  const text = layout.write(story(0, 'x0000')[1]);
  const { length } = text;
  // A prefix with nothing after it is no trace of a record.
  const first = Math.max(0, text.indexOf('} {') + 2 * text.includes('} {')) + 1;
  const places = times(length - first, (at) => first + at);

  test('when its retry is cut, from either end', async () => {
    const heads = places.map((at) => (retry) => [retry.slice(0, at)]);
    const tails = times(length - 1, (at) => (retry) => [retry.slice(at + 1)]);
    // Every byte in JSON Lines, and elsewhere the shortest remains and a sample.
    const cuts = [heads, tails.reverse()].flatMap((all) =>
      layout === lines ? all : [...all.slice(0, 30), ...fc.sample(fc.constantFrom(...all), { seed: 22, numRuns: 30 })],
    );
    expect(await blamedAfter(cuts, story, layout)).toEqual([]);
  });

  test('when zeros reach from the record before its retry into that or the next', async () => {
    const blocks = fc.sample(fc.tuple(fc.nat(), fc.nat()), { seed: 22, numRuns: 60 });
    const zeroed =
      ([from, to]) =>
      (...records) => {
        const all = [records[1], records[0], records[2]].join('\n');
        const start = from % records[1].length;
        const end = records[1].length + 2 + (to % (all.length - records[1].length - 2));
        return [all.slice(0, start) + '\0'.repeat(end - start) + all.slice(end)];
      };
    expect(await blamedAfter(blocks.map(zeroed), story, layout)).toEqual([]);
  });
});

test('no correct client is blamed when another record runs into the end of its retry, and the two do not parse', async () => {
  const parses = (text) => {
    try {
      return Boolean(JSON.parse(text));
    } catch {
      return false;
    }
  };
  const joined =
    ([from, to]) =>
    (retry, before) => {
      const [head, tail] = [before.slice(0, 1 + (from % (before.length - 1))), retry.slice(to % retry.length)];
      return parses(head + tail) ? [retry] : [head + tail];
    };
  const places = fc.sample(fc.tuple(fc.nat(), fc.nat()), { seed: 22, numRuns: 600 });
  expect(await blamedAfter(places.map(joined), annotated, lines)).toEqual([]);
});

test.each([
  ['a torn last line', (log) => log + log.slice(0, 300), 1],
  ['a torn first line', (log) => `Z"}\n${log}`, 1],
  ['the end of a list whose start was left out', (log) => `${log.trimEnd().replaceAll('\n', ',\n')}\n]\n}\n`, 0],
  [
    "a value of many lines in the server's output",
    (log) => `${log}I0314 09:00:00.0 1 a.go:1] x=<\n\t{\n\t}\n >\n${log}`,
    1,
  ],
])('a healthy log with %s exits 0', (_, change, skipped) => {
  const { status, stdout } = kubemortem([
    fileOf(change(jsonLines(times(30, (n) => laterWrite(n * 1000))))),
    '-o',
    'json',
  ]);
  expect([status, JSON.parse(stdout).summary.skipped]).toEqual([0, skipped]);
});
