import { availableParallelism } from 'node:os';
import { Worker } from 'node:worker_threads';
import { assetPath } from '../../audit/assets.js';
import type { WorkerSetup } from './jobs.js';

const MOST_THREADS = 8;

/** The other threads of one analysis. */
export class Workers {
  readonly all: Worker[] = [];
  readonly #asked: number | undefined;

  /** `threads` is how many the user asked for, this one included. */
  constructor(threads: number | undefined) {
    this.#asked = threads;
  }

  /** How many threads to use, this one included, for work that could keep this many busy. */
  threadsFor(worthwhile: number): number {
    return this.#asked ?? Math.max(1, Math.min(availableParallelism(), MOST_THREADS, Math.floor(worthwhile)));
  }

  start(workerData?: WorkerSetup): Worker {
    // The host's own flags, such as --input-type or a loader, would stop the worker from starting.
    const worker = new Worker(assetPath('dist/worker.cjs'), { workerData, execArgv: [] });
    this.all.push(worker.on('error', () => {}));
    return worker;
  }

  async stop(): Promise<void> {
    await Promise.all(this.all.splice(0).map((worker) => worker.terminate()));
  }
}
