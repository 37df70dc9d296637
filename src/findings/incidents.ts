import { compareText } from '../audit/event.js';
import { collectionKey, namespaceKey, type ObjectRef, objectKey } from '../audit/object.js';
import type { RelatedObject } from '../rules/shared/rule.js';
import { type Assessment, lastWrite } from './assess.js';
import { OUTCOMES } from './confidence.js';

export function relatedAs(role: RelatedObject['role'], { lead }: Assessment): ObjectRef | undefined {
  return lead.related?.find((related) => related.role === role)?.object;
}

/** What findings must share to be one incident. */
function keyOf(assessment: Assessment): string {
  const { rule, object, lead } = assessment;
  const root = relatedAs('root-cause', assessment);
  const claim = lastWrite(lead).failure?.claim;
  const quota = relatedAs('quota', assessment);
  if (rule.contended === 'quota') return `quota ${quota ? collectionKey(quota) + quota.name : namespaceKey(object)}`;
  return root || claim === undefined ? `object ${objectKey(root ?? object)}` : `port ${object.cluster} ${claim}`;
}

export function byGravity(a: Pick<Assessment, 'severity' | 'outcome'>, b: typeof a): number {
  return compareText(a.severity, b.severity) || OUTCOMES.indexOf(a.outcome) - OUTCOMES.indexOf(b.outcome);
}

/** Groups findings that are on the same quota, port or root cause, and close in time. They come and stay in time order. */
export function groupIncidents(assessments: readonly Assessment[], window: number): [Assessment, ...Assessment[]][] {
  const incidents: Assessment[][] = [];
  const open = new Map<string, { members: Assessment[]; end: number }>();
  const latestOn = new Map<string, Assessment[]>();
  for (const one of assessments) {
    const root = relatedAs('root-cause', one);
    const key = keyOf(one);
    const current = open.get(key);
    let members =
      (root && latestOn.get(objectKey(root))) ??
      (current && one.writes[0].start - current.end <= window ? current.members : undefined);
    if (!members) {
      members = [];
      incidents.push(members);
    }
    members.push(one);
    open.set(key, { members, end: Math.max(lastWrite(one).end, members === current?.members ? current.end : 0) });
    latestOn.set(objectKey(one.object), members);
  }
  return incidents as [Assessment, ...Assessment[]][];
}
