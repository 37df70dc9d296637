/** Reads and checks ignores and name patterns, from a config file or from a caller. */
import { describeError, KubemortemError } from '../audit/error.js';
import { parseObjectPattern } from '../audit/patterns.js';
import type { Ignore } from '../findings/ignores.js';
import type { SameNames } from '../questions/faults/fault-index.js';
import { checkRulePattern } from './checks.js';

export interface Config {
  ignore: Ignore[];
  sameNames?: SameNames;
}

const CONFIG_HINT = 'docs/configuration.md describes the entries.';

/** What pasting leaves in a file, of which the YAML parser names only the effect. */
const SLIPS: [RegExp, string][] = [
  [/^```/m, 'remove the lines of the Markdown code fence'],
  [/^ *\/\//m, 'a comment starts with #, not //'],
  [/^[ -]*(\w+:)?\u00a0/m, 'this line has a no-break space where a plain one belongs'],
];

async function schema() {
  const { z } = await import('zod');
  const pattern = z.string().trim().min(1).optional();
  const ignore = z
    .strictObject({
      rule: pattern,
      user: pattern,
      userAgent: pattern,
      object: z.string().refine(parseObjectPattern, 'expected resource/namespace/name, or resource/name').optional(),
      reason: z.string('every ignore needs a reason').trim().min(1, 'every ignore needs a reason'),
      expires: z.iso.date('expected a date such as 2027-01-31').optional(),
    })
    .refine(
      ({ rule, user, userAgent, object }) => rule ?? user ?? userAgent ?? object,
      'give at least one of rule, user, userAgent and object',
    );
  const namePattern = z
    .string('expected a pattern such as "e2e-*"')
    .regex(/^[^!]/, 'expected a pattern, with no leading !');
  const withoutSlash = namePattern.regex(/^[^/]*$/, 'expected one name, with no /');
  const listOf = (item: typeof namePattern) => z.array(item, 'expected a list of patterns').optional();
  const sameNames = z.strictObject({
    namespace: listOf(withoutSlash),
    name: listOf(withoutSlash),
    user: listOf(namePattern),
  });
  return z.strictObject({
    version: z.literal([1, '1']).optional(),
    ignore: z.array(ignore).nullish(),
    sameNames: sameNames.nullish(),
  });
}

/** `placeOf` words the start of an error, from the keys that lead to the faulty value. */
async function parseConfig(value: unknown, placeOf: (keys: PropertyKey[]) => string): Promise<Config> {
  const parsed = (await schema()).safeParse(value);
  if (!parsed.success) {
    const { path = [], message } = parsed.error.issues[0] ?? {};
    throw new KubemortemError(`${placeOf(path)}${message}`, CONFIG_HINT);
  }
  const ignore = parsed.data.ignore ?? [];
  for (const [index, { rule }] of ignore.entries())
    if (rule) checkRulePattern(rule, placeOf(['ignore', index, 'rule']));
  const { sameNames } = parsed.data;
  return { ignore, ...(sameNames && { sameNames }) };
}

/** Checks the entries that a caller of the library gave in place of a file. */
export async function checkConfig(ignore?: readonly Ignore[], sameNames?: SameNames): Promise<void> {
  if (ignore !== undefined && ignore?.length !== 0) {
    await parseConfig({ ignore }, ([, index, key]) =>
      typeof index === 'number' ? `ignore ${index + 1}: ${key ? `${String(key)}: ` : ''}` : 'ignore: ',
    );
  }
  if (sameNames !== undefined) await parseConfig({ sameNames }, (keys) => `${keys.join('.')}: `);
}

/** Reads a YAML or JSON config file. */
export async function loadConfig(path: string): Promise<Config> {
  const { readTextFile } = await import('../read/text-file.js');
  const { isNode, LineCounter, parseDocument } = await import('yaml');
  const lineCounter = new LineCounter();
  const text = await readTextFile(path, 'Check the path after --config.');
  const document = parseDocument(text, { lineCounter, prettyErrors: false });
  const at = (offset = 0) => `${path}:${lineCounter.linePos(offset).line || 1}: `;
  const lineOf = (keys: PropertyKey[]): string => {
    const node = document.getIn(keys, true);
    return isNode(node) ? at(node.range?.[0]) : keys.length > 0 ? lineOf(keys.slice(0, -1)) : at();
  };
  const [syntax] = document.errors;
  if (syntax) {
    const [slip, cause = syntax.message] = SLIPS.find(([slip]) => slip.test(text)) ?? [];
    throw new KubemortemError(`${at(slip ? text.search(slip) : syntax.pos[0])}${cause}`, CONFIG_HINT);
  }
  let value: unknown;
  try {
    value = document.toJS() ?? {};
  } catch (error) {
    throw new KubemortemError(`${at()}${describeError(error)}`, CONFIG_HINT);
  }
  return parseConfig(value, (keys) => `${lineOf(keys)}${keys.length > 0 ? `${keys.join('.')}: ` : ''}`);
}
