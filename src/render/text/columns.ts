import CliTable from 'cli-table3';
import { digits } from '../../text/counts.js';
import { printable } from '../../text/escape.js';
import { plainText, type TableBlock } from '../blocks.js';
import type { Terminal } from './terminal.js';
import { wrap } from './wrap.js';

const PADDING = 2;

const NO_BORDERS = Object.fromEntries(
  'top top-mid top-left top-right bottom bottom-mid bottom-left bottom-right left left-mid mid mid-mid right right-mid middle'
    .split(' ')
    .map((part) => [part, '']),
);

/** Each column is as wide as its longest cell. Undefined where they cannot fit without breaking a word. */
function widthsOf(cells: string[][], room: number): number[] | undefined {
  const longest = (partsOf: (cell: string) => string[]) =>
    (cells[0] ?? []).map((_, at) =>
      Math.min(room, Math.max(...cells.flatMap((row) => partsOf(row[at] ?? '')).map(({ length }) => length))),
    );
  const widths = longest((cell) => [cell]);
  const words = longest((cell) => cell.split(' '));
  for (let over = widths.reduce((sum, width) => sum + width + PADDING, -room); over > 0; over--) {
    const slack = widths.map((width, at) => width - (words[at] ?? 0));
    if (Math.max(...slack) === 0) return undefined;
    const at = slack.indexOf(Math.max(...slack));
    widths[at] = (widths[at] ?? 0) - 1;
  }
  return widths;
}

/** A table that is too wide, as a paragraph for each row. */
function writeStacked(out: Terminal, [head = [], ...body]: string[][]): void {
  for (const row of body) out.paragraph(row.map((cell, at) => `${head[at]}: ${cell}`).join('; '), 4, '  - ');
}

export function writeTable(out: Terminal, head: string[], rows: TableBlock['rows']): void {
  const body = rows.map((row) =>
    row.map((cell) => (typeof cell === 'number' ? digits(cell) : printable(plainText(cell)))),
  );
  const cells = [head.map(printable), ...body];
  const widths = widthsOf(cells, out.width);
  if (!widths) {
    writeStacked(out, cells);
    return;
  }
  const table = new CliTable({
    chars: NO_BORDERS,
    style: { head: [], border: [], 'padding-left': PADDING, 'padding-right': 0 },
    colAligns: head.map((_, at) => (typeof rows[0]?.[at] === 'number' ? 'right' : 'left')),
  });
  for (const [line, row] of cells.entries()) {
    const paint = line === 0 ? out.colors.dim : String;
    table.push(
      row.map((cell, at) =>
        wrap(cell, widths[at] ?? 0)
          .map(paint)
          .join('\n'),
      ),
    );
  }
  for (const line of table.toString().split('\n')) out.line(line);
}
