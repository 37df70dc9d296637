import type { Severity } from '../../report/types.js';
import { textStart } from '../../text/cut.js';
import { shorten, withoutRunnerCommands } from '../wording/safe-line.js';

export interface Annotation {
  level: Severity | 'notice';
  title: string;
  lines: string[];
}

const LONGEST_TITLE = 255;
const LONGEST_LINE = 1000;
/** The runner cuts a message at 4,096 characters. */
const LONGEST_MESSAGE = 4000;

const percentEncode = (character: string) => encodeURIComponent(character);

const inert = (text: string, longest: number) => withoutRunnerCommands(shorten(text, longest));

/** It names no file: GitHub links a file to the repository, and an audit log is not in it. */
export function workflowCommand({ level, title, lines }: Annotation): string {
  const whole = lines.map((line) => inert(line, LONGEST_LINE)).join('\n');
  const message = whole.length > LONGEST_MESSAGE ? `${textStart(whole, LONGEST_MESSAGE)}…` : whole;
  const property = inert(title, LONGEST_TITLE).replace(/[%:,]/g, percentEncode);
  return `::${level} title=${property}::${message.replace(/[%\n]/g, percentEncode)}`.toWellFormed();
}
