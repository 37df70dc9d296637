import { SECOND } from '../text/time.js';
import type { AuditEvent } from './event.js';
import type { Cause } from './failure.js';

/** Every part that is given must fit. `true` stands for any subresource. */
export interface Target {
  group?: string;
  resource?: string;
  subresource?: string | true;
  verb?: string;
}

export const QUOTA_STATUS: readonly Target[] = [
  { resource: 'resourcequotas', subresource: 'status' },
  { resource: 'clusterresourcequotas', subresource: 'status' },
];

/** Contention that is how these things work: leader election, events, quota accounting, bindings and tokens. */
export const ROUTINE_TARGETS: readonly Target[] = [
  ...QUOTA_STATUS,
  { group: 'coordination.k8s.io', resource: 'leases' },
  { group: '', resource: 'events' },
  { group: 'events.k8s.io', resource: 'events' },
  { verb: 'create', subresource: true },
];

/** Kubernetes' own components retry until a write is no longer wanted, so only this many refusals make a loop. */
export const LOOP_REFUSALS = 5;
export const LOOP_DURATION = 10 * SECOND;

/** Failures that a handler expects, and gets past. */
export const EXPECTED_CAUSES: ReadonlySet<Cause | undefined> = new Set([
  'already-exists',
  'stale-version',
  'not-found',
]);

type Request = Pick<AuditEvent, 'object' | 'subresource' | 'verb'>;

function isOn(targets: readonly Target[], { object, subresource, verb }: Request): boolean {
  return targets.some(
    (target) =>
      (target.resource ?? object.resource) === object.resource &&
      (target.group ?? object.group) === object.group &&
      (target.verb ?? verb) === verb &&
      (target.subresource === true ? subresource !== '' : (target.subresource ?? subresource) === subresource),
  );
}

export const isQuotaStatus = (event: AuditEvent): boolean => isOn(QUOTA_STATUS, event);
export const isRoutineTarget = (event: Request): boolean => isOn(ROUTINE_TARGETS, event);
