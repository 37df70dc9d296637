import { currentEntry, fragmentOf, hasAddress, pushAddress, replaceAddress, type View, viewOf } from './address.js';
import { element, fill } from './element.js';
import { type Filter, fits } from './filter.js';
import { copyLinkButton } from './links.js';
import type { Page } from './page.js';
import { currentPlace, findingBeingRead, type Place, returnTo } from './reading.js';
import { markMatches } from './search.js';
import { incidentsHeading, type ReportContent, reportContent } from './views/content.js';
import { FilterControls } from './views/filter-controls.js';
import { pageHeader, themeSwitch } from './views/page-header.js';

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
  /** For each entry of the history: where the reader last was, and the link by which they left. */
  readonly #visits = new Map<number, { place: Place; link?: HTMLAnchorElement }>();
  #entry = 0;
  /** How far the page was scrolled when the address was last set. */
  #namedAt = 0;

  constructor(page: Page) {
    this.#page = page;
    this.#controls = new FilterControls(page, (filter) => {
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
    const mark = () => markMatches(this.#body, this.filter);
    new MutationObserver(mark).observe(this.#body, { childList: true, subtree: true });
    addEventListener('popstate', () => this.followAddress());
    addEventListener('scroll', () => this.#scrolled());
  }

  get filter(): Filter {
    return this.#view.filter;
  }

  followAddress(): void {
    this.#entry = currentEntry();
    const visit = this.#visits.get(this.#entry);
    this.#show(viewOf(location.hash));
    if (visit) {
      returnTo(visit.place);
      visit.link?.focus({ preventScroll: true });
      this.#namedAt = scrollY;
    } else this.#remember();
  }

  #remember(link = this.#visits.get(this.#entry)?.link): void {
    this.#visits.set(this.#entry, { place: currentPlace(), ...(link && { link }) });
  }

  #draw(filter: Filter): ReportContent {
    this.#view = { filter };
    this.#content = reportContent({ ...this.#page, filter });
    this.#controls.show(filter);
    fill(this.#notice);
    fill(this.#opening, this.#content.opening);
    fill(this.#body, this.#content.body);
    return this.#content;
  }

  /** Opens a finding even if it is filtered out or on a later page. */
  #show({ finding: id, filter: asked }: View): void {
    const finding = this.#page.report.findings.find((candidate) => candidate.id === id);
    const filter = finding && !fits(this.#page, finding, asked) ? {} : asked;
    if (fragmentOf({ filter }) !== fragmentOf({ filter: this.filter })) this.#draw(filter);
    this.#view = { finding: finding?.id, filter };
    if (filter !== asked) this.#name(id);
    const unknown = id !== undefined && !finding;
    fill(this.#notice, unknown && `This report has no finding ${id}. The link may be to another report.`);
    if (unknown) this.#notice.scrollIntoView({ block: 'center' });
    if (finding) this.#content.open(finding);
    this.#namedAt = scrollY;
  }

  #name(finding: string | undefined): void {
    this.#view = { finding, filter: this.filter };
    this.#namedAt = scrollY;
    replaceAddress(this.#view);
  }

  #clicked(event: MouseEvent): void {
    const target = event.target as Element;
    const link = target.closest('a');
    const finding = target.closest<HTMLDetailsElement>('.finding');
    if (link) {
      if (hasAddress && (event.ctrlKey || event.metaKey || event.shiftKey)) return;
      event.preventDefault();
      const view = viewOf(link.getAttribute('href') ?? '');
      // A finding's link to itself leads nowhere to come back from.
      if (finding) replaceAddress(view);
      else {
        this.#remember(link);
        pushAddress(view);
        this.#entry = currentEntry();
      }
      this.#show(view);
      this.#remember();
    } else if (finding) {
      const closing = finding.open && target.closest('summary')?.parentElement === finding;
      this.#name(closing ? undefined : findingIDOf(finding));
    }
  }

  /** The page's own scrolling to a finding leaves the address as it is. */
  #scrolled(): void {
    this.#remember();
    if (scrollY === this.#namedAt) return;
    this.#namedAt = Number.NaN;
    const read = findingIDOf(findingBeingRead(this.node));
    if (read !== this.#view.finding) this.#name(read);
  }
}
