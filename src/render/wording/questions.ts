import type { Fault, GoneFault, PastedError, Report, Step } from '../../report/types.js';
import { count, digits, listed } from '../../text/counts.js';
import type { Table } from './tables.js';

/** What the log says to a question that was put to it. */
export interface Answer {
  status: string;
  /** Whether it is good news that the log proves. */
  good: boolean;
  subject: string;
  explanation: string;
  proof: Step[];
  /** Finding IDs. */
  findings: string[];
}

export interface Answers {
  title: string;
  answers: Answer[];
}

const GONE_STATUSES: Record<GoneFault['status'], string> = {
  handled: 'handled',
  'not-met': 'not met, so nothing is proved',
};

const PASTED_STATUSES: Record<PastedError['status'], string> = {
  finding: 'found',
  'no-finding': 'in the log, but no finding',
  'not-in-log': 'not found in this log',
};

export function pastedAnswers({ pastedErrors = [] }: Report): Answers {
  return {
    title: pastedErrors.length > 1 ? 'The errors asked about' : 'The error asked about',
    answers: pastedErrors.map(({ status, unrecognised, subject, explanation, timeline, findings }) => {
      return {
        status: unrecognised ? 'nothing matched' : PASTED_STATUSES[status],
        good: false,
        subject,
        explanation,
        proof: timeline,
        findings,
      };
    }),
  };
}

export function goneAnswers({ baseline }: Report): Answers {
  return {
    title: 'Gone since the baseline',
    answers: (baseline?.gone ?? []).map(({ status, rule, title, explanation, timeline }) => ({
      status: GONE_STATUSES[status],
      good: status === 'handled',
      subject: `${title} (${rule})`,
      explanation,
      proof: timeline,
      findings: [],
    })),
  };
}

/** Those that there is any answer to. */
export function answersOf(report: Report): Answers[] {
  return [pastedAnswers(report), goneAnswers(report)].filter(({ answers }) => answers.length > 0);
}

/** "2 of 5 runs" */
export function describeFrequency(fault: Fault, { runs = [] }: Report): string {
  return `${digits(fault.runs.length)} of ${count(runs.length, 'run')}`;
}

export function faultsTable(report: Report, nameOf: (run: string) => string = String): Table {
  return {
    title: 'Faults, and the runs that have them',
    head: ['Fault', 'Rule', 'Severity', 'Seen in', 'Runs'],
    rows: (report.faults ?? []).map((fault) => [
      fault.title,
      fault.rule,
      fault.severity,
      describeFrequency(fault, report),
      listed(fault.runs.map(nameOf), 20),
    ]),
  };
}

export function runsTable({ runs = [] }: Report, nameOf: (run: string) => string = String): Table {
  return {
    title: 'Runs',
    head: ['Run', 'Errors', 'Warnings', 'Verdict'],
    rows: runs.map(({ name, errors, warnings, verdict }) => [nameOf(name), errors, warnings, verdict]),
  };
}

/** The faults in lines of text. */
export function faultLines(report: Report): string[] {
  return (report.faults ?? []).map(
    (fault) => `${fault.title} (${fault.rule}), in ${describeFrequency(fault, report)}: ${listed(fault.runs, 20)}`,
  );
}
