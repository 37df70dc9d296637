// Runs `record` and `provoke` as a user would, with a temporary folder of their own.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { folderOf, ROOT } from './logs.js';

export const script = (source) => [process.execPath, join(ROOT, 'test/support/proxy-client.js'), source];

/** A PATH on which kubectl is this program. */
export function pathWith(kubectl = join(ROOT, 'test/support/mock-kubectl.js')) {
  const bin = folderOf({});
  symlinkSync(kubectl, join(bin, 'kubectl'));
  return [bin, dirname(process.execPath), '/usr/bin', '/bin'].join(delimiter);
}

/** `onOutput(child)` is called when the command first prints something. */
export async function runProxy(flags, command, { env, input, onOutput, cwd } = {}) {
  const folder = folderOf({});
  const [out, temporary] = ['out', 'tmp'].map((name) => join(folder, name));
  mkdirSync(temporary);
  const args = [join(ROOT, 'dist/cli.js'), flags[0], `--out=${out}`, ...flags.slice(1), '--', ...command];
  const child = spawn(process.execPath, args, {
    cwd,
    env: { PATH: pathWith(), HOME: folder, TMPDIR: temporary, ...env },
  });
  child.stdin.on('error', () => {}).end(input && JSON.stringify(input));
  let stdout = '';
  child.stdout.on('data', (chunk) => {
    if (stdout === '') onOutput?.(child);
    stdout += chunk;
  });
  const [stderr, [status]] = await Promise.all([text(child.stderr), once(child, 'close')]);
  const read = (name) => readFileSync(join(out, name), 'utf8');
  const report = existsSync(join(out, 'report.json')) ? JSON.parse(read('report.json')) : undefined;
  return { status, stdout, stderr, report, out, read, temporary, left: () => readdirSync(temporary) };
}

export const statusesOf = ({ provoked }) =>
  provoked.map(({ race, object, status }) => `${race} ${object.resource}/${object.name} ${status}`);
