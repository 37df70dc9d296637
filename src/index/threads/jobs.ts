import type { FileRead } from '../../read/files/read.js';
import type { SharedStore } from '../../read/files/store.js';
import type { Indexer, Job, Piece } from '../indexer.js';

/** Every thread gets the whole of it. */
export interface Assignment {
  jobs: Job[];
  /** Shared memory, laid out as `Counter` says. */
  counters: BigInt64Array;
}

export enum Counter {
  nextJob,
  bytesRead,
}

export interface WorkerSetup extends Assignment {
  store: SharedStore;
  strict: boolean | undefined;
}

export type WorkerMessage =
  | { position: number; read: FileRead<Piece> }
  /** An error loses its class between threads. */
  | { refusal: { message: string; hint: string } };

export function countingBytes({ counters }: Assignment): (bytes: number) => void {
  return (bytes) => Atomics.add(counters, Counter.bytesRead, BigInt(bytes));
}

/** Claims jobs until none is left. */
export async function work(
  { jobs, counters }: Assignment,
  indexer: Indexer,
  deliver: (message: WorkerMessage) => void,
) {
  for (;;) {
    const position = Number(Atomics.add(counters, Counter.nextJob, 1n));
    const job = jobs[position];
    if (!job) return;
    deliver({ position, read: await indexer.run(job) });
  }
}
