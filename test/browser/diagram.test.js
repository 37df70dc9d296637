import { expect, test } from 'vitest';
import { LONG_SPECS, reportOfFight } from '../support/fights.js';
import { fullReport } from '../support/full-report.js';
import { reportOf } from './reports.js';
import { boxesOf, findingIn, findingOf, openEverything, sidewaysOverflow, useViewer } from './viewer.js';

const { open } = useViewer();
const demo = await reportOf('demo');

/** Each request's bar, in the order of the timeline. */
async function barsOf(finding) {
  const numbers = await finding.locator('.request .ordinal').allTextContents();
  const boxes = await boxesOf(finding.locator('.bar'));
  return numbers.map((_, at) => boxes[numbers.indexOf(String(at + 1))]);
}

test.each([1200, 800, 360])('keeps the order of every start and end at %i px', async (width) => {
  const page = await open(demo, { width });
  await openEverything(page);
  for (const finding of demo.findings) {
    const bars = await barsOf(findingIn(page, finding));
    const moments = finding.timeline.flatMap(({ time, end }, at) => [
      { time, x: bars[at].left },
      { time: end, x: bars[at].right },
    ]);
    const misplaced = moments.filter((a) => moments.some((b) => a.time < b.time && a.x + 3 > b.x));
    expect(misplaced, finding.title).toEqual([]);
  }
});

test('cuts no label short on a wide page', async () => {
  const page = await open(demo);
  await openEverything(page);
  expect(await page.locator('.request .note').count()).toBe(demo.findings.flatMap(({ timeline }) => timeline).length);
  const isCut = (all) =>
    all
      .filter((node) => node.scrollWidth > node.clientWidth || node.scrollHeight > node.clientHeight + 1)
      .map((node) => node.textContent);
  expect(await page.locator('.headline, .note, .state span').evaluateAll(isCut)).toEqual([]);
});

test('gives each replica a lane, and shades the time that they raced', async () => {
  const finding = findingOf(demo, 'exists-masked-by-port');
  const figure = findingIn(await open(demo), finding);
  const pods = await figure.locator('.client-lane .lane-name span').allInnerTexts();
  expect(pods).toEqual(finding.timeline.map(({ client }) => `pod ${client.pod}`));
  const [first, second] = await barsOf(figure);
  const [race] = await boxesOf(figure.locator('.overlay .race'));
  expect(race.left).toBeCloseTo(second.left, 0);
  expect(race.right).toBeCloseTo(first.right, 0);
});

test("stacks one client's overlapping requests within its lane", async () => {
  const figure = findingIn(await open(demo), findingOf(demo, 'create-race'));
  expect(await figure.locator('.client-lane').count()).toBe(1);
  const creates = await boxesOf(figure.locator('.request:is(.winner, .refusal) .bar'));
  expect(new Set(creates.map(({ top }) => top)).size).toBe(3);
});

test('marks the refusal and the wrong step with a sign and a name', async () => {
  const figure = (await open(demo)).locator('.diagram').first();
  expect(await figure.getByRole('button', { name: /409 Conflict, refused/ }).innerText()).toContain('✕');
  expect(await figure.getByRole('button', { name: /404 NotFound, wrong step/ }).innerText()).toContain('!');
  expect(await figure.locator('.legend').innerText()).toMatch(/✕\s+refused\s+!\s+wrong step/);
});

test("draws the object's state and the port's holder", async () => {
  const finding = findingOf(demo, 'port-not-released');
  const figure = findingIn(await open(demo), finding);
  for (const subject of ['object', 'port']) {
    const labels = finding.states.filter((span) => span.subject === subject).map(({ label }) => label);
    expect(labels.length).toBeGreaterThan(1);
    expect(await figure.locator(`.${subject}-lane .state`).allInnerTexts()).toEqual(labels);
  }
});

test('shows a 3 ms race and a 5 min wait together, and marks the wait', async () => {
  const report = structuredClone(demo);
  const finding = findingOf(report, 'exists-masked-by-port');
  const times = [
    ['00:00.000', '00:00.003'],
    ['00:00.001', '00:00.004'],
    ['05:00.004', '05:00.007'],
  ].map((interval) => interval.map((time) => `2026-01-01T00:${time}000Z`));
  finding.timeline = finding.timeline.map((step, at) => ({ ...step, time: times[at][0], end: times[at][1] }));
  finding.states = [];
  const figure = findingIn(await open(report), finding);
  const [winner, loser, retry] = await barsOf(figure);
  expect(winner.right - loser.left).toBeGreaterThan(50);
  expect(retry.left - loser.right).toBeGreaterThan(50);
  expect(await figure.locator('.cut').allInnerTexts()).toEqual(['5 min']);
});

test("draws GKE's single timestamps as points, and claims no overlap", async () => {
  const page = await open(await reportOf('incident-plugin-quota-gke'));
  expect(await page.locator('.bar.point').count()).toBeGreaterThan(1);
  expect(await page.locator('.bar:not(.point), .race').count()).toBe(0);
  expect(await page.locator('.legend').first().innerText()).toContain('cannot show overlap');
});

