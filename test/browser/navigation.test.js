import { expect, test } from 'vitest';
import { fullReport, reportOfRuns } from '../support/full-report.js';
import { reportOf, reportOfMany } from './reports.js';
import { findingIn, findingOf, inFirefox, isInView, scrollTo, useViewer } from './viewer.js';

const { open } = useViewer();
const demo = await reportOf('demo');
const many = await reportOfMany(5000);

const full = fullReport();
const pullSecret = demo.findings.find(({ object }) => object.name === 'pull-secret');

const fragmentOf = (page) => page.evaluate(() => location.hash);
const menu = (page, name) => page.getByRole('combobox', { name });
const shownIDs = (page) => page.locator('.finding').evaluateAll((all) => all.map(({ id }) => id.split('-')[1]));
const pageSize = (page) => page.locator('*').count();

test.each([
  ['Rule', 'port-invalid', ({ rule }) => rule === 'port-invalid'],
  ['Namespace', 'dask', ({ object }) => object.namespace === 'dask'],
  ['Namespace', 'preview', ({ object }) => object.resource === 'namespaces'],
  ['Client', 'ci:provisioner', ({ clients }) => clients[0].label === 'ci:provisioner'],
  ['Client', 'plugins:runner', ({ affected }) => affected.length > 0],
])('filters by %s %s', async (name, value, fits) => {
  const page = await open(demo);
  await menu(page, name).selectOption(value);
  const expected = demo.findings.filter(fits);
  expect((await shownIDs(page)).sort()).toEqual(expected.map(({ id }) => id).sort());
  expect(await page.locator('.overview-row').count()).toBe(new Set(expected.map(({ incident }) => incident)).size);
  expect(await page.getByRole('status').innerText()).toBe(`${expected.length} of ${demo.findings.length} findings`);
});

test.each([
  ['Severity', 'warning', { ...full, findings: full.findings.with(0, { ...full.findings[0], severity: 'warning' }) }],
  ['Baseline', 'new', full],
])('filters by %s', async (name, value, report) => {
  const page = await open(report);
  await menu(page, name).selectOption(value);
  expect(await shownIDs(page)).toEqual([full.findings[0].id]);
});

test('filters by run, and opens with the faults', async () => {
  const report = reportOfRuns();
  const page = await open(report);
  expect(await page.locator('tbody tr').first().innerText()).toMatch(
    /Secrets lost to a quota.*2 of 3 runs: .*101 and .*103/s,
  );
  await menu(page, 'Run').selectOption(report.runs[0].name);
  expect((await shownIDs(page)).sort()).toEqual(report.faults[0].findings.toSorted());
});

test.each([
  ['a name', 'PULL-secret'],
  ['a user', 'serviceaccount:plugins:runner'],
  ['an audit ID', pullSecret.timeline[0].auditID.slice(0, 13)],
  ['kind and name, as kubectl takes them', 'secret/pull-secret'],
  ['resource, namespace and name', 'secrets/plugins/pull-secret'],
  ['several words', 'provisioner pull'],
])('searches by %s, as it is typed', async (_, words) => {
  const page = await open(demo);
  await page.getByRole('searchbox').fill(words.slice(0, -2));
  await page.keyboard.type(words.slice(-2));
  expect(await page.getByRole('searchbox').inputValue()).toBe(words);
  expect(await shownIDs(page)).toEqual([pullSecret.id]);
});

/** The marked texts that can be seen. */
const marks = (page) =>
  page.evaluate(() =>
    [...(CSS.highlights.get('match') ?? [])]
      .filter(({ startContainer }) => startContainer.parentElement.checkVisibility())
      .map(({ startContainer, startOffset, endOffset }) => startContainer.data.slice(startOffset, endOffset)),
  );

test.each([
  ['a name', 'SECRET/pull-secret', 'pull-secret'],
  ["a request's audit ID", full.findings[1].timeline[1].auditID],
  ['the audit ID of a create under impact', 'unnamed-create'],
  ['a user under impact', 'system:serviceaccount:load:first', 'load:first'],
  ['a user in the folded table under impact', 'load:third'],
])('a search for %s shows the match, and marks it', async (_, words, marked = words) => {
  const page = await open(full);
  await page.getByRole('searchbox').fill(words);
  expect(await page.locator('.incident').count()).toBe(1);
  expect([...new Set(await marks(page))]).toEqual([marked]);
  await page.getByRole('searchbox').fill('');
  expect(await marks(page)).toEqual([]);
});

test("a filtered row gives the reason of the findings that are left, and not the whole incident's", async () => {
  const report = structuredClone(demo);
  report.incidents[0].because += ' for 2 of them';
  const page = await open(report, { fragment: '#?search=pull-secret' });
  const heading = () => page.locator('.overview-row .description > :first-child').innerText();
  expect(await heading()).toBe(`Secret plugins/pull-secret: ${pullSecret.because}`);
  await page.getByRole('searchbox').fill('pod/scheduler');
  expect(await heading()).toBe(`Pod dask/scheduler: ${findingOf(demo, 'retry-hits-own-object').because}`);
});

