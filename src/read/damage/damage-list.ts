import type { Flaw } from '../../audit/flaw.js';
import { SECOND } from '../../text/time.js';
import type { OnDamage } from '../containers/container.js';
import type { BrokenStream } from '../unpack/stream.js';
import { type Damage, describeDamage } from './damage.js';

/** Beyond this, damage is only counted, and the last entry stands for all the rest. */
const MOST_KEPT = 10_000;

/** A file's damage in file order, each piece with the times of the good records around it. */
export class DamageList {
  readonly entries: Damage[] = [];
  readonly #read: { lastTime: number | undefined };
  readonly #announced: Parameters<OnDamage>[] = [];
  /** The first entry that has no good record after it yet. */
  #unfollowed = 0;
  /** How often a record is over a second later than the one before it, and how often earlier. */
  readonly #steps = { last: Number.NaN, forward: 0, back: 0 };
  count = 0;

  constructor(read: { lastTime: number | undefined }) {
    this.#read = read;
  }

  add(line: number, flaw: Flaw, text: string): void {
    this.count++;
    const last = this.entries[MOST_KEPT];
    if (last) {
      Object.assign(last, { loss: 'rest', remains: { time: undefined }, after: undefined });
      this.#unfollowed = MOST_KEPT;
    } else {
      this.entries.push(describeDamage(line, flaw, text, this.#read.lastTime));
    }
  }

  /** Queues damage that a container found. It runs ahead of the splitter, so the records before are not yet counted. */
  readonly announce: OnDamage = (line, flaw, text) => {
    if (this.#announced.length < MOST_KEPT) this.#announced.push([line, flaw, text.slice(0, 16_384)]);
    else this.count++;
  };

  get waiting(): boolean {
    return this.#announced.length > 0;
  }

  /** Adds the queued damage up to this line. */
  catchUp(line: number): void {
    const due = this.#announced.findIndex(([at]) => at > line);
    for (const damage of this.#announced.splice(0, due < 0 ? this.#announced.length : due)) this.add(...damage);
  }

  /** Notes a good record's time, which dates the damage since the last one. */
  followWith(time: number): void {
    const steps = this.#steps;
    if (time > steps.last + SECOND) steps.forward++;
    else if (time < steps.last - SECOND) steps.back++;
    steps.last = time;
    while (this.#unfollowed < this.entries.length) (this.entries[this.#unfollowed++] as Damage).after = time;
  }

  /** In a file whose records are in no order, a record's neighbours say nothing of its time. */
  finish(): void {
    this.catchUp(Infinity);
    const { forward, back } = this.#steps;
    if (Math.min(forward, back) < 1 + Math.max(forward, back) / 2) return;
    for (const damage of this.entries) Object.assign(damage, { before: undefined, after: undefined });
  }

  /** Notes that the stream ended in an error. A record that was cut by that is not counted a second time. */
  brokeOff(line: number, { flaw, anywhere }: BrokenStream): void {
    this.catchUp(Infinity);
    if (this.#unfollowed === this.entries.length) this.add(line, flaw, '');
    Object.assign(this.entries.at(-1) as Damage, flaw, { loss: anywhere ? 'anywhere' : 'rest' });
  }
}
