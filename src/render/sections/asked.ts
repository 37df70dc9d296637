/** Answers to what was asked beyond the log: about pasted errors, a baseline, or several runs. */
import type { Fault, GoneFault, PastedError, Report, Step } from '../../report/types.js';
import { count, digits, listed } from '../../text/counts.js';
import { type AnswerBlock, type Blocks, note, section, steps, table } from '../blocks.js';
import { list, type RenderContext } from '../render-context.js';

export type Answer = Omit<AnswerBlock, 'kind'> & { timeline: Step[] };

const FAULTS_TITLE = 'Faults, and the runs that have them';

const GONE_STATUSES: Record<GoneFault['status'], string> = {
  handled: 'handled',
  'not-met': 'not met, so nothing is proved',
};

const PASTED_STATUSES: Record<PastedError['status'], string> = {
  finding: 'found',
  'no-finding': 'in the log, but no finding',
  'not-in-log': 'not found in this log',
};

export function pastedAnswers({ pastedErrors = [] }: Report): Answer[] {
  return pastedErrors.map((error) => ({
    ...error,
    status: error.unrecognised ? 'nothing matched' : PASTED_STATUSES[error.status],
    good: false,
  }));
}

export function goneAnswers({ baseline }: Report): Answer[] {
  return (baseline?.gone ?? []).map((fault) => ({
    ...fault,
    status: GONE_STATUSES[fault.status],
    good: fault.status === 'handled',
    subject: `${fault.title} (${fault.rule})`,
    findings: [],
  }));
}

export function answerBlocks(context: RenderContext, { timeline, ...answer }: Answer): Blocks {
  const incidents = listed([...new Set(answer.findings.flatMap((id) => context.nameIncident(id) ?? []))]);
  const explanation = answer.explanation + (incidents && ` See incident ${incidents}.`);
  return [{ ...answer, kind: 'answer', explanation }, steps(timeline)];
}

function answersSection(context: RenderContext, title: string, answers: Answer[]) {
  const blocks = list(context, answers, 25, 'answer', (answer) => answerBlocks(context, answer));
  return section(title, blocks);
}

export function pastedSection(context: RenderContext, report: Report) {
  const answers = pastedAnswers(report);
  return answersSection(context, answers.length > 1 ? 'The errors asked about' : 'The error asked about', answers);
}

export function goneSection(context: RenderContext, report: Report) {
  return answersSection(context, 'Gone since the baseline', goneAnswers(report));
}

/** "2 of 5 runs" */
const frequencyOf = (fault: Fault, { runs = [] }: Report) =>
  `${digits(fault.runs.length)} of ${count(runs.length, 'run')}`;

const runsWith = ({ runs }: Fault, { nameFile, limit }: RenderContext) => listed(runs.map(nameFile), limit(20));

/** The faults for a format whose lines are too short for `faultsTable`. */
export function faultsSection(context: RenderContext, report: Report): Blocks {
  const notes = list(context, report.faults ?? [], 100, 'fault', (fault) =>
    note(frequencyOf(fault, report), `${fault.title} (${fault.rule}), in ${runsWith(fault, context)}`),
  );
  return section(FAULTS_TITLE, notes);
}

export function faultsTable(context: RenderContext, report: Report) {
  return table({
    title: FAULTS_TITLE,
    head: ['Fault', 'Rule', 'Severity', 'Seen in', 'Runs'],
    rows: (report.faults ?? []).map((fault) => [
      fault.title,
      fault.rule,
      fault.severity,
      frequencyOf(fault, report),
      runsWith(fault, context),
    ]),
    most: 100,
  });
}

export function runsTable({ nameFile }: RenderContext, { runs = [] }: Report) {
  return table({
    title: 'Runs',
    head: ['Run', 'Errors', 'Warnings', 'Verdict'],
    rows: runs.map(({ name, errors, warnings, verdict }) => [nameFile(name), errors, warnings, verdict]),
    most: 100,
  });
}
