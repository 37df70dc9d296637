/** The post-mortem's incidents: the first in full, and each of the others in a line. All proof is folded away. */
import { groupBy, groupsOf } from '../../audit/collections.js';
import { describeObject } from '../../audit/kinds.js';
import type { Finding, Report } from '../../report/types.js';
import { digits, listed } from '../../text/counts.js';
import { type Blocks, fold, note, paragraph, section, table } from '../blocks.js';
import { list, type RenderContext } from '../render-context.js';
import { incidentTimeline } from '../sections/failure-timeline.js';
import { affectedNote, caveatNotes, fieldBlocks } from '../sections/finding-notes.js';
import { impactBlocks } from '../sections/incident-size.js';
import { decisiveStep, describeAffected, marksOf, titleOf } from '../wording/finding-phrases.js';
import type { NumberedIncident } from '../wording/numbered-incidents.js';
import { describeClients } from '../wording/request-phrases.js';
import { otherActions } from './actions.js';
import { PLACE_HEAD, placeCells } from './markdown-writer.js';

const tagsOf = (finding: Finding) => [finding.severity, finding.confidence, ...marksOf(finding)].join(', ');

const caveatsOf = (context: RenderContext, { caveats }: Finding) =>
  list(context, caveats, 10, 'caveat', (caveat) => caveatNotes([caveat]));

function explanation(context: RenderContext, finding: Finding): Blocks {
  return [
    paragraph([
      { strong: titleOf(finding, context.coverage) },
      { code: finding.rule },
      `(${tagsOf(finding)}).`,
      finding.explanation,
    ]),
    affectedNote(finding),
    caveatsOf(context, finding),
  ];
}

function account(context: RenderContext, { incident: { cause, impact }, findings: [lead] }: NumberedIncident): Blocks {
  return [note('Root cause', cause), explanation(context, lead), impact && impactBlocks(context, impact, 'whole')];
}

function findingsTable(context: RenderContext, findings: Finding[]): Blocks {
  const anyAffected = findings.some((finding) => describeAffected(finding));
  const rows = findings.map((finding) => [
    titleOf(finding, context.coverage),
    [{ code: finding.rule }, `(${tagsOf(finding)})`],
    describeClients(finding.clients),
    ...(anyAffected ? [describeAffected(finding)] : []),
    ...placeCells(context, decisiveStep(finding)),
  ]);
  const head = ['Finding', 'Rule', 'Client', ...(anyAffected ? ['Affected'] : []), ...PLACE_HEAD];
  return findings.length > 1 && table({ title: 'Findings', head, rows, most: 200, noun: 'finding' });
}

/** Findings that repeat one which is explained keep only those caveats that it does not have. */
function caveatsOfRepeats(context: RenderContext, [example, ...repeats]: [Finding, ...Finding[]]): Blocks {
  const doubts = repeats.flatMap(({ caveats, object }) =>
    caveats.filter((caveat) => !example.caveats.includes(caveat)).map((caveat) => ({ caveat, object })),
  );
  return list(context, [...groupBy(doubts, ({ caveat }) => caveat)], 10, 'caveat', ([caveat, about]) =>
    note(`Note for ${listed(about.map(({ object }) => describeObject(object)))}`, caveat, true),
  );
}

/** The requests with their places in the log, and every finding but the first. */
function proof(context: RenderContext, report: Report, one: NumberedIncident): Blocks {
  const { findings } = one;
  const kinds = groupsOf(findings, ({ rule, outcome, confidence }) => `${rule} ${outcome} ${confidence}`);
  return [
    incidentTimeline(context, report, one, 'all'),
    list(context, kinds, 6, 'example', (alike) => [
      alike[0] !== findings[0] && explanation(context, alike[0]),
      fieldBlocks(context, alike[0]),
      caveatsOfRepeats(context, alike),
    ]),
    findingsTable(context, findings),
    paragraph(['Its ID, for', { code: '--incident' }, 'and in the other reports, is', { code: one.incident.id }]),
  ];
}

export function mainIncidentSection(context: RenderContext, report: Report, main: NumberedIncident): Blocks {
  return section(report.incidents.length > 1 ? 'What happened in incident 1' : 'What happened', [
    account(context, main),
    fold('Proof: the requests, and where they are in the log', [
      { kind: 'sequence-diagram', findings: main.findings },
      proof(context, report, main),
    ]),
  ]);
}

function otherIncident(context: RenderContext, report: Report, one: NumberedIncident): Blocks {
  const { number, incident, findings } = one;
  const [{ object, severity }] = findings;
  const levels = [...groupBy(findings, ({ confidence }) => confidence)];
  const confidences = levels.map(([level, { length }]) => (levels.length > 1 ? `${digits(length)} ${level}` : level));
  const cluster = report.coverage.clusters.length > 1 && object.cluster ? [object.cluster] : [];
  const tags = [severity, ...confidences, ...marksOf(findings[0]), ...cluster].join(', ');
  return [
    paragraph([{ strong: `Incident ${number}.` }, `${incident.title} (${tags}).`]),
    fold(`Details and proof of incident ${number}`, [account(context, one), proof(context, report, one)]),
  ];
}

export function otherIncidentsSection(context: RenderContext, report: Report, others: NumberedIncident[]): Blocks {
  return section('Other incidents', [
    list(context, others, 50, 'incident', (one) => otherIncident(context, report, one)),
    otherActions(context, others),
  ]);
}
