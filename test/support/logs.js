import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { gunzipSync } from 'node:zlib';
import { afterAll } from 'vitest';
import { analyze } from '../../src/index.ts';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const CLI = join(ROOT, 'dist/cli.js');

const scratch = mkdtempSync(join(tmpdir(), 'kubemortem-test-'));
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

/** A new folder with these files in it. */
export function folderOf(files = {}) {
  const folder = mkdtempSync(join(scratch, 'case-'));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

/** The name says nothing, since formats are told by content. */
export const fileOf = (content) => join(folderOf({ input: content }), 'input');

export const jsonLines = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join('');
export const analyzeContent = (content, options) => analyze(fileOf(content), options);
export const analyzeEvents = (events, options) => analyzeContent(jsonLines(events), options);

export const FIXTURES = readdirSync(join(ROOT, 'fixtures'), { withFileTypes: true })
  .filter((entry) => entry.isDirectory())
  .map((entry) => entry.name);

export function fixtureLog(name) {
  const folder = join(ROOT, 'fixtures', name);
  return join(
    folder,
    readdirSync(folder).find((file) => file.startsWith('audit.')),
  );
}

export function fixtureEvents(name) {
  const path = fixtureLog(name);
  const text = (path.endsWith('.gz') ? gunzipSync(readFileSync(path)) : readFileSync(path)).toString();
  return path.endsWith('.json')
    ? JSON.parse(text)
    : text
        .trimEnd()
        .split('\n')
        .map((line) => JSON.parse(line));
}

/** The demo as a later run of the log in test/stored, whose quota had another name. */
export const rerunOfStored = () =>
  fileOf(readFileSync(fixtureLog('demo'), 'utf8').replaceAll('team-limits', 'gke-resource-quotas'));

export const keyOf = ({ resource, namespace, name }) => `${resource}/${namespace}/${name}`;
export const rulesOn = ({ findings }) => findings.map(({ rule, object }) => `${rule} ${keyOf(object)}`).sort();
export const verdicts = ({ findings }) =>
  findings.map(({ rule, confidence, outcome }) => `${rule} ${confidence} ${outcome}`);

/** What must not depend on the container: IDs, rules and what they say, without times or places. */
export const essence = ({ findings }) =>
  findings
    .map(
      ({ id, rule, object, severity, outcome, count }) =>
        `${id} ${rule} ${keyOf(object)} ${severity} ${outcome} ${count}`,
    )
    .sort();

export const withoutSources = (value) =>
  JSON.parse(JSON.stringify(value, (key, field) => (key === 'source' ? undefined : field)));

export function kubemortem(args, { env, ...options } = {}) {
  const { status, stdout, stderr } = spawnSync(process.execPath, [CLI, ...args], {
    cwd: ROOT,
    encoding: 'utf8',
    maxBuffer: 2 ** 30,
    env: { ...process.env, ...env },
    ...options,
  });
  return { status, stdout, stderr };
}
