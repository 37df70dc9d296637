/** What a finding is, apart from the run that it happened in. */
import { type Client, shortName } from '../../audit/client.js';
import { kindOf, qualifiedResource } from '../../audit/kinds.js';
import { isNamespace, type ObjectRef } from '../../audit/object.js';
import { programOf } from '../../audit/programs.js';
import { RULES, type RuleID } from '../../rules/index.js';
import { digits } from '../../text/counts.js';
import { FaultIndex, type FaultKey, type NamesInLog, type SameNames } from './fault-index.js';

export interface ClientOnObject {
  object: ObjectRef;
  client: Client;
  /** The quota that refused the write, where the log names it. */
  quota?: ObjectRef | undefined;
}

/** One client's part in a finding. */
export interface Occurrence extends ClientOnObject {
  rule: RuleID;
}

/** "kubectl", or for a program that is not in the table its agent's first word, less its version. */
function programNameOf(client: Client): string {
  const known = programOf(client);
  if (known && known !== 'client-go') return known;
  const [name = ''] = client.userAgent.toLowerCase().split(/[\s(/]/, 1);
  return name.replace(/[-_@]?v?\d+(\.\d+)+.*|\.exe$/, '');
}

/** A quota picks its victims at random, so its own name stands in for theirs. */
const onQuota = ({ rule }: Occurrence) => RULES.some(({ id, contended }) => id === rule && contended === 'quota');

const pathOf = ({ namespace, name }: ObjectRef) => `${namespace && `${namespace}/`}${name}`;

function writtenBy(client: Client): string {
  const program = programNameOf(client);
  return `written by ${shortName(client)}${/\w/.test(program) ? ` (${program})` : ''}`;
}

/** "Secret shop/token and 2 more, written by ci:deployer (kubectl)" */
export function describeWrites({ object, client }: ClientOnObject, moreObjects = 0): string {
  const more = moreObjects > 0 ? ` and ${digits(moreObjects)} more` : '';
  return `${kindOf(object)} ${pathOf(object)}${more}, ${writtenBy(client)}`;
}

export function describeFault(occurrence: Occurrence): string {
  if (!onQuota(occurrence)) return describeWrites(occurrence);
  const { object, client, quota } = occurrence;
  const under = quota ? `quota ${pathOf(quota)}` : `the quota of ${object.namespace}`;
  return `Any ${kindOf(object)} under ${under}, ${writtenBy(client)}`;
}

/** For that very client and object, whatever the rule. */
export function objectKeyOf({ object, client }: ClientOnObject): FaultKey {
  const { namespace, name } = isNamespace(object) ? { namespace: object.name, name: '' } : object;
  return { fixed: `${qualifiedResource(object)}\0${programNameOf(client)}`, user: client.user, namespace, name };
}

/**
 * The keys to store a fault under, and those to look for it by. They differ only under a quota, since one that a log
 * does not name can be any quota of that namespace.
 */
export function faultKeysOf(occurrence: Occurrence): { stored: FaultKey[]; sought: FaultKey[] } {
  const { rule, object, quota } = occurrence;
  const own = objectKeyOf(occurrence);
  const key = { ...own, fixed: `${rule}\0${own.fixed}` };
  if (!onQuota(occurrence)) return { stored: [key], sought: [key] };
  const under = (which: 'named' | 'unnamed' | 'either', name = '') => ({
    ...key,
    fixed: `${key.fixed}\0${which}`,
    namespace: (quota ?? object).namespace,
    name,
  });
  return quota
    ? { stored: [under('named', quota.name), under('either')], sought: [under('named', quota.name), under('unnamed')] }
    : { stored: [under('unnamed'), under('either')], sought: [under('either')] };
}

/** A value for each fault of several runs, which any occurrence of that fault finds. */
export class Faults<T> {
  readonly values: T[] = [];
  readonly #stored: [FaultKey, T][] = [];
  #index: FaultIndex<T> | undefined;

  /** The occurrences that are added next are from this log. */
  startRun(log: NamesInLog, sameNames?: SameNames): void {
    this.#index = new FaultIndex(log, sameNames);
    for (const [key, value] of this.#stored) this.#index.add(key, value);
  }

  /** The value of its fault, which is made if this is the first occurrence. */
  add(occurrence: Occurrence, make: () => T): T {
    const index = this.#index;
    if (!index) throw new Error('no run has been started');
    const { stored, sought } = faultKeysOf(occurrence);
    const [found] = sought.flatMap((key) => index.find(key));
    if (found) return found.values[0] as T;
    const value = make();
    for (const key of stored) {
      index.add(key, value);
      this.#stored.push([key, value]);
    }
    this.values.push(value);
    return value;
  }
}
