import type { Moment } from '../../../blocks.js';
import { STAGES } from '../../../wording/stages.js';
import { element } from '../element.js';
import { linkTo } from '../links.js';
import { type Page, pageSize } from '../page.js';
import { PagedList } from '../paged-list.js';

const MOMENTS_PER_PAGE = 20;

/** A failure timeline. In that of the whole log, each line leads to its incident. */
export function momentList(page: Page, moments: Moment[]): HTMLElement {
  const list = element('ol', '');
  const { more } = new PagedList(
    list,
    moments,
    pageSize(page, MOMENTS_PER_PAGE),
    ({ time, stage, text, answer, note, incident }) => ({
      node: element(
        'li',
        `moment ${stage}`,
        element('span', 'moment-time', page.clock.dayAndTime(time)),
        element('b', 'moment-stage', STAGES[stage]),
        element(
          'span',
          'moment-text',
          text,
          answer && [' → ', element('b', '', answer)],
          note && element('span', 'muted', ` (${note})`),
        ),
        incident && linkTo(page, incident.finding, 'moment-incident', `Incident ${incident.name}`),
      ),
    }),
  );
  return element('div', 'card moments', list, more);
}
