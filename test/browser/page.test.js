import { expect, test } from 'vitest';
import { fullReport, reportOfRuns, storedReport } from '../support/full-report.js';
import { demoRecords, reportOf, reportOfRecords } from './reports.js';
import {
  boxesOf,
  findingIn,
  findingOf,
  inFirefox,
  isWhollyInView,
  openEverything,
  scrollTo,
  sidewaysOverflow,
  useViewer,
} from './viewer.js';

const { open } = useViewer();
const demo = await reportOf('demo');
const full = fullReport();

test('opens with the verdict, then what each incident lost, why, and what to change', async () => {
  const page = await open(demo);
  expect(await page.locator('h1').innerText()).toBe(demo.summary.verdict);
  const rows = await page.locator('.overview-row').allInnerTexts();
  expect(rows).toHaveLength(demo.incidents.length);
  for (const [at, { subject, because, findings }] of demo.incidents.entries()) {
    expect(rows[at]).toContain(`${subject}: ${because}`);
    expect(rows[at]).toContain(demo.findings.find(({ id }) => id === findings[0]).fix.slice(0, 40));
  }
});

test('a finding has its explanation, caveats, advice and affected clients', async () => {
  const page = await open(demo);
  await openEverything(page);
  for (const finding of demo.findings) {
    const text = (await findingIn(page, finding).innerText()).replace(/\s+/g, ' ');
    const { title, explanation, caveats, now, fix, affected } = finding;
    for (const part of [title, explanation, ...caveats, now, fix]) expect(text).toContain(part);
    expect(text.includes('asked for it and got 404')).toBe(affected.length > 0);
  }
});

test('shows a report of the first release', async () => {
  const stored = storedReport();
  const page = await open(stored);
  await openEverything(page);
  const text = await page.locator('main').innerText();
  for (const { now, fix } of stored.findings) for (const part of [now, fix]) expect(text).toContain(part);
  expect(text).not.toMatch(/undefined|NaN/);
});

test('says at the top that the log is partial, what is missing and how to get it', async () => {
  const page = await open({ ...full, incidents: [], findings: [], summary: { ...full.summary, errors: 0 } });
  const [{ text, remedy }] = full.coverage.gaps;
  const header = await page.locator('header').innerText();
  for (const part of [full.summary.verdict, text, remedy.command, full.warnings[0].text])
    expect(header).toContain(part);
  expect(await page.locator('.verdict.warning').count()).toBe(1);
  expect(await page.locator('.policy').innerText()).toBe(full.coverage.notes.at(-1).policy);
});

test('gives the new finding first, what would settle one, what depends on one, and what is gone', async () => {
  const page = await open(full);
  expect(await page.locator('.overview-row').first().innerText()).toMatch(/new Deployment shop\/web/);
  expect(await page.locator('.settle code').innerText()).toBe(
    full.findings.find(({ settle }) => settle).settle.command,
  );
  expect(await page.locator('main').innerText()).toMatch(/Needed by\s+Pod plugins\/needs-the-secret/);
  expect(await page.getByRole('button', { name: /moved on: goes on/ }).count()).toBe(1);
  expect(await page.locator('.answer .status').allInnerTexts()).toEqual([
    ...['found', 'in the log, but no finding', 'not found in this log'],
    ...['proved fixed', 'not seen in this run'],
  ]);
  const headings = await page.locator('h2').allInnerTexts();
  expect(headings.indexOf('Incidents')).toBe(headings.indexOf('Gone since the baseline') + 1);
});

test("gives an incident's impact, with its rate drawn to scale and its unnamed creates", async () => {
  const impact = (await open(full)).locator('.impact.card').first();
  const text = (await impact.innerText()).replace(/\s+/g, ' ');
  expect(text).toContain('1,208 writes needed');
  expect(text).toContain("64 got the quota's 409 Conflict: 50 succeeded later, 11 were lost");
  expect(text).toMatch(/to 07:05:53\. Writers 86% of the writes came from load:first \(600\)/);
  const { attempts } = full.incidents[0].impact.rate;
  const heights = (await boxesOf(impact.locator('.rate-bars .rate-writes'))).map(({ height }) => height);
  const shares = (values) => values.map((value) => Math.round((20 * value) / Math.max(...values)));
  expect(shares(heights)).toEqual(shares(attempts.filter(Boolean)));
  expect(await impact.locator('.rate .key').allInnerTexts()).toEqual([
    'writes, at most 412 in 1 s',
    'Conflicts, at most 30 in 1 s',
  ]);
  await impact.getByText('generateName').click();
  await impact.locator('.request-row summary').click();
  await impact.getByText('unnamed-create').waitFor();
});

