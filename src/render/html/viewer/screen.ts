import { anchorOf, fragmentOf, hasAddress, setAddress, type View, viewOf } from './address.js';
import { element, fill } from './element.js';
import { type Filter, fits } from './filter.js';
import { copyLinkButton } from './links.js';
import type { Page } from './page.js';
import { incidentsHeading, type ReportContent, reportContent } from './views/content.js';
import { FilterControls } from './views/filter-controls.js';
import { pageHeader, themeSwitch } from './views/page-header.js';

const isOnScreen = (node: Element) => {
  const { top, bottom } = node.getBoundingClientRect();
  return bottom > 0 && top < innerHeight;
};

const findingIDOf = (node: Element | undefined) => viewOf(`#${node?.id}`).finding;

/** The report as it is browsed. It keeps the address, the filters and what is on screen in agreement. */
export class Screen {
  readonly node: HTMLElement;
  readonly #page: Page;
  readonly #controls: FilterControls;
  readonly #notice = element('p', { class: 'notice', role: 'alert' });
  readonly #opening = element('div', '');
  readonly #body = element('div', '');
  #view: View = { filter: {} };
  #content: ReportContent;

  constructor(page: Page) {
    this.#page = page;
    this.#controls = new FilterControls(page.report.findings, (filter) => {
      this.#draw(filter);
      this.#name(undefined);
    });
    const heading = page.incidents.length > 0 && incidentsHeading(this.#controls.node);
    this.node = element(
      'div',
      'screen',
      pageHeader(copyLinkButton(), themeSwitch()),
      this.#notice,
      this.#opening,
      heading,
      this.#body,
    );
    this.#content = this.#draw({});
    this.node.addEventListener('click', (event) => this.#clicked(event));
    addEventListener('popstate', () => this.followAddress());
    addEventListener('scroll', () => this.#scrolled());
  }

  get filter(): Filter {
    return this.#view.filter;
  }

  followAddress(): void {
    const followed: string | undefined = history.state?.followed;
    const view = viewOf(location.hash);
    this.#show(followed ? { filter: view.filter } : view);
    if (followed) [...this.node.querySelectorAll('a')].find((link) => link.getAttribute('href') === followed)?.focus();
  }

  #draw(filter: Filter): ReportContent {
    this.#view = { filter };
    this.#content = reportContent(this.#page, filter);
    this.#controls.show(filter);
    fill(this.#notice);
    fill(this.#opening, this.#content.opening);
    fill(this.#body, this.#content.body);
    return this.#content;
  }

  /** Opens a finding even if it is filtered out or on a later page. */
  #show({ finding: id, filter: asked }: View): void {
    const finding = this.#page.report.findings.find((candidate) => candidate.id === id);
    const filter = finding && !fits(finding, asked) ? {} : asked;
    if (fragmentOf({ filter }) !== fragmentOf({ filter: this.filter })) this.#draw(filter);
    this.#view = { finding: finding?.id, filter };
    if (filter !== asked) this.#name(id);
    const unknown = id !== undefined && !finding;
    fill(this.#notice, unknown && `This report has no finding ${id}. The link may be to another report.`);
    if (unknown) this.#notice.scrollIntoView({ block: 'center' });
    if (finding) this.#content.open(finding);
  }

  #name(finding: string | undefined): void {
    this.#view = { finding, filter: this.filter };
    setAddress('replaceState', this.#view);
  }

  #clicked(event: MouseEvent): void {
    const target = event.target as Element;
    const href = target.closest('a')?.getAttribute('href');
    const finding = target.closest<HTMLDetailsElement>('.finding');
    if (href) {
      if (hasAddress && (event.ctrlKey || event.metaKey || event.shiftKey)) return;
      event.preventDefault();
      const view = { finding: viewOf(href).finding, filter: this.filter };
      // A finding's link to itself leads nowhere to come back from.
      if (!finding) setAddress('replaceState', { filter: this.filter }, href);
      setAddress(finding ? 'replaceState' : 'pushState', view);
      this.#show(view);
    } else if (finding) {
      const closing = finding.open && target.closest('summary')?.parentElement === finding;
      this.#name(closing ? undefined : findingIDOf(finding));
    }
  }

  #scrolled(): void {
    const named = this.#view.finding && document.getElementById(anchorOf(this.#view.finding));
    if (named && !isOnScreen(named))
      this.#name(findingIDOf([...this.node.querySelectorAll('.finding[open]')].find(isOnScreen)));
  }
}
