import { MILLISECOND, SECOND } from '../../../../text/time.js';
import type { Interval } from './lanes.js';

/** Something drawn from `start` needs this many pixels before `end`, which is Infinity for the right edge. */
export interface Room extends Interval {
  pixels: number;
}

export interface Scale {
  width: number;
  /** Defined for the ends of the requests and rooms that the scale was made from. */
  x(time: number): number;
  /** The waits that are drawn far shorter than they were. */
  cuts: Interval[];
}

/** The time between two neighbouring moments. */
interface Segment extends Interval {
  cut: boolean;
  /** Its share of any spare width. */
  weight: number;
}

/** Keeps any two moments visibly apart, and so their order. */
const NARROWEST_SEGMENT = 5;
/** A lone request across the whole page would look slow. */
const MOST_STRETCH = 480;
const SEARCH_STEPS = 16;

function segmentsOf(moments: readonly number[], requests: readonly Interval[]): Segment[] {
  const longest = Math.max(...requests.map(({ start, end }) => end - start));
  const wait = longest > 0 ? Math.min(Math.max(4 * longest, 50 * MILLISECOND), 5 * SECOND) : SECOND;
  const segments = moments.slice(1).map((end, at) => {
    const start = moments[at] as number;
    const idle = !requests.some((request) => request.start < end && request.end > start);
    // A root keeps the longer of two segments the wider, without letting it crowd out the shorter.
    return { start, end, cut: idle && end - start >= wait, weight: (end - start) ** 0.6 };
  });
  const heaviest = Math.max(1, ...segments.filter(({ cut }) => !cut).map(({ weight }) => weight));
  return segments.map((segment) => ({ ...segment, weight: segment.cut ? 1 : segment.weight / heaviest }));
}

function positionsOf(
  segments: readonly Segment[],
  rooms: readonly Room[],
  stretch: number,
  cutWidth: number,
): number[] {
  const widths = segments.map(({ cut, weight }) => (cut ? cutWidth : NARROWEST_SEGMENT) + weight * stretch);
  for (const { start, end, pixels } of rooms) {
    const within = segments.flatMap((segment, at) =>
      segment.start >= start && segment.end <= end ? [{ ...segment, at }] : [],
    );
    const lacking = pixels - within.reduce((sum, { at }) => sum + (widths[at] as number), 0);
    if (lacking <= 0) continue;
    const total = within.reduce((sum, { weight }) => sum + weight, 0);
    for (const { at, weight } of within) widths[at] = (widths[at] as number) + (lacking * weight) / total;
  }
  let reached = 0;
  return [0, ...widths.map((width) => (reached += width))];
}

/**
 * Stretches time to fill `width`. Positions only ever grow with time, so order and overlap are exact. The scale is
 * wider than asked for when the rooms do not fit. `cutWidth` is the least that a shortened wait gets.
 */
export function scaleOf(requests: readonly Interval[], rooms: readonly Room[], width: number, cutWidth: number): Scale {
  const times = [...requests, ...rooms].flatMap(({ start, end }) => [start, end]).filter(Number.isFinite);
  const moments = [...new Set(times)].sort((a, b) => a - b);
  const segments = segmentsOf(moments, requests);
  // Meeting the short rooms first often meets the long ones for nothing.
  const inner = rooms.filter(({ end }) => end < Infinity).sort((a, b) => a.end - a.start - (b.end - b.start));
  const atEdge = rooms.filter(({ end }) => end === Infinity);
  const stretched = (stretch: number) => {
    const positions = positionsOf(segments, inner, stretch, cutWidth);
    const x = (time: number) => positions[moments.indexOf(time)] ?? 0;
    return { x, width: Math.max(...positions, ...atEdge.map(({ start, pixels }) => x(start) + pixels)) };
  };
  let [fits, overflows] = [0, MOST_STRETCH];
  for (let step = 0; step < SEARCH_STEPS; step++) {
    const middle = (fits + overflows) / 2;
    if (stretched(middle).width <= width) fits = middle;
    else overflows = middle;
  }
  const best = stretched(fits);
  const edge = Math.max(width, best.width);
  return {
    x: (time) => (time === Infinity ? edge : best.x(time)),
    width: edge,
    cuts: segments.filter(({ cut }) => cut),
  };
}
