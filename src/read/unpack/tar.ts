import { posix } from 'node:path';
import { extract } from 'tar-stream';
import { BrokenStream, type Bytes, failing } from './stream.js';

/** Events from the tar reader, in order. Its own iterators drop buffered data when the archive ends early. */
type TarEvent = { name: string } | { data: Buffer };

/** For every path in an archive, folders included, the path that it links to, if any. */
type Paths = Map<string, string | undefined>;

const normal = (...parts: string[]) => posix.resolve('/', ...parts);

async function* tarEvents(bytes: Bytes, paths: Paths): AsyncGenerator<TarEvent> {
  const ready: TarEvent[] = [];
  const reader = extract();
  let failed = false;
  let wake = () => {};
  reader.on('entry', (header, stream, next) => {
    // A sparse member has no type that the reader knows. Its data is the file without its holes.
    const isFile = header.type === 'file' || header.type === 'contiguous-file' || !header.type;
    const name = header.name.replace(/GNUSparseFile\.\d+\//, '');
    if (isFile) ready.push({ name });
    const folder = posix.dirname(normal(name));
    paths.set(normal(name), header.type === 'symlink' ? normal(folder, header.linkname ?? '') : undefined);
    for (let above = folder; !paths.has(above); above = posix.dirname(above)) paths.set(above, undefined);
    stream.on('data', (data) => isFile && ready.push({ data: data as Buffer }));
    stream.on('end', () => next());
    stream.on('error', () => {});
  });
  reader.on('error', () => {
    failed = true;
  });
  reader.on('drain', () => wake());
  reader.on('close', () => wake());
  const settled = async (wait: boolean) => {
    if (wait && !reader.destroyed) {
      await new Promise<void>((resolve) => {
        wake = resolve;
      });
    }
    await new Promise(setImmediate);
  };
  try {
    for await (const chunk of bytes) {
      await settled(!reader.write(Buffer.from(chunk)));
      yield* ready.splice(0);
      if (failed) break;
    }
    reader.end(undefined);
    await settled(true);
    yield* ready.splice(0);
    if (failed) throw new BrokenStream('tar archive is truncated or corrupt');
  } finally {
    reader.destroy();
  }
}

export async function* tarEntries(bytes: Bytes): AsyncIterable<[name: string, bytes: Bytes]> {
  const paths: Paths = new Map();
  const source = tarEvents(bytes, paths);
  try {
    let next = await source.next();
    const entryBytes = async function* (): Bytes {
      for (next = await source.next(); !next.done && 'data' in next.value; next = await source.next()) {
        yield next.value.data;
      }
    };
    while (!next.done) {
      const piece = next;
      if ('name' in piece.value) yield [piece.value.name, entryBytes()];
      // The reader may have left the entry unread, or stopped in the middle of it.
      if (next === piece) next = await source.next();
    }
    for (const [path, target] of paths) {
      if (target === undefined || paths.has(target)) continue;
      yield [path.slice(1), failing(new BrokenStream('it links to a file that is not in the archive', 'dead-link'))];
    }
  } finally {
    await source.return(undefined);
  }
}
