import type { Impact } from '../../../../report/types.js';
import { fromTimestamp, SECOND, toTimestamp } from '../../../../text/time.js';
import type { Clock } from '../../../wording/clock.js';
import { describePeak, describeRateAt, describeStepLength, type Rate } from '../../../wording/impact-phrases.js';
import { element } from '../element.js';

/** A bar for the writes of each step of time, with the refused ones at its foot. */
export function rateChart(impact: Impact, rate: Rate, clock: Clock): HTMLElement {
  const most = Math.max(1, ...rate.attempts);
  const bar = (className: string, requests: number) => {
    const node = element('span', className);
    node.style.height = `${(100 * requests) / most}%`;
    return requests > 0 && node;
  };
  const steps = rate.attempts.map((attempts, at) => {
    const time = toTimestamp(fromTimestamp(impact.start) + Math.round(at * rate.stepSeconds * SECOND));
    const title = `${clock.moment(time)}: ${describeRateAt(rate, at)}`;
    return element('span', { title }, bar('rate-writes', attempts), bar('rate-refused', rate.refused[at] ?? 0));
  });
  const peak = `Peak at ${clock.moment(rate.peak)}: ${describePeak(impact, rate)}`;
  const key = (className: string, meaning: string) =>
    element('span', 'key', element('span', `swatch ${className}`), meaning);
  return element(
    'figure',
    'rate',
    element('div', { class: 'rate-bars', role: 'img', 'aria-label': `Writes over time. ${peak}` }, steps),
    element(
      'div',
      'period-ends',
      element('span', '', clock.moment(impact.start)),
      key('rate-writes', `writes in ${describeStepLength(rate)}`),
      key('rate-refused', 'refused'),
      element('span', '', clock.moment(impact.end)),
    ),
  );
}
