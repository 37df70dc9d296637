import type { Impact } from '../../../../report/types.js';
import { flatten, paragraph } from '../../../blocks.js';
import { impactDetails, impactNotes, rateChartOf } from '../../../sections/incident-size.js';
import { isLarge } from '../../../wording/impact-phrases.js';
import { element } from '../element.js';
import type { Page } from '../page.js';
import { show } from '../page-writer.js';

/** Its numbers are always those of the whole incident, whichever of its findings a filter leaves. */
export function impactView(page: Page, impact: Impact, whole: boolean): HTMLElement {
  const notes = flatten(impactNotes(page, impact));
  const scope = !whole && notes.length > 0 && paragraph('In the whole incident:');
  const chart = show(page, rateChartOf(impact));
  const size = element('div', 'impact-size', element('div', '', show(page, scope, notes)), chart);
  return element(
    'div',
    impact.rate || isLarge(impact) ? 'impact card' : 'impact',
    size,
    show(page, page.paper ? impactDetails(impact) : impactDetails(impact, Infinity)),
  );
}
