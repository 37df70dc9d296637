import { createReadStream } from 'node:fs';
import { describeError, KubemortemError } from '../audit/error.js';
import { TEXT_BYTES } from '../audit/limits.js';
import { decodeText } from './unpack/encoding.js';

/** Undefined as soon as there are more than `most` bytes. */
async function bytesOf(stream: AsyncIterable<Buffer>, most: number): Promise<Buffer | undefined> {
  const chunks: Buffer[] = [];
  let length = 0;
  for await (const chunk of stream) {
    length += chunk.length;
    if (length > most) return undefined;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** A file that an option names, or standard input for `-`, with its lines ended by \n. */
export async function readTextFile(path: string, hint: string, most = TEXT_BYTES): Promise<string> {
  const bytes = await bytesOf(path === '-' ? process.stdin : createReadStream(path), most).catch((error) => {
    throw new KubemortemError(`cannot read ${path}: ${describeError(error)}`, hint);
  });
  if (!bytes)
    throw new KubemortemError(
      `cannot read ${path}: it is over the limit of ${most >> 20} MiB`,
      `Give the part that matters. ${hint}`,
    );
  const text = await decodeText(bytes);
  if (text.includes('\0')) {
    throw new KubemortemError(
      `cannot read ${path}: it is binary data, or UTF-16 with no byte-order mark`,
      'Save it as UTF-8 text.',
    );
  }
  return text.replace(/\r\n?/g, '\n');
}
