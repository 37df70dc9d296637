/** The refusals that one incident is the visible part of: most of those in a storm were retried, and make no finding. */
import { computedOnce, distinctBy, firstAfter, gathered, groupBy, remembered } from '../audit/collections.js';
import { type AuditEvent, byTime } from '../audit/event.js';
import { collectionKey, namespaceKey } from '../audit/object.js';
import { isRoutineTarget } from '../audit/routine.js';
import type { WriteScope } from '../audit/survey.js';
import { mergedInTime } from '../history/distinct.js';
import type { Log } from '../history/log.js';
import { startOf } from '../history/order.js';
import type { Assessment } from './assess.js';

/** A cluster quota spans namespaces. With no message, all of a namespace's quotas count as one. */
function quotaKey({ failure, object }: AuditEvent): string {
  const { resource, name = '' } = failure?.quota ?? {};
  return `${namespaceKey(resource === 'clusterresourcequotas' ? { ...object, namespace: '' } : object)}\0${name}`;
}

class QuotaStorms {
  readonly #refusals: Map<string, AuditEvent[]>;
  readonly #window: number;
  readonly #storms = new Map<string, AuditEvent[][]>();

  constructor({ events, window }: Log) {
    const refused = events.filter(
      (event) => event.failure?.cause === 'quota-conflict' && !event.dryRun && !isRoutineTarget(event),
    );
    this.#refusals = groupBy(refused, quotaKey);
    this.#window = window;
  }

  /** The runs of refusals on one quota with no pause longer than the window. */
  #on(key: string): AuditEvent[][] {
    return computedOnce(this.#storms, key, () => {
      const storms: AuditEvent[][] = [];
      for (const refusal of this.#refusals.get(key)?.sort(byTime) ?? []) {
        const storm = storms.at(-1);
        if (storm && refusal.start - (storm.at(-1)?.end ?? 0) <= this.#window) storm.push(refusal);
        else storms.push([refusal]);
      }
      return storms;
    });
  }

  /** In time order: these refusals, and every other in the same storms. */
  around(refusals: readonly AuditEvent[]): AuditEvent[] {
    const storms = refusals.map((refusal) => {
      const all = this.#on(quotaKey(refusal));
      const storm = all[firstAfter(all, refusal.start, ([first]) => startOf(first as AuditEvent)) - 1];
      return refusal.failure?.cause === 'quota-conflict' && storm ? storm : [refusal];
    });
    return mergedInTime([...new Set(storms)]);
  }
}

export const quotaStormsIn = remembered((log: Log) => new QuotaStorms(log));

/** The kinds of write that these refusals show the quota to count, from the first of them to the last. */
export function scopesOf(refusals: readonly AuditEvent[]): WriteScope[] {
  const from = refusals[0]?.start ?? 0;
  const to = refusals.reduce((latest, { end }) => Math.max(latest, end), 0);
  return distinctBy(refusals, ({ object, verb }) => collectionKey(object) + verb).map(({ object, verb }) => {
    const { name: _, ...place } = object;
    return { ...place, verb, from, to };
  });
}

export function quotaRefusals(members: readonly Assessment[]): AuditEvent[] {
  return gathered(members, ({ rule, writes }) => (rule.contended === 'quota' ? writes : []));
}
