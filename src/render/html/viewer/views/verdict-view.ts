import type { Report } from '../../../../report/types.js';
import { count, digits, listed } from '../../../../text/counts.js';
import { failedWritesOf } from '../../../sections/count-tables.js';
import { blindSpotsOf, gapsSection, scopeOf, warningsSection } from '../../../sections/log-limits.js';
import type { NumberedIncident } from '../../../wording/numbered-incidents.js';
import { type Content, element } from '../element.js';
import { termsOf } from '../filter.js';
import type { Page } from '../page.js';
import { show } from '../page-writer.js';

function toneOf(report: Report): string {
  const { summary, coverage } = report;
  if (summary.errors > 0 || report.provoked?.some(({ status }) => status === 'not-handled')) return 'error';
  if (report.command?.exitCode || (report.races && !report.provoked?.length)) return 'warning';
  if (summary.warnings > 0 || coverage.complete === false || blindSpotsOf(coverage).length > 0) return 'warning';
  return summary.ignored + summary.filtered + failedWritesOf(report).length > 0 ? 'neutral' : 'clean';
}

function blindSpots({ coverage, findings }: Report): Content {
  const heading = findings.length > 0 ? 'This log cannot show everything' : 'No findings here does not mean healthy';
  const texts = blindSpotsOf(coverage).map(({ text }) => element('p', '', text));
  return texts.length > 0 && element('aside', 'blind-spots', element('h2', '', heading), texts);
}

/** "2 of 15 incidents fit namespace shop: 11 errors, 1 warning." */
function describeFiltered({ incidents, filter, nameFile }: Page, shown: NumberedIncident[]): string {
  const terms = listed(
    termsOf(filter).map(([name, value]) =>
      name === 'search' ? `the search "${value}"` : `${name} ${name === 'run' ? nameFile(value) : value}`,
    ),
    Infinity,
  );
  const findings = shown.flatMap((one) => one.findings);
  const errors = findings.filter(({ severity }) => severity === 'error').length;
  const fit = `${digits(shown.length)} of ${count(incidents.length, 'incident')} ${shown.length === 1 ? 'fits' : 'fit'}`;
  return `${fit} ${terms}: ${count(errors, 'error')}, ${count(findings.length - errors, 'warning')}.`;
}

export function verdict(page: Page, shown: NumberedIncident[]): HTMLElement {
  const { report, filter } = page;
  const { summary } = report;
  const filtered = termsOf(filter).length > 0;
  const scope = scopeOf(page, report).join(' · ');
  return element(
    'header',
    '',
    element(
      'div',
      `verdict ${toneOf(report)}`,
      element('h1', '', filtered ? describeFiltered(page, shown) : summary.verdict),
      element('p', 'muted', filtered && `In the whole log: ${summary.verdict} `, scope),
    ),
    show(page, warningsSection(report), gapsSection(page)),
    blindSpots(report),
  );
}
