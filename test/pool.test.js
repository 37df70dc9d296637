import fc from 'fast-check';
import { expect, test } from 'vitest';
import { joinedSpans } from '../src/audit/collections.ts';
import { Pool } from '../src/questions/pasted/pool.ts';

const time = fc.nat(30);
const key = fc.constantFrom('a', 'b', 'c');
const members = fc.array(fc.record({ key, times: fc.array(time, { minLength: 1, maxLength: 3 }) }), { maxLength: 6 });
const spans = fc
  .array(fc.tuple(time, fc.nat(10)), { maxLength: 3 })
  .map((all) => joinedSpans(all.map(([from, length]) => [from, from + length])));
const keysOf = (member) => [member.key];

test('narrowing the requests that an error may stand for gives what a plain filter gives', () => {
  const property = fc.property(members, spans, spans, fc.array(key), (all, first, second, keys) => {
    const fits = (end) => [first, second].every((some) => some.some(([from, to]) => from <= end && end <= to));
    const expected = all.filter((member) => keys.includes(member.key) && member.times.some(fits));
    const pool = Pool.of(all).during(first).having(keysOf, new Set(keys)).during(second);
    expect(pool.members).toEqual(expected);
    expect([pool.hasAtLeast(1), pool.hasAtLeast(2)]).toEqual([expected.length >= 1, expected.length >= 2]);
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});
