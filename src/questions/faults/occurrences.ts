import type { Assessment } from '../../findings/assess.js';
import type { Unmask } from '../../findings/filters.js';
import { relatedAs } from '../../findings/incidents.js';
import { distinctClients } from '../../findings/story.js';
import type { Occurrence } from './fault.js';

/** A finding lists no more clients than this, so a baseline cannot know more. */
const MOST_CLIENTS = 100;

/** One for each client of a finding, under the names that the report shows. */
export function occurrencesIn(assessment: Assessment): Occurrence[] {
  const { rule, object, writes } = assessment;
  const quota = relatedAs('quota', assessment);
  return distinctClients(writes)
    .slice(0, MOST_CLIENTS)
    .map((client) => ({ rule: rule.id, object, client, quota }));
}

export function unmasked(occurrence: Occurrence, unmask: Unmask): Occurrence {
  const object = unmask(occurrence.object);
  const quota = occurrence.quota && { ...occurrence.quota, namespace: occurrence.quota.namespace && object.namespace };
  return { ...occurrence, object, quota, client: unmask(occurrence.client) };
}
