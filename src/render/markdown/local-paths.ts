import { groupBy } from '../../audit/collections.js';
import type { Report } from '../../report/types.js';

const SEPARATOR = /[/\\]/;

/** Each path by the fewest of its last parts that tell it from the others. A member keeps its archive's name. */
function shortNames(paths: readonly string[]): Map<string, string> {
  const names = new Map<string, string>();
  let ambiguous = [...new Set(paths)];
  for (let parts = 1; ambiguous.length > 0; parts++) {
    const endOf = (path: string) => {
      const [file = '', ...members] = path.split('!/');
      return [file.split(SEPARATOR).filter(Boolean).slice(-parts).join('/'), ...members].join('!/');
    };
    ambiguous = [...groupBy(ambiguous, endOf)].flatMap(([end, same]) => {
      const settled = same.length === 1 || same.every((path) => path.split(SEPARATOR).length <= parts);
      if (settled) for (const path of same) names.set(path, end);
      return settled ? [] : same;
    });
  }
  return names;
}

/** A post-mortem is read on other machines, where the folders of this one mean nothing and may name a person. */
export class PortableNames {
  readonly #names: Map<string, string>;

  constructor({ coverage: { sources, passedOver, gaps = [] }, runs = [] }: Report) {
    const files = [...sources, ...passedOver, ...gaps.flatMap(({ source }) => source ?? [])].map(({ file }) => file);
    this.#names = new Map([...shortNames(files), ...shortNames(runs.map(({ name }) => name))]);
  }

  name(path: string): string {
    return this.#names.get(path) ?? path.split(SEPARATOR).at(-1) ?? path;
  }

  /** For a sentence or a command that may quote a path. */
  within(text: string): string {
    if (!SEPARATOR.test(text)) return text;
    let portable = text;
    for (const [path, name] of this.#names) if (SEPARATOR.test(path)) portable = portable.replaceAll(path, () => name);
    return portable;
  }
}
