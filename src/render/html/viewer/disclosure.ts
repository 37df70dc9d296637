import { type Content, element } from './element.js';
import type { Page } from './page.js';

export interface Disclosure {
  node: HTMLDetailsElement;
  open(): void;
}

const openers = new WeakMap<HTMLDetailsElement, () => void>();

/** A `<details>` whose body is built when it is first opened. On paper it is open from the start. */
export function disclosure({ paper }: Page, className: string, summary: Content, body: () => Node): Disclosure {
  const node = element('details', className, element('summary', '', summary));
  const build = () => {
    if (node.open && node.childElementCount === 1) node.append(body());
  };
  node.addEventListener('toggle', build);
  const open = () => {
    node.open = true;
    // The toggle event comes later, and a caller that scrolls or prints needs the final height.
    build();
  };
  openers.set(node, open);
  if (paper) open();
  return { node, open };
}

/** Opens one that was never open, and leaves it so only if its body turns out to be `wanted`. */
export function openIf(node: HTMLDetailsElement, wanted: () => boolean): boolean {
  openers.get(node)?.();
  if (wanted()) return true;
  node.open = false;
  node.lastElementChild?.remove();
  return false;
}
