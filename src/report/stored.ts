/** Reads a JSON report that an earlier run wrote. */
import { z } from 'zod';
import { KubemortemError } from '../audit/error.js';
import { REPORT_BYTES } from '../audit/limits.js';
import { readTextFile } from '../read/text-file.js';
import type { Report } from './types.js';

const HINT = 'Give the report.json that --out wrote, or the output of --format json.';

const object = z.object({ group: z.string(), resource: z.string(), namespace: z.string(), name: z.string() });
const step = z.object({
  role: z.string(),
  verb: z.string(),
  code: z.number(),
  reason: z.string().default(''),
  message: z.string().optional(),
  subresource: z.string().default(''),
});
const finding = z.object({
  rule: z.string(),
  severity: z.enum(['error', 'warning']),
  undecided: z.boolean().optional(),
  outcome: z.string(),
  object,
  clients: z.array(z.object({ user: z.string(), userAgent: z.string() })),
  clusterIP: z.string().optional(),
  related: z.array(z.object({ role: z.string(), object })),
  timeline: z.array(step),
});
const stored = z.object({
  settings: z.object({ redacted: z.boolean(), aliases: z.enum(['keyed', 'random']).optional() }),
  findings: z.array(finding),
  userPatterns: z.record(z.string(), z.string()).default({}),
});

/** The parts of a report that a baseline and `provoke --from` read. Every release has written those that are required. */
export type StoredReport = z.infer<typeof stored>;

const header = z.object({ schemaVersion: z.number(), tool: z.object({ name: z.literal('kubemortem') }) });

function parsedJson(text: string, refuse: (why: string) => never): unknown {
  try {
    return JSON.parse(text);
  } catch {
    if (text.trim() === '') refuse('it is empty');
    return refuse(/^\s*\{\s*"schemaVersion"/.test(text) ? 'its JSON is cut off or damaged' : 'it is not a JSON report');
  }
}

export function unusable(given: Report | string, use: string, why: string, hint = HINT): KubemortemError {
  return new KubemortemError(`cannot use ${typeof given === 'string' ? given : 'this'} ${use}: ${why}`, hint);
}

/** `use` says what it is for, as in "as a baseline". */
export async function loadReport(given: Report | string, use: string): Promise<StoredReport> {
  const refuse = (why: string, hint?: string): never => {
    throw unusable(given, use, why, hint);
  };
  const value = typeof given === 'string' ? parsedJson(await readTextFile(given, HINT, REPORT_BYTES), refuse) : given;
  const { schemaVersion } = header.safeParse(value).data ?? refuse('it is not a report of kubemortem analyze');
  if (schemaVersion !== 1) refuse(`its schemaVersion is ${schemaVersion}`, 'Upgrade kubemortem, or make a new report.');
  const { data, error } = stored.safeParse(value);
  return data ?? refuse(`${error.issues[0]?.path.join('.')}: ${error.issues[0]?.message}`);
}
