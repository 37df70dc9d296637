/** Shows where the words of a search are. */
import { openIf } from './disclosure.js';
import { type Filter, searchWords } from './filter.js';

/** The page writes `secret/token` as "Secret shop/token", and a service account without its prefix. */
function patternOf(words: string[]): RegExp {
  const forms = words.flatMap((word) => [
    word,
    word.replace(/^(system:)?serviceaccount:/, ''),
    word.replace(/^[^/]*\//, '') || word.slice(0, -1),
  ]);
  const literals = forms.filter(Boolean).map((form) => form.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  return new RegExp(literals.join('|'), 'gi');
}

const has = (text: string | null, word: string) => patternOf([word]).test(text ?? '');

export const isSought = (filter: Filter, text: string) => searchWords(filter).some((word) => has(text, word));

function openTo(root: Element, word: string): boolean {
  const closed = () => [...root.querySelectorAll<HTMLDetailsElement>('details:not([open], .finding)')];
  return has(root.textContent, word) || closed().some((fold) => openIf(fold, () => openTo(fold, word)));
}

/** Opens the first fold that hides each word which is not in view, such as the request with an audit ID. */
export function revealMatches(root: Element, filter: Filter): void {
  for (const word of searchWords(filter)) openTo(root, word);
}

/** A highlight leaves the text nodes as they are, so it changes no layout. */
export function markMatches(root: Element, filter: Filter): void {
  const words = searchWords(filter);
  const pattern = patternOf(words);
  const texts = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const ranges: StaticRange[] = [];
  while (words.length > 0 && texts.nextNode()) {
    const node = texts.currentNode;
    for (const { index, 0: match } of node.textContent?.matchAll(pattern) ?? []) {
      ranges.push(
        new StaticRange({
          startContainer: node,
          startOffset: index,
          endContainer: node,
          endOffset: index + match.length,
        }),
      );
    }
  }
  // Firefox before 140 has no highlights.
  CSS.highlights?.set('match', new Highlight(...ranges));
}
