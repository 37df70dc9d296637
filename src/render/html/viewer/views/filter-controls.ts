import { groupBy } from '../../../../audit/collections.js';
import { count, digits } from '../../../../text/counts.js';
import { button, element, fill } from '../element.js';
import { FACET_NAMES, FACETS, type Facet, type Filter, fits, termsOf } from '../filter.js';
import type { Page } from '../page.js';

/** A menu longer than this is filled only when someone reaches for it. */
const MOST_EAGER_OPTIONS = 100;

/** Each option counts the findings that choosing it would leave. */
class Menu {
  readonly node: HTMLSelectElement;
  readonly values: string[];
  #filter: Filter = {};
  #wanted: boolean;

  constructor(
    readonly facet: Facet,
    private readonly page: Page,
  ) {
    this.node = element('select', { 'aria-label': facet.charAt(0).toUpperCase() + facet.slice(1), name: facet });
    this.values = [...new Set(page.report.findings.flatMap<string>(FACETS[facet]))].sort();
    this.#wanted = this.values.length <= MOST_EAGER_OPTIONS;
    for (const event of ['focus', 'pointerdown']) {
      this.node.addEventListener(event, () => {
        if (this.#wanted) return;
        this.#wanted = true;
        this.show(this.#filter);
      });
    }
  }

  show(filter: Filter): void {
    const { facet, node } = this;
    const chosen = filter[facet] ?? '';
    const others = { ...filter, [facet]: '' };
    const left = this.page.report.findings.filter((finding) => fits(this.page, finding, others));
    const byValue = groupBy(
      left.flatMap((finding) => [...new Set<string>(FACETS[facet](finding))]),
      String,
    );
    // An address can ask for a value that this report does not have.
    const values = new Set([...(this.#wanted ? this.values : []), ...(chosen ? [chosen] : [])]);
    this.#filter = filter;
    node.replaceChildren(new Option(facet === 'baseline' ? 'New and known' : `Any ${facet}`, ''));
    for (const value of values) {
      const name = facet === 'run' ? this.page.nameFile(value) : value;
      node.add(new Option(`${name} (${digits(byValue.get(value)?.length ?? 0)})`, value));
    }
    node.value = chosen;
  }
}

export class FilterControls {
  readonly node: HTMLElement;
  readonly #menus: Menu[];
  readonly #search = element('input', {
    type: 'search',
    'aria-label': 'Search',
    placeholder: 'Search name, user, audit ID',
  });
  readonly #total = element('span', { class: 'muted', role: 'status' });
  readonly #reset: HTMLButtonElement;

  constructor(
    private readonly page: Page,
    onChange: (filter: Filter) => void,
  ) {
    this.#menus = FACET_NAMES.map((facet) => new Menu(facet, page)).filter(({ values }) => values.length > 0);
    this.#reset = button('quiet', 'Clear filters', () => {
      onChange({});
      this.#search.focus();
    });
    const menus = this.#menus.map(({ node }) => node);
    this.node = element('div', { class: 'filters', role: 'search' }, this.#search, menus, this.#total, this.#reset);
    this.node.addEventListener('input', () =>
      onChange({ ...Object.fromEntries(menus.map(({ name, value }) => [name, value])), search: this.#search.value }),
    );
  }

  show(filter: Filter): void {
    const active = termsOf(filter).length > 0;
    const { findings } = this.page.report;
    const left = findings.filter((finding) => fits(this.page, finding, filter));
    for (const menu of this.#menus) menu.show(filter);
    this.#search.value = filter.search ?? '';
    this.#reset.hidden = !active;
    fill(this.#total, active && `${digits(left.length)} of `, count(findings.length, 'finding'));
  }
}
