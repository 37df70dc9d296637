import { textStart } from '../../text/cut.js';
import { printable } from '../../text/escape.js';

/** Breaks text into lines of at most `room` characters, at spaces where it can. */
export function wrap(text: string, room: number): string[] {
  const width = Math.max(room, 1);
  const lines: string[] = [];
  let rest = printable(text);
  while (rest.length > width) {
    let space = rest.lastIndexOf(' ', width);
    // A number stays with its unit.
    if (/^\d (ms|s|min|h)\b/.test(rest.slice(space - 1, space + 5))) space = rest.lastIndexOf(' ', space - 1);
    const line = space > 0 ? rest.slice(0, space) : textStart(rest, width) || textStart(rest, 2);
    lines.push(line);
    rest = rest.slice(space > 0 ? space + 1 : line.length);
  }
  return [...lines, rest];
}

const SHELL_WORD = /(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^ ])+/g;
const CONTINUATION = ' \\';

/**
 * Breaks a command only where a shell joins it again, so that it can be pasted. A quoted word stays whole, however
 * long: within single quotes a backslash continues nothing.
 */
export function wrapCommand(command: string, indent: number, width: number): string[] {
  const room = width - CONTINUATION.length;
  const lines: string[] = [];
  let line = '';
  for (const word of printable(command).match(SHELL_WORD) ?? []) {
    if (line && line.length + 1 + word.length > room) {
      lines.push(line + CONTINUATION);
      line = ' '.repeat(indent + 1);
    }
    line = line ? `${line} ${word}` : ' '.repeat(indent) + word;
    while (line.length > room && !/['\\]/.test(word)) {
      const start = textStart(line, room) || textStart(line, 2);
      lines.push(`${start}\\`);
      line = line.slice(start.length);
    }
  }
  return [...lines, line];
}
