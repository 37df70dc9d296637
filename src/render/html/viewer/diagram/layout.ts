import type { Finding, StateSpan, Step } from '../../../../report/types.js';
import { fromTimestamp } from '../../../../text/time.js';
import { responseOf, verbOf } from '../../../wording/request-phrases.js';
import { type Interval, type Lane, lanesOf, type Request, requestsOf } from './lanes.js';
import { type Room, type Scale, scaleOf } from './scale.js';
import { textWidth } from './text-width.js';

/** How much is written on the diagram. The list of requests under it always has the rest. */
export type Detail = 'full' | 'wrapped' | 'codes' | 'brief' | 'numbers';

export interface State extends Interval {
  span: StateSpan;
}

export interface Layout {
  detail: Detail;
  scale: Scale;
  requests: Request[];
  lanes: Lane[];
  states: State[];
}

const SIGN_WIDTH = 18;
const ORDINAL_WIDTH = 20;
const LABEL_SPACING = 12;
const TICK_WIDTH = 56;
const WIDEST_LABEL = 230;
const LABELLED_CUT = 40;
const BARE_CUT = 14;
const BARE_STATE = 10;

export function captionOf(step: Step, detail: Detail): { verb: string; answer: string; note: string } {
  if (detail === 'numbers') return { verb: '', answer: '', note: '' };
  if (detail === 'brief') return { verb: step.verb, answer: String(step.code), note: '' };
  return { verb: verbOf(step), answer: detail === 'codes' ? String(step.code) : responseOf(step), note: step.note };
}

function labelWidth(step: Step, detail: Detail): number {
  if (detail === 'numbers') return SIGN_WIDTH + 6;
  const { verb, answer, note } = captionOf(step, detail);
  const headline = ORDINAL_WIDTH + textWidth(`${verb} `) + textWidth(answer, 600);
  return Math.min(WIDEST_LABEL, Math.max(headline, textWidth(note) * (detail === 'full' ? 1 : 0.65))) + LABEL_SPACING;
}

function stateWidth({ state, label }: StateSpan, detail: Detail): number {
  if (detail === 'numbers') return BARE_STATE;
  const whole = textWidth(label);
  // A long label takes two lines.
  return (detail === 'brief' ? textWidth(state) : Math.min(whole, whole / 2 + 40, WIDEST_LABEL)) + 18;
}

function roomsOf(lanes: readonly Lane[], states: readonly State[], detail: Detail): Room[] {
  const forRequests = lanes
    .flatMap(({ rows }) => rows)
    .flatMap((row) =>
      row.flatMap(({ start, end, step }, at) => [
        { start, end, pixels: SIGN_WIDTH },
        { start, end: row[at + 1]?.start ?? Infinity, pixels: labelWidth(step, detail) },
      ]),
    );
  const forStates = states.map(({ start, end, span }, at) => ({
    start,
    end: states[at + 1]?.span.subject === span.subject ? end : Infinity,
    pixels: stateWidth(span, detail),
  }));
  const lastAnswer = Math.max(...lanes.flatMap(({ rows }) => rows.flat().map(({ end }) => end)));
  const forLastTick = { start: lastAnswer, end: Infinity, pixels: detail === 'full' ? TICK_WIDTH : 0 };
  return [...forRequests, ...forStates, forLastTick];
}

/** The most detailed layout that fits the width. The barest one scrolls if it must. */
export function layoutOf({ timeline, states: spans }: Finding, width: number): Layout {
  const requests = requestsOf(timeline);
  const lanes = lanesOf(requests);
  const states = spans.map((span) => ({ span, start: fromTimestamp(span.from), end: fromTimestamp(span.to) }));
  const at = (detail: Detail) => {
    const cutWidth = detail === 'numbers' ? BARE_CUT : LABELLED_CUT;
    return {
      detail,
      requests,
      lanes,
      states,
      scale: scaleOf(requests, roomsOf(lanes, states, detail), width, cutWidth),
    };
  };
  for (const detail of ['full', 'wrapped', 'codes', 'brief'] as const) {
    const layout = at(detail);
    if (layout.scale.width <= width) return layout;
  }
  return at('numbers');
}
