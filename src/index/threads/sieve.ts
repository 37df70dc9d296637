/** Most batches of bodies hold no finding. Other threads tell which, so that this one need not parse them. */
import { setImmediate, setTimeout } from 'node:timers/promises';
import { MessageChannel, type MessagePort } from 'node:worker_threads';
import type { BatchKind, Plan } from '../../plan/plan.js';
import type { Loader } from '../loader.js';
import type { Parcel } from '../parcel.js';
import type { Workers } from './workers.js';

export interface SieveSetup {
  port: MessagePort;
  window: number;
}

export interface SieveJob {
  of: BatchKind;
  parcel: Parcel;
}

type Batch = Plan['batches'][number];

/** Below this, starting a thread and compiling the rules on it costs more than it saves. */
const BATCHES_FOR_A_THREAD = 12;
/** A worker starts with enough to last while this thread loads the rest of the excerpt, and is then kept just ahead. */
const IN_FLIGHT = { atFirst: 16, later: 3 };

export class Sieve {
  readonly #loader: Loader;
  readonly #untaken: Batch[];
  /** Those in which a worker found something, that it left when it failed, or that are too large to send. */
  readonly #returned: Batch[] = [];
  readonly #helpers: { port: MessagePort; sent: Batch[]; closed: boolean }[];

  /** With no `workers`, every batch is this thread's. */
  constructor(batches: readonly Batch[], loader: Loader, workers: Workers | undefined, window: number) {
    this.#loader = loader;
    this.#untaken = batches.toReversed();
    const wanted = Math.min(batches.length / 2, workers?.threadsFor(batches.length / BATCHES_FOR_A_THREAD) ?? 1);
    while (workers && workers.all.length < wanted - 1) workers.start();
    this.#helpers = (workers?.all ?? []).map((worker) => {
      const { port1: port, port2 } = new MessageChannel();
      const helper = { port, sent: [] as Batch[], closed: false };
      worker.postMessage({ port: port2, window } satisfies SieveSetup, [port2]);
      port.on('message', (holdsAnything: boolean) => {
        const batch = helper.sent.shift() as Batch;
        if (holdsAnything) this.#returned.push(batch);
      });
      port.on('close', () => {
        helper.closed = true;
        this.#returned.push(...helper.sent.splice(0));
      });
      return helper;
    });
  }

  async feed(inFlight = IN_FLIGHT.atFirst): Promise<void> {
    for (const helper of this.#helpers) {
      while (helper.sent.length < inFlight && this.#untaken.length > 0 && !helper.closed) {
        const batch = this.#untaken.pop() as Batch;
        if (!this.#loader.fitsMemory(batch.rows)) {
          this.#returned.push(batch);
          continue;
        }
        const parcel = await this.#loader.pack(batch.rows);
        (helper.closed ? this.#returned : helper.sent).push(batch);
        helper.port.postMessage({ of: batch.of, parcel } satisfies SieveJob, [parcel.bytes]);
      }
    }
  }

  /** The batches that this thread must judge. */
  async *[Symbol.asyncIterator](): AsyncIterator<Batch> {
    for (;;) {
      // Lets the workers' answers in.
      await setImmediate();
      await this.feed(IN_FLIGHT.later);
      const own = this.#returned.pop() ?? this.#untaken.pop();
      if (own) yield own;
      else if (this.#helpers.some(({ sent }) => sent.length > 0)) await setTimeout(1);
      else break;
    }
    for (const { port } of this.#helpers) port.close();
  }
}
