import type { Report } from '../../../../report/types.js';
import { count, digits, listed } from '../../../../text/counts.js';
import { describeGap, GAPS_TITLE, gapsByRemedy, scopeOf } from '../../../wording/coverage.js';
import type { NumberedIncident } from '../../../wording/incidents.js';
import { failedWritesOf } from '../../../wording/tables.js';
import { type Content, element } from '../element.js';
import { type Filter, termsOf } from '../filter.js';
import { type Page, pageSize } from '../page.js';
import { adviceBox } from './advice.js';

const MOST_GAPS = 10;

function toneOf(report: Report): string {
  const { summary, coverage } = report;
  if (summary.errors > 0) return 'error';
  if (summary.warnings > 0 || coverage.complete === false || coverage.notes.some(({ blind }) => blind))
    return 'warning';
  return summary.ignored + summary.filtered + failedWritesOf(report).length > 0 ? 'neutral' : 'clean';
}

function aside(className: string, heading: string, items: Content[]): Content {
  return items.length > 0 && element('aside', className, element('h2', '', heading), items);
}

function gaps(page: Page): Content {
  const { report, clock, files } = page;
  const most = pageSize(page, MOST_GAPS);
  const items = gapsByRemedy(report.coverage).map(({ gaps, remedy }) =>
    element(
      'div',
      'gap',
      gaps.slice(0, most).map((gap) => element('p', '', describeGap(gap, clock, files))),
      gaps.length > most && element('p', '', `and ${count(gaps.length - most, 'more gap')}`),
      adviceBox('Remedy', remedy),
    ),
  );
  return aside('gaps', GAPS_TITLE, items);
}

function blindSpots({ coverage, findings }: Report): Content {
  const heading = findings.length > 0 ? 'This log cannot show everything' : 'No findings here does not mean healthy';
  return aside(
    'blind-spots',
    heading,
    coverage.notes.flatMap(({ blind, text }) => (blind ? element('p', '', text) : [])),
  );
}

/** "2 of 15 incidents fit namespace shop: 11 errors, 1 warning." */
function describeFiltered({ incidents }: Page, filter: Filter, shown: NumberedIncident[]): string {
  const terms = listed(
    termsOf(filter).map(([name, value]) => `${name} ${value}`),
    Infinity,
  );
  const findings = shown.flatMap((one) => one.findings);
  const errors = findings.filter(({ severity }) => severity === 'error').length;
  const fit = `${digits(shown.length)} of ${count(incidents.length, 'incident')} ${shown.length === 1 ? 'fits' : 'fit'}`;
  return `${fit} ${terms}: ${count(errors, 'error')}, ${count(findings.length - errors, 'warning')}.`;
}

export function verdict(page: Page, filter: Filter, shown: NumberedIncident[]): HTMLElement {
  const { report, clock } = page;
  const { summary, warnings = [] } = report;
  const filtered = termsOf(filter).length > 0;
  const scope = scopeOf(report, clock).join(' · ');
  return element(
    'header',
    '',
    element(
      'div',
      `verdict ${toneOf(report)}`,
      element('h1', '', filtered ? describeFiltered(page, filter, shown) : summary.verdict),
      element('p', 'muted', filtered && `In the whole log: ${summary.verdict} `, scope),
    ),
    aside(
      'warnings',
      'Check the options',
      warnings.map(({ text }) => element('p', '', text)),
    ),
    gaps(page),
    blindSpots(report),
  );
}
