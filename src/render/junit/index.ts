import { groupsOf } from '../../audit/collections.js';
import { compareText } from '../../audit/event.js';
import type { Report } from '../../report/types.js';
import { plainLines } from '../plain-lines.js';
import { contextOf, type RenderContext } from '../render-context.js';
import { faultsSection } from '../sections/asked.js';
import { newFirst } from '../wording/numbered-incidents.js';
import { shorten } from '../wording/safe-line.js';
import { findingCase, otherCases, overflowCases, provokedCases, type TestCase } from './cases.js';
import { element, xmlText } from './xml.js';

/** GitLab reads no file of 30 MB or more. */
const MOST_BYTES = 20_000_000;
const LONGEST_LINE = 2000;

interface Written {
  result: TestCase['result'];
  xml: string;
}

function write({ group, name, result, message, details }: TestCase): Written {
  const text = details.map((line) => xmlText(shorten(line, LONGEST_LINE))).join('\n');
  const attributes = { message: shorten(message, LONGEST_LINE) };
  const content = {
    passed: text && element('system-out', {}, text),
    failure: element('failure', { ...attributes, type: group }, text),
    error: element('error', { ...attributes, type: group }, text),
    skipped: element('skipped', attributes) + element('system-out', {}, text),
  }[result];
  return { result, xml: element('testcase', { classname: `kubemortem.${group}`, name, time: 0 }, content) };
}

/** Failures come first and known findings last, which is also the order in which they are kept. */
function writeFindings({ findings, incidents }: Report, context: RenderContext): Written[] {
  const impacts = new Map(incidents.map(({ id, impact }) => [id, impact]));
  const ranked = findings.toSorted((a, b) => newFirst(a, b) || compareText(a.severity, b.severity));
  const written: Written[] = [];
  let bytes = 0;
  for (const finding of ranked) {
    const one = write(findingCase(finding, impacts.get(finding.incident), context));
    bytes += Buffer.byteLength(one.xml);
    if (bytes > MOST_BYTES) break;
    written.push(one);
  }
  return [...written, ...overflowCases(ranked.slice(written.length)).map(write)];
}

/** A CI system keeps one result for a name. */
function withDistinctNames(cases: TestCase[]): TestCase[] {
  return groupsOf(cases, ({ name }) => name).flatMap((same) =>
    same.map((one, at) => (at === 0 ? one : { ...one, name: `${one.name} (${at + 1})` })),
  );
}

export function renderJunit(report: Report): string {
  const context = contextOf(report, report.summary);
  const cases = [
    ...provokedCases(report, context).map(write),
    ...writeFindings(report, context),
    ...withDistinctNames(otherCases(report, context)).map(write),
  ];
  const overview = [report.summary.verdict, ...plainLines(context, faultsSection(context, report))]
    .map(xmlText)
    .join('\n');
  const countOf = (wanted: TestCase['result']) => cases.filter(({ result }) => result === wanted).length;
  const totals = {
    name: 'kubemortem',
    tests: cases.length,
    failures: countOf('failure'),
    errors: countOf('error'),
    time: 0,
  };
  const lines = [...cases.map(({ xml }) => xml), element('system-out', {}, overview)];
  const suite = element('testsuite', { ...totals, skipped: countOf('skipped') }, `\n    ${lines.join('\n    ')}\n  `);
  return `<?xml version="1.0" encoding="UTF-8"?>\n${element('testsuites', totals, `\n  ${suite}\n`)}\n`;
}
