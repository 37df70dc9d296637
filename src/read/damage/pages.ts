/** A query's response wraps its records in a list, beside members that say whether the list is whole. */
import { type Fields, fields, isFields, parseJson } from '../../records/json.js';
import type { Frame } from '../framing/splitter.js';

/** The response formats, named by the key of their list. */
const FORMS = ['hits', 'results', 'events', 'entries', 'tables'] as const;
/** The members of a response that say whether its list is complete. */
const MARKERS = new Set(
  'total timed_out terminated_early _shards status statistics error nextToken NextToken nextPageToken nextForwardToken'.split(
    ' ',
  ),
);

export interface Page {
  form: (typeof FORMS)[number] | undefined;
  line: number;
  markers: Fields;
  /** Items of the list, whether or not they are audit records. */
  rows: number;
  /** Whether Elasticsearch says that it sorted them. */
  sorted: boolean;
  /** The times of its earliest and latest records. */
  earliest: number;
  latest: number;
  /** The largest step back in time, and forward, from one record to any later in the page. */
  backward: number;
  forward: number;
  /** Each is false where the text that was read starts or ends inside the page. */
  opened: boolean;
  closed: boolean;
}

function blankPage(line: number, opened: boolean): Page {
  const times = { earliest: Infinity, latest: -Infinity, backward: 0, forward: 0 };
  return { form: undefined, line, markers: {}, rows: 0, sorted: false, ...times, opened, closed: false };
}

const formOf = (key: string | undefined) => FORMS.find((form) => form === key);
const parseFrame = ({ bytes, start, end }: Frame) => parseJson(bytes.toString('utf8', start, end));

/** The pages in a value that was framed whole. */
function pagesIn(value: unknown, line: number, depth = 0): Page[] {
  if (typeof value !== 'object' || value === null || depth > 3) return [];
  const members = { ...value, ...fields(fields(value).hits) } as Fields;
  // Cloud Logging leaves out the list of an empty page.
  const bare =
    depth === 0 && isFields(value) && ('nextPageToken' in value || (line === 1 && Object.keys(value).length === 0));
  const form = FORMS.find((key) => Array.isArray(members[key])) ?? (bare ? 'entries' : undefined);
  if (!form) return Object.values(value).flatMap((inner) => pagesIn(inner, line, depth + 1));
  const markers = Object.fromEntries(Object.entries(members).filter(([key]) => MARKERS.has(key)));
  const rows = (members[form] as unknown[] | undefined)?.length ?? 0;
  return [{ ...blankPage(line, true), form, markers, rows, closed: true }];
}

/** Collects a file's pages from the splitter's tokens and frames. */
export class PageList {
  readonly pages: Page[] = [];
  #page: Page | undefined;
  #pageDepth = 0;
  #listDepth = -1;
  #lastText = '';
  #key: string | undefined;
  #sawToken = false;

  /** A bracket, colon, key or scalar of a wrapper. `depth` is the one before it. */
  token(text: string, depth: number, line: number): void {
    const key = this.#key;
    this.#key = text === ':' ? this.#lastText.slice(1, -1) : undefined;
    this.#lastText = text;
    this.#sawToken = true;
    if (text === '{' && !this.#page?.opened) {
      this.#close();
      this.#open(blankPage(line, true), depth);
    }
    const page = this.#page;
    if (!page) return;
    if (text === '[' && formOf(key)) {
      page.form = formOf(key);
      this.#listDepth = depth + 1;
    } else if (text === ']' || text === '}') {
      if (depth === this.#listDepth) this.#listDepth = -1;
      if (depth - 1 === this.#pageDepth) this.#close();
    } else if (key !== undefined && MARKERS.has(key)) {
      page.markers[key] = parseJson(text);
    }
  }

  frame(frame: Frame): void {
    if (!this.#sawToken && !this.#page && frame.depth > 0) {
      this.#open(blankPage(frame.line, false), 0);
      this.#listDepth = frame.depth;
    }
    const [page, key] = [this.#page, this.#key];
    if (!page) return;
    this.#key = undefined;
    if (key !== undefined && MARKERS.has(key)) page.markers[key] = parseFrame(frame);
    else if (frame.depth === this.#listDepth && page.rows++ === 0 && page.form === 'hits') {
      page.sorted = Array.isArray(fields(parseFrame(frame)).sort);
    }
  }

  /** Counts a damaged row, since the export did include it. */
  damagedRow(): void {
    if (this.#page) this.#page.rows++;
  }

  /** Looks for pages in a whole value that is not itself a record. */
  value(value: unknown, line: number): void {
    if (!this.#page) this.pages.push(...pagesIn(value, line));
  }

  record(time: number): void {
    const page = this.#page;
    if (!page) return;
    page.earliest = Math.min(page.earliest, time);
    page.latest = Math.max(page.latest, time);
    page.backward = Math.max(page.backward, page.latest - time);
    page.forward = Math.max(page.forward, time - page.earliest);
  }

  #open(page: Page, depth: number): void {
    this.pages.push(page);
    this.#page = page;
    this.#pageDepth = depth;
  }

  #close(): void {
    const page = this.#page;
    if (page?.opened && !page.form) this.pages.pop();
    else if (page) page.closed = true;
    this.#page = undefined;
  }
}

/** The pages of two stretches of one file, the second straight after the first. */
export function joinPages(before: Page[], after: Page[]): Page[] {
  const [a, b] = [before.at(-1), after[0]];
  if (!a || !b || a.closed || b.opened) return [...before, ...after];
  const joined: Page = {
    ...a,
    markers: { ...a.markers, ...b.markers },
    rows: a.rows + b.rows,
    earliest: Math.min(a.earliest, b.earliest),
    latest: Math.max(a.latest, b.latest),
    backward: Math.max(a.backward, b.backward, a.latest - b.earliest),
    forward: Math.max(a.forward, b.forward, b.latest - a.earliest),
    closed: b.closed,
  };
  return [...before.slice(0, -1), joined, ...after.slice(1)];
}