test('the faults that differ between runs come first, and lead to their findings', async () => {
  const report = reportOfRuns();
  const differing = report.incidents.at(-1);
  report.faults[0].runs = report.runs.map(({ name }) => name);
  report.faults.push({
    ...report.faults[0],
    title: 'Flaky',
    runs: [report.runs[2].name],
    findings: differing.findings,
  });
  const page = await open(report);
  expect((await page.locator('h2').allInnerTexts()).slice(0, 2)).toEqual([
    'Faults that only some runs have',
    'Faults that every run has',
  ]);
  expect(await page.locator('.overview-row').first().innerText()).toContain(differing.subject);
  await page.getByRole('link', { name: 'Flaky' }).click();
  expect(await isInView(findingIn(page, { id: differing.findings[0] }))).toBe(true);
});

test('the heading, the overview and every count follow a filter', async () => {
  const page = await open(full);
  await menu(page, 'Client').selectOption('plugins:runner');
  expect(await page.locator('h1').innerText()).toBe(
    '1 of 6 incidents fits client plugins:runner: 1 error, 0 warnings.',
  );
  expect(await page.locator('.verdict p').innerText()).toContain(`In the whole log: ${full.summary.verdict}`);
  expect(await page.locator('.overview-row').innerText()).toMatch(/Secret plugins\/pull-secret/);
  expect(await page.locator('.incident h2').innerText()).toBe('Secret plugins/pull-secret');
  expect(await page.locator('.impact').innerText()).toContain('In the whole incident');
  const options = await menu(page, 'Namespace').locator('option').allInnerTexts();
  expect(options.filter((option) => !option.endsWith('(0)'))).toEqual(['Any namespace', 'plugins (1)']);
  expect(await page.getByRole('group', { name: 'Refused writes' }).count()).toBe(0);
});

test('filters and the finding survive a reload', async () => {
  const page = await open(demo);
  await menu(page, 'Namespace').selectOption('plugins');
  await page.getByRole('searchbox').fill('secret & more #?');
  await page.reload();
  expect(await page.getByRole('searchbox').inputValue()).toBe('secret & more #?');
  await page.getByRole('searchbox').fill('');
  const last = (await shownIDs(page)).at(-1);
  await findingIn(page, { id: last }).locator('summary').click();
  await page.reload();
  expect(await fragmentOf(page)).toBe(`#finding-${last}?namespace=plugins`);
  expect(await shownIDs(page)).toHaveLength(3);
  expect(await isInView(findingIn(page, { id: last }).locator('.plot'))).toBe(true);
});

test('the address stops naming a finding that is closed, filtered out or scrolled away', async () => {
  const page = await open(demo, { fragment: `#finding-${pullSecret.id}` });
  await findingIn(page, pullSecret).locator('summary').first().click();
  expect(await fragmentOf(page)).toBe('');

  await page.locator('.overview-row').first().click();
  await menu(page, 'Namespace').selectOption('dask');
  expect(await fragmentOf(page)).toBe('#?namespace=dask');

  await page.getByRole('button', { name: 'Clear filters' }).click();
  await page.locator('.overview-row').first().click();
  await scrollTo(page.locator('h1'));
  expect(await fragmentOf(page)).toBe('');
});

test('the address follows the reader to the next finding, while the first is still partly in view', async () => {
  const [first, second, third] = demo.incidents.map(({ findings: [id] }) => ({ id }));
  const page = await open(demo, { fragment: `#finding-${second.id}` });
  await scrollTo(findingIn(page, second).locator('.permalink'));
  expect(await fragmentOf(page)).toBe(`#finding-${third.id}`);
  await scrollTo(page.locator('h1'));
  await scrollTo(findingIn(page, first));
  expect(await fragmentOf(page)).toBe(`#finding-${first.id}`);
});

test.each([
  ['the top', 'h1', ''],
  ['the middle of a finding', '.advice', ''],
  ['a filtered page', '.advice', '#?namespace=plugins'],
])('Back after a pasted link returns to %s', async (_, selector, fragment) => {
  const page = await open(demo, { fragment });
  const node = page.locator(selector).first();
  const top = () => node.evaluate((one) => Math.round(one.getBoundingClientRect().top));
  await scrollTo(node, 'center');
  const before = [await top(), await fragmentOf(page)];
  const race = findingOf(demo, 'create-race');
  await page.evaluate((id) => location.assign(`#finding-${id}`), race.id);
  await expect.poll(() => isInView(findingIn(page, race))).toBe(true);
  await page.evaluate(() => history.back());
  await expect.poll(async () => [await top(), await fragmentOf(page)]).toEqual(before);
});

test('a link that is opened in a new tab keeps the filters', async () => {
  const page = await open(demo);
  await menu(page, 'Namespace').selectOption('plugins');
  const opened = page.context().waitForEvent('page');
  await page.locator('.overview-row').click({ modifiers: ['ControlOrMeta'] });
  const tab = await opened;
  await expect.poll(() => menu(tab, 'Namespace').inputValue()).toBe('plugins');
  expect(await fragmentOf(tab)).toBe(`#finding-${demo.incidents[0].findings[0]}?namespace=plugins`);
});

