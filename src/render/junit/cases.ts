import { groupBy } from '../../audit/collections.js';
import { describeObject } from '../../audit/kinds.js';
import type { Finding, IgnoredFinding, Impact, Report } from '../../report/types.js';
import { count } from '../../text/counts.js';
import { type Blocks, paragraph } from '../blocks.js';
import { plainLines, VALUES_IN_A_LINE } from '../plain-lines.js';
import type { RenderContext } from '../render-context.js';
import { type Answer, answerBlocks, goneAnswers, pastedAnswers, provokedAnswers } from '../sections/asked.js';
import { findingNotes, proofBlocks } from '../sections/finding-notes.js';
import { impactBlocks } from '../sections/incident-size.js';
import { blindSpotsOf, coverageBullet, gapsSection, undecidedNotes } from '../sections/log-limits.js';
import { marksOf } from '../wording/finding-phrases.js';
import { isKnown } from '../wording/numbered-incidents.js';
import { shorten } from '../wording/safe-line.js';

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

function caseOf(result: TestCase['result'], group: string, name: string, details: string[] = []): TestCase {
  return { group, name, result, message: details[0] ?? '', details };
}

export function findingCase(finding: Finding, impact: Impact | undefined, context: RenderContext): TestCase {
  const { rule, severity, confidence, object, timeline } = finding;
  const message = `${finding.title} (${[severity, confidence, ...marksOf(finding)].join(', ')})`;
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
      `${context.clock.date(timeline[0]?.time ?? finding.firstSeen)}, ${context.clock.zone}`,
      ...plainLines(context, proofBlocks(finding)),
      '',
      ...plainLines(context, findingNotes(context, finding, VALUES_IN_A_LINE)),
      ...plainLines(context, impact && impactBlocks(context, impact, 'brief')),
    ],
  };
}

/** One case for each rule, in place of its findings that there is no room for. */
export function overflowCases(findings: readonly Finding[]): TestCase[] {
  return [...groupBy(findings, ({ rule }) => rule)].map(([rule, cut]) =>
    caseOf(cut.some(fails) ? 'failure' : 'skipped', rule, `${rule}: more findings`, [
      `Cut for length: ${count(cut.length, 'more finding')}. See the JSON report.`,
    ]),
  );
}

/** A rule passes only if it did not fire at all, on a log that could have shown it. */
function quietRuleCases({ rules, findings, ignoredFindings = [], undecided }: Report): TestCase[] {
  const fired = new Set([...findings, ...ignoredFindings].map(({ rule }) => rule));
  const details = undecided ? ['The log is too partial to pass.'] : [];
  return rules
    .filter(({ id }) => !fired.has(id))
    .map(({ id }) => caseOf(undecided ? 'skipped' : 'passed', id, `${id}: no findings reported`, details));
}

/** A case for each race that was provoked, and one for the command. */
export function provokedCases(report: Report, context: RenderContext): TestCase[] {
  const { command, races, summary } = report;
  if (!command) return [];
  const answers = provokedAnswers(report);
  const proved = command.requests > 0 && (!races || answers.length > 0);
  return [
    ...answers.map((answer) =>
      caseOf(
        answer.good ? 'passed' : 'failure',
        'provoked',
        `provoked: ${shorten(answer.subject, LONGEST_OBJECT)}`,
        plainLines(context, answerBlocks(context, answer)),
      ),
    ),
    caseOf(
      command.exitCode !== 0 ? 'failure' : proved ? 'passed' : races ? 'error' : 'skipped',
      'command',
      'command: runs through the proxy',
      [summary.verdict],
    ),
  ];
}

/** Every case that is not that of a reported finding. */
export function otherCases(report: Report, context: RenderContext): TestCase[] {
  const { undecided, ignoredFindings = [], warnings = [] } = report;
  const named = (result: TestCase['result'], group: string, name: string, blocks?: Blocks) =>
    caseOf(result, group, `${group}: ${shorten(name, LONGEST_OBJECT)}`, plainLines(context, blocks));
  const answerCase = (group: string, answer: Answer) =>
    named(answer.good ? 'passed' : 'skipped', group, answer.subject, answerBlocks(context, answer));
  const gaps = gapsSection(context);
  const doubts = [
    ...(gaps ? [named('skipped', 'coverage', 'partial log', [paragraph(report.summary.verdict), gaps])] : []),
    ...blindSpotsOf(report.coverage).map((spot) => named('skipped', 'coverage', spot.id, coverageBullet(spot))),
  ];
  return [
    // JUnit's error is a test that could not reach a result.
    ...(undecided ? [named('error', 'coverage', 'undecided', undecidedNotes(undecided))] : []),
    ...ignoredFindings.map((one) =>
      caseOf('skipped', one.rule, nameOf(one), [`${one.title} (ignored: ${one.reason})`]),
    ),
    ...goneAnswers(report).map((answer) => answerCase('baseline', answer)),
    ...pastedAnswers(report).map((answer) => answerCase('error', answer)),
    ...quietRuleCases(report),
    ...(doubts.length > 0 ? doubts : [named('passed', 'coverage', 'no known blind spots')]),
    ...warnings.map(({ kind, text }) => named('skipped', 'warning', kind, paragraph(text))),
  ];
}
