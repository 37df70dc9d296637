// A report's numbers agree with each other, and in every format.
import { describe, expect, test } from 'vitest';
import { analyze, render } from '../src/index.ts';
import { analyzeEvents, FIXTURES } from './support/logs.js';
import { alreadyExists, later, portTaken, quotaConflict, request, times } from './support/made-up.js';
import { conflict, reportAbout } from './support/rule-cases.js';

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const unwrapped = (text) =>
  text
    .replace(/%0A|`|\*\*/g, ' ')
    .replaceAll('&apos;', "'")
    .replace(/\s+/g, ' ');

const make = (at, name, answer, user = 'busy') => request(at, 'create', `secrets/shop/${name}`, answer, { user });
const retried = (at, name) => [make(at, name, quotaConflict), make(at + 20, name, 201)];

/** Conflicts peak in its second second and writes in its sixth. It goes on for 29 s after its one loss. */
const storm = await reportAbout([
  conflict(),
  ...times(9, (n) => retried(1100 + n * 50, `early-${n}`)).flat(),
  ...['twin-a', 'twin-b'].flatMap((name) => retried(3000, name)).filter((_, at) => at !== 3),
  make(3040, 'twin-b', 201),
  ...times(25, (n) => make(5100 + n * 10, `lucky-${n}`, 201, 'lucky')),
  ...times(5, (n) => make(5500 + n * 10, `lucky-${n}`, alreadyExists, 'lucky')),
  ...retried(29_000, 'late'),
]);

function expectConsistent({ summary, incidents, findings }) {
  expect(sum(summary.refusals.map(({ total }) => total))).toBeGreaterThanOrEqual(summary.refusedWrites);
  expect(summary.errors + summary.warnings).toBe(findings.length);
  for (const { start, end, impact } of incidents) {
    const { attempts, refused, landed, existed, lost, unknown, clients, rate } = impact;
    expect([start, end]).toEqual([impact.start, impact.end]);
    expect(landed + lost + unknown).toBe(refused);
    expect(existed).toBeLessThanOrEqual(landed);
    expect([sum(clients.map((one) => one.requests)), sum(clients.map((one) => one.refused))]).toEqual([
      attempts,
      refused,
    ]);
    if (!rate) continue;
    expect([sum(rate.attempts), sum(rate.refused)]).toEqual([attempts, refused]);
    expect(rate.refused.filter((count, at) => count > rate.attempts[at])).toEqual([]);
  }
}

test('the parts of each count add up to it, in every fixture', async () => {
  for (const name of FIXTURES) expectConsistent(await analyze(`fixtures/${name}`));
});

describe('a storm', () => {
  test('adds up, though two of its refusals end in one microsecond', () => {
    expectConsistent(storm);
    expect(storm.incidents[0].impact).toMatchObject({ attempts: 54, refused: 13, landed: 12, lost: 1 });
  });

  test.each(['text', 'markdown', 'junit', 'github'])(
    'has the same size in %s, which says what it counts',
    async (format) => {
      expect(unwrapped(await render(storm, format))).toMatch(
        /54 writes needed ResourceQuota shop\/limits ?\. 13 got the quota's 409 Conflict: 12 succeeded later and 1 was lost\. The incident lasted 29 s/,
      );
    },
  );

  test.each(['text', 'markdown'])(
    'has a peak that is its tallest bar in %s, and ends with its last Conflict',
    async (format) => {
      const text = unwrapped(await render(storm, format));
      expect(text).toMatch(/Peak:? 9 Conflicts in 1 s/);
      expect(text).toContain('Conflicts, at most 9 in 1 s');
      expect(text).toContain('writes, at most 30 in 1 s');
      expect(text).toMatch(/09:00:29\.004 (\| )?Ended:? Last of 13 Conflicts is answered, 29 s after the first/);
    },
  );
});

test("the table of refused writes adds up to the log's total, or says why not", async () => {
  const note = "The total is not the log's";
  const plain = unwrapped(await render(storm, 'text'));
  expect([plain.includes('18 refused writes'), plain.includes('all causes 18 '), plain.includes(note)]).toEqual([
    true,
    true,
    false,
  ]);
  const answered500 = { ...portTaken(30080), code: 500, reason: 'InternalError' };
  const report = await analyzeEvents([conflict(), request(50, 'create', 'services/shop/web', answered500), later()]);
  expect(unwrapped(await render(report, 'text'))).toContain(`${note} 1 write answered 409 or 422`);
});

test('retries of a create that timed out are said to have met the object, and not to have landed', async () => {
  const timedOut = { status: 'Failure', code: 504, reason: 'Timeout' };
  const retries = times(10, (n) => make(1000 + n * 200, 'slow', alreadyExists));
  const report = await reportAbout([make(0, 'slow', timedOut), ...retries]);
  expect(await render(report, 'markdown')).toContain('All were refused; the object already existed.');
});
