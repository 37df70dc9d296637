import { count, digits } from '../../../text/counts.js';
import { button, fill, focusOn } from './element.js';

/** Keeps the page small however long a list is: a view is built only for an item that is shown. */
export class PagedList<Item, ItemView extends { node: HTMLElement }> {
  /** The caller places it after the list. */
  readonly more = button('more', '', () => this.#showMore());
  readonly #views = new Map<Item, ItemView>();
  #shown = 0;

  constructor(
    private readonly container: HTMLElement,
    private readonly items: readonly Item[],
    private readonly pageSize: number,
    private readonly build: (item: Item) => ItemView,
    /** For a list whose button stands apart from it. */
    private readonly noun?: string,
  ) {
    this.#nextPage();
  }

  /** Shows one item in its place, without the pages before it. */
  reveal(item: Item): ItemView {
    const view = this.#viewOf(item);
    if (!view.node.parentNode) this.#arrange();
    return view;
  }

  #viewOf(item: Item): ItemView {
    const view = this.#views.get(item) ?? this.build(item);
    this.#views.set(item, view);
    return view;
  }

  #nextPage(): ItemView[] {
    const page = this.items.slice(this.#shown, this.#shown + this.pageSize).map((item) => this.#viewOf(item));
    this.#shown += page.length;
    this.#arrange();
    return page;
  }

  #showMore(): void {
    const [first] = this.#nextPage();
    if (!first) return;
    first.node.tabIndex = -1;
    focusOn(first.node);
  }

  #arrange(): void {
    let next = this.container.firstChild;
    for (const item of this.items) {
      const node = this.#views.get(item)?.node;
      if (node === next) next = node.nextSibling;
      else if (node) this.container.insertBefore(node, next);
    }
    const left = this.items.length - this.#views.size;
    this.more.hidden = left === 0;
    const step = Math.min(left, this.pageSize);
    const more = this.noun ? count(step, `more ${this.noun}`) : `${step} more`;
    fill(this.more, `Show ${more}`, left > step && ` of ${digits(left)}`);
  }
}
