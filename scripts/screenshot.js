// Writes docs/images/report.png, the top of the HTML report of fixtures/demo. Run `npm run build` first.
import { fileURLToPath } from 'node:url';
import { analyze, render } from '../dist/index.js';
import { launchChromium } from '../test/browser/launch.js';

const WIDTH = 1180;
const MARGIN = 12;

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

const html = await render(await analyze('fixtures/demo'), 'html');
const browser = await launchChromium();
try {
  const page = await browser.newPage({ viewport: { width: WIDTH, height: 800 } });
  await page.setContent(html);
  const advice = await page.locator('.advice').first().boundingBox();
  const clip = { x: 0, y: 0, width: WIDTH, height: advice.y + advice.height + MARGIN };
  await page.screenshot({ path: 'docs/images/report.png', fullPage: true, clip });
} finally {
  await browser.close();
}
