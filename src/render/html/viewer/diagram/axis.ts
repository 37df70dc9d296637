import { describeDuration } from '../../../../text/time.js';
import type { Clock } from '../../../wording/clock.js';
import { type Content, element } from '../element.js';
import type { Layout } from './layout.js';
import { place } from './placement.js';
import { textWidth } from './text-width.js';

const TICK_SPACING = 14;

/** The clock time of the first request, then offsets from it wherever there is room, and the length of each cut. */
export function axis({ requests, scale, detail }: Layout, clock: Clock): Content {
  const [first] = requests;
  if (!first) return false;
  const ticks: { left: number; right: number; text: string; time: number }[] = [];
  for (const time of [...requests.map(({ start }) => start), ...requests.map(({ end }) => end)]) {
    const text = time === first.start ? clock.time(first.step.time) : `+${describeDuration(time - first.start)}`;
    const left = scale.x(time);
    const right = left + textWidth(text) + TICK_SPACING;
    const clashes = ticks.some((tick) => tick.text === text || (tick.left < right && left < tick.right));
    if (!clashes && right <= scale.width + TICK_SPACING / 2) ticks.push({ left, right, text, time });
  }
  const cuts = (detail === 'numbers' ? [] : scale.cuts).map(({ start, end }) =>
    place(element('span', 'cut', element('span', '', describeDuration(end - start))), scale, start, end),
  );
  return element(
    'div',
    `lane axis${cuts.length > 0 ? ' with-cuts' : ''}`,
    element('div', 'lane-name muted', clock.zone),
    element(
      'div',
      'track',
      ticks.map(({ text, time }) => place(element('span', 'tick', text), scale, time)),
      cuts,
    ),
  );
}
