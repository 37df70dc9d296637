import { groupBy } from '../audit/collections.js';
import { type AuditEvent, byTime, isFailedWrite, wrote } from '../audit/event.js';
import { objectKey } from '../audit/object.js';
import { type Assessment, assess, lastWrite } from '../findings/assess.js';
import type { Examination } from '../findings/examination.js';
import { findOnFailures } from '../findings/find.js';
import { relatedAs } from '../findings/incidents.js';
import { Log } from '../history/log.js';
import { writeNative } from '../records/evidence.js';
import { EMPTY_SLICE } from '../records/slice.js';
import { inertJson } from '../text/escape.js';
import { affectedBy, proofOf } from './proofs.js';
import { withoutValues } from './without-values.js';

/** Of a long history, this many requests are kept at each end. */
const ENDS = 15;
const MOST_GAPS = 1000;

/** What a finding rests on besides its own object's requests. */
function surroundingsOf(assessment: Assessment, log: Log): AuditEvent[] {
  const { suspicions, object, lead } = assessment;
  const root = relatedAs('root-cause', assessment);
  const own = [...suspicions.slice(0, ENDS), ...suspicions.slice(-ENDS)].flatMap((suspicion) => {
    const last = lastWrite(suspicion);
    const tenure = last.failure?.cause === 'port-taken' ? log.ports.holdingFor(last)?.tenure : undefined;
    return [
      ...[
        tenure?.taken,
        tenure?.shown,
        tenure?.givenUp,
        tenure?.finalizer?.removed,
        log.namespaces.creationFor(last.verb === 'patch' ? last : undefined),
      ].flatMap((event) => event ?? []),
      ...(assessment.rule.contended === 'quota' ? firstSteps(last, log) : []),
      ...(suspicion.proof ?? []).map(({ event }) => event),
    ];
  });
  return [...own, ...ends(log.sweepsOver(object, lead.history.events)), ...(root ? ends(log.requestsOn(root)) : [])];
}

const requestKey = ({ auditID, start, object }: AuditEvent) => `${auditID} ${start} ${object.cluster}`;

/** Enough to show that a client did not stop. A failed write would be judged anew, without the rest of its history. */
function firstSteps(refusal: AuditEvent, { context }: Log): AuditEvent[] {
  const sound = ({ verb, code }: AuditEvent) => !isFailedWrite(verb, code);
  return [...context.nextSteps(refusal, sound, 1), ...context.nextSteps(refusal, wrote, 1)];
}

function ends(events: readonly AuditEvent[]): readonly AuditEvent[] {
  return events.length > 2 * ENDS ? [...events.slice(0, ENDS), ...events.slice(-ENDS)] : events;
}

function rulesByObject(assessments: readonly Assessment[]): Map<string, string> {
  const groups = groupBy(assessments, ({ object }) => objectKey(object));
  return new Map(
    [...groups].map(([key, group]) => [
      key,
      group
        .map(({ rule, outcome }) => `${rule.id} ${outcome}`)
        .sort()
        .join(),
    ]),
  );
}

/** Long histories are cut to their ends. The rules are then run on the slice, and a history is kept whole if that mattered. */
function sliceFor(assessments: readonly Assessment[], { log, coverage }: Examination): AuditEvent[] {
  const slice = new Set<AuditEvent>();
  const keep = (events: readonly AuditEvent[]) => {
    for (const event of events) slice.add(event);
  };
  const histories = [...groupBy(assessments, ({ object }) => objectKey(object))].map(([key, [{ lead }]]) => ({
    key,
    object: lead.history.object,
    events: lead.history.events,
  }));
  for (const { events } of histories) keep(ends(events));
  for (const assessment of assessments) {
    keep(proofOf(assessment, affectedBy(assessment)).map(({ event }) => event));
    keep(surroundingsOf(assessment, log));
    if (assessment.doubt?.kind === 'unanswered') slice.add(assessment.doubt.request);
  }
  const cut = histories.filter(({ events }) => events.length > 2 * ENDS);
  if (cut.length > 0) {
    const wanted = rulesByObject(assessments);
    const sliced = new Log([...slice], log.window);
    const again = assess(findOnFailures(sliced), {
      coverage,
      context: log.context,
    });
    const found = rulesByObject(again);
    const reported = new Set(assessments.flatMap(({ writes }) => writes));
    for (const { object, writes } of again)
      if (!writes.every((write) => reported.has(write))) found.delete(objectKey(object));
    for (const { key, events } of cut) if (found.get(key) !== wanted.get(key)) keep(events);
  }
  return [...slice];
}

/**
 * The requests behind the findings, as native audit events. They are written from the fields that rules use, never
 * copied from the log, so nothing else can get through.
 */
export function evidenceOf(assessments: readonly Assessment[], examination: Examination): string {
  const { coverage } = examination;
  const doubts = assessments.flatMap(({ doubt }) => (doubt?.kind === 'gap' ? [doubt.gap] : []));
  const allGaps = [...new Set([...doubts, ...coverage.gaps.slice(0, MOST_GAPS)])];
  const described = new Set<string | undefined>();
  const outlines = new Map(
    assessments.flatMap(({ lead }) =>
      [...(lead.fromBodies?.outlines ?? [])].map(([event, outline]) => [requestKey(event), { event, outline }]),
    ),
  );
  const refused = sliceFor(
    assessments.filter(({ lead }) => !lead.fromBodies),
    examination,
  );
  const plain = withoutValues(
    refused.filter((event) => !outlines.has(requestKey(event))),
    examination.log,
  );
  const lines = [...plain, ...[...outlines.values()].map(({ event }) => event)].sort(byTime).map((event) => {
    const { cluster } = event.object;
    const extent = described.has(cluster) ? undefined : coverage.extents.get(cluster);
    const gaps = described.size === 0 ? allGaps : [];
    described.add(cluster);
    const slice = extent && { ...EMPTY_SLICE, ...extent, gaps };
    return `${inertJson(writeNative(event, slice, outlines.get(requestKey(event))?.outline))}\n`;
  });
  return lines.join('');
}
