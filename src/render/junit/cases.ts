import { groupBy } from '../../audit/collections.js';
import { describeObject } from '../../audit/kinds.js';
import type { Finding, IgnoredFinding, Impact, Report } from '../../report/types.js';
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
import type { Clock } from '../wording/clock.js';
import { gapsByRemedy } from '../wording/coverage.js';
import { describeOmitted, marksOf } from '../wording/findings.js';
import { isKnown } from '../wording/incidents.js';
import { shorten } from '../wording/lines.js';
import { type Answers, goneAnswers, pastedAnswers } from '../wording/questions.js';

export interface TestCase {
  /** The rule, or the part of the report, such as "coverage". */
  group: string;
  /** The same from run to run. */
  name: string;
  /** JUnit has no warning. "Skipped" is the one result that is neither red nor a claim that all is well. */
  result: 'passed' | 'failure' | 'error' | 'skipped';
  message: string;
  details: string[];
}

const LONGEST_OBJECT = 160;

const fails = (finding: Finding) => finding.severity === 'error' && !isKnown(finding);

/** The title would not do: it changes with the outcome. The ID tells clusters and repeats apart. */
function nameOf({ rule, object, id }: Finding | IgnoredFinding): string {
  return `${rule}: ${shorten(describeObject(object), LONGEST_OBJECT)} [${id}]`;
}

function skipped(group: string, name: string, details: string[]): TestCase {
  return { group, name, result: 'skipped', message: details[0] ?? '', details };
}

export function findingCase(finding: Finding, impact: Impact | undefined, clock: Clock): TestCase {
  const { rule, severity, confidence, object, timeline } = finding;
  const message = `${finding.title} (${[severity, confidence, ...marksOf(finding)].join(', ')})`;
  const omitted = describeOmitted(finding);
  return {
    group: rule,
    name: nameOf(finding),
    result: fails(finding) ? 'failure' : 'skipped',
    message,
    details: [
      // GitLab shows a failure's text, and not its message.
      message,
      ...(object.cluster ? [`Cluster: ${object.cluster}`] : []),
      finding.explanation,
      '',
      `${clock.date(timeline[0]?.time ?? finding.firstSeen)}, ${clock.zone}`,
      ...timeline.flatMap((step) => stepLines(step, clock)),
      ...(omitted ? [`and ${omitted}`] : []),
      '',
      ...noteLines(finding, clock),
      ...impactLines(impact, clock),
    ],
  };
}

/** One case for each rule, in place of its findings that there is no room for. */
export function overflowCases(findings: readonly Finding[]): TestCase[] {
  return [...groupBy(findings, ({ rule }) => rule)].map(([rule, cut]) => ({
    ...skipped(rule, `${rule}: more findings`, [
      `Cut for length: ${count(cut.length, 'more finding')}. See the JSON report.`,
    ]),
    result: cut.some(fails) ? 'failure' : 'skipped',
  }));
}

export function ignoredCases({ ignoredFindings = [] }: Report): TestCase[] {
  return ignoredFindings.map((finding) =>
    skipped(finding.rule, nameOf(finding), [`${finding.title} (ignored: ${finding.reason})`]),
  );
}

/** JUnit's error is a test that could not reach a result. */
export function undecidedCases({ undecided }: Report): TestCase[] {
  if (!undecided) return [];
  return [{ ...skipped('coverage', 'coverage: undecided', undecidedLines(undecided)), result: 'error' }];
}

/** A rule passes only if it did not fire at all, on a log that could have shown it. */
export function quietRuleCases({ rules, findings, ignoredFindings = [], undecided }: Report): TestCase[] {
  const fired = new Set([...findings, ...ignoredFindings].map(({ rule }) => rule));
  return rules
    .filter(({ id }) => !fired.has(id))
    .map(({ id }) => ({
      ...skipped(id, `${id}: no findings reported`, undecided ? ['The log is too partial to pass.'] : []),
      ...(!undecided && { result: 'passed' }),
    }));
}

/** Only a fault that is shown to be handled passes. */
export function answerCases(report: Report, clock: Clock): TestCase[] {
  const casesOf = (group: string, { answers }: Answers) =>
    answers.map(
      (answer): TestCase => ({
        ...skipped(group, `${group}: ${shorten(answer.subject, LONGEST_OBJECT)}`, answerLines(answer, clock)),
        ...(answer.good && { result: 'passed' }),
      }),
    );
  return [...casesOf('baseline', goneAnswers(report)), ...casesOf('error', pastedAnswers(report))];
}

export function coverageCases({ coverage, summary, warnings = [] }: Report, clock: Clock): TestCase[] {
  const group = 'coverage';
  const gaps = gapsByRemedy(coverage).flatMap((same) => gapLines(same.gaps, same.remedy, clock));
  const cases = [
    ...(gaps.length > 0 ? [skipped(group, 'coverage: partial log', [summary.verdict, ...gaps])] : []),
    ...coverage.notes
      .filter(({ blind }) => blind)
      .map((note) => skipped(group, `coverage: ${note.id}`, coverageNoteLines(note))),
  ];
  return [
    ...(cases.length > 0
      ? cases
      : [{ group, name: 'coverage: no known blind spots', result: 'passed' as const, message: '', details: [] }]),
    ...warnings.map(({ kind, text }) => skipped('warning', `warning: ${kind}`, [text])),
  ];
}
