import { closeSync, openSync, type PathLike } from 'node:fs';
import { ARCHIVE_DEPTH } from '../../audit/limits.js';
import { gunzip, isGzip } from './gzip.js';
import { BrokenStream, type Bytes, failing, peek } from './stream.js';
import { Copy } from './temporary.js';

/** One file's worth of uncompressed bytes. Its bytes cannot be read once the next member has been asked for. */
export interface Member {
  name: string;
  /** What it was packed in, outermost first. */
  layers: string[];
  bytes: Bytes;
}

export interface UnpackContext {
  /** Called with the size of each decompressed chunk. It may throw to stop a decompression bomb. */
  onInflated(bytes: number): void;
}

const SIGNATURE_BYTES = 512;

export function packingOf(head: Buffer): 'gzip' | 'zstd' | 'zip' | 'tar' | undefined {
  if (isGzip(head)) return 'gzip';
  const magic = head.length >= 4 ? head.readUInt32LE(0) : 0;
  if (magic === 0xfd2fb528 || magic >>> 4 === 0x184d2a5) return 'zstd';
  if (magic === 0x04034b50 || magic === 0x06054b50) return 'zip';
  const tarMagic = head.toString('latin1', 257, 263);
  return tarMagic === 'ustar\0' || (tarMagic === 'ustar ' && head[264] === 0) ? 'tar' : undefined;
}

const UNREAD_PACKINGS = {
  xz: '\xfd7zXZ\0',
  bzip2: 'BZh',
  lz4: '\x04"M\x18',
  '7-Zip': "7z\xbc\xaf'\x1c",
  Parquet: 'PAR1\x15',
  RAR: 'Rar!\x1a\x07',
};

function unreadPackingOf(head: Buffer): BrokenStream | undefined {
  const start = head.toString('latin1', 0, 8);
  const [packing] = Object.entries(UNREAD_PACKINGS).find(([, signature]) => start.startsWith(signature)) ?? [];
  return packing ? new BrokenStream(`it is packed with ${packing}`, 'unread-packing') : undefined;
}

async function* reportingSizes(bytes: Bytes, context: UnpackContext): Bytes {
  for await (const chunk of bytes) {
    context.onInflated(chunk.length);
    yield chunk;
  }
}

async function* copied(bytes: Bytes): Bytes {
  for await (const chunk of bytes) yield Buffer.from(chunk);
}

/** Ends a stream that will not be read, which closes its file. */
async function closeUnread(bytes: Bytes): Promise<void> {
  for await (const _ of bytes) break;
}

/**
 * Peels off compression and archives, as told by content. Damage surfaces as a BrokenStream from some member's bytes.
 * `file` is given while the bytes are those of a file on disk.
 */
export async function* membersOf(
  packed: Member,
  context: UnpackContext,
  file?: { path: PathLike; descriptor: number | undefined },
): AsyncIterable<Member> {
  const { name } = packed;
  const [head, bytes] = await peek(packed.bytes, SIGNATURE_BYTES);
  const packing = packingOf(head);
  if (!packing) {
    const unread = unreadPackingOf(head);
    if (unread) await closeUnread(bytes);
    yield { ...packed, bytes: unread ? failing(unread) : bytes };
    return;
  }
  const layers = [...packed.layers, packing];
  const inner = (innerName: string, innerBytes: Bytes) =>
    membersOf({ name: innerName, layers, bytes: innerBytes }, context);
  let opened: number | undefined;
  try {
    if (layers.length > ARCHIVE_DEPTH) {
      throw new BrokenStream(`archives are nested deeper than the limit of ${ARCHIVE_DEPTH}`, 'over-limit');
    } else if (packing === 'gzip') {
      yield* inner(name, reportingSizes(gunzip(bytes), context));
    } else if (packing === 'zstd') {
      const { unzstd } = await import('./zstd.js');
      yield* inner(name, reportingSizes(unzstd(bytes, head), context));
    } else if (packing === 'tar') {
      const { tarEntries } = await import('./tar.js');
      for await (const [entry, content] of tarEntries(bytes)) yield* inner(`${name}!/${entry}`, content);
    } else {
      const { zipEntries } = await import('./zip.js');
      // A zip's directory is at its end, so one inside something else is copied out.
      const copy = file ? undefined : new Copy(copied(bytes));
      opened = copy?.descriptor ?? (file?.descriptor === undefined ? openSync(file?.path ?? '', 'r') : undefined);
      await (copy ? copy.done.finally(() => copy.stop()) : closeUnread(bytes));
      for await (const [entry, content] of zipEntries(opened ?? (file?.descriptor as number))) {
        yield* inner(`${name}!/${entry}`, reportingSizes(content, context));
      }
    }
  } catch (error) {
    if (!(error instanceof BrokenStream)) throw error;
    yield { name, layers, bytes: failing(error) };
  } finally {
    if (opened !== undefined) closeSync(opened);
  }
}
