import { createReadStream, lstatSync, mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import type { Investigation } from '../api/analyze.js';
import { describeError, KubemortemError } from '../audit/error.js';
import { fields } from '../records/json.js';
import { render } from '../render/index.js';

/** The action takes report.json, which is last, as the sign that all are written. */
const REPORT_FILES = [
  { name: 'report.html', format: 'html', start: /^<!doctype html>.*<title>[^<]*kubemortem/s },
  { name: 'report.md', format: 'markdown', start: /^# .*( Kubernetes audit log\r?\n|\s+Written by kubemortem )/ },
  { name: 'junit-kubemortem.xml', format: 'junit', start: /^<\?xml .*\s+<testsuites name="kubemortem"/ },
  { name: 'report.json', format: 'json', start: /^\{\s*"schemaVersion": \d+,\s*"tool": \{\s*"name": "kubemortem"/ },
] as const;
const EVIDENCE_FILE = /^evidence(-[1-9]\d*)?\.jsonl$/;
/** Room for the longest title of a post-mortem. */
const START_BYTES = 32_768;

/** The names in the folder that a run may replace or remove. Some file systems ignore case, so these may not all exist. */
export function outputNamesIn(folder: string): string[] {
  const present = readdirSync(join(folder, '.')).map((name) => name.toLowerCase());
  const isOutput = (name: string) => EVIDENCE_FILE.test(name) || REPORT_FILES.some((file) => file.name === name);
  return [...new Set(present.filter(isOutput))];
}

/** Its first event carries the header of a slice. */
async function isEvidence(path: string): Promise<boolean> {
  const input = createReadStream(path);
  try {
    for await (const line of createInterface({ input }))
      return 'version' in fields(fields(JSON.parse(line)).kubemortem);
    return false;
  } finally {
    input.destroy();
  }
}

/** Whether kubemortem wrote this file, by its content. Evidence is empty when there are no findings. */
export async function isEarlierOutput(folder: string, name: string): Promise<boolean> {
  const path = join(folder, name);
  const report = REPORT_FILES.find((file) => file.name === name);
  try {
    const stats = statSync(path);
    if (!stats.isFile()) return false;
    if (stats.size === 0) return true;
    return report
      ? report.start.test(await text(createReadStream(path, { end: START_BYTES })))
      : await isEvidence(path);
  } catch {
    return false;
  }
}

function writing<T>(path: string, write: () => T): T {
  try {
    return write();
  } catch (error) {
    throw new KubemortemError(
      `cannot write ${path}: ${describeError(error)}`,
      'Give --out a folder that can be written to.',
    );
  }
}

/** An earlier run's evidence would pass for this one's, and may not be redacted. */
async function removeOldEvidence(folder: string, kept: readonly string[]): Promise<void> {
  for (const name of writing(folder, () => outputNamesIn(folder))) {
    const path = join(folder, name);
    const stale = EVIDENCE_FILE.test(name) && !kept.includes(name) && (await isEarlierOutput(folder, name));
    // A link is the user's, whatever it points to.
    if (stale && lstatSync(path).isFile()) writing(path, () => rmSync(path));
  }
}

export const makeReportFolder = (folder: string) => writing(folder, () => mkdirSync(folder, { recursive: true }));

export async function writeReportFolder(folder: string, { report, evidence }: Investigation): Promise<void> {
  const save = (name: string, content: string) =>
    writing(join(folder, name), () => writeFileSync(join(folder, name), content));
  makeReportFolder(folder);
  // In one file, the runs would hide each other's losses again.
  const runs = new Map<string, string | undefined>(
    report.runs?.map(({ name }, at) => [`evidence-${at + 1}.jsonl`, name]) ?? [['evidence.jsonl', undefined]],
  );
  await removeOldEvidence(folder, [...runs.keys()]);
  for (const [file, run] of runs) save(file, evidence(run));
  for (const { name, format } of REPORT_FILES) save(name, await render(report, format));
}
