import type { Log } from '../history/log.js';
import type { BatchKind } from '../plan/plan.js';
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
export function findInBatch(found: Found, of: BatchKind, log: Log, showValues: boolean): void {
  const detach = detacher(showValues);
  for (const [rule, suspicions] of found) {
    if (!rule.needs.candidates?.some(({ kind }) => (kind === 'surplus') === (of === 'namespaces'))) continue;
    for (const suspicion of rule.find(log)) suspicions.push(detach(suspicion));
  }
}

export function firesIn(of: BatchKind, log: Log): boolean {
  return RULES.some(
    (rule: Rule<RuleID>) =>
      rule.needs.candidates?.some(({ kind }) => (kind === 'surplus') === (of === 'namespaces')) &&
      [...rule.find(log)].length > 0,
  );
}
