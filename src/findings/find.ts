/** Runs each rule on the requests that it needs. */

import { computedOnce, during } from '../audit/collections.js';
import type { AuditEvent } from '../audit/event.js';
import type { Log } from '../history/log.js';
import { ObjectHistory } from '../history/object-history.js';
import { startOf } from '../history/order.js';
import type { BatchKind } from '../plan/plan.js';
import { RULES, type RuleID } from '../rules/index.js';
import type { Rule, Suspicion } from '../rules/shared/rule.js';
import { outlinesAround } from './outline.js';
import { shownFields } from './values.js';

/** In the order of the rules. */
export type Found = Map<Rule<RuleID>, Suspicion[]>;

/** A rule that needs bodies has no suspicion yet. */
export function findOnFailures(log: Log): Found {
  return new Map(RULES.map((rule: Rule<RuleID>) => [rule, rule.needs.candidates ? [] : [...rule.find(log)]]));
}

function rulesOnBodies(of: BatchKind): Rule<RuleID>[] {
  return RULES.filter((rule) =>
    rule.needs.candidates?.some(({ kind }) => (kind === 'surplus') === (of === 'namespaces')),
  );
}

/** Whether `findInBatch` would find anything. It stops at the first suspicion. */
export function firesIn(of: BatchKind, log: Log): boolean {
  return rulesOnBodies(of).some((rule) => !rule.find(log)[Symbol.iterator]().next().done);
}

/** A deep copy in which no request has its bodies. What `copies` already holds is not copied again. */
function withoutBodies<T>(value: T, copies: Map<unknown, unknown>): T {
  if (typeof value !== 'object' || value === null) return value;
  const copy = <Part>(part: Part) => withoutBodies(part, copies);
  return computedOnce(copies, value, () => {
    if (value instanceof ObjectHistory) return new ObjectHistory(value.object, copy(value.events), [], false);
    if (Array.isArray(value)) return value.map(copy);
    if ('auditID' in value) return { ...value, content: undefined };
    return Object.fromEntries(Object.entries(value).map(([key, part]) => [key, copy(part)]));
  }) as T;
}

/** A refusal in a batch was parsed a second time. The summary and the other rules know it as this event of `failures`. */
function sameIn(failures: Log, { object, auditID, start, code }: AuditEvent): AuditEvent | undefined {
  const events = failures.requestsOn(object);
  return events
    .slice(...during(events, start, start, startOf))
    .find((event) => event.auditID === auditID && event.code === code);
}

/** Adds what the rules that need bodies find in one batch. Nothing that it adds keeps the batch in memory. */
export function findInBatch(found: Found, of: BatchKind, log: Log, showValues: boolean, failures?: Log): void {
  const copies = new Map();
  for (const rule of rulesOnBodies(of)) {
    for (const { atStake = [], ...suspicion } of rule.find(log)) {
      for (const write of suspicion.writes) {
        const same = write.failure && failures && sameIn(failures, write);
        if (same) copies.set(write, same);
      }
      const paths = atStake.map(({ path }) => path);
      const outlines = new Map(
        [...outlinesAround(suspicion, paths)].map(([event, outline]) => [withoutBodies(event, copies), outline]),
      );
      const fields = withoutBodies(shownFields(atStake, suspicion.history.object, showValues), copies);
      const fromBodies = { fields, omittedFields: atStake.length - fields.length, outlines };
      found.get(rule)?.push({ ...withoutBodies(suspicion, copies), fromBodies });
    }
  }
}
