/** Incidents in time order: when each began, lost writes, peaked and ended. */
import { groupBy } from '../../audit/collections.js';
import { compareText } from '../../audit/event.js';
import type { Report, Step } from '../../report/types.js';
import { count } from '../../text/counts.js';
import { fromTimestamp, SECOND } from '../../text/time.js';
import { type Blocks, type Inline, paragraph, section, table } from '../blocks.js';
import type { RenderContext } from '../render-context.js';
import { decisiveStep } from '../wording/finding-phrases.js';
import { describeCounts, describePeak } from '../wording/impact-phrases.js';
import type { NumberedIncident } from '../wording/numbered-incidents.js';
import { describeClient, requestOf, responseOf } from '../wording/request-phrases.js';

interface Milestone {
  time: string;
  name: string;
  detail: string;
}

function describeRequest(step: Step | undefined): string {
  return step ? `${describeClient(step.client)} gets ${responseOf(step)} on ${requestOf(step)} (${step.note})` : '';
}

function milestonesOf({ incident, findings }: NumberedIncident): Milestone[] {
  const { impact } = incident;
  const { start, end } = impact ?? incident;
  const total = impact ? describeCounts(impact) : '';
  if (fromTimestamp(end) - fromTimestamp(start) < SECOND && !impact?.ongoing) {
    const detail = [describeRequest(decisiveStep(findings[0])), total].filter(Boolean).join('; ');
    return [{ name: 'began and ended within a second', time: start, detail }];
  }
  // Only an impact counts requests. Without one, or where no request was refused, the findings say when.
  const lost = findings.filter(({ outcome }) => outcome === 'lost');
  const lossTimes = lost.flatMap(({ firstSeen, lastSeen }) => [firstSeen, lastSeen]).sort();
  const { firstLoss = lossTimes[0], lastLoss = lossTimes.at(-1) } = impact ?? {};
  const proof = findings.flatMap(({ timeline }) => timeline);
  const at = (time: string, name: string, otherwise = ''): Milestone => ({
    time,
    name,
    detail: describeRequest(proof.find((step) => step.time === time)) || otherwise,
  });
  return [
    at(start, 'began', impact && `the first write that needed ${impact.contended.label}`),
    ...(firstLoss ? [at(firstLoss, firstLoss === lastLoss ? 'the only loss' : 'first loss')] : []),
    ...(impact?.rate ? [{ name: 'peak', time: impact.rate.peak, detail: describePeak(impact, impact.rate) }] : []),
    ...(lastLoss && lastLoss !== firstLoss ? [at(lastLoss, 'last loss')] : []),
    { name: impact?.ongoing ? 'last seen, and still going when the log stopped' : 'ended', time: end, detail: total },
  ];
}

type EventRow = [time: string, incident: string, event: Inline];

/** Milestones of one instant share a row. */
function rowsOf(one: NumberedIncident): EventRow[] {
  return [...groupBy(milestonesOf(one), ({ time }) => time)].map(([time, together]) => {
    const names = together.map(({ name }) => name).join(', ');
    const details = [...new Set(together.map(({ detail }) => detail).filter(Boolean))].join('; ');
    const strong = names.charAt(0).toUpperCase() + names.slice(1) + (details && ':');
    return [time, String(one.number), [{ strong }, details]];
  });
}

export function timelineSection({ clock, limit }: RenderContext, report: Report, all: NumberedIncident[]): Blocks {
  const title = 'Timeline';
  const shown = all.slice(0, limit(25));
  const events: EventRow[] = [
    [report.summary.start, '', 'The log starts'],
    ...shown.flatMap(rowsOf).sort(([a], [b]) => compareText(a, b)),
    [report.summary.end, '', 'The log ends'],
  ];
  const rows = events.map(([time, incident, event]) => [clock.dayAndTime(time), incident, event]);
  return section(title, [
    table({ title, head: [`Time (${clock.zone})`, 'Incident', 'Event'], rows, most: 500, noun: 'event' }),
    shown.length < all.length && paragraph(`It leaves out ${count(all.length - shown.length, 'more incident')}.`),
  ]);
}
