import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium, firefox } from 'playwright-core';

const OFFLINE = [
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--disable-quic',
  '--no-first-run',
];

function programOf(browser, variable, names) {
  const folders = (process.env.PATH ?? '').split(delimiter);
  const path =
    process.env[variable] || names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
  if (!path) throw new Error(`${browser} is not on PATH. Install it, or set ${variable} to its path.`);
  return path;
}

export function launchChromium() {
  const names = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable'];
  return chromium.launch({ executablePath: programOf('Chromium', 'KUBEMORTEM_CHROMIUM', names), args: OFFLINE });
}

/**
 * Mozilla's own build, over WebDriver BiDi. package.json holds playwright-core at 1.64, since later versions open each
 * page with emulation.setMediaFeaturesOverride, which Firefox 153 ESR lacks.
 */
export function launchFirefox() {
  const executablePath = programOf('Firefox', 'KUBEMORTEM_FIREFOX', ['firefox-esr', 'firefox']);
  return firefox.launch({ channel: 'moz-firefox', executablePath });
}
