import { type Entry, fromFdPromise, type ZipFile } from 'yauzl';
import { describeError } from '../../audit/error.js';
import { BrokenStream, type Bytes } from './stream.js';

async function* entryBytes(zip: ZipFile, entry: Entry): Bytes {
  try {
    yield* await zip.openReadStreamPromise(entry);
  } catch (error) {
    throw new BrokenStream(`zip entry cannot be read (${entry.isEncrypted() ? 'encrypted' : describeError(error)})`);
  }
}

/** Names are only ever shown, never used as paths, so one such as `../x` is no reason to refuse the archive. */
export async function* zipEntries(descriptor: number): AsyncIterable<[name: string, bytes: Bytes]> {
  try {
    const zip = await fromFdPromise(descriptor, { decodeStrings: false, autoClose: false });
    for await (const entry of zip.eachEntry()) {
      const name = String(entry.fileName);
      if (!name.endsWith('/')) yield [name, entryBytes(zip, entry)];
    }
  } catch (error) {
    throw new BrokenStream(`zip archive is truncated or corrupt (${describeError(error)})`);
  }
}
