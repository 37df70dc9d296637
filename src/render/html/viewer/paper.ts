import { element, fill } from './element.js';
import type { Filter } from './filter.js';
import type { Page } from './page.js';
import { incidentsHeading, reportContent } from './views/content.js';
import { pageHeader } from './views/page-header.js';

/** Builds the whole report for printing beside the screen's, which so keeps what is open and where it is scrolled to. */
export function printWhole(root: HTMLElement, page: Page, currentFilter: () => Filter): void {
  const node = element('div', 'paper');
  const printing = matchMedia('print');
  const build = () => {
    const { opening, body } = reportContent({ ...page, filter: currentFilter(), paper: true });
    fill(node, pageHeader(), opening, page.incidents.length > 0 && incidentsHeading(), body);
  };
  root.append(node);
  addEventListener('beforeprint', build);
  addEventListener('afterprint', () => printing.matches || fill(node));
  // A browser's tools can show the printed form without printing. This must never empty it: Chromium reports a change
  // back to the screen just before it counts the sheets, and would then print only as many as the screen fills.
  printing.addEventListener('change', () => printing.matches && !node.hasChildNodes() && build());
  if (printing.matches) build();
}
