import { textEnd, textStart } from '../../text/cut.js';
import { printable } from '../../text/escape.js';

/** At most `width` characters, cut in the middle, since names differ at both ends. */
export function shorten(text: string, width: number): string {
  const safe = printable(text);
  const tail = Math.floor((width - 1) / 2);
  return safe.length <= width ? safe : `${textStart(safe, width - 1 - tail)}…${textEnd(safe, tail)}`;
}

/** CI runners obey `##[command]` anywhere in a line, and it has no escape. */
export function withoutRunnerCommands(line: string): string {
  return line.replace(/##(?=\[|vso|teamcity)/g, '#\u266f');
}
