import type { Impact } from '../../../../report/types.js';
import { digits } from '../../../../text/counts.js';
import { paragraph } from '../../../blocks.js';
import { impactDetails, impactNotes } from '../../../sections/incident-size.js';
import { isLarge } from '../../../wording/impact-phrases.js';
import { element } from '../element.js';
import type { Page } from '../page.js';
import { show } from '../page-writer.js';

function figures(impact: Impact): HTMLElement {
  const figure = (label: string, value: number) =>
    element('span', value > 0 ? `figure-${label}` : 'muted', element('b', '', digits(value)), ` ${label} `);
  const fates = (['refused', 'landed', 'lost', 'unknown'] as const).map((name) => figure(name, impact[name]));
  return element('p', 'figures', figure(impact.attempts === 1 ? 'write' : 'writes', impact.attempts), fates);
}

/** Its numbers are always those of the whole incident, whichever of its findings a filter leaves. */
export function impactView(page: Page, impact: Impact, whole: boolean): HTMLElement {
  const { rate } = impact;
  const notes = show(page, !whole && paragraph('In the whole incident:'), impactNotes(page, impact));
  const details = show(page, impactDetails(impact));
  if (!rate && (impact.refused === 0 || !isLarge(impact))) return element('div', 'impact', notes, details);
  const words = element('div', '', impact.refused > 0 && figures(impact), notes);
  const size = element('div', 'impact-size', words, show(page, rate && { kind: 'rate-chart', impact, rate }));
  return element('div', 'impact card', size, details);
}
