import { z } from 'zod';
import { KubemortemError } from '../../audit/error.js';
import { readTextFile } from '../../read/text-file.js';
import type { Report } from '../../report/types.js';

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
  related: z.array(z.object({ role: z.string(), object })),
  timeline: z.array(step),
});
const baseline = z.object({
  settings: z.object({ redacted: z.boolean(), aliases: z.enum(['keyed', 'random']).optional() }),
  findings: z.array(finding),
  userPatterns: z.record(z.string(), z.string()).default({}),
});

/** The parts of a report that a comparison reads. Every release has written those that are required. */
export type Baseline = z.infer<typeof baseline>;

const header = z.object({ schemaVersion: z.number(), tool: z.object({ name: z.literal('kubemortem') }) });

function parsedJson(text: string, refuse: (why: string) => never): unknown {
  try {
    return JSON.parse(text);
  } catch {
    if (text.trim() === '') refuse('it is empty');
    return refuse(/^\s*\{\s*"schemaVersion"/.test(text) ? 'its JSON is cut off or damaged' : 'it is not a JSON report');
  }
}

/** `redactKey` is the user's own secret for aliases, if one is set. */
export async function loadBaseline(given: Report | string, redactKey: string | undefined): Promise<Baseline> {
  const refuse = (why: string, hint = HINT): never => {
    throw new KubemortemError(`cannot use ${typeof given === 'string' ? given : 'this'} as a baseline: ${why}`, hint);
  };
  const value = typeof given === 'string' ? parsedJson(await readTextFile(given, HINT), refuse) : given;
  const { schemaVersion } = header.safeParse(value).data ?? refuse('it is not a report of kubemortem analyze');
  if (schemaVersion !== 1)
    refuse(`its schemaVersion is ${schemaVersion}`, 'Upgrade kubemortem, or make a new baseline.');
  const { data, error } = baseline.safeParse(value);
  if (!data) return refuse(`${error.issues[0]?.path.join('.')}: ${error.issues[0]?.message}`);
  if (data.settings.aliases === 'random')
    refuse(
      'it was redacted with no KUBEMORTEM_REDACT_KEY, so its aliases are random and match no other run',
      'Set KUBEMORTEM_REDACT_KEY to one secret for both runs, and make the baseline again.',
    );
  if (data.settings.aliases === 'keyed' && !redactKey)
    refuse(
      'it was redacted with a key, and KUBEMORTEM_REDACT_KEY is not set',
      'Set KUBEMORTEM_REDACT_KEY to the secret that the baseline was made with.',
    );
  return data;
}
