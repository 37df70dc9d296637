import { isUtf8 } from 'node:buffer';
import { createRequire } from 'node:module';
import type { Bytes } from './stream.js';

/** The two libraries take longer to load than a small log takes to analyse, and plain UTF-8 needs neither. */
const load = createRequire(import.meta.url);
const detector = () => (load('jschardet') as typeof import('jschardet')).chardet;
const codecs = () => load('iconv-lite') as typeof import('iconv-lite');

const UNICODE = ['utf-8', 'utf-16', 'utf-16-le', 'utf-16-be'];
const MARK = '\ufeff';
/** Little, so that a log's own start decides, and not what was appended to it. */
const SAMPLE_BYTES = 512;

/** Undefined for UTF-8 with no mark, and for what is not text: both are read as they are. */
export function encodingOf(bytes: Buffer, maxBytes = SAMPLE_BYTES, includeEncodings = UNICODE): string | undefined {
  const sample = bytes.subarray(0, maxBytes);
  const { encoding } =
    isUtf8(sample) && !sample.includes(0)
      ? { encoding: null }
      : detector().detect(sample, { includeEncodings, noMatchEncoding: 'utf-8', compatNames: false });
  if (encoding && encoding !== 'utf-8') return encoding;
  return bytes.includes(MARK) ? 'utf-8' : undefined;
}

/** The text of a small file that a person saved. */
export function decodeText(bytes: Buffer): string {
  const encoding = encodingOf(bytes, bytes.length, [...UNICODE, 'cp1252']);
  return encoding ? codecs().decode(bytes, encoding) : bytes.toString();
}

/** Files that were joined have a mark each. */
export async function* toUtf8(bytes: Bytes, encoding: string): Bytes {
  const decoder = codecs().getDecoder(encoding as import('iconv-lite').Encoding);
  for await (const chunk of bytes) yield Buffer.from(decoder.write(chunk).replaceAll(MARK, ''));
  yield Buffer.from(decoder.end() ?? '');
}
