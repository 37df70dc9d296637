import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, afterEach, beforeAll, expect, inject } from 'vitest';
import { render } from '../../src/index.ts';
import { launchChromium, launchFirefox } from './launch.js';

export const inFirefox = inject('browser') === 'firefox';

/** Gives a test file one browser. A test also fails if its page logs an error or asks for anything but itself. */
export function useViewer() {
  let browser;
  let folder;
  const complaints = [];
  let opened = 0;
  let keptPage;
  let expected;

  beforeAll(async () => {
    folder = mkdtempSync(join(tmpdir(), 'kubemortem-browser-'));
    browser = await (inFirefox ? launchFirefox() : launchChromium());
  });

  afterEach(async () => {
    const others = browser.contexts().filter((context) => context !== keptPage?.context());
    const tabs =
      keptPage
        ?.context()
        .pages()
        .filter((page) => page !== keptPage) ?? [];
    await Promise.all([...others, ...tabs].map((one) => one.close()));
    expect(complaints.splice(0)).toEqual([]);
  });

  afterAll(async () => {
    await browser?.close();
    rmSync(folder, { recursive: true, force: true });
  });

  async function newPage(options) {
    const page = await browser.newPage({ offline: true, ...options });
    const complain = (text) => expected?.test(text) || complaints.push(text);
    page.on('pageerror', (error) => complain(error.message));
    page.on('console', (message) => message.type() === 'error' && complain(message.text()));
    page.on('request', (request) => {
      if (!request.url().startsWith(pathToFileURL(join(folder, 'report-')).href))
        complaints.push(`requested ${request.url()}`);
    });
    return page;
  }

  async function openHtml(html, { fragment = '', width = 1200, expectedError, ...options } = {}) {
    const file = join(folder, `report-${++opened}.html`);
    writeFileSync(file, html);
    expected = expectedError;
    // A new window takes Firefox longer than most tests do.
    const canKeep = inFirefox && Object.keys(options).length === 0;
    if (canKeep) keptPage ??= await newPage();
    const page = canKeep ? keptPage : await newPage(options);
    await page.setViewportSize({ width, height: 800 });
    await page.goto(pathToFileURL(file).href + fragment);
    return page;
  }

  return { openHtml, open: async (report, options) => openHtml(await render(report, 'html'), options) };
}

export const findingIn = (page, { id }) => page.locator(`#finding-${id}`);

export const findingOf = (report, rule) => report.findings.find((finding) => finding.rule === rule);

/** Opens every finding, its proof and then every request, and waits until their bodies are built. */
export async function openEverything(page) {
  for (const selector of ['.finding', '.proof', '.request-row']) {
    await page.locator(selector).evaluateAll((all) => {
      const closed = all.filter((details) => !details.open);
      const toggled = closed.map((details) => new Promise((done) => details.addEventListener('toggle', done)));
      for (const details of closed) details.open = true;
      return Promise.all(toggled);
    });
  }
}

export function boxesOf(locator) {
  return locator.evaluateAll((nodes) => nodes.map((node) => node.getBoundingClientRect().toJSON()));
}

export function isInView(locator) {
  return locator.evaluate((node) => {
    const { top } = node.getBoundingClientRect();
    return top >= 0 && top < innerHeight;
  });
}

export function isWhollyInView(locator) {
  return locator.evaluate((node) => {
    const { top, bottom } = node.getBoundingClientRect();
    return top >= 0 && bottom <= innerHeight + 1;
  });
}

/** Scrolls as a reader does, and waits until the page has heard of it. */
export function scrollTo(locator, block = 'start') {
  return locator.evaluate((node, block) => {
    node.scrollIntoView({ block });
    return new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
  }, block);
}

export function sidewaysOverflow(page) {
  return page.evaluate(() => document.documentElement.scrollWidth - document.documentElement.clientWidth);
}
