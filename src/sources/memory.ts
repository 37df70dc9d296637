import { isAnswered } from '../audit/event.js';
import type { Survey } from '../audit/survey.js';
import type { LogSource } from '../excerpt/excerpt.js';
import { keyAnywhere, selector, showsClaim } from '../excerpt/selection.js';
import { Surveyor } from '../read/files/surveyor.js';
import type { AuditRecord } from '../records/record.js';
import { WriteTimer } from './plain/write-times.js';

/** What the records themselves cannot say. */
export type Provenance = Pick<Survey, 'files' | 'passedOver' | 'gaps'>;

/**
 * Records that were all parsed, with their content. It takes every request for a candidate, so it shows what any other
 * source must find.
 */
export function memorySource(records: readonly AuditRecord[], provenance: Provenance): LogSource {
  const events = records.map(({ event }) => event);
  return {
    async survey() {
      const surveyor = new Surveyor();
      for (const record of records) surveyor.add(record);
      return { ...surveyor.finish(), ...provenance };
    },
    async fetch(selection) {
      const claims = new Set(selection.claims);
      const claimants = events.filter((event) => showsClaim(event, claims)).map(({ object }) => keyAnywhere(object));
      return events.filter(selector(selection, new Set(claimants)));
    },
    async *bodies() {
      for (const of of ['objects', 'namespaces'] as const) yield { of, events: events.filter(isAnswered) };
    },
    async writeTimes(scopes) {
      const timer = new WriteTimer(scopes);
      for (const event of events) timer.add(event);
      return timer.finish();
    },
    async close() {},
  };
}
