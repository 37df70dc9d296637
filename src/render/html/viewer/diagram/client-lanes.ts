import { detailsApart } from '../../../../audit/client.js';
import { describeAmong, responseOf, verbOf } from '../../../wording/request-phrases.js';
import { button, element } from '../element.js';
import type { Lane, Request } from './lanes.js';
import { captionOf, type Layout } from './layout.js';
import { roleName, roleSign } from './legend.js';
import { place } from './placement.js';

export type OnSelect = (index: number) => void;

const clientsOf = ({ lanes }: Layout) => lanes.map(({ client }) => client);

function requestButton(request: Request, until: number, layout: Layout, onSelect: OnSelect): HTMLElement {
  const { detail, scale } = layout;
  const { step, index, start, end } = request;
  const { verb, answer, note } = captionOf(step, detail);
  const room = scale.x(until) - scale.x(start);
  const bar = element('span', start === end ? 'bar point' : 'bar', roleSign(step.role));
  if (start < end) bar.style.width = `${(100 * (scale.x(end) - scale.x(start))) / room}%`;
  const headline = [element('span', 'ordinal', String(index + 1)), `${verb} `, element('b', '', answer)];
  const content = [element('span', 'headline', headline), bar, note && element('span', 'note', note)];
  const node = button(`request ${step.role}`, content, () => onSelect(index));
  const description = `${describeAmong(clientsOf(layout))(step.client)} ${verbOf(step)} ${responseOf(step)}`;
  node.title = `${index + 1}. ${description}, ${roleName(step.role)}: ${step.note}`;
  node.setAttribute('aria-label', node.title);
  return place(node, scale, start, until);
}

export function clientLane({ client, rows }: Lane, layout: Layout, onSelect: OnSelect): HTMLElement {
  const { scale } = layout;
  const usual = client.pod ? `pod ${client.pod}` : client.userAgent.split(' ')[0];
  const name = element(
    'div',
    { class: 'lane-name', title: `${client.user}\n${client.userAgent}` },
    element('b', '', client.label),
    element('span', 'muted', detailsApart(clientsOf(layout))(client) || usual),
  );
  const tracks = rows.map((row) =>
    element(
      'div',
      'track',
      scale.cuts.map(({ start, end }) => place(element('span', 'break'), scale, start, end)),
      row.map((request, at) => requestButton(request, row[at + 1]?.start ?? Infinity, layout, onSelect)),
    ),
  );
  return element('div', 'lane client-lane', name, element('div', '', tracks));
}
