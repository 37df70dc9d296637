import type { Report } from '../../../report/types.js';
import { count } from '../../../text/counts.js';
import { describeClusters } from '../../sections/log-limits.js';
import { fill } from './element.js';
import { pageOf } from './page.js';
import { printWhole } from './paper.js';
import { Screen } from './screen.js';

const report: Report = JSON.parse(document.getElementById('report-data')?.textContent ?? '');
// Prow sizes its frame from an element that it wraps around the page, so nothing may be added to the body itself.
const root = document.getElementById('report') as HTMLElement;
const page = pageOf(report);
const screen = new Screen(page);

document.title = [
  page.incidents.length === 1 ? page.incidents[0]?.incident.subject : count(page.incidents.length, 'incident'),
  describeClusters(report.coverage),
  page.clock.span(report.summary.start, report.summary.end),
  report.tool.name,
]
  .filter(Boolean)
  .join(' · ');
// The address says what to scroll to, and a position from before a reload would be that of other open findings.
history.scrollRestoration = 'manual';
fill(root, screen.node);
screen.followAddress();
printWhole(root, page, () => screen.filter);
