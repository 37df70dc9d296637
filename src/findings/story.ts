import { type Client, clientKey, shortName } from '../audit/client.js';
import { distinctBy, groupsOf } from '../audit/collections.js';
import type { AuditEvent } from '../audit/event.js';
import { describeObject, getCommand, showCommand, showManagersCommand } from '../audit/kinds.js';
import { packagedFix } from '../rules/shared/packaged.js';
import type { Story } from '../rules/shared/rule.js';
import { count, listed } from '../text/counts.js';
import { describeDuration } from '../text/time.js';
import type { Assessment } from './assess.js';

export function distinctClients(events: readonly AuditEvent[]): Client[] {
  return distinctBy(
    events.map(({ client }) => client),
    clientKey,
  );
}

function describeClients(clients: Client[]): string {
  const names = groupsOf(clients, shortName).map((same) => {
    const [name, pod] = [shortName(same[0]), same[0].pod];
    if (same.length > 1) return `${name} (${count(same.length, pod ? 'pod' : 'client')})`;
    return pod ? `${name} (pod ${pod})` : name;
  });
  return listed(names);
}

/** Has a finding's rule put it into words. */
export function storyOf({ rule, lead, object, writes, reads, outcome }: Assessment): Story {
  const whole = outcome !== 'unknown';
  const clients = distinctClients(writes);
  const often = writes.length === 2 ? 'twice' : count(writes.length, 'time');
  const lasted = describeDuration((writes.at(-1)?.end ?? 0) - writes[0].start);
  const check = getCommand(object);
  const story = rule.explain(lead.facts, {
    who: describeClients(clients),
    what: describeObject(object),
    times: writes.length > clients.length ? ` ${often} in ${lasted}` : '',
    check,
    show: showCommand(object),
    showManagers: showManagersCommand(object),
    reads,
    whole,
  });
  story.fix = packagedFix(rule.id, writes) ?? story.fix;
  if (whole) return story;
  return Object.assign(story, {
    explanation: `As far as this log shows: ${story.explanation}`,
    now: { text: 'Do not act on this until you have seen how the object stands:', command: check },
  });
}
