import type { Finding } from '../../../../report/types.js';
import { titled } from '../../../blocks.js';
import { faultsTable, goneSection, pastedSection, provokedSection, runsTable } from '../../../sections/asked.js';
import { wholeLogTables } from '../../../sections/count-tables.js';
import { logTimeline } from '../../../sections/failure-timeline.js';
import { coverageSection } from '../../../sections/log-limits.js';
import { narrowed } from '../../../wording/numbered-incidents.js';
import { type Content, element } from '../element.js';
import { fits, termsOf } from '../filter.js';
import { type Page, pageSize } from '../page.js';
import { show } from '../page-writer.js';
import { PagedList } from '../paged-list.js';
import { incidentView } from './incident-view.js';
import { overview } from './overview.js';
import { verdict } from './verdict-view.js';

const INCIDENTS_PER_PAGE = 20;
/** What stands before the incidents must not push them far down. */
const ANSWERS_PER_PAGE = 8;

/** The report under one filter, in two parts, between which stands the heading that holds the filter's controls. */
export interface ReportContent {
  opening: Content;
  body: Content;
  open(finding: Finding): void;
}

export function incidentsHeading(controls?: HTMLElement): HTMLElement {
  return element('div', 'section-heading', element('h2', '', 'Incidents'), controls);
}

function footer({ report: { tool, settings }, clock }: Page): HTMLElement {
  const window = `A client is taken to have stopped after ${settings.windowSeconds} s of silence.`;
  return element('footer', '', `${tool.name} ${tool.version}. Times are in ${clock.zone}. ${window}`);
}

export function reportContent(page: Page): ReportContent {
  const { report, filter } = page;
  const filtered = termsOf(filter).length > 0;
  const shown = narrowed(page.incidents, (finding) => fits(page, finding, filter));
  // Runs were judged apart, so one account of them all would mislead.
  const inOneRun = new Set(shown.map(({ findings: [{ run }] }) => run)).size === 1;
  const list = element('div', '');
  const views = new PagedList(
    list,
    shown,
    pageSize(page, INCIDENTS_PER_PAGE),
    (one) => incidentView(page, one),
    'incident',
  );
  return {
    opening: [
      verdict(page, shown),
      show(page, provokedSection(page, report)),
      show(page, faultsTable(page, report, ANSWERS_PER_PAGE), titled(runsTable(page, report))),
      show(page, pastedSection(page, report), goneSection(page, report, ANSWERS_PER_PAGE)),
    ],
    body: [
      shown.length > 0 && [
        overview(page, shown),
        show(page, shown.length > 1 && inOneRun && logTimeline(page, report, shown)),
        list,
        views.more,
      ],
      shown.length === 0 && filtered && element('p', 'card empty', 'No finding fits all of these filters.'),
      show(page, !filtered && wholeLogTables(page, report)),
      filtered && element('p', 'lead', 'The tables of refused writes count the whole log, so a filter hides them.'),
      show(page, coverageSection(page)),
      footer(page),
    ],
    open(finding) {
      const owner = shown.find(({ findings }) => findings.includes(finding));
      if (!owner) return;
      const view = views.reveal(owner);
      const node = view.open(finding);
      (finding === owner.findings[0] ? view.node : node).scrollIntoView();
      node.querySelector('summary')?.focus({ preventScroll: true });
    },
  };
}
