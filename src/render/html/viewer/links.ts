import { fragmentOf, hasAddress, viewOf } from './address.js';
import { button, type Content, element, fill } from './element.js';
import type { Page } from './page.js';

const FEEDBACK_MILLISECONDS = 2000;

export function linkTo(
  { paper, filter }: Page,
  finding: string,
  className: string,
  ...content: Content[]
): HTMLElement {
  return element('a', { class: className, href: paper ? '' : fragmentOf({ finding, filter }) }, content);
}

/** Copies the page's address with its filters, and with this finding in place of the one that it names. */
export function copyLinkButton(finding?: string): Content {
  const label = 'Copy link';
  const node = button('quiet', label, async () => {
    const view = viewOf(location.hash);
    const link = new URL(fragmentOf({ ...view, finding: finding ?? view.finding }), location.href).href;
    try {
      await navigator.clipboard.writeText(link);
      fill(node, 'Copied');
      setTimeout(() => fill(node, label), FEEDBACK_MILLISECONDS);
    } catch {
      // A page served over plain HTTP has no clipboard, and a frame may be denied it.
      node.replaceWith(element('code', 'command', link));
    }
  });
  node.ariaLive = 'polite';
  return hasAddress && node;
}
