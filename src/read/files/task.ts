import { describeError, errorCode, KubemortemError } from '../../audit/error.js';
import { BYTES_WITHOUT_RECORD } from '../../audit/limits.js';
import type { DateOrder } from '../../records/timestamps.js';
import type { InputFile } from '../inputs/discover.js';
import { type Member, membersOf } from '../unpack/members.js';
import { BrokenStream, fileBytes } from '../unpack/stream.js';
import type { OpenFile } from './open-file.js';

/** A file, with the order of day and month that was given or that an earlier pass found. */
export interface Task {
  file: OpenFile;
  dateOrder: DateOrder | undefined;
}

export interface ReadContext {
  onRead?: ((bytes: number) => void) | undefined;
}

/** Stops a decompression bomb, by counting what is inflated between two records. */
export class InflationGuard {
  #bytes = 0;

  get exceeded(): boolean {
    return this.#bytes > BYTES_WITHOUT_RECORD;
  }

  add(bytes: number): void {
    this.#bytes += bytes;
    if (this.exceeded)
      throw new BrokenStream('more than the limit of 2 GiB was decompressed without an audit record', 'over-limit');
  }

  reset(): void {
    this.#bytes = 0;
  }
}

export function asInputError(error: unknown, file: InputFile): unknown {
  if (!(error instanceof Error && 'syscall' in error && errorCode(error))) return error;
  return new KubemortemError(
    `cannot read ${file.name}: ${describeError(error)}`,
    'Copy it somewhere quiet and try again.',
  );
}

export function membersOfTask({ file }: Task, context: ReadContext, guard?: InflationGuard): AsyncIterable<Member> {
  const bytes = fileBytes(file, 0, file.size, context.onRead);
  const unpacking = { onInflated: (size: number) => guard?.add(size) };
  return membersOf({ name: file.name, layers: [], bytes }, unpacking, file.growing ? undefined : file);
}
