import { digits } from '../../../text/counts.js';
import { type Block, type Blocks, flatten, type Inline, spansOf, type TableBlock } from '../../blocks.js';
import { fieldChart } from './diagram/field-chart.js';
import { rateChart } from './diagram/rate-chart.js';
import { disclosure } from './disclosure.js';
import { type Content, element } from './element.js';
import { linkTo } from './links.js';
import { type Page, pageSize } from './page.js';
import { PagedList } from './paged-list.js';
import { momentList } from './views/moment-list.js';
import { requestList } from './views/request-list.js';

function inline(text: Inline): Content {
  return spansOf(text).map((span, at) => {
    const space = at > 0 && ' ';
    if (typeof span === 'string') return [space, span];
    return [space, 'code' in span ? element('code', '', span.code) : element('b', '', span.strong)];
  });
}

function cellOf(value: Inline | number): HTMLElement {
  if (typeof value !== 'number') return element('td', '', inline(value));
  return element('td', value === 0 ? 'number muted' : 'number', digits(value));
}

function tableView(page: Page, { title, introduction, head, rows, most }: TableBlock): Content {
  const headings = head.map((heading, at) =>
    element('th', { scope: 'col', class: typeof rows[0]?.[at] === 'number' ? 'number' : '' }, heading),
  );
  const body = element('tbody', '');
  const { more } = new PagedList(body, rows, pageSize(page, most), (row) => ({
    node: element('tr', '', row.map(cellOf)),
  }));
  const grid = element('table', '', element('thead', '', element('tr', '', headings)), body);
  const scroller = element('div', { class: 'scroller', tabindex: '0', role: 'group', 'aria-label': title }, grid);
  return [introduction && element('p', 'lead', introduction), element('div', 'card', scroller, more)];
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
        node: element('div', block.noun, show(page, item)),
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
      const command = block.command && element('code', 'command', block.command);
      return element('div', block.caution ? 'advice settle' : 'advice', words, command);
    }
    case 'yaml':
      return element('pre', 'command policy', block.lines.join('\n'));
    case 'answer': {
      const status = element('span', `status ${block.good ? 'clean' : 'plain'}`, block.status);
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
