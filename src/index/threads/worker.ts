import { parentPort, workerData } from 'node:worker_threads';
import { KubemortemError } from '../../audit/error.js';
import { Store } from '../../read/files/store.js';
import { Indexer } from '../indexer.js';
import { Kernel } from '../kernel.js';
import { countingBytes, type WorkerMessage, type WorkerSetup, work } from './jobs.js';

const setup: WorkerSetup = workerData;
const spoolFolder = () => setup.folder;
const deliver = (message: WorkerMessage) => parentPort?.postMessage(message);
const kernel = setup.strict ? undefined : Kernel.borrow();

const indexer = new Indexer(kernel, new Store(spoolFolder, setup.store), {
  spoolFolder,
  onRead: countingBytes(setup),
});
work(setup, indexer, deliver).catch((error) => {
  if (!(error instanceof KubemortemError)) throw error;
  deliver({ refusal: { message: error.message, hint: error.hint } });
});
