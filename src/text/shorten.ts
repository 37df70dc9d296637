import { textEnd, textStart } from './cut.js';

/** However many places are kept, each keeps this much on both sides. */
const LEAST_CONTEXT = 8;

function firstDifference(a: string, b: string): number {
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  return at;
}

/**
 * Shortens each of these texts to about `longest`, keeping its start and every place at which it first differs from
 * another. Texts that differ so still differ afterwards. An ellipsis stands for each part that is left out.
 */
export function shortenedApart(texts: readonly string[], longest: number): (text: string) => string {
  // Any two texts first differ at a place where two neighbours in sorted order do.
  const sorted = [...new Set(texts)].sort();
  const differences = sorted.slice(1).map((text, at) => firstDifference(sorted[at] as string, text));
  const places = [...new Set(differences)].sort((a, b) => a - b);
  const context = Math.max(LEAST_CONTEXT, Math.floor(longest / (2 * places.length + 1)));
  const parts = [{ from: 0, to: context }];
  for (const place of places) {
    const last = parts.at(-1) as (typeof parts)[number];
    if (place - context <= last.to) last.to = place + context;
    else parts.push({ from: place - context, to: place + context });
  }
  return (text) => {
    if (text.length <= longest) return text;
    const within = parts.filter(({ from }) => from < text.length);
    const kept = within.map(({ from, to }) => {
      const start = textStart(text, within.length === 1 ? Math.max(to, longest) : to);
      return { text: textEnd(start, start.length - from), cut: start.length < text.length };
    });
    return kept.map((part) => (part.cut ? `${part.text}…` : part.text)).join('');
  };
}