test('Back returns the focus to the link that was followed, and Forward to the finding', async () => {
  const page = await open(demo);
  const row = page.locator('.overview-row').nth(2);
  await row.click();
  const followed = await fragmentOf(page);
  await page.evaluate(() => history.back());
  await expect.poll(() => row.evaluate((node) => node === document.activeElement)).toBe(true);
  expect(await isInView(row)).toBe(true);
  await page.evaluate(() => history.forward());
  await page.locator(`${followed} > summary:focus`).waitFor();
  expect(await fragmentOf(page)).toBe(followed);
});

// WebDriver cannot let a page read Firefox's clipboard.
test.skipIf(inFirefox)('copies a link to a finding, or shows it where there is no clipboard', async () => {
  const page = await open(demo, {
    fragment: '#?namespace=plugins',
    permissions: ['clipboard-read', 'clipboard-write'],
  });
  const link = `${page.url().split('#')[0]}#finding-${pullSecret.id}?namespace=plugins`;
  await findingIn(page, pullSecret).getByRole('button', { name: 'Copy link' }).click();
  await page.getByRole('button', { name: 'Copied' }).waitFor();
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(link);

  await page.evaluate(() => Object.defineProperty(navigator, 'clipboard', { value: undefined }));
  await page.locator('.page-header').getByRole('button', { name: 'Copy link' }).dispatchEvent('click');
  expect(await page.locator('.page-header code').innerText()).toBe(link);
});

test("the tab's title tells reports apart", async () => {
  const gke = await reportOf('incident-plugin-quota-gke');
  expect(await (await open(demo)).title()).toMatch(/^5 incidents · [\d :-]+ to [\d:]+ · kubemortem$/);
  expect(await (await open(gke)).title()).toContain(`3 Secrets in plugins · ${gke.coverage.clusters[0]}`);
});

test('says when filters leave nothing, and clears them', async () => {
  const page = await open(demo);
  await menu(page, 'Rule').selectOption('port-invalid');
  await menu(page, 'Namespace').selectOption('plugins');
  expect(await page.locator('.empty').innerText()).toContain('No finding fits');
  await page.getByRole('button', { name: 'Clear filters' }).click();
  expect(await shownIDs(page)).toHaveLength(demo.findings.length);
});

test('a link opens its finding although a filter hides it', async () => {
  const finding = findingOf(demo, 'retry-hits-own-object');
  const page = await open(demo);
  await menu(page, 'Namespace').selectOption('plugins');
  await page.evaluate((id) => location.assign(`#finding-${id}`), finding.id);
  await findingIn(page, finding).locator('.plot').waitFor();
  expect(await isInView(findingIn(page, finding))).toBe(true);
  expect(await menu(page, 'Namespace').inputValue()).toBe('');
});

test('a link to no finding says so, and shows the whole report', async () => {
  const page = await open(demo, { fragment: '#finding-%E0"]' });
  expect(await page.getByRole('alert').innerText()).toContain('This report has no finding %E0');
  expect(await shownIDs(page)).toHaveLength(demo.findings.length);
  await page.locator('.overview-row').first().click();
  expect(await page.locator('.notice').innerText()).toBe('');
});

test("the keyboard leads from the overview to a request's details", async () => {
  const page = await open(demo);
  const lead = demo.findings.find(({ id }) => id === demo.incidents[0].findings[0]);
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  await menu(page, 'Client').focus();
  await press('Tab', 'Enter');
  expect(await fragmentOf(page)).toBe(`#finding-${lead.id}`);
  await press('Tab', 'Enter');
  expect(await page.locator('.request-details').innerText()).toContain(lead.timeline[0].auditID);
  await press('Enter');
  expect(await page.locator('.request-details').isVisible()).toBe(false);
});

test('thousands of findings make a small page, which grows on request', async () => {
  const page = await open(many);
  expect(await pageSize(page)).toBeLessThan(5000);
  await page.locator('.overview .more').click();
  expect(await page.locator('.overview-row').count()).toBe(40);
  await page.locator('.findings > .more').first().click();
  expect(await page.locator('.incident').first().locator('.finding').count()).toBe(24);
  await menu(page, 'Namespace').focus();
  await menu(page, 'Namespace').selectOption('team-4321');
  expect(await shownIDs(page)).toEqual(['f4321']);
});

test.each(['f2400', 'f4900'])('a link reaches %s of thousands without building those before it', async (id) => {
  const page = await open(many, { fragment: `#finding-${id}` });
  expect(await findingIn(page, { id }).locator('.plot').isVisible()).toBe(true);
  expect(await isInView(findingIn(page, { id }))).toBe(true);
  expect(await pageSize(page)).toBeLessThan(5000);
});

test('a linked finding keeps its place when the pages before it are shown', async () => {
  const page = await open(many, { fragment: '#finding-f30' });
  const more = page.locator('.findings > .more').first();
  await more.click();
  await more.click();
  expect((await shownIDs(page)).slice(0, 37)).toEqual([...Array.from({ length: 36 }, (_, at) => `f${at}`), 'f2500']);
});
