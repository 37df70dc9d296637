import { groupBy } from '../../../../audit/collections.js';
import type { FieldHistory, ShownValue } from '../../../../report/types.js';
import { listed } from '../../../../text/counts.js';
import { describeDuration, fromTimestamp } from '../../../../text/time.js';
import type { Clock } from '../../../wording/clock.js';
import { describeClient, describeValue } from '../../../wording/request-phrases.js';
import { element } from '../element.js';

/** More columns would leave no room for their times. The table has every value. */
const MOST_COLUMNS = 12;

function inGrid(node: HTMLElement, row: string, column: number): HTMLElement {
  node.style.gridRow = row;
  node.style.gridColumn = String(column);
  return node;
}

/**
 * A field's value over time, as a line that steps between one row for each value. Every write gets a column of the
 * same width, since a revert follows its change within milliseconds and the next change may be minutes away.
 */
export function fieldChart({ path, values: all }: FieldHistory, clock: Clock): HTMLElement {
  const values = all.slice(0, MOST_COLUMNS);
  // Numbers rise towards the top. Other values compare as NaN, and keep their order of appearance.
  const rows = [...groupBy(values, ({ value }) => value)].sort(([a], [b]) => Number(b ?? NaN) - Number(a ?? NaN) || 0);
  const rowOf = (value: ShownValue) => rows.findIndex(([one]) => one === value) + 1;
  const origin = fromTimestamp(values[0]?.time ?? '');
  const names = rows.map(([value, writes]) => {
    const setters = listed([...new Set(writes.map(({ client }) => client.label))]);
    const name = element(
      'div',
      'lane-name',
      element('b', '', describeValue(value)),
      element('span', 'muted', `by ${setters}`),
    );
    return inGrid(name, String(rowOf(value)), 1);
  });
  const columns = values.map(({ time, value, client }, at) => {
    const row = rowOf(value);
    const before = rowOf((values[at - 1] ?? { value }).value);
    const title = `${clock.time(time)}: ${describeClient(client)} set it to ${describeValue(value)}`;
    const tick = at === 0 ? clock.time(time) : `+${describeDuration(fromTimestamp(time) - origin)}`;
    return [
      inGrid(element('span', 'value-change'), `${Math.min(row, before)} / ${Math.max(row, before) + 1}`, at + 2),
      inGrid(element('span', { class: 'value', title, role: 'img', 'aria-label': title }), String(row), at + 2),
      inGrid(element('span', 'value-time', tick), String(rows.length + 1), at + 2),
    ];
  });
  const plot = element('div', 'field-plot', names, columns);
  return element(
    'figure',
    'diagram field-chart',
    element('h4', '', element('code', '', path), ' over time'),
    element('div', 'scroller', plot),
  );
}
