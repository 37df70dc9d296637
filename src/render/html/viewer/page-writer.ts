import { count, digits } from '../../../text/counts.js';
import { type Block, type Blocks, flatten, type Inline, plainText, spansOf, type TableBlock } from '../../blocks.js';
import { fieldChart } from './diagram/field-chart.js';
import { rateChart } from './diagram/rate-chart.js';
import { disclosure } from './disclosure.js';
import { type Content, element, fill } from './element.js';
import { linkTo } from './links.js';
import { type Page, pageSize } from './page.js';
import { PagedList } from './paged-list.js';
import { isSought } from './search.js';
import { momentList } from './views/moment-list.js';
import { requestList } from './views/request-list.js';

function inline(text: Inline): Content {
  return spansOf(text).map((span, at) => {
    const space = at > 0 && ' ';
    if (typeof span === 'string') return [space, span];
    return [space, 'code' in span ? element('code', '', span.code) : element('b', '', span.strong)];
  });
}

function cellOf(value: Inline | number, heading = ''): HTMLElement {
  if (typeof value !== 'number') return element('td', { 'data-heading': heading }, inline(value));
  return element('td', value === 0 ? 'number muted' : 'number', digits(value));
}

const textOfCell = (value: Inline | number) => (typeof value === 'number' ? '' : plainText(value));

function tableView(page: Page, block: TableBlock): Content {
  const { title, introduction, head, rows, findings, most, noun, total = 0 } = block;
  const headings = head.map((heading, at) =>
    element('th', { scope: 'col', class: typeof rows[0]?.[at] === 'number' ? 'number' : '' }, heading),
  );
  const body = element('tbody', '');
  const numbered = [...rows.entries()];
  const list = new PagedList(body, numbered, pageSize(page, most), ([at, row]) => {
    const cells = row.map((value, column) => cellOf(value, head[column]));
    const finding = findings?.[at];
    if (finding && cells[0]) fill(cells[0], linkTo(page, finding, '', [...cells[0].childNodes]));
    return { node: element('tr', '', cells) };
  });
  const sought = numbered.find(([, row]) => isSought(page.filter, row.map(textOfCell).join(' ')));
  if (sought) list.reveal(sought);
  const hasNumbers = rows[0]?.some((value) => typeof value === 'number');
  const grid = element('table', hasNumbers ? '' : 'words', element('thead', '', element('tr', '', headings)), body);
  const scroller = element('div', { class: 'scroller', tabindex: '0', role: 'group', 'aria-label': title }, grid);
  return [
    introduction && element('p', 'lead', introduction),
    element('div', 'card', scroller, list.more),
    total > rows.length &&
      element('p', 'tags', `and ${count(total - rows.length, `more ${noun}`)}, which the report leaves out`),
  ];
}

/** A line may break only between its words, since a flag that is cut at a hyphen reads as two. */
function commandView(command: string): HTMLElement {
  const words = command.split(/( +)/).map((word, at) => (at % 2 ? word : element('span', '', word)));
  return element('code', 'command', words);
}

function viewOf(page: Page, block: Block): Content {
  switch (block.kind) {
    case 'section':
      return element(block.caution ? 'aside' : 'section', '', element('h2', '', block.title), show(page, block.blocks));
    case 'fold': {
      const view = disclosure(page, 'fold', block.title, () => element('div', '', show(page, block.blocks)));
      if (block.open) view.open();
      return view.node;
    }
    case 'list': {
      const items = element('div', 'list');
      const { more } = new PagedList(items, block.items, pageSize(page, block.most), (item) => ({
        node: element('div', item[0]?.kind === 'answer' ? 'answer' : 'item', show(page, item)),
      }));
      return [items, more];
    }
    case 'paragraph':
      return element('p', block.muted ? 'tags' : '', inline(block.text));
    case 'bullet':
    case 'note': {
      const label = block.label && element('b', '', `${block.label} `);
      const nested = block.kind === 'bullet' && show(page, block.blocks);
      return [element('p', block.caution ? 'caveat' : '', label, inline(block.text)), nested];
    }
    case 'advice': {
      const words = [element('h4', '', block.label), element('p', '', block.text)];
      const command = block.command && commandView(block.command);
      return element('div', block.caution ? 'advice settle' : 'advice', words, command);
    }
    case 'yaml':
      return element('pre', 'command policy', block.lines.join('\n'));
    case 'answer': {
      const status = element('span', `status ${block.good ? 'clean' : block.bad ? 'error' : 'plain'}`, block.status);
      const links = page.report.findings
        .filter(({ id }) => block.findings.includes(id))
        .map(({ id, title }) => element('p', '', linkTo(page, id, '', title)));
      return [element('h3', '', status, ` ${block.subject}`), element('p', '', block.explanation), links];
    }
    case 'steps':
      return requestList(page, block.steps, block.about).node;
    case 'timeline':
      return momentList(page, block.moments);
    case 'table':
      return tableView(page, block);
    case 'rate-chart':
      return rateChart(block.impact, block.rate, page.clock);
    case 'field-chart':
      return fieldChart(block.field, page.clock);
    // The page draws each finding with `raceFigure` instead.
    case 'sequence-diagram':
      return false;
  }
}

export function show(page: Page, ...blocks: Blocks[]): Content {
  return flatten(blocks).map((block) => viewOf(page, block));
}
