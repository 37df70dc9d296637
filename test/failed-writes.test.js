import { expect, test } from 'vitest';
import { render } from '../src/index.ts';
import { analyzeEvents } from './support/logs.js';
import { CONTROLLER, later, notFound, quotaConflict, refusal, request, times } from './support/made-up.js';

const TARGET = 'configmaps/dev/settings';
const forbidden = refusal(403, 'Forbidden', 'alice may not');
const immutable = refusal(422, 'Invalid', 'ConfigMap "x" is invalid: data: "hunter2": field is immutable');
const hook = refusal(500, 'InternalError', 'Internal error occurred: failed calling webhook "p.example": hunter2');
const created = request(0, 'create', TARGET, 201);
const deleted = (options = { user: 'bob' }) => request(1000, 'delete', TARGET, 200, options);
const again = (count, verb, answer, options) =>
  times(count, (n) => request(2000 + n * 2500, verb, TARGET, answer, options));

async function rowsOf(events) {
  const reports = [
    await analyzeEvents([...events, later()]),
    await analyzeEvents([...events, later()], { strict: true }),
  ];
  const [rows, strict] = reports.map(({ failedWrites }) =>
    failedWrites.map(({ verb, code, requests }) => `${verb} ${code} x${requests}`),
  );
  expect(strict).toEqual(rows);
  return rows;
}

test.each([
  ['a patch', [created, ...again(3, 'patch', immutable)], 'patch 422 x3'],
  ['an update', [created, ...again(1, 'update', hook)], 'update 500 x1'],
  ['a delete', [created, ...again(2, 'delete', forbidden)], 'delete 403 x2'],
  ['a patch of what never was', again(1, 'patch', notFound), 'patch 404 x1'],
  ['a loop on what was deleted', [created, deleted(), ...again(5, 'update', notFound)], 'update 404 x5'],
  ['gets of what its writer lost', [created, deleted(), ...again(5, 'get', notFound)], 'get 404 x5'],
])('%s that never succeeds is listed', async (_, events, row) => expect(await rowsOf(events)).toEqual([row]));

test.each([
  ['a patch that lands', [created, ...again(3, 'patch', hook), request(50_000, 'patch', TARGET, 200)]],
  ['a delete that lands', [created, ...again(2, 'delete', hook), request(50_000, 'delete', TARGET, 200)]],
  ['a delete of what is gone', again(5, 'delete', notFound)],
  ['a patch before its create', [...again(1, 'patch', notFound), request(2100, 'create', TARGET, 201)]],
  ['a few writes to what was just deleted', [created, deleted(), ...again(4, 'update', notFound)]],
  ['a few gets', [created, deleted(), ...again(4, 'get', notFound)]],
  ['gets of an optional object', again(9, 'get', notFound)],
  ["another client's gets", [created, deleted(), ...again(9, 'get', notFound, { user: 'carol' })]],
  ['gets by the client that deleted it', [created, deleted({}), ...again(9, 'get', notFound)]],
  ['gets until it is back', [created, deleted(), ...again(9, 'get', notFound), request(50_000, 'create', TARGET, 201)]],
  [
    'gets in a namespace that was deleted',
    [created, request(500, 'delete', 'namespaces//dev', 200), deleted(), ...again(9, 'get', notFound)],
  ],
  ["Kubernetes' own writes", again(9, 'patch', forbidden, CONTROLLER)],
  ['the wrong step of a finding', [request(1990, 'create', TARGET, quotaConflict), ...again(1, 'patch', notFound)]],
])('%s is not', async (_, events) => expect(await rowsOf(events)).toEqual([]));

test('every report names the client, the object, the cause and the span, and quotes no value', async () => {
  const failing = [...again(3, 'patch', immutable), ...again(2, 'update', hook)];
  const report = await analyzeEvents([created, ...failing, request(9000, 'create', 'pods/dev/p', forbidden), later()]);
  expect(report.summary.verdict).toContain('6 requests by alice failed for other reasons');
  expect(report.failedCreates.map(({ objects }) => objects[0].name)).toEqual(['p']);
  expect(report.failedWrites.find(({ verb }) => verb === 'patch')).toMatchObject({
    firstSeen: '2026-03-14T09:00:02.000000Z',
    lastSeen: '2026-03-14T09:00:07.000000Z',
  });
  for (const format of ['text', 'markdown', 'json']) {
    const output = await render(report, format, { width: 160 });
    for (const word of ['settings', 'immutable', 'p.example']) expect(output).toContain(word);
    expect(output).not.toContain('hunter2');
  }
});
