import { groupBy, groupsOf } from '../../audit/collections.js';
import { describeObject } from '../../audit/kinds.js';
import type { Finding } from '../../report/types.js';
import { count, listed } from '../../text/counts.js';
import { type Blocks, note, paragraph, section, table } from '../blocks.js';
import { list, placeIn, type RenderContext } from '../render-context.js';
import { caveatNotes, fieldBlocks, proofBlocks } from '../sections/finding-notes.js';
import { decisiveStep, marksOf, titleOf } from '../wording/finding-phrases.js';
import type { NumberedIncident } from '../wording/numbered-incidents.js';

/** GitHub draws each diagram in a frame of its own, and a page of many is slow to open. */
const MOST_DIAGRAMS = 10;

function example(context: RenderContext, finding: Finding): Blocks {
  const tags = [finding.severity, finding.confidence, ...marksOf(finding)].join(', ');
  return [
    paragraph([
      { strong: titleOf(finding, context.coverage) },
      { code: finding.rule },
      `(${tags}).`,
      finding.explanation,
    ]),
    proofBlocks(finding),
    fieldBlocks(context, finding),
    list(context, finding.caveats, 10, 'caveat', (caveat) => caveatNotes([caveat])),
  ];
}

/** Findings that would repeat the example get one request each, and keep their caveats. */
function repeatsOfExample(context: RenderContext, repeats: Finding[]): Blocks {
  const rows = repeats.map((finding) => {
    const step = decisiveStep(finding);
    const proof = step ? [{ code: placeIn(context, step.source) }, { code: step.auditID }] : ['', ''];
    return [describeObject(finding.object), context.clock.dayAndTime(step?.time ?? finding.firstSeen), ...proof];
  });
  const doubts = repeats.flatMap(({ caveats, object }) => caveats.map((caveat) => ({ caveat, object })));
  return [
    table({
      title: 'Repeats',
      introduction: `${count(repeats.length, 'more finding has', 'more findings have')} the same rule, outcome and confidence:`,
      head: ['Object', 'Time', 'File and line', 'Audit ID'],
      rows,
      noun: 'finding',
    }),
    list(context, [...groupBy(doubts, ({ caveat }) => caveat)], 10, 'caveat', ([caveat, about]) => {
      const all = repeats.length > 1 && about.length === repeats.length;
      const objects = all ? 'each of these' : listed(about.map(({ object }) => describeObject(object)));
      return note(`Note for ${objects}`, caveat, true);
    }),
  ];
}

function incidentSection(context: RenderContext, { number, incident, findings }: NumberedIncident): Blocks {
  const kinds = groupsOf(findings, ({ rule, outcome, confidence }) => `${rule} ${outcome} ${confidence}`);
  return section(`Incident ${number}: ${incident.subject}`, [
    paragraph(incident.cause),
    number <= MOST_DIAGRAMS && { kind: 'sequence-diagram', findings },
    list(context, kinds, 6, 'example', ([first, ...rest]) => [
      example(context, first),
      repeatsOfExample(context, rest),
    ]),
  ]);
}

export function causesSection(context: RenderContext, incidents: NumberedIncident[]): Blocks {
  return section('Root cause', [
    incidents.length > MOST_DIAGRAMS && paragraph(`The worst come first. Only the first ${MOST_DIAGRAMS} are drawn.`),
    list(context, incidents, 25, 'incident', (one) => incidentSection(context, one)),
  ]);
}
