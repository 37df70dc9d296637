export type Content = Node | string | false | undefined | readonly Content[];

type Attributes = Record<string, string>;

function nodesOf(content: Content): (Node | string)[] {
  if (!content) return [];
  return typeof content === 'string' || content instanceof Node ? [content] : content.flatMap(nodesOf);
}

/** The only way that the page is built. A string becomes a text node, so nothing from a log is parsed as markup. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  classOrAttributes: string | Attributes,
  ...content: Content[]
): HTMLElementTagNameMap[Tag] {
  const node = document.createElement(tag);
  const attributes = typeof classOrAttributes === 'string' ? { class: classOrAttributes } : classOrAttributes;
  for (const [name, value] of Object.entries(attributes)) if (value) node.setAttribute(name, value);
  fill(node, content);
  return node;
}

export function fill(node: Element, ...content: Content[]): void {
  node.replaceChildren(...nodesOf(content));
}

export function button(className: string, content: Content, onClick: () => void): HTMLButtonElement {
  const node = element('button', { type: 'button', class: className }, content);
  node.addEventListener('click', onClick);
  return node;
}

/** Terms without a description are left out. */
export function facts(className: string, entries: [term: string, description: Content][]): HTMLElement {
  const given = entries.filter(([, description]) => nodesOf(description).length > 0);
  return element(
    'dl',
    className,
    given.map(([term, description]) => [element('dt', '', term), element('dd', '', description)]),
  );
}

/** Scrolls no further than it takes to bring all of it into view. */
export function focusOn(node: HTMLElement): void {
  (node.querySelector('summary') ?? node).focus({ preventScroll: true });
  node.scrollIntoView({ block: 'nearest' });
}
