import { shorten } from '../wording/safe-line.js';

const LONGEST_LABEL = 120;
const LINE_WIDTH = 44;

/** Anything but words and harmless punctuation, and the colon of Mermaid's `wrap:` prefix. */
const ACTIVE = /[^\p{L}\p{N} .,:/()'"+@…-]|(?<=wrap):/giu;

/** Report text as a Mermaid label: one line of source, in which whatever Mermaid would act on is an entity. */
export function label(text: string, longest = LONGEST_LABEL): string {
  const lines: string[] = [];
  // Mermaid does not wrap by itself, and a wide diagram is shrunk until it cannot be read.
  for (const word of shorten(text, longest).toWellFormed().match(/\S+/g) ?? ['(none)']) {
    const last = lines.at(-1);
    if (last !== undefined && last.length + word.length < LINE_WIDTH) lines[lines.length - 1] = `${last} ${word}`;
    else lines.push(word);
  }
  return lines.map((line) => line.replace(ACTIVE, (character) => `#${character.codePointAt(0)};`)).join('<br/>');
}
