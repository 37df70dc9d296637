import picocolors from 'picocolors';
import type { Advice, Severity } from '../../report/types.js';
import { printable } from '../../text/escape.js';
import { type RenderContext, withoutSharedFolder } from '../render-context.js';
import type { RenderOptions } from '../render-options.js';
import { withoutRunnerCommands } from '../wording/safe-line.js';
import { wrap, wrapCommand } from './wrap.js';

const USUAL_WIDTH = 100;
const NARROWEST = 40;
/** Longer lines of prose are hard to follow. */
const WIDEST = 160;

export type Paint = (text: string) => string;

/** Lines of wrapped and coloured text. Whatever may come from a log goes through `paragraph`, `shorten` or `printable`. */
export class Terminal {
  readonly colors: ReturnType<typeof picocolors.createColors>;
  readonly width: number;
  readonly context: RenderContext;
  readonly #lines: string[] = [];

  constructor(context: RenderContext, { color = false, width, all }: RenderOptions) {
    const said = new Set<string>();
    this.colors = picocolors.createColors(color);
    this.width = Math.min(Math.max(Math.floor(width || USUAL_WIDTH), NARROWEST), WIDEST);
    this.context = {
      ...context,
      ...withoutSharedFolder(context.coverage),
      limit: (most) => (all ? Infinity : most),
      isNew: (text) => !said.has(text) && Boolean(said.add(text)),
    };
  }

  get lineCount(): number {
    return this.#lines.length;
  }

  line(text = ''): void {
    // At the start of a line, `::` is a command to GitHub's runner.
    this.#lines.push(withoutRunnerCommands(text.trimEnd()).replace(/^(\s*):(?=:)/, '$1\u2236'));
  }

  heading(text: string): void {
    this.line();
    this.paragraph(text, 0, '', (line) => this.colors.bold(this.colors.underline(line)));
  }

  /** `label` is painted already, and stands before the first line, in `indent` columns. */
  paragraph(text: string, indent = 0, label = '', paint: Paint = String): void {
    for (const [at, line] of wrap(text, this.width - indent).entries()) {
      this.line((at === 0 && label ? label : ' '.repeat(indent)) + paint(line));
    }
  }

  /** "  Note: text". A command stays in one piece, so that it can be copied. */
  labelled(label: string, { text, command }: Advice): void {
    const indent = label.length + 4;
    const inline = command !== undefined && indent + printable(`${text} ${command}`).length <= this.width;
    if (text) this.paragraph(inline ? `${text} ${command}` : text, indent, `  ${this.colors.bold(`${label}:`)} `);
    if (command && !inline) for (const line of wrapCommand(command, indent, this.width)) this.line(line);
  }

  paintOf(severity: Severity): Paint {
    return severity === 'error' ? this.colors.red : this.colors.yellow;
  }

  toString(): string {
    return `${this.#lines.join('\n')}\n`;
  }
}
