import type { Finding } from '../../../../report/types.js';
import { element, fill } from '../element.js';
import type { Page } from '../page.js';
import { axis } from './axis.js';
import { clientLane, type OnSelect } from './client-lanes.js';
import { racesOf } from './lanes.js';
import { type Layout, layoutOf } from './layout.js';
import { legend } from './legend.js';
import { place } from './placement.js';
import { stateLanes } from './state-lanes.js';

/** In pixels. A sheet cannot be measured before it is printed. */
const TRACK_ON_PAPER = 720;

/**
 * An empty line as wide as a track. It reports its width as soon as it is in the page, so that a diagram has its
 * height before anything scrolls to a finding, and again whenever the width changes.
 */
class TrackWidth extends HTMLElement {
  onWidth: ((width: number) => void) | undefined;
  #width = 0;
  readonly #observer = new ResizeObserver(() => this.#measure());

  connectedCallback(): void {
    this.#measure();
    this.#observer.observe(this);
  }

  disconnectedCallback(): void {
    this.#observer.disconnect();
  }

  #measure(): void {
    if (this.clientWidth === 0 || this.clientWidth === this.#width) return;
    this.#width = this.clientWidth;
    this.onWidth?.(this.#width);
  }
}

customElements.define('track-width', TrackWidth);

/** What runs across the lanes: each race, and a line down to each change of state. */
function overlay({ requests, states, scale }: Layout): HTMLElement {
  const changes = states.filter(({ span }, at) => states[at - 1]?.span.subject === span.subject);
  return element(
    'div',
    'overlay',
    racesOf(requests).map(({ start, end }) => place(element('span', 'race'), scale, start, end)),
    changes.map(({ start }) => place(element('span', 'change'), scale, start)),
  );
}

export function raceFigure({ clock, paper }: Page, finding: Finding, onSelect: OnSelect): HTMLElement {
  const scroller = element('div', 'scroller');
  const caption = element('figcaption', 'legend');
  const draw = (width: number) => {
    const layout = layoutOf(finding, width);
    const plot = element(
      'div',
      `plot ${layout.detail}`,
      overlay(layout),
      axis(layout, clock),
      layout.lanes.map((lane) => clientLane(lane, layout, onSelect)),
      stateLanes(finding, layout),
    );
    if (!paper) plot.style.width = `calc(100% + ${layout.scale.width - width}px)`;
    fill(scroller, plot);
    fill(caption, legend(layout, finding));
  };
  const trackWidth = new TrackWidth();
  if (paper) draw(TRACK_ON_PAPER);
  else trackWidth.onWidth = draw;
  return element('figure', 'diagram', trackWidth, scroller, caption);
}
