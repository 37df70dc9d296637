import { sameClient } from '../audit/client.js';
import { computedOnce, firstAfter, groupBy } from '../audit/collections.js';
import {
  type AuditEvent,
  byTime,
  changesState,
  claimsOf,
  createdObject,
  deletedObject,
  succeeded,
} from '../audit/event.js';
import { isPort } from '../audit/failure.js';
import { type ObjectRef, objectKey } from '../audit/object.js';
import { SKEW } from '../audit/timing.js';
import { MINUTE, SECOND } from '../text/time.js';
import { follows, isPoint } from './order.js';
import { keptByFinalizers } from './removals.js';

/** One Service's hold on one node port or cluster IP. */
export interface Tenure {
  service: ObjectRef;
  claim: string;
  /** The write that took it. Absent when that was before the log began. */
  taken: AuditEvent | undefined;
  /** The first request whose body shows it. */
  shown: AuditEvent;
  /** The delete or patch that gave it up. */
  givenUp?: AuditEvent;
  /** Whether a finalizer kept the Service after that, and the request that shows it gone. */
  finalizer?: { removed?: AuditEvent };
}

/** Why a port was not free: a live Service had it, or one had given it up and a finalizer or the server still held it. */
export interface Holding {
  tenure: Tenure;
  heldBy: 'service' | 'finalizer' | 'server';
}

/** The repair loop frees a leaked port within nine minutes. */
export const LONGEST_LEAK = 10 * MINUTE;
const FRESH_RELEASE = 5 * SECOND;

function tenuresOf(service: ObjectRef, writes: readonly AuditEvent[]): Tenure[] {
  const tenures: Tenure[] = [];
  const held = new Map<string, Tenure>();
  let lingering: Tenure[] = [];
  let created: AuditEvent | undefined;
  let hasFinalizers = false;
  let deleted = false;
  for (const write of writes) {
    const { body } = write;
    const deletes = deletedObject(write) || write.verb === 'deletecollection';
    if (createdObject(write) || (deleted && (body?.finalizers === false || body?.gone))) {
      for (const tenure of lingering) tenure.finalizer = { removed: write };
      lingering = [];
    }
    if (createdObject(write)) {
      held.clear();
      created = write;
      deleted = hasFinalizers = false;
    }
    if (deleted) continue;
    hasFinalizers =
      body?.finalizers ?? keptByFinalizers(write, service.name) ?? (body?.held && deletes ? false : hasFinalizers);
    const claims = claimsOf(write);
    for (const claim of claims?.values ?? []) {
      if (held.has(claim)) continue;
      // A PUT repeats the ports that the Service already has, so it shows a port without showing when it was taken.
      const takes = created !== undefined || (write.verb === 'patch' && body?.asked?.values.includes(claim));
      const taken = takes ? (deletes ? created : write) : undefined;
      const tenure: Tenure = { service, claim, taken, shown: write };
      held.set(claim, tenure);
      tenures.push(tenure);
    }
    for (const [claim, tenure] of held) {
      const listed = body?.held !== undefined || (claims?.complete && isPort(claim) && write.subresource === '');
      if (!deletes && (!listed || claims?.values.includes(claim))) continue;
      tenure.givenUp = write;
      held.delete(claim);
      if (deletes && hasFinalizers) {
        tenure.finalizer = {};
        lingering.push(tenure);
      }
    }
    deleted = deletes;
  }
  return tenures;
}

const knownFrom = (tenure: Tenure) => (tenure.taken ?? tenure.shown).start;

function holdingAt(tenure: Tenure, time: number): Holding | undefined {
  const { givenUp, finalizer } = tenure;
  if (!givenUp || givenUp.start > time) return { tenure, heldBy: 'service' };
  if (finalizer && (!finalizer.removed || finalizer.removed.end >= time)) return { tenure, heldBy: 'finalizer' };
  return time - (finalizer?.removed ?? givenUp).end <= LONGEST_LEAK ? { tenure, heldBy: 'server' } : undefined;
}

/** Who held each node port and cluster IP when, as far as Service bodies show it. */
export class PortLedger {
  readonly #writesTo: (service: ObjectRef) => AuditEvent[];
  readonly #claimants = new Map<string, ObjectRef[]>();
  readonly #ofService = new Map<string, Tenure[]>();
  readonly #ofClaim = new Map<string, Tenure[]>();

  /** `requestsOn` gives a Service's requests and the sweeps of its namespace. It is asked only about claims that matter. */
  constructor(events: readonly AuditEvent[], requestsOn: (service: ObjectRef) => AuditEvent[]) {
    this.#writesTo = (service) =>
      requestsOn(service)
        .filter((event) => succeeded(event) && changesState(event.verb))
        .sort(byTime);
    for (const event of events) {
      for (const claim of claimsOf(event)?.values ?? [])
        computedOnce(this.#claimants, claim, () => []).push(event.object);
    }
  }

  tenuresOf(cluster: string | undefined, claim: string): readonly Tenure[] {
    return computedOnce(this.#ofClaim, `${cluster ?? ''}\0${claim}`, () => {
      const claimants = (this.#claimants.get(claim) ?? []).filter(
        (service) => service.name && service.cluster === cluster,
      );
      return [...groupBy(claimants, objectKey)]
        .flatMap(([key, [service]]) =>
          computedOnce(this.#ofService, key, () => tenuresOf(service, this.#writesTo(service))),
        )
        .filter((tenure) => tenure.claim === claim)
        .sort((a, b) => byTime(a.taken ?? a.shown, b.taken ?? b.shown));
    });
  }

  /** The tenures that touch a stretch of time, and the one before it. */
  tenuresDuring(cluster: string | undefined, claim: string, from: number, to: number, most: number): Tenure[] {
    const tenures = this.tenuresOf(cluster, claim);
    const first = Math.max(0, firstAfter(tenures, from, knownFrom) - 1);
    return tenures.slice(first, Math.min(first + most, firstAfter(tenures, to, knownFrom)));
  }

  holdingFor(refusal: AuditEvent): Holding | undefined {
    const tenures = this.tenuresOf(refusal.object.cluster, refusal.failure?.claim ?? '');
    const isOwnRetry = ({ taken }: Tenure) =>
      taken !== undefined && sameClient(taken.client, refusal.client) && follows(taken, refusal);
    let place = firstAfter(tenures, refusal.end, knownFrom);
    if (place > 0 && isOwnRetry(tenures[place - 1] as Tenure)) place--;
    const [previous, next] = [tenures[place - 1], tenures[place]];
    const holding = previous && holdingAt(previous, refusal.start);
    if (!next || (holding && holding.heldBy !== 'server')) return holding;
    if (!next.taken) return holding ?? { tenure: next, heldBy: 'service' };

    // The winner of a race can be logged after its loser. Right after a release, it is as likely to be a luckier retry.
    const released = holding?.tenure.finalizer?.removed ?? holding?.tenure.givenUp;
    const justReleased = released !== undefined && refusal.start - released.end < FRESH_RELEASE;
    const mayBeWinner = next.taken.start <= refusal.end + SKEW && (!isOwnRetry(next) || isPoint(refusal));
    return mayBeWinner && !justReleased ? { tenure: next, heldBy: 'service' } : holding;
  }
}
