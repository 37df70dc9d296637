/** Where the reader is on the page. */

/** Something at the top of the window, by which to return there even if what is above it has grown. */
export interface Place {
  node: Element | null;
  top: number;
  scrollY: number;
}

/** A finding that fills less of the window than this is not the one being read. */
const LEAST_SHARE = 1 / 3;

export function currentPlace(): Place {
  const node = document.elementFromPoint(innerWidth / 2, 1);
  return { node, top: node?.getBoundingClientRect().top ?? 0, scrollY };
}

export function returnTo({ node, top, scrollY }: Place): void {
  if (node?.getClientRects().length) scrollBy(0, node.getBoundingClientRect().top - top);
  else scrollTo(0, scrollY);
}

/** An incident's own heading and timeline count for its first finding, whose link leads there. */
function heightInView(finding: Element): number {
  const start = finding.previousElementSibling ? finding : (finding.closest('.incident') ?? finding);
  const { bottom } = finding.getBoundingClientRect();
  return Math.min(bottom, innerHeight) - Math.max(start.getBoundingClientRect().top, 0);
}

export function findingBeingRead(root: Element): Element | undefined {
  const open = [...root.querySelectorAll('.finding[open]')].map((node) => ({ node, height: heightInView(node) }));
  const [tallest] = open.sort((a, b) => b.height - a.height);
  return tallest && tallest.height >= LEAST_SHARE * innerHeight ? tallest.node : undefined;
}
