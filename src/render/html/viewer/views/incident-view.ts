import type { Finding } from '../../../../report/types.js';
import { count, digits } from '../../../../text/counts.js';
import { incidentTimeline } from '../../../sections/failure-timeline.js';
import { isWhole, type NumberedIncident, spanOf, subjectOf } from '../../../wording/numbered-incidents.js';
import { element } from '../element.js';
import { type Page, pageSize } from '../page.js';
import { show } from '../page-writer.js';
import { PagedList } from '../paged-list.js';
import { revealMatches } from '../search.js';
import { findingView } from './finding-view.js';
import { impactView } from './impact-view.js';

const FINDINGS_PER_PAGE = 12;

export interface IncidentView {
  node: HTMLElement;
  open(finding: Finding): HTMLElement;
}

export function incidentView(page: Page, shown: NumberedIncident): IncidentView {
  const { incident, number, findings } = shown;
  const { start, end } = spanOf(incident);
  const list = element('div', '');
  const views = new PagedList(list, findings, pageSize(page, FINDINGS_PER_PAGE), (finding) =>
    findingView(page, finding),
  );
  const open = (finding: Finding) => {
    const view = views.reveal(finding);
    view.open();
    return view.node;
  };
  open(findings[0]);
  const total = count(incident.findings.length, 'finding');
  const label = [
    `Incident ${number}`,
    page.clock.span(start, end),
    isWhole(shown) ? total : `${digits(findings.length)} of ${total}`,
  ];
  const node = element(
    'section',
    'incident',
    element(
      'div',
      'incident-head',
      element('p', 'incident-label', `${label.join(' · ')} · `, element('code', '', incident.id)),
      element('h2', '', subjectOf(shown)),
      element('p', 'root-cause', incident.cause),
    ),
    incident.impact && impactView(page, incident.impact, isWhole(shown)),
    show(page, incidentTimeline(page, page.report, shown, 'none')),
    element('div', 'card findings', list, views.more),
  );
  revealMatches(node, page.filter);
  return { node, open };
}
