import { describeObject } from '../../audit/kinds.js';
import type { Advice, Confidence, Coverage, Finding, Incident, RelatedObject, Step } from '../../report/types.js';
import { listed } from '../../text/counts.js';
import { describeClient } from './request-phrases.js';

export const CONFIDENCES: Record<Confidence, string> = {
  confirmed: 'the log shows the wrong step, or the client is known to give the write up',
  likely: "it rests on the client's silence, or on a step that may have another explanation",
  possible: 'a correct client would leave the same trace',
};

export const RELATIONS: Record<RelatedObject['role'], string> = {
  'port-holder': 'Port holder',
  'root-cause': 'Root cause',
  quota: 'Quota',
  dependent: 'Needed by',
  twin: 'Twin that stayed',
};

export function statusOf({ severity, outcome }: Pick<Incident, 'severity' | 'outcome'>): string {
  return severity === 'warning' && (outcome === 'lost' || outcome === 'exists') ? 'possible' : outcome;
}

/** A report of the first release has its advice only as whole sentences. */
export function adviceOf({ advice, now, fix }: Finding): NonNullable<Finding['advice']> {
  return advice ?? { now: { text: now }, fix, forClients: [] };
}

/** The one request to look up: the first that was refused or, where none was, the first that did harm. */
export function decisiveStep({ timeline }: Finding): Step | undefined {
  return timeline.find(({ role }) => role === 'refusal') ?? timeline.find(({ role }) => role === 'wrong-step');
}

export function adviceLine({ text, command }: Advice): string {
  return command ? `${text} ${command}` : text;
}

/** "Secret plugins/pull-secret was not created", with its cluster where the report has several. */
export function titleOf({ title, object }: Finding, { clusters }: Coverage): string {
  return object.cluster && clusters.length > 1 ? `${title} (${object.cluster})` : title;
}

/** "undecided", "new", "run 17": what stands beside a finding's severity. */
export function marksOf({ baseline, run, undecided }: Finding): string[] {
  return [undecided && 'undecided', baseline, run && `run ${run}`].filter((mark) => mark !== undefined);
}

function dependentsOf({ related }: Finding): string[] {
  return related.filter(({ role }) => role === 'dependent').map(({ object }) => describeObject(object));
}

/** Who else was hurt: the clients that asked for the object, and the objects that need it. */
export function describeAffected(finding: Finding): string {
  const asked = listed([...new Set(finding.affected.map(({ client }) => describeClient(client)))], 5);
  const dependents = dependentsOf(finding);
  return [
    asked && `${asked} asked for it and got 404.`,
    dependents.length > 0 && `${listed(dependents, 5)} ${dependents.length > 1 ? 'depend' : 'depends'} on it.`,
  ]
    .filter(Boolean)
    .join(' ');
}
