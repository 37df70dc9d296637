/** The page's address holds what is on screen: `#finding-ID?namespace=shop&search=token`. */
import { type Filter, termsOf } from './filter.js';

export interface View {
  finding?: string | undefined;
  filter: Filter;
}

const PREFIX = 'finding-';

/** In a srcdoc frame a fragment resolves against the parent's address, so the page has none of its own. */
export const hasAddress = location.protocol !== 'about:';

export const anchorOf = (id: string) => PREFIX + id;

export function viewOf(fragment: string): View {
  const [, anchor = '', query] = /^#([^?]*)\??(.*)/.exec(fragment) ?? [];
  const finding = anchor.startsWith(PREFIX) ? anchor.slice(PREFIX.length) : undefined;
  return { finding, filter: Object.fromEntries(new URLSearchParams(query)) };
}

export function fragmentOf({ finding, filter }: View): string {
  const query = String(new URLSearchParams(termsOf(filter)));
  return `#${finding === undefined ? '' : anchorOf(finding)}${query && `?${query}`}`;
}

function changeHistory(method: 'pushState' | 'replaceState', entry: number | undefined, fragment?: string): void {
  try {
    if (hasAddress) history[method]({ entry }, '', fragment);
  } catch {
    // A sandbox can refuse to change the address. The page works all the same.
  }
}

/** Tells this entry of the browser's history from the others, whose addresses can be the same. */
export function currentEntry(): number {
  const known: number | undefined = history.state?.entry;
  const entry = known ?? Math.random();
  if (known === undefined) changeHistory('replaceState', entry);
  return entry;
}

export const replaceAddress = (view: View) => changeHistory('replaceState', history.state?.entry, fragmentOf(view));

export const pushAddress = (view: View) => changeHistory('pushState', undefined, fragmentOf(view));
