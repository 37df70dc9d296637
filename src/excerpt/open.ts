import { FileSet } from '../read/files/file-set.js';
import type { ReadOptions } from '../read/files/options.js';
import { PlainSource } from '../read/files/plain-source.js';
import type { Input } from '../read/inputs/input.js';
import type { AuditRecord } from '../records/record.js';
import type { Provenance } from '../sources/memory.js';
import type { LogSource } from './excerpt.js';
import { fastSource } from './indexed-log.js';

export type { Progress, ReadOptions } from '../read/files/options.js';
export type { Input } from '../read/inputs/input.js';

/** Nothing is read until the survey is asked for. */
export async function openFiles(inputs: readonly Input[], options: ReadOptions): Promise<LogSource> {
  const files = new FileSet(inputs, options);
  return (options.strict ? undefined : fastSource(files)) ?? new PlainSource(files);
}

/** Every record with its content, as `memorySource` takes them. */
export async function readRecords(
  inputs: readonly Input[],
  options: ReadOptions = {},
): Promise<[AuditRecord[], Provenance]> {
  const source = new PlainSource(new FileSet(inputs, options));
  try {
    const { files, passedOver, gaps } = await source.survey();
    const records: AuditRecord[] = [];
    await source.eachRecord((record) => records.push(record), true);
    return [records, { files, passedOver, gaps }];
  } finally {
    await source.close();
  }
}
