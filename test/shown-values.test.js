// What a report shows of the fields at stake, and that it says what it leaves out.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { namesApart } from '../src/audit/client.ts';
import { render } from '../src/index.ts';
import { shortenedApart } from '../src/text/shorten.ts';
import { LONG_SPECS, reportOfFight } from './support/fights.js';
import { times } from './support/made-up.js';

const wordsOf = async (report, format) => (await render(report, format, { all: true })).replace(/\s+/g, ' ');

test('a long value keeps the part that differs', async () => {
  const [{ fields }] = (await reportOfFight({ specs: LONG_SPECS }, { showValues: true })).findings;
  const [first, second] = fields[0].values.map(({ value }) => value);
  expect(first).toMatch(/^"a=1 [^…]*…[^…]*level=debug z=2[^…]*…$/);
  expect(second).toBe(first.replace('debug', 'error'));
  expect(first.length).toBeLessThanOrEqual(202);
});

test('texts that differ still differ when shortened, and no character is split', () => {
  const part = fc.constantFrom('a', 'b', '😀', '😁', 'x'.repeat(90), '😀'.repeat(41));
  const text = fc.array(part, { maxLength: 12 }).map((parts) => `${'-'.repeat(95)}${parts.join('')}`);
  const property = fc.property(fc.uniqueArray(text, { maxLength: 8 }), (texts) => {
    const shortened = texts.map(shortenedApart(texts, 100));
    expect(new Set(shortened).size).toBe(texts.length);
    expect(shortened.filter((one) => !one.isWellFormed() || one.length > 140)).toEqual([]);
  });
  fc.assert(property, { seed: 23, numRuns: 500 });
});

test('every format counts the writes of a long fight that it leaves out', async () => {
  const report = await reportOfFight({ rounds: 30 });
  const [{ values, omittedValues }] = report.findings[0].fields;
  expect([values.length, omittedValues]).toEqual([40, 20]);
  expect(await wordsOf(report, 'text')).toContain('and 20 more writes');
  expect(await wordsOf(report, 'markdown')).toContain('48 more writes');
});

test('says how many more fields were fought over', async () => {
  const specs = [5, 1].map((value) => Object.fromEntries(times(7, (at) => [`size${at}`, value])));
  const report = await reportOfFight({ specs });
  expect(report.findings[0]).toMatchObject({ fields: { length: 5 }, omittedFields: 2 });
  expect(await wordsOf(report, 'text')).toContain('and 2 more fields');
});

test('offers --show-values only where it would show them', async () => {
  const specs = [{ mode: 'fast' }, { mode: 'slow' }];
  const report = await reportOfFight({ specs });
  expect(await wordsOf(report, 'text')).toContain('Run with --show-values');
  report.findings[0].object = { group: '', resource: 'secrets', namespace: 'shop', name: 'app' };
  expect(await wordsOf(report, 'text')).toMatch(/^(?!.*--show-values).*A Secret's values are never shown/);
});

test.each([
  [
    [{ pod: 'a' }, { pod: 'b' }],
    ['op (pod a)', 'op (pod b)'],
  ],
  [
    [{ userAgent: 'm/1 (linux)' }, { userAgent: 'm/2 (linux)' }],
    ['op (m/1)', 'op (m/2)'],
  ],
  [
    [{ pod: 'a' }, { pod: 'a', userAgent: 'm/2' }, { pod: 'b' }],
    ['op (pod a, m/1)', 'op (pod a, m/2)', 'op (pod b, m/1)'],
  ],
  [
    [
      { pod: 'a', podUID: '1' },
      { pod: 'a', podUID: '2' },
    ],
    ['op (pod a, UID 1)', 'op (pod a, UID 2)'],
  ],
  [
    [{ pod: 'a' }, { pod: 'a' }],
    ['op', 'op'],
  ],
])('the clients %j of one user are named %j', (differences, names) => {
  const clients = differences.map((own) => ({ user: 'op', userAgent: 'm/1', ...own }));
  expect(clients.map(namesApart(clients))).toEqual(names);
});
