import { setTimeout } from 'node:timers/promises';
import { KubemortemError } from '../../audit/error.js';
import type { FileSet } from '../../read/files/file-set.js';
import type { FileRead } from '../../read/files/read.js';
import type { Task } from '../../read/files/task.js';
import { Indexer, type Job, type Piece } from '../indexer.js';
import { Kernel } from '../kernel.js';
import { joinRanges, planRanges } from '../ranges.js';
import { type Assignment, Counter, countingBytes, type WorkerMessage, work } from './jobs.js';
import type { Workers } from './workers.js';

const MIB = 1024 * 1024;
/** Below this, starting a worker costs more than it saves. */
const BYTES_FOR_A_THREAD = 48 * MIB;
const RANGE_BYTES = 16 * MIB;
const TYPICAL_COMPRESSION = 10;
/** A stream that lasts longer than this is worth a worker, which reads it as it comes. */
const SHORT_STREAM_MILLISECONDS = 50;
const PROGRESS_MILLISECONDS = 100;

/** A name only sizes the work; what a file is, its content decides. */
function bytesIn(tasks: readonly Task[]): number {
  const sizes = tasks.map(({ file }) => file.size * (/\.(t?gz|zst|zip)$/.test(file.name) ? TYPICAL_COMPRESSION : 1));
  return sizes.reduce((sum, size) => sum + size, 0);
}

/** Runs the jobs on this thread and the workers. The results are in the order of the jobs. */
async function share(assignment: Assignment, threads: number, indexer: Indexer, files: FileSet, workers: Workers) {
  const { jobs, counters } = assignment;
  // This thread copies the streams first.
  const left = jobs.some(({ file }) => file.growing) ? jobs.length : jobs.length - 1;
  for (let count = Math.min(threads - 1, left); count > 0; count--)
    workers.start({
      ...assignment,
      store: files.store.shared,
      strict: files.options.strict,
    });
  const results = new Array<FileRead<Piece>>(jobs.length);
  let own: Promise<void> | undefined;
  try {
    await new Promise<void>((resolve, reject) => {
      let missing = jobs.length;
      const deliver = (message: WorkerMessage) => {
        if ('refusal' in message) return reject(new KubemortemError(message.refusal.message, message.refusal.hint));
        results[message.position] = message.read;
        if (--missing === 0) resolve();
      };
      if (missing === 0) resolve();
      for (const worker of workers.all) worker.on('message', deliver).on('error', reject);
      own = files.arrived.then(() => work(assignment, indexer, deliver)).catch(reject);
    });
    await files.arrived;
  } catch (error) {
    // No thread may still be reading or writing when the files are closed.
    Atomics.store(counters, Counter.nextJob, BigInt(jobs.length));
    await Promise.all([own, workers.stop()]);
    throw error;
  }
  return results;
}

/** Indexes every file, and gives each member as one piece. */
export async function indexFiles(files: FileSet, workers: Workers): Promise<FileRead<Piece>[]> {
  const kernel = files.options.strict ? undefined : Kernel.borrow();
  return indexWith(files, workers, kernel).finally(() => kernel?.release());
}

async function indexWith(files: FileSet, workers: Workers, kernel: Kernel | undefined): Promise<FileRead<Piece>[]> {
  const tasks = files.open();
  await Promise.race([files.arrived, setTimeout(SHORT_STREAM_MILLISECONDS, undefined, { ref: false })]);
  const threads = workers.threadsFor(bytesIn(tasks) / BYTES_FOR_A_THREAD);
  const { rangeBytes = RANGE_BYTES } = files.options;
  const plans = tasks.map((task) => ({ task, ranges: threads > 1 ? planRanges(task.file, rangeBytes) : undefined }));
  const jobs = plans.flatMap(({ task, ranges }): Job[] => ranges?.map((range) => ({ ...task, range })) ?? [task]);
  const assignment = { jobs, counters: new BigInt64Array(new SharedArrayBuffer(16)) };

  const context = files.readContext(1);
  const report = () => context.onRead?.(Number(Atomics.exchange(assignment.counters, Counter.bytesRead, 0n)));
  const ticker = setInterval(report, PROGRESS_MILLISECONDS);
  const indexer = new Indexer(kernel, files.store, { ...context, onRead: countingBytes(assignment) });
  const results = await share(assignment, threads, indexer, files, workers).finally(() => clearInterval(ticker));
  report();

  const reads: FileRead<Piece>[] = [];
  for (const { task, ranges } of plans) {
    const own = results.splice(0, ranges?.length ?? 1);
    let read = own[0] as FileRead<Piece>;
    if (ranges) {
      const whole = joinRanges(
        own.flatMap(({ members }) => members),
        ranges,
      );
      if (!whole) indexer.forget();
      read = whole ? { task, members: [whole] } : await indexer.run(task);
    }
    // A worker's task has a copy of the file.
    reads.push({ ...read, task: { ...read.task, file: task.file } });
  }
  return reads;
}