test('a request in the diagram opens its details', async () => {
  const finding = findingOf(demo, 'exists-masked-by-port');
  const page = await open(demo);
  await findingIn(page, finding).locator('.request.refusal .bar').first().click();
  const { auditID, source, client, message, time, end } = finding.timeline.find(({ role }) => role === 'refusal');
  const text = await page.locator('.request-details').innerText();
  const times = [time.slice(11, 26), end.slice(11, 26)];
  for (const part of [auditID, `audit.jsonl:${source.line}`, client.userAgent, message, ...times]) {
    expect(text).toContain(part);
  }
});

test.each([1280, 375])("a request's details open on the screen at %i px", async (width) => {
  const page = await open(demo, { width });
  const finding = findingIn(page, findingOf(demo, 'exists-masked-by-port'));
  const bar = finding.locator('.request .bar').last();
  await scrollTo(bar, 'end');
  await bar.click();
  expect(await isWhollyInView(finding.locator('.request-row[open]'))).toBe(true);

  const row = finding.locator('.request-row').first();
  await scrollTo(row, 'end');
  await row.locator('summary').click();
  expect(await isWhollyInView(row.locator('.request-details'))).toBe(true);
});

test('tells the whole log and each incident in time order, and folds the requests that those have told', async () => {
  const page = await open(demo);
  const timelines = await page.locator('.moments').all();
  expect(timelines).toHaveLength(1 + demo.incidents.length);
  for (const timeline of timelines) {
    const times = await timeline.locator('.moment-time').allInnerTexts();
    expect(times).toEqual(times.toSorted());
  }
  const stages = await timelines[1].locator('.moment-stage').allInnerTexts();
  expect(stages).toEqual(expect.arrayContaining(['Began', 'Refused', 'Wrong step', 'Affected', 'Ended', 'Log ends']));
  expect(await page.locator('.request-row').count()).toBe(0);
  await timelines[0].getByRole('link', { name: 'Incident 3' }).click();
  expect(await isWhollyInView(page.locator('.incident-head').nth(2))).toBe(true);
});

test("an incident's bar in the overview ends where its impact does", async () => {
  const report = fullReport();
  const [incident] = report.incidents;
  incident.impact.end = report.summary.end;
  const row = (await open(report)).locator('.overview-row', { hasText: incident.subject });
  const [[track], [bar]] = [await boxesOf(row.locator('.period')), await boxesOf(row.locator('.occurrence'))];
  expect(bar.right).toBeGreaterThanOrEqual(track.right);
});

test('gives each provoked race a card, and shows one that was not handled as an error', async () => {
  const [{ object, timeline }] = demo.findings;
  const provoked = ['handled', 'not-handled'].map((status) => ({
    race: 'quota-conflict',
    object,
    status,
    explanation: 'It was refused.',
    timeline,
  }));
  const page = await open({ ...demo, races: ['quota-conflict'], provoked });
  expect(await page.locator('.answer .status.error').allInnerTexts()).toEqual(['not handled']);
  expect(await page.locator('.answer .status.clean').allInnerTexts()).toEqual(['handled']);
});

test('no findings in a blind log does not read as healthy', async () => {
  const healthy = await open(await reportOf('healthy'));
  expect(await healthy.locator('.verdict.clean').count()).toBe(1);
  expect(await healthy.locator('.blind-spots').count()).toBe(0);

  const blind = await reportOfRecords(demoRecords().filter(({ verb }) => verb === 'update'));
  expect(blind.findings).toEqual([]);
  const page = await open(blind);
  expect(await page.locator('.verdict.clean').count()).toBe(0);
  const warning = await page.locator('header .blind-spots').innerText();
  expect(warning).toContain('does not mean healthy');
  expect(warning).toContain(blind.coverage.notes.find(({ id }) => id === 'no-reads').text);
});

