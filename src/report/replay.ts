/** Which race of `provoke` puts a client where a finding found it. */
import type { Race, RuleID } from './types.js';

export const RACES = [
  'quota-conflict',
  'create-race',
  'port-not-released',
  'stale-version',
  'timeout',
] as const satisfies Race[];

const BY_RULE: Partial<Record<string, Race>> = {
  'conflict-misread-as-exists': 'quota-conflict',
  'conflict-abandoned': 'quota-conflict',
  'create-race': 'create-race',
  'exists-masked-by-port': 'create-race',
  'retry-hits-own-object': 'create-race',
  'port-not-released': 'port-not-released',
  'port-misread-as-exists': 'port-not-released',
  'stale-retry': 'stale-version',
  'update-abandoned': 'stale-version',
  'timeout-then-exists': 'timeout',
  'duplicate-create': 'timeout',
} satisfies Partial<Record<RuleID, Race>>;

interface Replayed {
  rule: string;
  clusterIP?: string | undefined;
  timeline: { role: string; verb: string; subresource?: string | undefined }[];
}

/** Undefined where no race reaches the write that was refused. */
export function raceOf({ rule, clusterIP, timeline }: Replayed): Race | undefined {
  const race = BY_RULE[rule];
  const { verb, subresource } = timeline.findLast(({ role }) => role === 'refusal') ?? {};
  const beyondReach =
    Boolean(subresource) ||
    (race === 'quota-conflict' && verb === 'update') ||
    (race === 'stale-version' && verb !== 'update') ||
    (race === 'port-not-released' && clusterIP !== undefined);
  return beyondReach ? undefined : race;
}
