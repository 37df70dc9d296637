import type { Report, Severity } from '../../report/types.js';
import { count } from '../../text/counts.js';
import {
  answerLines,
  coverageNoteLines,
  gapLines,
  impactLines,
  noteLines,
  stepLines,
  undecidedLines,
} from '../wording/ci-lines.js';
import { Clock } from '../wording/clock.js';
import { GAPS_TITLE, gapsByRemedy } from '../wording/coverage.js';
import { decisiveStep, marksOf } from '../wording/findings.js';
import { isKnown, isWhole, type NumberedIncident, narrowed, numberedIncidents } from '../wording/incidents.js';
import { answersOf, faultLines } from '../wording/questions.js';
import { type Annotation, workflowCommand } from './command.js';

/** GitHub shows ten annotations of each level for a step, and drops the rest without a word. */
const MOST_OF_A_LEVEL = 10;

function incidentAnnotation(one: NumberedIncident, clock: Clock): Annotation {
  const [lead, ...others] = one.findings;
  const proof = lead.timeline.filter((step) => step === decisiveStep(lead) || step.role === 'next-step');
  return {
    level: lead.severity,
    title: isWhole(one) ? one.incident.title : lead.title,
    lines: [
      `${lead.title} (${[lead.rule, lead.confidence, ...marksOf(lead)].join(', ')}).`,
      lead.explanation,
      ...proof.flatMap((step) => stepLines(step, clock)),
      ...noteLines(lead, clock),
      ...impactLines(one.incident.impact, clock),
      ...(others.length > 0 ? [`This incident has ${count(others.length, 'more finding')}.`] : []),
    ],
  };
}

function incidentAnnotations(incidents: NumberedIncident[], level: Severity, room: number, clock: Clock): Annotation[] {
  const all = incidents.filter(({ findings: [lead] }) => lead.severity === level);
  const shown = all.length > room ? all.slice(0, room - 1) : all;
  const annotations = shown.map((one) => incidentAnnotation(one, clock));
  const cut = all.slice(shown.length);
  if (cut.length === 0) return annotations;
  const lines = [
    `GitHub shows only ${MOST_OF_A_LEVEL} ${level}s for a step. The report has them all; the next are:`,
    ...cut.slice(0, MOST_OF_A_LEVEL).map(({ incident }) => incident.title),
  ];
  return [...annotations, { level, title: count(cut.length, 'more incident'), lines }];
}

/** Nothing, where there are no lines. */
const annotation = (level: Annotation['level'], title: string, lines: string[]): Annotation[] =>
  lines.length > 0 ? [{ level, title, lines }] : [];

export function renderGithub(report: Report): string {
  const { settings, summary, coverage, undecided, warnings = [] } = report;
  const clock = new Clock(settings.timezone, summary);
  const incidents = narrowed(numberedIncidents(report), (finding) => !isKnown(finding));
  const doubts = [
    ...annotation(
      'warning',
      GAPS_TITLE,
      gapsByRemedy(coverage).flatMap(({ gaps, remedy }) => gapLines(gaps, remedy, clock)),
    ),
    ...annotation(
      'warning',
      'The audit log has blind spots',
      coverage.notes.filter(({ blind }) => blind).flatMap(coverageNoteLines),
    ),
    ...annotation(
      'warning',
      'Check the options',
      warnings.map(({ text }) => text),
    ),
  ];
  const annotations = [
    ...annotation('notice', report.tool.name, [summary.verdict, ...faultLines(report)]),
    ...answersOf(report).flatMap(({ title, answers }) =>
      annotation(
        'notice',
        title,
        answers.flatMap((answer) => answerLines(answer, clock)),
      ),
    ),
    ...annotation('error', 'The audit log is too partial to pass', undecided ? undecidedLines(undecided) : []),
    ...incidentAnnotations(incidents, 'error', MOST_OF_A_LEVEL, clock),
    ...doubts,
    ...incidentAnnotations(incidents, 'warning', MOST_OF_A_LEVEL - doubts.length, clock),
  ];
  return `${annotations.map(workflowCommand).join('\n')}\n`;
}
