import { readFile } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { describeError, KubemortemError } from '../audit/error.js';
import { decodeText } from './unpack/encoding.js';

/** A file that an option names, or standard input for `-`, with its lines ended by \n. */
export async function readTextFile(path: string, hint: string): Promise<string> {
  const bytes = await (path === '-' ? buffer(process.stdin) : readFile(path)).catch((error) => {
    throw new KubemortemError(`cannot read ${path}: ${describeError(error)}`, hint);
  });
  const text = await decodeText(bytes);
  if (text.includes('\0')) {
    throw new KubemortemError(
      `cannot read ${path}: it is binary data, or UTF-16 with no byte-order mark`,
      'Save it as UTF-8 text.',
    );
  }
  return text.replace(/\r\n?/g, '\n');
}
