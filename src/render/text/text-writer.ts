import { count } from '../../text/counts.js';
import { printable } from '../../text/escape.js';
import { type Block, type Blocks, flatten, plainText } from '../blocks.js';
import { seriesOf, sparkline } from '../wording/impact-phrases.js';
import { writeTable } from './columns.js';
import { writeMoments } from './moment-rows.js';
import { writeSteps } from './request-rows.js';
import type { Terminal } from './terminal.js';

/** cli-table3 takes seconds for thousands of rows. */
const MOST_ROWS = 1000;

function writeRest(out: Terminal, omitted: number, noun: string): void {
  if (omitted > 0) out.paragraph(`and ${count(omitted, `more ${noun}`)}; --format json has them all`, 2);
}

function writeBlock(out: Terminal, block: Block): void {
  const { colors } = out;
  switch (block.kind) {
    case 'section':
      out.heading(block.title);
      write(out, block.blocks);
      break;
    case 'fold':
      out.paragraph(`${block.title}:`, 2);
      write(out, block.blocks);
      break;
    case 'list':
      write(out, block.items);
      writeRest(out, block.omitted, block.noun);
      break;
    case 'paragraph':
      out.paragraph(plainText(block.text), 2, '', block.muted ? colors.dim : String);
      break;
    case 'bullet':
      out.paragraph(plainText(block.text), 4, `  ${block.caution ? colors.yellow('!') : '-'} `);
      write(out, block.blocks);
      break;
    case 'note':
    case 'advice':
      out.labelled(block.label, block);
      break;
    case 'yaml':
      for (const line of block.lines) out.line(`      ${colors.cyan(printable(line))}`);
      break;
    case 'answer': {
      const paint = block.good ? colors.green : String;
      out.paragraph(`${block.status}: ${block.subject}`, 2, '', (line) => colors.bold(paint(line)));
      out.paragraph(block.explanation, 4);
      break;
    }
    case 'steps':
      writeSteps(out, block.steps, { relative: true });
      break;
    case 'table': {
      const rows = block.rows.slice(0, Math.min(out.context.limit(block.most), MOST_ROWS));
      writeTable(out, block.head, rows);
      if (block.introduction) out.paragraph(block.introduction, 2, '', colors.dim);
      writeRest(out, Math.max(block.total ?? 0, block.rows.length) - rows.length, block.noun);
      break;
    }
    case 'rate-chart':
      for (const { values, caption } of seriesOf(block.impact, block.rate))
        out.paragraph(`${sparkline(values)} ${caption}`, 10);
      break;
    case 'timeline':
      writeMoments(out, block.moments);
      break;
    case 'field-chart':
    case 'sequence-diagram':
      break;
    default:
      block satisfies never;
  }
}

export function write(out: Terminal, ...blocks: Blocks[]): void {
  for (const block of flatten(blocks)) writeBlock(out, block);
}
