/** Cuts that keep both halves of a character such as an emoji together. Lengths are in UTF-16 units. */

const splitsCharacter = (text: string, at: number) => (text.codePointAt(at - 1) ?? 0) > 0xffff;

export function textStart(text: string, longest: number): string {
  return text.slice(0, splitsCharacter(text, longest) ? longest - 1 : longest);
}

export function textEnd(text: string, longest: number): string {
  const at = Math.max(0, text.length - longest);
  return text.slice(splitsCharacter(text, at) ? at + 1 : at);
}
