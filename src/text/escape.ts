/** The `\uXXXX` form of one UTF-16 unit, as JSON and JavaScript read it. */
export function escapeCharacter(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

/** Control characters, and the invisible ones that reorder or break text. */
const UNPRINTABLE = /[\p{Cc}\p{Cs}\u061c\u200b\u200e\u200f\u2028-\u202e\u2066-\u2069\ufeff\ufffe\uffff]/gu;

/** Text from a log on one line, with whatever a terminal or an editor would act on spelled out. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, escapeCharacter);
}

/** JSON.stringify escapes half a character, and strict parsers refuse that. A log can hold one, if a shipper cut it. */
function wellFormedJson(value: unknown, indent?: number): string {
  const json = JSON.stringify(value, undefined, indent);
  return json.includes('\\ud') ? json.replace(/\\(?:\\|(ud[89a-f]..))/g, (all, half) => (half ? '\ufffd' : all)) : json;
}

/** JSON that is also inert in a terminal, in a CI runner's log and inside HTML. */
export function inertJson(value: unknown, indent?: number): string {
  return wellFormedJson(value, indent).replace(
    /[<>&\u007f-\u009f\u061c\u200b-\u200f\u2028-\u202e\u2066-\u2069]|#(?=#\[)/g,
    escapeCharacter,
  );
}
