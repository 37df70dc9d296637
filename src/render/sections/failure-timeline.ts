/** The failure timeline: one chronological account, of an incident or of the whole log. */
import { distinctBy } from '../../audit/collections.js';
import { describeObject } from '../../audit/kinds.js';
import { sameObject } from '../../audit/object.js';
import type { Report } from '../../report/types.js';
import { count, listed } from '../../text/counts.js';
import { type Blocks, type Moment, paragraph, type Stage, section } from '../blocks.js';
import type { RenderContext } from '../render-context.js';
import { decisiveStep } from '../wording/finding-phrases.js';
import type { NumberedIncident } from '../wording/numbered-incidents.js';
import { byMoment, type Happening, happeningsOf, unrepairedIn } from './happenings.js';

const MOST_INCIDENTS = 15;

/** What is told of an incident in brief. The other stages only explain it. */
const KEY_STAGES = new Set<Stage>([
  'began',
  'refusal',
  'wrong-step',
  'suspect-step',
  'affected',
  'recovery',
  'ended',
  'ongoing',
]);

type Entry = Happening & Pick<Moment, 'incident' | 'proof'>;

function timelineOf(entries: Entry[]): Blocks {
  const moments = entries.map(({ time, stage, answer = '', note = '', object, tell, incident, proof }, at): Moment => {
    const before = entries[at - 1]?.object;
    const text = tell(Boolean(object && before && sameObject(object, before)));
    return { time, stage, text, answer, note, ...(incident && { incident }), ...(proof && { proof }) };
  });
  return moments.length > 0 && { kind: 'timeline', moments };
}

/** Runs that were judged apart have no one end. */
function logEnd({ summary, runs }: Report, unrepaired: string): Entry[] {
  const text = `It shows no repair of ${unrepaired}`;
  return unrepaired && !runs ? [{ time: summary.end, stage: 'log-ends', tell: () => text }] : [];
}

/** `places` says which requests have their place in the log. With only the decisive one, the log's end is left out too. */
export function incidentTimeline(
  { clock }: RenderContext,
  report: Report,
  one: NumberedIncident,
  places: 'all' | 'decisive' | 'none',
): Blocks {
  const decisive = decisiveStep(one.findings[0]);
  const entries = happeningsOf(one, clock).map((happening): Entry => {
    const { step } = happening;
    return step && (places === 'all' || (places === 'decisive' && step === decisive))
      ? { ...happening, proof: step }
      : happening;
  });
  const objects = places === 'decisive' ? [] : unrepairedIn(one);
  const unrepaired = objects.length > 1 ? count(objects.length, 'object') : objects.map(describeObject).join();
  return timelineOf([...entries, ...logEnd(report, unrepaired)]);
}

/**
 * Every key happening of the first finding, so that a fight has both its sides. Of the others, the first refusal and
 * the first of each stage that is still missing.
 */
function inBrief(happenings: Happening[], { findings: [lead] }: NumberedIncident): Happening[] {
  const isLeads = ({ step }: Happening) => step !== undefined && lead.timeline.includes(step);
  const key = happenings.filter(({ stage }) => KEY_STAGES.has(stage));
  const told = new Set(key.filter(isLeads).map(({ stage }) => stage));
  const firsts = new Set(distinctBy(key, ({ stage }) => stage));
  return key.filter((one) => isLeads(one) || (firsts.has(one) && (one.stage === 'refusal' || !told.has(one.stage))));
}

/** Every incident in brief, or with `mainInFull` all but the first. */
export function logTimeline(
  context: RenderContext,
  report: Report,
  all: NumberedIncident[],
  mainInFull = false,
): Blocks {
  const shown = all.slice(0, context.limit(MOST_INCIDENTS));
  const nameOf = ({ number, findings: [{ id }] }: NumberedIncident) => context.nameIncident(id) ?? String(number);
  const entries = shown.flatMap((one, at) => {
    const happenings = happeningsOf(one, context.clock);
    const incident = all.length > 1 && { name: nameOf(one), finding: one.findings[0].id };
    const told = mainInFull && at === 0 ? happenings : inBrief(happenings, one);
    return told.map((happening): Entry => (incident ? { ...happening, incident } : happening));
  });
  const open = all.filter((one) => unrepairedIn(one).length > 0).map(nameOf);
  const where = all.length > 1 ? ` in ${open.length > 1 ? 'incidents' : 'incident'} ${listed(open, 10)}` : '';
  return section('Failure timeline', [
    timelineOf([
      ...entries.sort(byMoment),
      ...logEnd(report, open.length > 0 ? `what was refused and lost${where}` : ''),
    ]),
    shown.length < all.length &&
      paragraph(`This timeline leaves out the ${count(all.length - shown.length, 'least important incident')}.`),
  ]);
}
