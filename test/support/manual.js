// The manual's `console` blocks, which are a command and parts of what it prints.
import { spawnSync } from 'node:child_process';
import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { CLI, folderOf, ROOT } from './logs.js';

export const read = (page) => readFileSync(join(ROOT, page), 'utf8');

export const blocksOf = (page, language) =>
  [...read(page).matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, 'gms'))].map(([, block]) => block);

export const examplesOf = (page) =>
  blocksOf(page, 'console').map((block) => {
    const [, command, shown] = /^\$ (.*?)\n(.*)/s.exec(block);
    return { command, shown, needsCluster: command.startsWith('kubemortem provoke ') };
  });

/** A folder to follow a page in, so that what its commands write stays out of the checkout. */
export function readersFolder() {
  const folder = folderOf();
  for (const name of ['fixtures', 'examples']) symlinkSync(join(ROOT, name), join(folder, name));
  return folder;
}

export function runExample({ command }, cwd) {
  const env = { ...process.env, NODE: process.execPath, CLI };
  return spawnSync('sh', ['-c', `kubemortem() { "$NODE" "$CLI" "$@"; }; ${command}`], { cwd, env, encoding: 'utf8' });
}

/** A line of `…` stands for any output. */
export function expectShown(output, { shown }) {
  let rest = output;
  for (const part of shown.split(/^…\n/m)) {
    expect(rest).toContain(part);
    rest = rest.slice(rest.indexOf(part) + part.length);
  }
}
