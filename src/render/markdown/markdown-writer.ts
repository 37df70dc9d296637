import { sameObject } from '../../audit/object.js';
import type { Step } from '../../report/types.js';
import { count, digits } from '../../text/counts.js';
import {
  type Block,
  type Blocks,
  flatten,
  type Inline,
  type Moment,
  type StepsBlock,
  spansOf,
  table,
} from '../blocks.js';
import { placeIn, type RenderContext } from '../render-context.js';
import { seriesOf, sparkline } from '../wording/impact-phrases.js';
import { describeAmong, describeChanges, requestOf, responseOf, verbOf } from '../wording/request-phrases.js';
import { describeMoment, STAGES } from '../wording/stages.js';
import { htmlText, literal, prose, tableRow, yamlBlock } from './inline.js';
import { sequenceDiagram } from './mermaid.js';

/** `prose` never starts this way, so only a bullet does. */
const LIST_ITEM = /^- /;

export const PLACE_HEAD = ['File and line', 'Audit ID'];

/** The cells under `PLACE_HEAD`, by which a request is found in the log. */
export function placeCells(context: RenderContext, step: Step | undefined): Inline[] {
  return step ? [{ code: placeIn(context, step.source) }, { code: step.auditID }] : ['', ''];
}

function requestsTable(context: RenderContext, { steps, about }: StepsBlock): Blocks {
  const nameOf = describeAmong(steps.map(({ client }) => client));
  const rows = steps.map((step) => {
    const note = [step.note, ...describeChanges(step)].join('; ');
    return [
      context.clock.dayAndTime(step.time),
      nameOf(step.client),
      about && sameObject(step.object, about) ? verbOf(step) : requestOf(step),
      responseOf(step),
      step.role === 'wrong-step' || step.role === 'next-step' ? { strong: note } : note,
      ...placeCells(context, step),
    ];
  });
  const head = ['Time', 'Client', 'Request', 'Answer', 'What it shows', ...PLACE_HEAD];
  return table({ title: 'Requests', head, rows, most: 30, noun: 'request' });
}

function momentsTable(context: RenderContext, moments: Moment[]): Blocks {
  const several = moments.some(({ incident }) => incident);
  const proved = moments.some(({ proof }) => proof);
  const rows = moments.map((moment) => {
    const { time, stage, incident, proof } = moment;
    return [
      context.clock.dayAndTime(time),
      ...(several ? [incident?.name ?? ''] : []),
      [{ strong: `${STAGES[stage]}:` }, [describeMoment(moment), ...(proof ? describeChanges(proof) : [])].join('; ')],
      ...(proved ? placeCells(context, proof) : []),
    ];
  });
  const head = [
    `Time (${context.clock.zone})`,
    ...(several ? ['Incident'] : []),
    'What happened',
    ...(proved ? PLACE_HEAD : []),
  ];
  return table({ title: 'Timeline', head, rows, most: 200, noun: 'line' });
}

const cutNotice = (cut: number, noun: string) =>
  cut > 0 ? `*Cut for length: ${count(cut, `more ${noun}`)}. See the JSON report.*` : '';

/** Items of a list go on consecutive lines, and anything else after a blank one. */
function joined(parts: string[]): string {
  const separatorAt = (at: number) =>
    parts.slice(at - 1, at + 1).every((part) => LIST_ITEM.test(part)) ? '\n' : '\n\n';
  return parts.map((part, at) => (at > 0 ? separatorAt(at) : '') + part).join('');
}

/** `withoutFolders` takes this machine's folders out of text that may quote a path. */
export function writeMarkdown(
  context: RenderContext,
  content: Blocks,
  withoutFolders: (text: string) => string,
): string {
  /** Folds do not nest. */
  let folded = false;

  function inline(text: Inline): string {
    const spans = spansOf(text).map((span) => {
      if (typeof span === 'string') return prose(withoutFolders(span));
      return 'code' in span ? literal(withoutFolders(span.code)) : `**${inline(span.strong)}**`;
    });
    return spans.join(' ');
  }

  function partsOf(blocks: Blocks, depth: number): string[] {
    return flatten(blocks)
      .flatMap((block) => write(block, depth))
      .filter(Boolean);
  }

  function write(block: Block, depth: number): string | string[] {
    switch (block.kind) {
      case 'section':
        return [`${'#'.repeat(depth)} ${inline(block.title)}`, ...partsOf(block.blocks, depth + 1)];
      case 'fold': {
        if (folded) return [`${inline(block.title)}:`, ...partsOf(block.blocks, depth)];
        folded = true;
        const parts = partsOf(block.blocks, depth);
        folded = false;
        return [`<details>\n<summary>${htmlText(block.title)}</summary>`, ...parts, '</details>'];
      }
      case 'list':
        return [...partsOf(block.items, depth), cutNotice(block.omitted, block.noun)];
      case 'paragraph':
        return inline(block.text);
      case 'bullet': {
        const marker = block.marker === 'task' ? '- [ ]' : '-';
        const label = block.label ? `**${inline(block.label)}** ` : '';
        const nested = joined(partsOf(block.blocks, depth)).replace(/^(?=.)/gm, '  ');
        return `${marker} ${label}${inline(block.text)}${nested && `\n${nested}`}`;
      }
      case 'note':
        return `${block.caution ? '> ' : ''}${inline([{ strong: `${block.label}:` }, block.text])}`;
      case 'advice':
        return inline([{ strong: `${block.label}:` }, block.text, block.command ? { code: block.command } : '']);
      case 'yaml':
        return yamlBlock(block.lines);
      case 'answer':
        return `${inline(block.subject)}: **${inline(block.status)}**. ${inline(block.explanation)}`;
      case 'steps':
        return partsOf(requestsTable(context, block), depth);
      case 'table': {
        const { introduction = '', head, rows, most, noun, total = 0 } = block;
        const cellOf = (cell: Inline | number) => (typeof cell === 'number' ? digits(cell) : inline(cell));
        const shown = rows.slice(0, context.limit(most)).map((row) => row.map(cellOf));
        const grid = [head.map(cellOf), head.map(() => '---'), ...shown].map(tableRow).join('\n');
        return [inline(introduction), grid, cutNotice(Math.max(total, rows.length) - shown.length, noun)];
      }
      case 'rate-chart':
        return seriesOf(block.impact, block.rate).map(
          ({ values, caption }) => `- ${inline([{ code: sparkline(values) }, caption])}`,
        );
      case 'timeline':
        return partsOf(momentsTable(context, block.moments), depth);
      case 'sequence-diagram':
        return `\`\`\`mermaid\n${sequenceDiagram(block.findings)}\n\`\`\``;
      case 'field-chart':
        return [];
    }
  }

  return `${joined(partsOf(content, 1))}\n`;
}