test('drops its notes when the frame narrows, and still names every state', async () => {
  const page = await open(demo);
  const finding = findingOf(demo, 'port-not-released');
  const figure = findingIn(page, finding);
  await page.setViewportSize({ width: 360, height: 800 });
  await figure.locator('.plot:not(.full)').waitFor();
  expect(await figure.locator('.note').count()).toBe(0);
  const text = await figure.locator('.plot').innerText();
  for (const { label } of finding.states) expect(text).toContain(label);
});

test("draws a fight as the field's value over time", async () => {
  const chart = (await open(fullReport())).locator('.field-chart');
  expect(await chart.locator('.value-keys > *').allInnerTexts()).toEqual([
    '5',
    'set by shop:autoscaler',
    '2',
    'set by shop:deployer',
  ]);
  const rows = await boxesOf(chart.locator('.value-name'));
  const values = await boxesOf(chart.locator('.value'));
  expect(values.map(({ top }) => rows.findIndex((row) => row.top < top && top < row.bottom))).toEqual([
    0, 1, 0, 1, 0, 1,
  ]);
  for (const [at, { left }] of values.slice(1).entries()) expect(left).toBeCloseTo(values[at].right, 0);
  expect(await chart.locator('.value-time').last().innerText()).toBe('+5 s');
});

test.each([
  ['version', { agent: 'manager/1.0 (linux)' }, { agent: 'manager/2.0 (linux)' }, ['manager/1.0', 'manager/2.0']],
  ['pod', { pod: 'manager-a' }, { pod: 'manager-b' }, ['pod manager-a', 'pod manager-b']],
])('two fighters that differ only by %s are named apart everywhere', async (_, one, other, details) => {
  const page = await open(await reportOfFight({ sides: [one, other] }));
  await openEverything(page);
  await page.getByText('Who set').click();
  await page.locator('.fields td').first().waitFor();
  const names = details.map((detail) => `alice (${detail})`);
  const textsOf = async (selector) => [...new Set(await page.locator(selector).allInnerTexts())];
  expect(await textsOf('.client-lane .lane-name span')).toEqual(details);
  expect(await textsOf('.request-client')).toEqual(names);
  expect(await textsOf('.fields td:nth-child(2)')).toEqual(names);
  expect(await textsOf('.value-keys dd')).toEqual(names.map((name) => `set by ${name}`));
});

test('a long fight says what its diagram, its chart and its table leave out, and how to see its values', async () => {
  const page = await open(await reportOfFight({ rounds: 30, specs: [{ mode: 'fast' }, { mode: 'slow' }] }));
  await page.getByText('Who set').click();
  await page.getByText('and 20 more writes, which the report leaves out').waitFor();
  const text = await page.locator('.finding').innerText();
  for (const part of [
    'Not drawn: 52 more such writes.',
    'The first 12 of 60 writes.',
    'Show 12 more of 28',
    '--show-values',
  ])
    expect(text).toContain(part);
});

/** The labels of charts that are cut, run over their chart or another label, or take more than a line. */
function brokenLabels(charts) {
  return charts.flatMap((chart) => {
    const selector = '.tick, .cut span, .value-name, .value-time:not(.between), .period-ends > *, .key';
    const labels = [...chart.querySelectorAll(selector)].map((node) => {
      const text = document.createRange();
      text.selectNodeContents(node.lastChild);
      return { text: node.textContent, lines: text.getClientRects().length, box: text.getBoundingClientRect() };
    });
    const { left, right } = chart.getBoundingClientRect();
    const overlap = (a, b) =>
      a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom - 2 && b.top < a.bottom - 2;
    return labels
      .filter(
        ({ lines, box }) =>
          lines > 1 || box.left < left - 1 || box.right > right + 1 || labels.some((other) => overlap(box, other.box)),
      )
      .map(({ text }) => text);
  });
}

test.each([
  ['a storm and a fight', fullReport],
  ['a long fight over long values', () => reportOfFight({ rounds: 30, specs: LONG_SPECS }, { showValues: true })],
])('the charts of %s fit a phone, with every label whole', async (_, reportOfIt) => {
  const page = await open(await reportOfIt(), { width: 375 });
  expect(await page.locator('.field-chart').count()).toBe(1);
  expect(await page.locator('figure').evaluateAll(brokenLabels)).toEqual([]);
  expect(await sidewaysOverflow(page)).toBe(0);
});

test("a storm's bars span a phone, with their times under their ends", async () => {
  const rate = (await open(fullReport(), { width: 375 })).locator('.rate');
  const [whole, bars, first, last] = await boxesOf(rate.locator(':scope, .rate-bars, .period-ends > *'));
  expect([bars.width, first.left, last.right].map(Math.round)).toEqual(
    [whole.width, bars.left, bars.right].map(Math.round),
  );
  expect(first.top).toBeGreaterThanOrEqual(bars.bottom);
});

test('a chart writes out long values, with the part that differs', async () => {
  const page = await open(await reportOfFight({ specs: LONG_SPECS }, { showValues: true }));
  expect(await page.locator('.value-name').allInnerTexts()).toEqual(['Value 1', 'Value 2']);
  expect(await page.locator('.value-keys code').allInnerTexts()).toEqual(
    ['level=debug', 'level=error'].map((part) => expect.stringContaining(part)),
  );
});
