/** The worker's side of index-files.ts and sieve.ts. */
import { parentPort, workerData } from 'node:worker_threads';
import { KubemortemError } from '../../audit/error.js';
import type { AuditEvent } from '../../audit/event.js';
import type { BatchKind } from '../../plan/plan.js';
import { Store } from '../../read/files/store.js';
import { Indexer } from '../indexer.js';
import { Kernel } from '../kernel.js';
import { eventsIn } from '../parcel.js';
import { countingBytes, type WorkerMessage, type WorkerSetup, work } from './jobs.js';
import type { SieveJob, SieveSetup } from './sieve.js';

function index(setup: WorkerSetup): void {
  const deliver = (message: WorkerMessage) => parentPort?.postMessage(message);
  const store = new Store(setup.store);
  const indexer = new Indexer(setup.strict ? undefined : Kernel.borrow(), store, {
    onRead: countingBytes(setup),
  });
  work(setup, indexer, deliver).catch((error) => {
    if (!(error instanceof KubemortemError)) throw error;
    deliver({ refusal: { message: error.message, hint: error.hint } });
  });
}

/** `holdsAnything` says whether the rules find anything in a batch. */
export function serve(holdsAnything: (events: AuditEvent[], of: BatchKind, window: number) => boolean): void {
  if (workerData) index(workerData);
  parentPort?.on('message', ({ port, window }: SieveSetup) =>
    port.on('message', ({ of, parcel }: SieveJob) => {
      const events = eventsIn(parcel);
      port.postMessage(!events || holdsAnything(events, of, window));
    }),
  );
}
