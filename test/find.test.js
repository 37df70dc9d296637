// What rules find is data: it holds no function, and no body.
import { expect, test } from 'vitest';
import { findInBatch, findOnFailures, firesIn } from '../src/findings/find.ts';
import { Log } from '../src/history/log.ts';
import { SECOND } from '../src/text/time.ts';

const object = { group: '', resource: 'configmaps', namespace: 'shop', name: 'settings' };
const [alice, bob] = ['alice', 'bob'].map((user) => ({ user, userAgent: 'test' }));

/** Each write sets one field: alice to her value, and bob to his. */
const write = (at) => {
  const client = at % 2 ? bob : alice;
  const body = { kind: 'ConfigMap', metadata: { resourceVersion: `${at + 1}` }, data: { key: `hidden-${at % 2}` } };
  return {
    ...{ auditID: `${at}`, verb: 'update', object, subresource: '', client, code: 200, resourceVersion: '' },
    ...{ start: at * SECOND, end: at * SECOND + 1, content: { request: body, response: body } },
  };
};
const logOf = (writes) =>
  new Log(
    Array.from({ length: writes }, (_, at) => write(at)),
    [],
    30 * SECOND,
  );

test.each([
  [4, false],
  [8, true],
])('firesIn says whether findInBatch finds anything in %i writes', (writes, fires) => {
  const found = findOnFailures(logOf(0));
  findInBatch(found, 'objects', logOf(writes), false);
  expect([...found.values()].flat().length > 0).toBe(fires);
  expect(firesIn('objects', logOf(writes))).toBe(fires);
  expect(firesIn('namespaces', logOf(writes))).toBe(false);
});

test('a suspicion from a batch can be cloned and has no value of a body, and the batch keeps its own', () => {
  const [found, batch] = [findOnFailures(logOf(0)), logOf(8)];
  findInBatch(found, 'objects', batch, false);
  const suspicions = structuredClone([...found.values()].flat());
  const text = JSON.stringify(suspicions, (_, value) => (value instanceof Map ? [...value] : value));
  expect(text).toContain('data.key');
  expect(text).not.toContain('hidden');
  expect(JSON.stringify(batch.events)).toContain('hidden');
});
