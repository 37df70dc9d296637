import { indexFiles } from '../index/threads/index-files.js';
import { FileSet } from '../read/files/file-set.js';
import type { ReadOptions } from '../read/files/options.js';
import type { Input } from '../read/inputs/input.js';
import type { AuditLog } from './excerpt.js';
import { IndexedLog } from './indexed-log.js';

/** Reads the inputs once. The log can be used until `use` is done. */
export async function withFiles<T>(
  inputs: readonly Input[],
  options: ReadOptions,
  use: (log: AuditLog) => Promise<T>,
): Promise<T> {
  const files = new FileSet(inputs, options);
  try {
    const reads = await indexFiles(files);
    files.checkMembers(reads.flatMap(({ members }) => members));
    return await use(new IndexedLog(files, reads, () => true));
  } finally {
    files.close();
  }
}
