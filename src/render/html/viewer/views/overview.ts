import { fromTimestamp } from '../../../../text/time.js';
import type { Clock } from '../../../wording/clock.js';
import { adviceOf } from '../../../wording/finding-phrases.js';
import { becauseOf, type NumberedIncident, spanOf, subjectOf } from '../../../wording/numbered-incidents.js';
import { element } from '../element.js';
import { linkTo } from '../links.js';
import { type Page, pageSize } from '../page.js';
import { PagedList } from '../paged-list.js';
import { marksOn, statusBadge } from './finding-view.js';

const ROWS_PER_PAGE = 20;

interface Period {
  start: string;
  end: string;
}

/** Incidents a few seconds apart would merge on the axis of a long log. A single one is placed within the log. */
function periodOf(shown: readonly NumberedIncident[], log: Period): Period {
  if (shown.length < 2) return log;
  const times = shown.flatMap(({ incident }) => [spanOf(incident).start, spanOf(incident).end]).sort();
  return { start: times[0] ?? log.start, end: times.at(-1) ?? log.end };
}

function track({ incident }: NumberedIncident, period: Period, clock: Clock): HTMLElement {
  const origin = fromTimestamp(period.start);
  const share = (time: string) => (100 * (fromTimestamp(time) - origin)) / (fromTimestamp(period.end) - origin || 1);
  const mark = element('span', `occurrence ${incident.severity}`);
  const { start, end } = spanOf(incident);
  mark.style.left = `${share(start)}%`;
  mark.style.width = `${share(end) - share(start)}%`;
  const when = clock.span(start, end);
  return element('span', { class: 'period', role: 'img', title: when, 'aria-label': when }, mark);
}

function row(page: Page, shown: NumberedIncident, period: Period): HTMLElement {
  const { number, findings } = shown;
  const [lead] = findings;
  const description = element(
    'span',
    'description',
    element(
      'span',
      '',
      marksOn(page, lead).map((mark) => [element('span', 'status plain mark', mark), ' ']),
      element('b', '', subjectOf(shown)),
      `: ${becauseOf(shown)}`,
    ),
    element('span', 'remedy', element('b', '', 'Fix '), adviceOf(lead).fix),
  );
  const parts = [
    element('span', 'ordinal', String(number)),
    statusBadge(lead),
    description,
    track(shown, period, page.clock),
  ];
  return element('li', '', linkTo(page, lead.id, 'overview-row', parts));
}

export function overview(page: Page, incidents: readonly NumberedIncident[]): HTMLElement {
  const period = periodOf(incidents, page.report.summary);
  const { clock } = page;
  const inOneSecond = clock.moment(period.start) === clock.moment(period.end);
  const ends = [period.start, period.end].map((time) => (inOneSecond ? clock.dayAndTime(time) : clock.moment(time)));
  const list = element('ol', '');
  const rows = new PagedList(list, incidents, pageSize(page, ROWS_PER_PAGE), (shown) => ({
    node: row(page, shown, period),
  }));
  const head = element(
    'div',
    'overview-head',
    element('span', 'description', 'What was lost, why, and what to change'),
    element(
      'span',
      'period-ends',
      ends.map((end) => element('span', '', end)),
    ),
  );
  return element('div', 'card overview', head, list, rows.more);
}
