/** Fetches the requests that a pasted error may stand for, beyond the failed writes that any analysis reads. */
import { distinctBy } from '../../audit/collections.js';
import { type AuditEvent, isRefusal } from '../../audit/event.js';
import { distinctObjects } from '../../audit/object.js';
import { isRoutineTarget } from '../../audit/routine.js';
import type { AuditLog, Excerpt } from '../../excerpt/excerpt.js';
import type { RequestPattern } from '../../excerpt/selection.js';
import { type PrintedError, parsePasted } from './text.js';

// Each one adds to the work on every record that is fetched. Both are stated in docs/cli.md.
const MOST_NAMES = 1000;
const MOST_IDS = 20;

const OBJECT_NAME = /^[a-z\d][a-z\d.:-]*$/;
const PLURAL_RESOURCE = /s(\.[a-z\d-]+)*$/;

/** The names that the error's object may have. */
function namesIn({ name, message, words }: PrintedError): string[] {
  return name ? [name] : message?.consequence ? [...words.own] : [];
}

/** An engine keeps its queries, so it is sent only what stands where the server itself puts a name. */
function isSurelyNamed({ name = '', resource = '' }: PrintedError): boolean {
  return OBJECT_NAME.test(name) && PLURAL_RESOURCE.test(resource);
}

export class PastedSearch {
  readonly errors: readonly PrintedError[];
  /** For an engine, which is asked once, before anything is known of its log. */
  readonly engineSelection: { patterns: RequestPattern[] };
  readonly #names: Set<string>;
  readonly #ids: Set<string>;

  constructor(texts: readonly string[]) {
    const errors = parsePasted(texts);
    this.errors = errors;
    const siblings = errors.flatMap(({ sibling }) => sibling ?? []);
    const names = [...errors.flatMap(({ name }) => name ?? []), ...siblings, ...errors.flatMap(namesIn)];
    this.#names = new Set([...new Set(names)].slice(0, MOST_NAMES));
    const ids = errors.flatMap(({ ids }) => ids).sort((a, b) => Number(b.labelled) - Number(a.labelled));
    this.#ids = new Set([...new Set(ids.map(({ id }) => id))].slice(0, MOST_IDS));
    const sure = new Set([...errors.filter(isSurelyNamed).flatMap(namesIn), ...siblings]);
    const name = [...sure].filter((one) => this.#names.has(one));
    this.engineSelection = { patterns: name.length > 0 ? [{ name }] : [] };
  }

  /** False where the text has too many names or IDs for this error's to be among those fetched. */
  covers(error: PrintedError): boolean {
    return namesIn(error).every((name) => this.#names.has(name)) && error.ids.every(({ id }) => this.#ids.has(id));
  }

  /** With every request on their objects, without which nothing can be said of what came next. */
  async fetch(excerpt: Excerpt, log: AuditLog): Promise<AuditEvent[]> {
    const unnamed = distinctBy(
      this.errors.flatMap(({ name, message }) => (name || !message || message.vague ? [] : message)),
      (message) => message,
    );
    const patterns: RequestPattern[] = [
      ...(this.#names.size > 0 ? [{ name: [...this.#names] }] : []),
      ...unnamed.flatMap(({ readsFrom }) => (readsFrom ? { lowestCode: readsFrom } : [])),
    ];
    // Asked for alone, IDs are found without parsing the records that lack them.
    const byID = [...this.#ids].map((auditIDPrefix) => ({ auditIDPrefix }));
    let found: AuditEvent[] = [];
    for (const some of [patterns, byID])
      if (some.length > 0) found = found.concat(await log.lookUp({ patterns: some }));
    const counted = excerpt.counted.map(({ sample }) => sample);
    const fitting = [...found, ...excerpt.events.filter(({ failure }) => failure), ...counted].filter(
      (event) =>
        !this.#names.has(event.object.name) &&
        !(isRoutineTarget(event) && isRefusal(event)) &&
        (this.#ids.has(event.auditID) || unnamed.some(({ fits }) => fits(event))),
    );
    const objects = distinctObjects(fitting.map(({ object }) => object));
    return objects.length > 0 ? found.concat(await log.lookUp({ objects })) : found;
  }
}
