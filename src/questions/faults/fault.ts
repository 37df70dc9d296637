/** A fault is what stays the same when a finding recurs in another run: the rule, the client and the object. */
import { type Client, shortName } from '../../audit/client.js';
import { kindOf, qualifiedResource } from '../../audit/kinds.js';
import { isNamespace, type ObjectRef } from '../../audit/object.js';
import { programOf } from '../../audit/programs.js';
import type { Assessment } from '../../findings/assess.js';
import type { Unmask } from '../../findings/filters.js';
import { relatedAs } from '../../findings/incidents.js';
import { distinctClients } from '../../findings/story.js';
import type { RuleID } from '../../rules/index.js';
import { RULES } from '../../rules/index.js';
import { digits } from '../../text/counts.js';
import type { FaultKey } from './fault-index.js';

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

/** Which write loses a race for a quota is chance, so such a fault is named by the quota and not by the object. */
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

/** The key of one client on one object, whatever the rule. */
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

/** A finding lists no more clients than this, so a baseline cannot know more. */
const MOST_CLIENTS = 100;

/** One for each client of a finding: under the names that the report shows, and under the real ones. */
export function occurrencesIn(assessment: Assessment, unmask: Unmask): { shown: Occurrence; real: Occurrence }[] {
  const { rule, object, writes } = assessment;
  const quota = relatedAs('quota', assessment);
  const realObject = unmask(object);
  const realQuota = quota && { ...quota, namespace: quota.namespace && realObject.namespace };
  const clients = distinctClients(writes).slice(0, MOST_CLIENTS);
  return clients.map((client) => ({
    shown: { rule: rule.id, object, client, quota },
    real: { rule: rule.id, object: realObject, client: unmask(client), quota: realQuota },
  }));
}
