import type { Finding } from '../../../../report/types.js';
import { narrowed } from '../../../wording/incidents.js';
import { faultsTable, goneAnswers, pastedAnswers, runsTable } from '../../../wording/questions.js';
import { failedWritesTable, ignoresTable, refusalsTable } from '../../../wording/tables.js';
import { type Content, element, focusOn } from '../element.js';
import { type Filter, fits, termsOf } from '../filter.js';
import { type Page, pageSize } from '../page.js';
import { PagedList } from '../paged-list.js';
import { answersSection } from './answers.js';
import { coverageSection } from './coverage.js';
import { incidentView } from './incident.js';
import { overview } from './overview.js';
import { tableSection } from './tables.js';
import { verdict } from './verdict.js';

const INCIDENTS_PER_PAGE = 20;

/** The report under one filter, in two parts, between which stands the heading that holds the filter's controls. */
export interface ReportContent {
  opening: Content;
  body: Content;
  open(finding: Finding): void;
}

export function incidentsHeading(controls?: HTMLElement): HTMLElement {
  return element('div', 'section-heading', element('h2', '', 'Incidents'), controls);
}

function wholeLogTables(page: Page, filtered: boolean): Content {
  const { report, files, clock } = page;
  if (filtered)
    return element('p', 'lead', 'The tables of refused writes count the whole log, so a filter hides them.');
  return [refusalsTable(report), failedWritesTable(report, files, clock), ignoresTable(report)].map((one) =>
    tableSection(page, one),
  );
}

function footer({ report: { tool, settings }, clock }: Page): HTMLElement {
  const window = `An episode ends after ${settings.windowSeconds} s of silence.`;
  return element('footer', '', `${tool.name} ${tool.version}. Times are in ${clock.zone}. ${window}`);
}

export function reportContent(page: Page, filter: Filter): ReportContent {
  const { report } = page;
  const filtered = termsOf(filter).length > 0;
  const shown = narrowed(page.incidents, (finding) => fits(finding, filter));
  const list = element('div', '');
  const views = new PagedList(list, shown, pageSize(page, INCIDENTS_PER_PAGE), (one) => incidentView(page, one));
  return {
    opening: [
      verdict(page, filter, shown),
      [faultsTable(report), runsTable(report)].map((one) => tableSection(page, one)),
      answersSection(page, pastedAnswers(report)),
    ],
    body: [
      shown.length > 0 && [overview(page, shown), list, views.more],
      shown.length === 0 && filtered && element('p', 'card empty', 'No finding fits all of these filters.'),
      answersSection(page, goneAnswers(report)),
      wholeLogTables(page, filtered),
      coverageSection(page),
      footer(page),
    ],
    open(finding) {
      const owner = shown.find(({ findings }) => findings.includes(finding));
      if (!owner) return;
      const view = views.reveal(owner);
      const node = view.open(finding);
      (finding === owner.findings[0] ? view.node : node).scrollIntoView();
      focusOn(node, 'nearest');
    },
  };
}
