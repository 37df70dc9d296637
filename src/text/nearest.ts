import { createRequire } from 'node:module';

/** The name that `typed` is most likely a slip for, or the beginning or end of. */
export function nearest(typed: string, names: Iterable<string>): string | undefined {
  const { distance } = createRequire(import.meta.url)('fastest-levenshtein') as typeof import('fastest-levenshtein');
  const wanted = typed.toLowerCase().replaceAll('*', '');
  const most = Math.max(2, Math.floor(wanted.length / 3));
  let best: { name: string; cost: number } | undefined;
  for (const name of names) {
    const edits = distance(wanted, name.toLowerCase());
    const slip = edits <= most && edits < wanted.length;
    const cost = slip ? edits : wanted.length > 2 && name.toLowerCase().includes(wanted) ? most + edits : Infinity;
    if (cost < (best?.cost ?? Infinity)) best = { name, cost };
  }
  return best?.name;
}
