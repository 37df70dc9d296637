import { indexFiles } from '../index/threads/index-files.js';
import { Workers } from '../index/threads/workers.js';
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
  const workers = new Workers(options.threads);
  try {
    const reads = await indexFiles(files, workers);
    files.checkMembers(reads.flatMap(({ members }) => members));
    return await use(new IndexedLog({ files, reads, workers }, () => true));
  } finally {
    void workers.stop();
    files.close();
  }
}
