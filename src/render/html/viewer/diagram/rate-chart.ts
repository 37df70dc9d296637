import type { Impact } from '../../../../report/types.js';
import { fromTimestamp, SECOND, toTimestamp } from '../../../../text/time.js';
import type { Clock } from '../../../wording/clock.js';
import { describeRateAt, type Rate, seriesOf } from '../../../wording/impact-phrases.js';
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
    const title = `${clock.moment(time)}: ${describeRateAt(impact, rate, at)}`;
    return element('span', { title }, bar('rate-writes', attempts), bar('rate-refused', rate.refused[at] ?? 0));
  });
  const [writes, refused] = seriesOf(impact, rate);
  const ends = [impact.start, impact.end].map((time) => clock.moment(time));
  const key = (className: string, meaning: string) =>
    element('span', 'key', element('span', `swatch ${className}`), meaning);
  return element(
    'figure',
    'rate',
    element(
      'div',
      { class: 'rate-bars', role: 'img', 'aria-label': `Over time: ${writes.caption}; ${refused.caption}` },
      steps,
    ),
    element(
      'div',
      'period-ends',
      ends.map((end) => element('span', '', end)),
    ),
    element('figcaption', 'legend', key('rate-writes', writes.caption), key('rate-refused', refused.caption)),
  );
}
