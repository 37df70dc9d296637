/** Fixes for those who run a program that others wrote, and cannot change what it does with an answer. */
import type { AuditEvent } from '../../audit/event.js';
import { packagedName, programOf } from '../../audit/programs.js';

/** What the names of one Spark application's executors share. Its driver sends no agent of its own. */
export function executorPrefix({ client, object, verb }: AuditEvent): string | undefined {
  const fits = verb === 'create' && object.resource === 'pods' && programOf(client) === 'fabric8';
  return fits ? /^(.+-exec-)\d+$/.exec(object.name)?.[1] : undefined;
}

const QUOTA =
  'A quota Conflict soon passes, so have it try again. If that happens often, send fewer writes to the namespace at once.';
const ONE_MAKER = 'Let one source make the object, and take it out of the others.';
const PORT = "Leave nodePort unset in the Service's source, or give each Service a port of its own.";
const DELETE_FIRST = 'Let a deletion finish before the object is deployed again, and see which finalizer holds it up.';

/** By rule. Null where the rule's own fix changes only what is deployed. */
const FIXES: Record<string, string | null> = {
  'conflict-misread-as-exists': QUOTA,
  'conflict-abandoned': QUOTA,
  'port-invalid': "Put a node port from the server's range in the Service's source, once, or leave it unset.",
  'port-not-released':
    'Change the Service in place and keep its port, or free the port in one change and take it in the next.',
  'exists-masked-by-port': ONE_MAKER,
  'port-misread-as-exists': PORT,
  'port-collision': null,
  'create-during-delete': DELETE_FIRST,
  'exists-masked-by-quota': 'Raise the quota, or free some of it. The object is there already.',
  'create-too-early': 'Deploy what it needs in an earlier step, and wait until that is ready.',
  'create-race': ONE_MAKER,
  'apply-conflict': null,
  'write-fight': null,
  'lost-update':
    'Give each field one owner: put the change in the source that is deployed, or leave the field out of it.',
  'write-to-terminating': DELETE_FIRST,
};

const nameOf = (write: AuditEvent) => (executorPrefix(write) ? 'Spark' : packagedName(write.client));

export const allPackaged = (writes: readonly AuditEvent[]) => writes.every((write) => nameOf(write) !== undefined);

/** Undefined if the rule's own fix suits, as it does when any of the writes came from other code. */
export function packagedFix(rule: string, writes: readonly AuditEvent[]): string | undefined {
  const fix = FIXES[rule];
  if (fix === null || !allPackaged(writes)) return undefined;
  const names = new Set(writes.map(nameOf));
  const otherwise = 'Have it try again. If this comes back, upgrade it, or send this timeline to its maintainers.';
  return `The client is ${[...names].join(' or ')}, whose code is not yours to change. ${fix ?? otherwise}`;
}
