/** Takes every value of a body out of the events that go into an evidence file, and keeps which of them were equal. */
import { computedOnce } from '../audit/collections.js';
import type { AuditEvent, BodyFacts } from '../audit/event.js';
import { distinctObjects } from '../audit/object.js';
import type { Log } from '../history/log.js';
import { keptByFinalizers } from '../history/removals.js';
import { letters } from '../text/letters.js';

export function withoutValues(events: readonly AuditEvent[], log: Log): AuditEvent[] {
  const letterOf = letters();
  const objects = distinctObjects(events.map(({ object }) => object));
  const inSlice = new Set(objects.map(({ resource, name }) => `${resource}/${name}`));
  // A selector has values too, so a deletecollection names what it removed of the slice instead.
  const removals = new Map<AuditEvent, string[]>();
  for (const object of objects) {
    for (const sweep of log.sweepsOver(object, log.historyOf(object).events))
      computedOnce(removals, sweep, () => []).push(object.name);
  }
  return events.map((event) => {
    const { needs, owners, labels, digest, ...rest } = event.body ?? {};
    const body: BodyFacts = { ...rest };
    const needed = needs?.filter((need) => inSlice.has(need));
    if (needed?.length) body.needs = needed;
    if (owners) body.owners = owners.map(letterOf);
    if (labels) body.labels = labels.map(([key, value]) => [key, letterOf(value)]);
    if (digest) body.digest = letterOf(digest);
    if (event.verb === 'deletecollection') {
      const names = removals.get(event) ?? [];
      body.removal = { items: names.map((name) => ({ name, finalizers: keptByFinalizers(event, name) ?? false })) };
    }
    return { ...event, body };
  });
}
