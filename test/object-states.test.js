// The states that a report gives an object must be ones that its requests show.
import { expect, test } from 'vitest';
import { analyze, timeline } from '../src/index.ts';
import { fileOf, fixtureLog, jsonLines } from './support/logs.js';
import { alreadyExists, notFound, refusal, request, times } from './support/made-up.js';
import { bob, reportAbout } from './support/rule-cases.js';

const MAP = 'configmaps/shop/settings';
const timedOut = refusal(504, 'Timeout', 'Timeout: request did not complete within requested timeout');
const terminating = {
  response: { kind: 'ConfigMap', metadata: { deletionTimestamp: '2026-03-14T09:00:00Z', finalizers: ['a/b'] } },
};
const on = (at, verb, answer, options) => request(at, verb, MAP, answer, options);
const labelsOf = ({ states }) => states.filter(({ subject }) => subject === 'object').map(({ label }) => label);

test.each([
  [
    'a create that timed out',
    [on(0, 'create', timedOut), on(900, 'create', alreadyExists)],
    ['created at an unknown time', 'exists'],
  ],
  [
    'the same after a 404',
    [on(0, 'get', notFound), on(500, 'create', timedOut), on(900, 'get', 200)],
    ['absent', 'created at an unknown time', 'exists'],
  ],
  [
    'a delete that timed out',
    [on(0, 'get', 200), on(500, 'delete', timedOut), on(900, 'get', notFound)],
    ['exists', 'deleted at an unknown time', 'absent'],
  ],
  [
    'a delete that is not logged',
    [on(0, 'get', 200), on(900, 'create', 201)],
    ['exists', 'deleted at an unknown time', 'exists'],
  ],
  [
    'a finalizer whose removal is not logged',
    [on(0, 'delete', 200, terminating), on(500, 'get', 200), on(900, 'get', notFound)],
    ['exists', 'terminating', 'terminating, or already gone', 'absent'],
  ],
  [
    'a loser that is answered before the winner',
    [on(0, 'create', 201, { took: 50 }), on(10, 'create', alreadyExists, bob), on(900, 'get', 200)],
    ['absent', 'exists'],
  ],
])('%s', async (_, events, labels) => {
  const { histories } = await timeline(fileOf(jsonLines(events)), { object: MAP });
  expect(labelsOf(histories[0])).toEqual(labels);
  for (const span of histories[0].states)
    expect(Object.keys(span)).toEqual(['subject', 'state', 'label', 'from', 'to']);
});

test('an object with a generated name is absent until its create', async () => {
  const { findings } = await analyze(fixtureLog('duplicate-create'));
  expect(findings.length).toBeGreaterThan(0);
  for (const finding of findings) expect(labelsOf(finding)[0]).not.toBe('exists');
});

test('the rounds that a proof leaves out are one span, and the last round is drawn as it went', async () => {
  const rounds = times(30, (at) => [on(at * 2000, 'delete', 200, bob), on(at * 2000 + 500, 'create', 201)]);
  const [finding] = (await reportAbout(rounds.flat())).findings;
  const round = ['deleted, perhaps still terminating', 'exists'];
  expect(labelsOf(finding)).toEqual([
    'exists',
    ...round,
    ...round,
    ...round,
    '52 changes by unlisted requests',
    'exists',
    ...round,
  ]);
});
