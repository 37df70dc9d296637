/** Puts each rule before the requests that it needs. */
import { gathered } from '../audit/collections.js';
import type { AuditEvent } from '../audit/event.js';
import type { Batch } from '../excerpt/excerpt.js';
import type { Log } from '../history/log.js';
import { RULES } from '../rules/index.js';
import type { Rule, RuleID, Suspicion } from '../rules/shared/rule.js';
import { detacher } from './detach.js';

/** In the order of the rules. */
export type Found = Map<Rule<RuleID>, Suspicion[]>;

/** A rule that needs bodies has no suspicion yet. */
export function findOnFailures(log: Log): Found {
  return new Map(RULES.map((rule: Rule<RuleID>) => [rule, rule.needs.failures ? [...rule.find(log)] : []]));
}

/** Adds what the rules that need bodies find in one batch. */
export function findInBatch(found: Found, of: Batch['of'], log: Log, showValues: boolean): void {
  const detach = detacher(showValues);
  for (const [rule, suspicions] of found) {
    if (!rule.needs.candidates?.some(({ kind }) => (kind === 'surplus') === (of === 'namespaces'))) continue;
    for (const suspicion of rule.find(log)) suspicions.push(detach(suspicion));
  }
}

/** The first write of each suspicion that was found in a batch, which knows nothing of Namespaces. */
export function writesFromBodies(found: Found): AuditEvent[] {
  return gathered(found.values(), (own) => own.filter(({ fromBodies }) => fromBodies).map(({ writes }) => writes[0]));
}
