import { RECORD_BYTES } from '../../audit/limits.js';
import { mentionsRecord } from '../../records/signs.js';
import { type Container, fromLatin1, type JsonOutput, type OnDamage } from './container.js';
import { type LineReader, rewriteLines } from './lines.js';

const DELIMITERS = [',', ';', '\t', '|'];
const RECORD_COLUMN =
  /^(@?message|log|log_s|_raw|line|body|result|response[ _]?status.*|event\.original|request[ _]?received[ _]?time.*|audit[ _-]?id|proto[ _]?payload.*|.*\.audit[ _]?id)$/i;
/** One column with no header, as a SQL client prints it. */
const QUOTED_JSON = '"{""';
const LINES_ABOVE_HEADER = 50;

/** The delimiter, if this line is a header with a column that can hold a record. */
function headerDelimiter(line: string): string | undefined {
  if (line.length > 1_000_000 || /^\s*[{[]|":/.test(line)) return undefined;
  const splits = DELIMITERS.map((delimiter) => ({ delimiter, cells: line.split(delimiter) }));
  const { delimiter, cells } = splits.reduce((best, split) => (split.cells.length > best.cells.length ? split : best));
  const names = cells.map((cell) => cell.trim().replace(/^["']|["']$/g, ''));
  const isYaml = names.length === 1 && line.includes(':');
  return !isYaml && names.some((name) => RECORD_COLUMN.test(name.trim())) ? delimiter : undefined;
}

function hasOddQuotes(text: string): boolean {
  let odd = false;
  for (let at = text.indexOf('"'); at >= 0; at = text.indexOf('"', at + 1)) odd = !odd;
  return odd;
}

type Parse = typeof import('csv-parse/sync').parse;

/** Rows are split here and parsed one at a time, so that a quote left open by a cut row costs only that row. */
function readRows(parse: Parse, output: JsonOutput, onDamage: OnDamage): LineReader {
  let delimiter: string | undefined;
  let columns: string[] = [];
  let open: { line: number; text: string } | undefined;
  /** A line that is no row is a note if the table ends there, and else what is left of one. */
  let stray: typeof open;

  function cellsOf(text: string): string[] | undefined {
    try {
      // Tab-separated output leaves its JSON unquoted.
      return parse(fromLatin1(text), {
        delimiter: delimiter ?? ',',
        record_delimiter: '\0',
        trim: true,
        relax_quotes: true,
      })[0];
    } catch {
      return undefined;
    }
  }

  function wholeRow(text: string): string[] | undefined {
    const cells = cellsOf(text);
    return cells && cells.length >= columns.length && !cells.slice(columns.length).some(Boolean) ? cells : undefined;
  }

  function emit(line: number, text: string, cells = wholeRow(text)): void {
    if (cells) {
      if (stray) badRow(stray.line, stray.text);
      stray = undefined;
      output.addValue(line, Object.fromEntries(columns.map((column, at) => [column, cells[at]])));
    } else if (mentionsRecord(text) || (/[{]|\d{4}/.test(text) && text.includes(delimiter ?? ','))) {
      badRow(line, text);
    } else if (/[^\s,;|]/.test(text)) stray ??= { line, text };
  }

  function badRow(line: number, text: string): void {
    const reason = `CSV row is cut or does not have the header's ${columns.length} columns`;
    onDamage(line, { kind: 'bad-row', reason }, text);
  }

  function giveUp(): void {
    if (open) onDamage(open.line, { kind: 'bad-row', reason: 'CSV row is cut: a quote is never closed' }, open.text);
    open = undefined;
  }

  return {
    line(text, line) {
      if (delimiter === undefined && text.startsWith(QUOTED_JSON)) [delimiter, columns] = [',', ['result']];
      // Exports that were joined have a header each.
      const header = delimiter && (open || /\{|\d{4}/.test(text)) ? undefined : headerDelimiter(text);
      if (header) {
        delimiter = header;
        stray = undefined;
        columns = (cellsOf(text) ?? []).map((name) => name.trim());
        // Spreadsheets add empty columns at the right.
        while (columns.at(-1) === '') columns.pop();
      }
      if (header || !delimiter || (!open && text.trim() === '')) return;
      const odd = hasOddQuotes(text);
      if (open) {
        const cells = odd || !/udit|[\da-f]{8}-/.test(text) || /^\s+""/.test(text) ? undefined : wholeRow(text);
        if (cells) {
          giveUp();
          emit(line, text, cells);
          return;
        }
        open.text += `\n${text}`;
        if (odd) {
          emit(open.line, open.text);
          open = undefined;
        } else if (open.text.length > RECORD_BYTES) giveUp();
      } else if (odd) open = { line, text };
      else emit(line, text);
    },
    end: giveUp,
  };
}

export const csv: Container = {
  name: 'CSV',
  fits(head) {
    for (const line of head.split(/\r\n?|\n/, LINES_ABOVE_HEADER)) {
      if (headerDelimiter(line) || line.startsWith(QUOTED_JSON)) return true;
      if (/^\s*[{[]\s*$|\{\s*\\?"\w/.test(line)) return false;
    }
    return false;
  },
  async *toJson(bytes, onDamage) {
    const { parse } = await import('csv-parse/sync');
    yield* rewriteLines(bytes, onDamage, (output) => readRows(parse, output, onDamage));
  },
};
