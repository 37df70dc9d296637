import { groupBy } from '../../../../audit/collections.js';
import type { Finding } from '../../../../report/types.js';
import { count, digits } from '../../../../text/counts.js';
import { button, element, fill } from '../element.js';
import { FACET_NAMES, FACETS, type Facet, type Filter, fits, termsOf } from '../filter.js';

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
    private readonly findings: readonly Finding[],
  ) {
    this.node = element('select', { 'aria-label': facet.charAt(0).toUpperCase() + facet.slice(1), name: facet });
    this.values = [...new Set(findings.flatMap<string>(FACETS[facet]))].sort();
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
    const left = this.findings.filter((finding) => fits(finding, others));
    const byValue = groupBy(
      left.flatMap((finding) => [...new Set<string>(FACETS[facet](finding))]),
      String,
    );
    // An address can ask for a value that this report does not have.
    const values = new Set([...(this.#wanted ? this.values : []), ...(chosen ? [chosen] : [])]);
    this.#filter = filter;
    node.replaceChildren(new Option(facet === 'baseline' ? 'New and known' : `Any ${facet}`, ''));
    for (const value of values) node.add(new Option(`${value} (${digits(byValue.get(value)?.length ?? 0)})`, value));
    node.value = chosen;
  }
}

export class FilterControls {
  readonly node: HTMLElement;
  readonly #menus: Menu[];
  readonly #search = element('input', {
    type: 'search',
    'aria-label': 'Search',
    placeholder: 'Name, user or audit ID',
  });
  readonly #total = element('span', { class: 'muted', role: 'status' });
  readonly #reset: HTMLButtonElement;

  constructor(
    private readonly findings: readonly Finding[],
    onChange: (filter: Filter) => void,
  ) {
    this.#menus = FACET_NAMES.map((facet) => new Menu(facet, findings)).filter(({ values }) => values.length > 0);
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
    const left = this.findings.filter((finding) => fits(finding, filter));
    for (const menu of this.#menus) menu.show(filter);
    this.#search.value = filter.search ?? '';
    this.#reset.hidden = !active;
    fill(this.#total, active && `${digits(left.length)} of `, count(this.findings.length, 'finding'));
  }
}
