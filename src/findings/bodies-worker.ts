/** Answers, for each batch that bodies.ts sends, whether the main thread must look at it. */
import { parentPort, workerData } from 'node:worker_threads';
import { distinct } from '../history/distinct.js';
import { Log } from '../history/log.js';
import { missedReadsOf } from '../history/missed-reads.js';
import { eventsIn, type Parcel } from '../index/parcel.js';
import type { BatchKind } from '../plan/plan.js';
import { firesIn } from './find.js';

parentPort?.on('message', ({ of, parcel }: { of: BatchKind; parcel: Parcel }) => {
  const events = eventsIn(parcel);
  const log = events && new Log(distinct(events), workerData);
  parentPort?.postMessage(!log || firesIn(of, log) || log.histories.some((one) => missedReadsOf(one).length > 0));
});
