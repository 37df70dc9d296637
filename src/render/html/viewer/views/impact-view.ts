import type { Impact } from '../../../../report/types.js';
import { paragraph } from '../../../blocks.js';
import { impactDetails, impactNotes, rateChartOf } from '../../../sections/incident-size.js';
import { isLarge } from '../../../wording/impact-phrases.js';
import { element } from '../element.js';
import type { Page } from '../page.js';
import { show } from '../page-writer.js';

/** Its numbers are always those of the whole incident, whichever of its findings a filter leaves. */
export function impactView(page: Page, impact: Impact, whole: boolean): HTMLElement {
  const notes = show(page, !whole && paragraph('In the whole incident:'), impactNotes(page, impact));
  const chart = show(page, rateChartOf(impact));
  const size = element('div', 'impact-size', element('div', '', notes), chart);
  return element(
    'div',
    impact.rate || isLarge(impact) ? 'impact card' : 'impact',
    size,
    show(page, impactDetails(impact)),
  );
}
