import { asUtf8, needsDecoding } from '../unpack/encoding.js';
import { type Bytes, peek } from '../unpack/stream.js';
import { hasColour, withoutColour } from './colour.js';
import type { Container, OnDamage } from './container.js';
import { csv } from './csv.js';
import { document } from './document.js';
import { cri, docker } from './fragments.js';
import { yaml } from './yaml.js';

const CONTAINERS: Container[] = [cri, docker, csv, yaml, document];

export const HEAD_BYTES = 256 * 1024;

export interface JsonText {
  /** UTF-8 text with JSON values in it, for the splitter. */
  bytes: Bytes;
  /** The encoding and format that it was converted from, as reports name them. */
  layers: string[];
  /** Whether the bytes are the original ones. */
  verbatim: boolean;
  /** Whether it was converted from a container format, such as CSV. */
  rewritten: boolean;
  /** The start of the original text, as latin1. */
  head: string;
}

function containerOf(head: string): Container | undefined {
  return CONTAINERS.find((container) => container.fits(head));
}

/** Whether a file with this start needs no conversion, and so can be read in place. */
export function isVerbatim(start: Buffer): boolean {
  return !needsDecoding(start) && !hasColour(start) && !containerOf(start.toString('latin1', 0, HEAD_BYTES));
}

export async function asJsonText(original: Bytes, onDamage: OnDamage): Promise<JsonText> {
  let [start, bytes] = await peek(original, HEAD_BYTES);
  const decoded = needsDecoding(start) ? await asUtf8(start, bytes) : undefined;
  if (decoded) [start, bytes] = await peek(decoded.bytes, HEAD_BYTES);
  const coloured = hasColour(start);
  if (coloured) [start, bytes] = await peek(withoutColour(bytes), HEAD_BYTES);
  const head = start.toString('latin1', 0, HEAD_BYTES);
  const container = containerOf(head);
  return {
    bytes: container?.toJson(bytes, onDamage) ?? bytes,
    layers: [...(decoded?.encoding.startsWith('UTF-16') ? ['UTF-16'] : []), ...(container ? [container.name] : [])],
    verbatim: !decoded && !coloured && !container,
    rewritten: container !== undefined,
    head,
  };
}
