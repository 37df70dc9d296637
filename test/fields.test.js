import fc from 'fast-check';
import { expect, test } from 'vitest';
import { changesBetween, fieldsOf } from '../src/history/fields.ts';
import { sameJson } from '../src/records/json.ts';

/** Few keys and values, so that two bodies often share parts. */
const { value, map } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(null, 0, 1, 'x'),
    tie('map'),
    fc.array(tie('value'), { maxLength: 2 }),
    fc.array(fc.record({ name: fc.constantFrom('p', 'q', 'r'), a: tie('value') }), { maxLength: 3 }),
  ),
  map: fc.dictionary(fc.constantFrom('a', 'b.c', 'metadata', 'status', 'uid'), tie('value'), { maxKeys: 3 }),
}));
const RUNS = { seed: 1, numRuns: 1000 };

test('skipping the parts that two bodies share gives the changes that comparing every field does', () => {
  const property = fc.property(map, map, map, fc.boolean(), (shared, ours, theirs, withStatus) => {
    const bodies = [ours, theirs].map((own) => ({ ...structuredClone(shared), ...own }));
    const [before, after] = bodies.map((body) => fieldsOf(body, withStatus));
    const expected = [...new Set([...after.keys(), ...before.keys()])]
      .sort()
      .map((key) => ({ key, from: before.get(key), to: after.get(key) }))
      .filter(({ from, to }) => from?.json !== to?.json);
    expect(changesBetween(...bodies, withStatus)).toEqual(expected);
  });
  fc.assert(property, RUNS);
});

test('a list item that only moves is no change, and one that changes is shown at its new place', () => {
  const env = (...items) => ({ env: items.map(([name, value]) => ({ name, value })) });
  expect(changesBetween(env(['a', 1], ['b', 2]), env(['b', 3], ['a', 1]))).toMatchObject([
    { key: 'env[b].value', from: { path: 'env[1].value', value: 2 }, to: { path: 'env[0].value', value: 3 } },
  ]);
});

test('sameJson agrees with comparing the JSON texts', () => {
  const property = fc.property(value, value, (a, b) => {
    expect(sameJson(a, structuredClone(a))).toBe(true);
    expect(sameJson(a, b)).toBe(JSON.stringify(a) === JSON.stringify(b));
  });
  fc.assert(property, RUNS);
});
