/**
 * Report text as inline Markdown. Backslashes do not stop GitHub from making mentions, links and emoji, but a code
 * span does, and it reads well as source. So every word that is not plainly a word or a number becomes code.
 */

import { count } from '../../text/counts.js';
import { textStart } from '../../text/cut.js';
import { escapeCharacter, printable } from '../../text/escape.js';

/** Room for the longest namespace and name that Kubernetes allows. */
const LONGEST_WORD = 320;
const LONGEST_TEXT = 2000;

/** GitHub links GH-12 to an issue. */
const PLAIN_WORD =
  /^(?!.*\bgh-\d)(?:[\p{L}\p{N}]+(?:['-][\p{L}\p{N}]+)*…?|\d+(?:[.,]\d+)+|\d\d:\d\d:\d\d(?:\.\d+)?|\d+%|→)$/iu;
/** A word, and the sentence's punctuation around it. A bracket that opens within the word closes within it. */
const PUNCTUATED = /^([("]*)(.+?)((?:'s)?(?:[".,;:]|\)(?<![^("]\([^)]*\)))*)$/;
/** What would end a code span, what a lax renderer would take for a tag, and what CI runners obey anywhere in a line. */
const ACTIVE_IN_CODE = /`|<(?![ =])|#(?=#(?:\[|vso|teamcity))/g;

function clip(text: string, longest: number): string {
  if (text.length <= longest) return text;
  return `${textStart(text, longest)}… (${count(text.length - longest, 'character')} cut)`;
}

const inert = (text: string) => printable(text).replace(ACTIVE_IN_CODE, escapeCharacter);

function span(text: string): string {
  return `\`${inert(text) || ' '}\``;
}

export function yamlBlock(lines: readonly string[]): string {
  const safe = lines.map((line) => inert(clip(line, LONGEST_TEXT)).replace(/^(\s*):(?=:)/, '$1\\u003a'));
  return ['```yaml', ...safe, '```'].join('\n');
}

/** A command or a path, which is of no use unless whole, and so gets more room than a name. */
export function literal(text: string): string {
  return span(clip(text, LONGEST_TEXT));
}

function wordOf(word: string): string {
  const [, opening, core = '', closing] = PUNCTUATED.exec(printable(word)) ?? [];
  return `${opening}${PLAIN_WORD.test(core) ? core : span(core)}${closing}`;
}

/** Sentences, on one line, safe at the start of a block too. */
export function prose(text: string): string {
  const shortened = text.replace(/[^ ]+/g, (word) => clip(word, LONGEST_WORD));
  const words = clip(shortened, LONGEST_TEXT).match(/[^ ]+/g) ?? [];
  return words
    .map(wordOf)
    .join(' ')
    .replace(/^(\d+)([.)])(?= |$)/, '$1\\$2');
}

/** Markdown does not apply inside a tag, so there all but words and plain punctuation become entities. */
export function htmlText(text: string): string {
  return printable(text).replace(/[^\p{L}\p{N} ,.:']/gu, (character) => `&#${character.codePointAt(0)};`);
}

/** A pipe ends a cell even inside code, and parsers disagree on a backslash before an escaped one. */
export function tableRow(cells: readonly string[]): string {
  return `| ${cells.map((cell) => cell.replaceAll('|', escapeCharacter)).join(' | ')} |`;
}