test('accounts for refusals, failed creates, ignores and what was read', async () => {
  const records = demoRecords();
  const create = records.find(({ verb, objectRef }) => verb === 'create' && objectRef.name === 'metrics-token');
  records.push({
    ...create,
    auditID: 'forbidden-create',
    objectRef: { ...create.objectRef, name: 'denied' },
    responseStatus: { status: 'Failure', reason: 'Forbidden', code: 403 },
  });
  const ignore = [
    { rule: 'create-race', reason: 'provoked on purpose' },
    { rule: 'stale-retry', reason: 'never happens' },
  ];
  const report = await reportOfRecords(records, { ignore });
  report.coverage.skipped.push({ source: { file: 'cut.log', line: 7 }, reason: 'cut short' });
  report.coverage.passedOver.push({ file: 'notes.txt', reason: 'plain text' });
  const page = await open(report);
  const rowsOf = (name) => page.getByRole('group', { name }).locator('tbody tr').allInnerTexts();
  const { total, reported, resolved } = report.summary.refusals.find(({ cause }) => cause === 'quota-conflict');
  expect(await rowsOf('Refused writes')).toContain(`quota conflict\t${total}\t${reported}\t${resolved}\t0\t0\t0`);
  expect(await rowsOf('Writes that failed')).toEqual([expect.stringMatching(/plugins\/denied.*403/s)]);
  expect(await rowsOf('Ignores')).toEqual([
    '1\tused\tnever\t1\tprovoked on purpose',
    '2\tunused\tnever\t0\tnever happens',
  ]);
  expect(await rowsOf('Sources')).toEqual([expect.stringContaining(`\t${records.length}\t`)]);
  expect(await rowsOf('Skipped records')).toEqual(['cut.log:7\tcut short']);
  expect(await rowsOf('Files passed over')).toEqual(['notes.txt\tplain text']);
});

test.each([
  ['Asia/Kolkata', 'Asia/Kolkata', 330],
  ['UTC', 'UTC', 0],
  ['Unknown/To_This_Browser', 'UTC', 0],
])("shows the times of a report for %s in %s, never in the browser's zone", async (timezone, shown, minutes) => {
  const page = await open({ ...demo, settings: { ...demo.settings, timezone } }, { timezoneId: 'America/Denver' });
  const local = (time) => new Date(Date.parse(time) + minutes * 60_000).toISOString();
  const lead = demo.findings.find(({ id }) => id === demo.incidents[0].findings[0]);
  expect(await page.locator('.verdict p').innerText()).toContain(`${local(demo.summary.end).slice(11, 19)} ${shown}`);
  expect(await page.locator('.tick').first().innerText()).toBe(local(lead.timeline[0].time).slice(11, 23));
});

// WebDriver can change neither Firefox's colour scheme nor whether it runs scripts.
test.skipIf(inFirefox)('follows the system theme until the switch is used', async () => {
  const page = await open(demo, { colorScheme: 'dark' });
  const brightness = () => page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)));
  expect(await brightness()).toBeLessThan(50);
  await page.getByRole('button', { name: 'Light theme' }).click();
  expect(await brightness()).toBeGreaterThan(200);
});

test('fits 360 px with everything open, diagrams included', async () => {
  expect(await sidewaysOverflow(await open(full, { width: 360 }))).toBe(0);
  const page = await open(demo, { width: 360 });
  await openEverything(page);
  expect(await sidewaysOverflow(page)).toBe(0);
  const overflows = await page
    .locator('.diagram .scroller')
    .evaluateAll((all) => all.map((node) => node.scrollWidth - node.clientWidth));
  expect(overflows).toEqual(demo.findings.map(() => 0));
});

test('a table of faults needs no sideways scrolling on a phone', async () => {
  const table = (await open(reportOfRuns(), { width: 375 })).getByRole('group', { name: 'Faults' });
  expect(await table.evaluate((node) => node.scrollWidth - node.clientWidth)).toBe(0);
});

test.skipIf(inFirefox)('without JavaScript, gives the counts and points to report.md', async () => {
  const page = await open(demo, { javaScriptEnabled: false });
  const text = await page.locator('main').innerText();
  expect(text).toContain(`${demo.incidents.length} incidents, with ${demo.summary.errors} errors`);
  expect(text).toContain('report.md');
});
