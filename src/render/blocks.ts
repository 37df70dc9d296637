/**
 * What a report is made of, as plain data that no format owns. `sections/` builds blocks, and each format has a writer
 * for them. Any string here can hold text from a log, so the writers escape all of them.
 */
import type { Advice, FieldHistory, Finding, Impact, ObjectRef, Step, StepRole } from '../report/types.js';

export type Span = string | { strong: string } | { code: string };

/** Spans are joined by spaces, and empty strings are dropped. */
export type Inline = Span | readonly Span[];

export interface TableBlock {
  kind: 'table';
  title: string;
  introduction?: string;
  head: string[];
  rows: (Inline | number)[][];
  /** For each row, the ID of the finding that it leads to, in a format that has links. */
  findings?: (string | undefined)[];
  /** How many rows are usually shown. */
  most: number;
  /** What a row is called, for saying how many were left out. */
  noun: string;
  /** The number of rows that there would be, where the report itself keeps only some. */
  total?: number;
}

export interface AnswerBlock {
  kind: 'answer';
  status: string;
  /** Whether it is good news that the log proves. */
  good: boolean;
  /** Whether it fails the run. */
  bad?: boolean;
  subject: string;
  explanation: string;
  /** The IDs of the findings that it refers to. */
  findings: string[];
}

export interface StepsBlock {
  kind: 'steps';
  steps: readonly Step[];
  /** A request on this object need not name it. */
  about?: ObjectRef;
}

/** A `suspect-step` is the wrong step of a finding that is only possible. */
export type Stage = StepRole | 'suspect-step' | 'began' | 'peak' | 'ended' | 'ongoing' | 'log-ends';

/** One line of a failure timeline. */
export interface Moment {
  time: string;
  stage: Stage;
  text: string;
  /** For a request: how it was answered, and what that shows in a few words. Otherwise empty. */
  answer: string;
  note: string;
  /** In the timeline of the whole log: what its incident is called, and the ID of that incident's first finding. */
  incident?: { name: string; finding: string };
  /** The request to look up in the log, where the timeline serves as proof. */
  proof?: Step;
}

/** `caution` marks what limits the reader's trust in the result. */
export type Block =
  | { kind: 'section'; title: string; blocks: Block[]; caution?: boolean }
  | { kind: 'fold'; title: string; blocks: Block[]; open?: boolean }
  | { kind: 'list'; items: Block[][]; most: number; noun: string; omitted: number }
  | { kind: 'paragraph'; text: Inline; muted?: boolean }
  | { kind: 'bullet'; text: Inline; marker?: 'task'; label?: string; caution?: boolean; blocks?: Block[] }
  | { kind: 'note'; label: string; text: string; caution?: boolean }
  | ({ kind: 'advice'; label: string; caution?: boolean } & Advice)
  | { kind: 'yaml'; lines: string[] }
  | { kind: 'rate-chart'; impact: Impact; rate: NonNullable<Impact['rate']> }
  | { kind: 'field-chart'; field: FieldHistory }
  | { kind: 'sequence-diagram'; findings: Finding[] }
  | { kind: 'timeline'; moments: Moment[] }
  | TableBlock
  | AnswerBlock
  | StepsBlock;

/** Blocks at any depth of arrays. A falsy value stands for no block, which is what an empty one is built as. */
export type Blocks = Block | false | undefined | '' | readonly Blocks[];

export function flatten(blocks: Blocks): Block[] {
  if (!blocks) return [];
  return 'kind' in blocks ? [blocks] : blocks.flatMap(flatten);
}

export const spansOf = (text: Inline): Span[] => [text].flat().filter(Boolean);

export function plainText(text: Inline): string {
  return spansOf(text)
    .map((span) => (typeof span === 'string' ? span : 'code' in span ? span.code : span.strong))
    .join(' ');
}

export function section(title: string, content: Blocks, caution = false): Block | false {
  const blocks = flatten(content);
  return blocks.length > 0 && { kind: 'section', title, blocks, caution };
}

export function fold(title: string, content: Blocks, open = false): Blocks {
  const blocks = flatten(content);
  return blocks.length > 0 && { kind: 'fold', title, blocks, open };
}

export const paragraph = (text: Inline, muted = false): Blocks => ({ kind: 'paragraph', text, muted });

export const note = (label: string, text: string, caution = false): Blocks =>
  text && { kind: 'note', label, text, caution };

export const steps = (requests: readonly Step[]): Blocks => requests.length > 0 && { kind: 'steps', steps: requests };

export function table(fields: Pick<TableBlock, 'title' | 'head' | 'rows'> & Partial<TableBlock>): TableBlock | false {
  return fields.rows.length > 0 && { kind: 'table', most: 25, noun: 'row', ...fields };
}

/** A table as a section of its own. */
export const titled = (block: TableBlock | false): Blocks => block && section(block.title, block);
