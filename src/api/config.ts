import { describeError, KubemortemError } from '../audit/error.js';
import { readTextFile } from '../read/text-file.js';
import { CONFIG_HINT, type Config, parseConfig } from './ignore-entries.js';

/** Reads a YAML or JSON config file. */
export async function loadConfig(path: string): Promise<Config> {
  const { isNode, LineCounter, parseDocument } = await import('yaml');
  const lineCounter = new LineCounter();
  const document = parseDocument(await readTextFile(path, 'Check the path after --config.'), {
    lineCounter,
    prettyErrors: false,
  });
  const at = (offset = 0) => `${path}:${lineCounter.linePos(offset).line || 1}: `;
  const lineOf = (keys: PropertyKey[]): string => {
    const node = document.getIn(keys, true);
    return isNode(node) ? at(node.range?.[0]) : keys.length > 0 ? lineOf(keys.slice(0, -1)) : at();
  };
  const [syntax] = document.errors;
  if (syntax) throw new KubemortemError(`${at(syntax.pos[0])}${syntax.message}`, CONFIG_HINT);
  let value: unknown;
  try {
    value = document.toJS() ?? {};
  } catch (error) {
    throw new KubemortemError(`${at()}${describeError(error)}`, CONFIG_HINT);
  }
  return parseConfig(value, (keys) => `${lineOf(keys)}${keys.length > 0 ? `${keys.join('.')}: ` : ''}`);
}
