/** Puts an excerpt before the rules. */
import { gathered } from '../audit/collections.js';
import { type AuditEvent, isRefusal } from '../audit/event.js';
import { isRoutineTarget } from '../audit/routine.js';
import { Coverage } from '../coverage/log-coverage.js';
import type { Excerpt } from '../excerpt/excerpt.js';
import { clusterOfUnnamed, placingIn, type Renaming, renamed } from '../excerpt/renaming.js';
import { distinct, FileOrigins } from '../history/distinct.js';
import { Log } from '../history/log.js';
import { missedReadsOf } from '../history/missed-reads.js';
import { assess } from './assess.js';
import type { Examination } from './examination.js';
import { findInBatch, findOnFailures } from './find.js';

export interface ExamineOptions {
  /** In microseconds. */
  window: number;
  showValues: boolean;
  /** Requests that a question has looked up, for the log to hold too. */
  asked: AuditEvent[];
  /** The aliases of a redacted report. */
  aliases: Renaming | undefined;
}

export async function examine(original: Excerpt, options: ExamineOptions): Promise<Examination> {
  const { window, showValues, asked, aliases } = options;
  const unnamed = clusterOfUnnamed(original.events);
  const renamings = [unnamed === undefined ? [] : placingIn(unnamed), aliases ?? []].flat();
  const excerpt = renamings.reduce(renamed, { ...original, events: asked.concat(original.events) });

  const origins = new FileOrigins();
  const log = new Log(distinct(excerpt.events, origins.join), window, excerpt.context);
  const found = findOnFailures(log);
  const missedReads: AuditEvent[] = [];
  for await (const { of, events } of excerpt.batches) {
    const batch = new Log(distinct(events), window);
    findInBatch(found, of, batch, showValues, log);
    if (of === 'objects') for (const get of gathered(batch.histories, missedReadsOf)) missedReads.push(get);
  }

  const coverage = new Coverage(excerpt.survey(), origins.of);
  // A refusal on a routine target that a question looked up has been counted already.
  const routine = distinct(
    excerpt.events.slice(asked.length).filter((event) => isRefusal(event) && isRoutineTarget(event)),
  );
  const counted = [...excerpt.counted, ...routine.map((sample) => ({ sample, times: [sample.end] }))];
  const assessments = assess(found, { coverage, context: log.context });
  return { log, coverage, assessments, missedReads, counted, writeTimes: excerpt.writeTimes };
}
