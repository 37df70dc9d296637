/** Blocks as lines of plain text, which is all that JUnit and annotations can hold. Those two escape each line. */
import type { Step } from '../report/types.js';
import { count } from '../text/counts.js';
import { type Block, type Blocks, flatten, plainText } from './blocks.js';
import { placeIn, type RenderContext } from './render-context.js';
import { adviceLine } from './wording/finding-phrases.js';
import { seriesOf } from './wording/impact-phrases.js';
import { describeAmong, describeChanges, requestOf, responseOf } from './wording/request-phrases.js';

/** How many values of a field fit on its line. */
export const VALUES_IN_A_LINE = 8;

function stepLines(context: RenderContext, step: Step, client: string): string[] {
  const { time, note, source, auditID } = step;
  return [
    `${context.clock.time(time)} ${client}: ${requestOf(step)}, ${responseOf(step)}: ${note}`,
    ...describeChanges(step).map((change) => `  ${change}`),
    `  ${placeIn(context, source)}, audit ID ${auditID}`,
  ];
}

function linesOf(context: RenderContext, block: Block): string[] {
  switch (block.kind) {
    // A section's title becomes that of its annotation or test case.
    case 'section':
    case 'fold':
      return plainLines(context, block.blocks);
    case 'list': {
      const rest = block.omitted > 0 ? [`and ${count(block.omitted, `more ${block.noun}`)}`] : [];
      return [...plainLines(context, block.items), ...rest];
    }
    case 'paragraph':
      return [plainText(block.text)];
    case 'bullet':
      return [plainText(block.text), ...plainLines(context, block.blocks)];
    case 'note':
    case 'advice':
      return [`${block.label}: ${adviceLine(block)}`];
    case 'yaml':
      return block.lines;
    case 'answer':
      return [`${block.subject}: ${block.status}. ${block.explanation}`];
    case 'steps': {
      const nameOf = describeAmong(block.steps.map(({ client }) => client));
      return block.steps.flatMap((step) => stepLines(context, step, nameOf(step.client)));
    }
    case 'rate-chart':
      return [
        `Peak: ${seriesOf(block.impact, block.rate)
          .map(({ caption }) => caption)
          .join('; ')}.`,
      ];
    case 'table':
    case 'field-chart':
    case 'sequence-diagram':
    case 'timeline':
      return [];
  }
}

export function plainLines(context: RenderContext, blocks: Blocks): string[] {
  return flatten(blocks).flatMap((block) => linesOf(context, block));
}
