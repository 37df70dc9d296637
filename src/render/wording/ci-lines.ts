/** The parts of a report in lines of plain text, which is all that JUnit and annotations can hold. */

import type { Advice, CoverageGap, CoverageNote, Finding, Impact, Step, Undecided } from '../../report/types.js';
import { count } from '../../text/counts.js';
import type { Clock } from './clock.js';
import { describeGap, policyLines } from './coverage.js';
import { describeChanges, describeField } from './fields.js';
import { adviceLine, describeAffected } from './findings.js';
import { describePeak, describePeriod, describeSenders, describeSize, describeUnnamedCreates } from './impact.js';
import type { Answer } from './questions.js';
import { answerOf, describeClient, placeOf, requestOf } from './requests.js';

const MOST_VALUES = 8;

export function stepLines(step: Step, clock: Clock): string[] {
  return [
    `${clock.time(step.time)} ${describeClient(step.client)}: ${requestOf(step)}, ${answerOf(step)}: ${step.note}`,
    ...describeChanges(step).map((change) => `  ${change}`),
    `  ${placeOf(step.source)}, audit ID ${step.auditID}`,
  ];
}

/** What follows the proof. */
export function noteLines(finding: Finding, clock: Clock): string[] {
  const { fields = [], caveats, settle, now, fix } = finding;
  const affected = describeAffected(finding);
  return [
    ...fields.map((field) => `Field ${describeField(field, clock, MOST_VALUES)}`),
    ...(affected ? [`Affected: ${affected}`] : []),
    ...caveats.map((caveat) => `Note: ${caveat}`),
    ...(settle ? [`To settle it: ${adviceLine(settle)}`] : []),
    `Now: ${now}`,
    `Fix: ${fix}`,
  ];
}

export function impactLines(impact: Impact | undefined, clock: Clock): string[] {
  if (!impact) return [];
  const { rate, unnamedCreates } = impact;
  return [
    `Impact: ${describeSize(impact)} ${describePeriod(impact, clock)}`,
    `Trigger: ${describeSenders(impact)}`,
    ...(rate ? [`Peak: ${describePeak(impact, rate)}, at ${clock.moment(rate.peak)}.`] : []),
    ...(unnamedCreates.length > 0 ? [describeUnnamedCreates(impact)] : []),
  ];
}

export function answerLines({ status, subject, explanation, proof }: Answer, clock: Clock): string[] {
  return [`${subject}: ${status}. ${explanation}`, ...proof.flatMap((step) => stepLines(step, clock))];
}

export function gapLines(gaps: readonly CoverageGap[], remedy: Advice, clock: Clock): string[] {
  return [
    ...gaps.slice(0, 5).map((gap) => describeGap(gap, clock)),
    ...(gaps.length > 5 ? [`and ${count(gaps.length - 5, 'more gap')}`] : []),
    `Remedy: ${adviceLine(remedy)}`,
  ];
}

export function coverageNoteLines({ text, policy }: CoverageNote): string[] {
  return [text, ...policyLines(policy)];
}

export function undecidedLines({ reason, remedy }: Undecided): string[] {
  return [`Undecided: ${reason}`, `Remedy: ${adviceLine(remedy)}`];
}
