import { groupBy } from '../../../../audit/collections.js';
import type { FieldHistory, ShownValue } from '../../../../report/types.js';
import { digits, listed } from '../../../../text/counts.js';
import { describeDuration, fromTimestamp } from '../../../../text/time.js';
import type { Clock } from '../../../wording/clock.js';
import { describeValue } from '../../../wording/request-phrases.js';
import { type Content, element, facts } from '../element.js';

/** More columns would leave no room for their times. The table has the rest. */
const MOST_COLUMNS = 12;
/** A longer value is numbered on the chart, and written out under it. */
const LONGEST_ROW_NAME = 8;

function inGrid(node: HTMLElement, row: string, column: number): HTMLElement {
  node.style.gridRow = row;
  node.style.gridColumn = String(column);
  return node;
}

/**
 * A field's value over time, as a line that steps between one row for each value. Every write gets a column of the
 * same width, since a revert follows its change within milliseconds and the next change may be minutes away.
 */
export function fieldChart({ path, values: all, omittedValues = 0 }: FieldHistory, clock: Clock): HTMLElement {
  const values = all.slice(0, MOST_COLUMNS);
  // Numbers rise towards the top. Other values compare as NaN, and keep their order of appearance.
  const rows = [...groupBy(values, ({ value }) => value)].sort(([a], [b]) => Number(b ?? NaN) - Number(a ?? NaN) || 0);
  const rowOf = (value: ShownValue) => rows.findIndex(([one]) => one === value) + 1;
  const origin = fromTimestamp(values[0]?.time ?? '');
  const isLong = (value: ShownValue) => describeValue(value).length > LONGEST_ROW_NAME;
  const nameOf = (value: ShownValue) => (isLong(value) ? `Value ${rowOf(value)}` : describeValue(value));
  const names = rows.map(([value]) => inGrid(element('b', 'value-name', nameOf(value)), String(rowOf(value)), 1));
  const keys = rows.map(([value, writes]): [string, Content] => [
    nameOf(value),
    [
      isLong(value) && [element('code', '', describeValue(value)), ' '],
      element('span', 'muted', `set by ${listed([...new Set(writes.map(({ client }) => client.label))])}`),
    ],
  ]);
  const total = all.length + omittedValues;
  const columns = values.map(({ time, value, client }, at) => {
    const row = rowOf(value);
    const before = rowOf((values[at - 1] ?? { value }).value);
    const title = `${clock.time(time)}: ${client.label} set it to ${describeValue(value)}`;
    const tick = at === 0 ? clock.time(time) : `+${describeDuration(fromTimestamp(time) - origin)}`;
    return [
      inGrid(element('span', 'value-change'), `${Math.min(row, before)} / ${Math.max(row, before) + 1}`, at + 2),
      inGrid(element('span', { class: 'value', title, role: 'img', 'aria-label': title }), String(row), at + 2),
      inGrid(
        element('span', at > 0 && at < values.length - 1 ? 'value-time between' : 'value-time', tick),
        String(rows.length + 1),
        at + 2,
      ),
    ];
  });
  const plot = element('div', 'field-plot', names, columns);
  return element(
    'figure',
    'diagram field-chart',
    element('h4', '', element('code', '', path), ' over time'),
    plot,
    facts('facts value-keys', keys),
    total > values.length && element('p', 'muted', `The first ${values.length} of ${digits(total)} writes.`),
  );
}
