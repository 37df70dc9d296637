import { describeObject, kindOf } from '../audit/kinds.js';
import type { ObjectRef } from '../audit/object.js';
import { distinctObjects } from '../audit/object.js';
import type { Assessment } from '../findings/assess.js';
import { byStrength } from '../findings/confidence.js';
import { byGravity, relatedAs } from '../findings/incidents.js';
import { storyOf } from '../findings/story.js';
import { count } from '../text/counts.js';
import { shortHash } from './finding.js';
import { describeOutcome } from './outcome.js';
import type { Finding, Impact, Incident } from './types.js';

/** "10 Secrets in plugins" */
function describeObjects([object, ...others]: [ObjectRef, ...ObjectRef[]]): string {
  if (others.length === 0) return describeObject(object);
  const kind = kindOf(object);
  const noun = others.every((other) => kindOf(other) === kind) && /^[A-Z].*[^sy]$/.test(kind) ? kind : 'object';
  const together = object.namespace !== '' && others.every(({ namespace }) => namespace === object.namespace);
  return `${count(others.length + 1, noun)}${together ? ` in ${object.namespace}` : ''}`;
}

/** Also sets the `incident` of each member's finding. */
export function incidentOf(
  members: [Assessment, ...Assessment[]],
  findingOf: (member: Assessment) => Finding,
  impact: Impact,
): Incident {
  const misread = ({ rule }: Assessment) => Number(rule.misreading === true);
  const affected = (member: Assessment) => findingOf(member).affected.length;
  const ranked = members.toSorted(
    (a, b) => byGravity(a, b) || misread(b) - misread(a) || byStrength(a, b) || affected(b) - affected(a),
  );
  const lead = ranked[0] as Assessment;
  const alike = ranked.filter((member) => byGravity(member, lead) === 0);
  const objects = distinctObjects(alike.map(({ object }) => object)) as [ObjectRef, ...ObjectRef[]];
  const subject = describeObjects(objects);
  const hidden = relatedAs('root-cause', lead)
    ? undefined
    : ranked.find(({ rule }) => rule.id === 'retry-hits-own-object');
  const misreads = alike.filter(misread).length;
  const partly = misreads > 0 && misreads < alike.length ? ` for ${misreads} of them` : '';
  const hiding = hidden ? `; AlreadyExists on its own ${kindOf(hidden.object)} hides that` : '';
  const story = storyOf(lead);
  const because = story.because + partly + hiding;
  const id = shortHash(`incident ${findingOf(members[0]).id}`);
  for (const member of members) findingOf(member).incident = id;
  return {
    id,
    title: `${subject} ${describeOutcome(lead, { several: objects.length > 1 })}: ${because}`,
    subject,
    because,
    cause: hidden ? `${story.cause} ${storyOf(hidden).cause}` : story.cause,
    severity: lead.severity,
    outcome: lead.outcome,
    start: impact.start,
    end: impact.end,
    findings: ranked.map((member) => findingOf(member).id),
    impact,
  };
}
