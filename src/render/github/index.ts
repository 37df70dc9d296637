import type { Report, Severity } from '../../report/types.js';
import { count } from '../../text/counts.js';
import { type Blocks, flatten, paragraph, section, steps } from '../blocks.js';
import { plainLines, VALUES_IN_A_LINE } from '../plain-lines.js';
import { contextOf, type RenderContext } from '../render-context.js';
import { faultsSection, goneSection, pastedSection, provokedSection } from '../sections/asked.js';
import { findingNotes } from '../sections/finding-notes.js';
import { impactBlocks } from '../sections/incident-size.js';
import { blindSpotsOf, coverageBullet, gapsSection, undecidedNotes, warningsSection } from '../sections/log-limits.js';
import { decisiveStep, marksOf } from '../wording/finding-phrases.js';
import { isKnown, isWhole, type NumberedIncident, narrowed, numberedIncidents } from '../wording/numbered-incidents.js';
import { type Annotation, workflowCommand } from './command.js';

/** GitHub shows ten annotations of each level for a step, and drops the rest without a word. */
const MOST_OF_A_LEVEL = 10;

function incidentAnnotation(one: NumberedIncident, context: RenderContext): Annotation {
  const [lead, ...others] = one.findings;
  const proof = lead.timeline.filter((step) => step === decisiveStep(lead) || step.role === 'next-step');
  return {
    level: lead.severity,
    title: isWhole(one) ? one.incident.title : lead.title,
    lines: plainLines(context, [
      paragraph(
        `${lead.title} (${[lead.rule, lead.confidence, ...marksOf(lead), `incident ${one.incident.id}`].join(', ')}).`,
      ),
      paragraph(lead.explanation),
      steps(proof),
      findingNotes(context, lead, VALUES_IN_A_LINE),
      one.incident.impact && impactBlocks(context, one.incident.impact, 'brief'),
      others.length > 0 && paragraph(`This incident has ${count(others.length, 'more finding')}.`),
    ]),
  };
}

function incidentAnnotations(
  incidents: NumberedIncident[],
  level: Severity,
  room: number,
  context: RenderContext,
): Annotation[] {
  const all = incidents.filter(({ findings: [lead] }) => lead.severity === level);
  const shown = all.length > room ? all.slice(0, room - 1) : all;
  const annotations = shown.map((one) => incidentAnnotation(one, context));
  const cut = all.slice(shown.length);
  if (cut.length === 0) return annotations;
  const lines = [
    `GitHub shows only ${MOST_OF_A_LEVEL} ${level}s for a step. The report has them all; the next are:`,
    ...cut.slice(0, MOST_OF_A_LEVEL).map(({ incident }) => incident.title),
  ];
  return [...annotations, { level, title: count(cut.length, 'more incident'), lines }];
}

export function renderGithub(report: Report): string {
  const { summary, coverage, undecided } = report;
  const context = contextOf(report, summary);
  const annotate = (level: Annotation['level'], ...sections: Blocks[]): Annotation[] =>
    flatten(sections).flatMap((block) =>
      block.kind === 'section' ? [{ level, title: block.title, lines: plainLines(context, block) }] : [],
    );
  const incidents = narrowed(numberedIncidents(report), (finding) => !isKnown(finding));
  const blindSpots = section('The audit log has blind spots', blindSpotsOf(coverage).map(coverageBullet));
  const doubts = annotate('warning', gapsSection(context), blindSpots, warningsSection(report));
  const verdict = section(report.tool.name, [paragraph(summary.verdict), faultsSection(context, report)]);
  const missed = report.provoked?.some(({ status }) => status === 'not-handled') ?? false;
  const annotations = [
    ...annotate(missed ? 'error' : 'notice', provokedSection(context, report)),
    ...annotate('notice', verdict, pastedSection(context, report), goneSection(context, report)),
    ...annotate('error', undecided && section('The audit log is too partial to pass', undecidedNotes(undecided))),
    ...incidentAnnotations(incidents, 'error', MOST_OF_A_LEVEL - Number(missed), context),
    ...doubts,
    ...incidentAnnotations(incidents, 'warning', MOST_OF_A_LEVEL - doubts.length, context),
  ];
  return `${annotations.map(workflowCommand).join('\n')}\n`;
}
