/** Puts each batch of bodies before the rules. Most batches hold nothing, and other threads can tell which. */
import { setImmediate, setTimeout } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { assetPath } from '../audit/assets.js';
import type { Batch } from '../excerpt/excerpt.js';

/** Below this, starting a thread and compiling the rules on it costs more than it saves. */
const BATCHES_FOR_A_THREAD = 40;
/** Each worker has this many at a time, so that it need not wait while this thread judges one. */
const IN_FLIGHT = 4;

/** Calls `judge` for each batch, except those in which another thread has found nothing. */
export async function judgeBatches(
  batches: readonly Batch[],
  judge: (batch: Batch) => Promise<void>,
  { threads, window }: { threads: number; window: number },
): Promise<void> {
  const untaken = batches.toReversed();
  const suspect: Batch[] = [];
  const count = Math.min(threads - 1, Math.floor(batches.length / BATCHES_FOR_A_THREAD));
  const workers = Array.from({ length: count }, () => {
    const worker = new Worker(assetPath('dist/bodies-worker.cjs'), { workerData: window, execArgv: [] });
    const sent: Batch[] = [];
    worker.on('message', (holdsSomething: boolean) => {
      const batch = sent.shift() as Batch;
      if (holdsSomething) suspect.push(batch);
    });
    // This thread does the work of one that fails, and so meets the same error, if it is the batch's.
    worker.on('error', () => {}).on('exit', () => suspect.push(...sent.splice(0)));
    return { worker, sent };
  });
  try {
    for (;;) {
      for (const { worker, sent } of workers) {
        while (sent.length < IN_FLIGHT && untaken.length > IN_FLIGHT && worker.threadId >= 0) {
          const batch = untaken.pop() as Batch;
          const parcel = await batch.pack();
          sent.push(batch);
          worker.postMessage({ of: batch.of, parcel }, [parcel.bytes]);
        }
      }
      const own = suspect.pop() ?? untaken.pop();
      if (own) await judge(own);
      else if (workers.every(({ sent }) => sent.length === 0)) return;
      // Lets the workers' answers in, and signals too.
      await (own ? setImmediate() : setTimeout(1));
    }
  } finally {
    for (const { worker } of workers) void worker.terminate();
  }
}
