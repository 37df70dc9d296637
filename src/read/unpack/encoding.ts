import type { Bytes } from './stream.js';

/** A byte-order mark decides, and without one the text is UTF-8, whatever it says of itself. */
const UTF8_UNLESS_MARKED = { transportLayerEncodingLabel: 'utf-8' };

/** The text of a small file that a person saved. */
export async function decodeText(bytes: Buffer): Promise<string> {
  const { decodeBuffer } = await import('encoding-sniffer');
  return decodeBuffer(bytes, UTF8_UNLESS_MARKED);
}

/** Every byte-order mark starts with 0xEF or above. Any other log is UTF-8 already, and is read in place. */
export const needsDecoding = (start: Buffer) => (start[0] ?? 0) >= 0xef;

/** `start` is the first bytes of `bytes`. */
export async function asUtf8(start: Buffer, bytes: Bytes): Promise<{ encoding: string; bytes: Bytes }> {
  const { getEncoding } = await import('encoding-sniffer');
  const encoding = getEncoding(start, UTF8_UNLESS_MARKED);
  return { encoding, bytes: decoded(bytes, new TextDecoder(encoding)) };
}

/** Files that were joined have a mark each. */
async function* decoded(bytes: Bytes, decoder: InstanceType<typeof TextDecoder>): Bytes {
  for await (const chunk of bytes) yield Buffer.from(decoder.decode(chunk, { stream: true }).replaceAll('\ufeff', ''));
  yield Buffer.from(decoder.decode());
}
