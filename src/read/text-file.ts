import { readFile } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { describeError, KubemortemError } from '../audit/error.js';
import { decodeText } from './unpack/encoding.js';

/** A file that an option names, or standard input for `-`, with its lines ended by \n. */
export async function readTextFile(path: string, hint: string): Promise<string> {
  try {
    return decodeText(await (path === '-' ? buffer(process.stdin) : readFile(path))).replace(/\r\n?/g, '\n');
  } catch (error) {
    throw new KubemortemError(`cannot read ${path}: ${describeError(error)}`, hint);
  }
}
