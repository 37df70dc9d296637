/** Answers to what was asked beyond the log: about provoked races, pasted errors, a baseline, or several runs. */
import { describeObject } from '../../audit/kinds.js';
import type { Fault, GoneFault, PastedError, Report, Step } from '../../report/types.js';
import { count, digits, listed } from '../../text/counts.js';
import { type AnswerBlock, type Blocks, note, section, steps, table, titled } from '../blocks.js';
import { list, type RenderContext } from '../render-context.js';
import { isInEveryRun } from '../wording/numbered-incidents.js';

export type Answer = Omit<AnswerBlock, 'kind'> & { timeline: Step[] };

const GONE_STATUSES: Record<GoneFault['status'], string> = {
  handled: 'proved fixed',
  'not-met': 'not seen in this run',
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

export function provokedAnswers({ provoked = [] }: Report): Answer[] {
  return provoked
    .map(({ race, object, status, ...rest }) => ({
      ...rest,
      status: status.replace('-', ' '),
      good: status === 'handled',
      bad: status === 'not-handled',
      subject: `${race} on ${describeObject(object)}`,
      findings: [],
    }))
    .sort((a, b) => Number(a.good) - Number(b.good));
}

export function answerBlocks(context: RenderContext, { timeline, ...answer }: Answer): Blocks {
  const incidents = listed([...new Set(answer.findings.flatMap((id) => context.nameIncident(id) ?? []))]);
  const explanation = answer.explanation + (incidents && ` See incident ${incidents}.`);
  return [{ ...answer, kind: 'answer', explanation }, steps(timeline)];
}

function answersSection(context: RenderContext, title: string, answers: Answer[], most = 25) {
  const blocks = list(context, answers, most, 'answer', (answer) => answerBlocks(context, answer));
  return section(title, blocks);
}

export function pastedSection(context: RenderContext, report: Report) {
  const answers = pastedAnswers(report);
  return answersSection(context, answers.length > 1 ? 'The errors asked about' : 'The error asked about', answers);
}

export function provokedSection(context: RenderContext, report: Report) {
  const { notReplayed = [], races = [], provoked = [] } = report;
  const unused = races.filter((race) => !provoked.some((one) => one.race === race));
  const skipped = notReplayed.map(({ rule, object }) => `${rule} on ${describeObject(object)}`);
  return section('Races provoked on purpose', [
    list(context, provokedAnswers(report), 25, 'race', (answer) => answerBlocks(context, answer)),
    unused.length > 0 &&
      note('Not provoked', `${listed(unused, Infinity)}. No write fitted, or its object had been hit already.`, true),
    skipped.length > 0 && note('Cannot replay', `${listed(skipped, context.limit(10))}.`, true),
  ]);
}

export function goneSection(context: RenderContext, report: Report, most?: number) {
  return answersSection(context, 'Gone since the baseline', goneAnswers(report), most);
}

/** "2 of 5 runs" */
const frequencyOf = (fault: Fault, { runs = [] }: Report) =>
  `${digits(fault.runs.length)} of ${count(runs.length, 'run')}`;

/** The runs that have a fault or, where those are the most, the runs that do not. */
function runsWith(fault: Fault, { nameFile, limit }: RenderContext, { runs = [] }: Report): string {
  const having = new Set(fault.runs);
  const others = runs.map(({ name }) => name).filter((name) => !having.has(name));
  const named = (names: string[]) => listed(names.map(nameFile), limit(20));
  return having.size > 2 * others.length ? `all but ${named(others)}` : named(fault.runs);
}

/** Those that differ between runs come first: they can explain why one run failed and another did not. */
function faultGroups(report: Report): { title: string; differ: boolean; faults: Fault[] }[] {
  return [true, false].map((differ) => ({
    title: differ ? 'Faults that only some runs have' : 'Faults that every run has',
    differ,
    faults: (report.faults ?? []).filter((fault) => isInEveryRun(fault, report) !== differ),
  }));
}

/** The faults for a format whose lines are too short for `faultsTable`. */
export function faultsSection(context: RenderContext, report: Report): Blocks {
  return faultGroups(report).map(({ title, differ, faults }) => {
    const notes = list(context, faults, 100, 'fault', (fault) => {
      const where = differ ? `, in ${runsWith(fault, context, report)}` : '';
      return note(frequencyOf(fault, report), `${fault.title} (${fault.rule})${where}`);
    });
    return section(title, notes);
  });
}

export function faultsTable(context: RenderContext, report: Report, most = 100): Blocks {
  const ruleTitles = new Map(report.rules.map(({ id, title }) => [id, title]));
  return faultGroups(report).map(({ title, differ, faults }) =>
    titled(
      table({
        title,
        head: ['Fault', ...(differ ? ['Seen in'] : []), 'What went wrong', 'Severity'],
        rows: faults.map((fault) => [
          fault.title,
          ...(differ ? [`${frequencyOf(fault, report)}: ${runsWith(fault, context, report)}`] : []),
          [ruleTitles.get(fault.rule) ?? '', { code: fault.rule }],
          fault.severity,
        ]),
        findings: faults.map(({ findings }) => findings[0]),
        noun: 'fault',
        most,
      }),
    ),
  );
}

export function runsTable({ nameFile }: RenderContext, { runs = [] }: Report) {
  return table({
    title: 'Runs',
    head: ['Run', 'Errors', 'Warnings', 'Verdict'],
    rows: runs.map(({ name, errors, warnings, verdict }) => [nameFile(name), errors, warnings, verdict]),
    most: 100,
  });
}
