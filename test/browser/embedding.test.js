import { expect, test } from 'vitest';
import { render } from '../../src/index.ts';
import { MARKUP, reportOf, reportOfHostileLog } from './reports.js';
import { findingIn, findingOf, openEverything, sidewaysOverflow, useViewer } from './viewer.js';

const { open, openHtml } = useViewer();
const hostile = await reportOfHostileLog();

/** Escaping only the quotes, as Prow does, has the browser decode every entity of the page once. */
const framed = (html) =>
  `<iframe sandbox="allow-scripts" scrolling="no" width="900" height="600" srcdoc="${html.replaceAll('"', '&quot;')}"></iframe>`;

/** Prow also wraps the page, to measure it. That moves the policy out of the head, where a browser ignores it. */
const wrapped = (html) => `<div id="wrapper">${html}</div>`;
const POLICY_IGNORED = /Content Security Policy.*outside the document's <head>/;

async function expectMarkupStaysText(frame) {
  await openEverything(frame);
  const text = await frame.locator('main').innerText();
  expect(text).toContain(`plugins/metrics-token${MARKUP}`);
  expect(text).toContain(`ci:provisioner${MARKUP}`);
  expect(text).toContain(`python ${MARKUP}\\u202e`);
  expect(await frame.locator('img').count()).toBe(0);
  expect(await frame.evaluate(() => window.ran)).toBeUndefined();
}

test('markup in a log stays text, and does not widen a narrow page', async () => {
  const page = await open(hostile, { width: 360 });
  await expectMarkupStaysText(page);
  expect(await sidewaysOverflow(page)).toBe(0);
});

test('the script, the style and their policy survive one decoding of entities', async () => {
  const [, frame] = (await openHtml(framed(await render(hostile, 'html')))).frames();
  await expectMarkupStaysText(frame);
  expect(await frame.evaluate(() => getComputedStyle(document.body).margin)).toBe('0px');
});

test('markup stays text where Prow leaves the page without its policy', async () => {
  const page = await openHtml(framed(wrapped(await render(hostile, 'html'))), { expectedError: POLICY_IGNORED });
  await expectMarkupStaysText(page.frames()[1]);
});

test("the page's height does not depend on its frame's, and links stay inside the frame", async () => {
  const demo = await reportOf('demo');
  const page = await openHtml(framed(wrapped(await render(demo, 'html'))), { expectedError: POLICY_IGNORED });
  const [, frame] = page.frames();
  const height = () => frame.locator('#wrapper').evaluate((node) => node.offsetHeight);
  const before = await height();
  await page.locator('iframe').evaluate((node, tall) => node.setAttribute('height', tall), before + 500);
  await frame.waitForFunction((least) => innerHeight > least, before);
  expect(await height()).toBe(before);

  const finding = findingOf(demo, 'create-race');
  await frame.locator(`.overview-row[href$="${finding.id}"]`).click();
  expect(frame.url()).toBe('about:srcdoc');
  expect(await findingIn(frame, finding).locator('summary:focus').count()).toBe(1);
});

test('the policy stops any other script', async () => {
  const html = (await render(hostile, 'html')).replace('</body>', '<script>window.ran = 1</script></body>');
  const page = await openHtml(html, { expectedError: /script-src/ });
  expect(await page.evaluate(() => window.ran)).toBeUndefined();
  expect(await page.locator('h1').innerText()).toBe(hostile.summary.verdict);
});
