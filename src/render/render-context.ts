import type { Coverage, Report, Source } from '../report/types.js';
import { type Blocks, flatten } from './blocks.js';
import { Clock } from './wording/clock.js';
import { placeOf } from './wording/request-phrases.js';

/** What a format decides for the sections that it shows. */
export interface RenderContext {
  clock: Clock;
  coverage: Coverage;
  /** The folder that `nameFile` leaves out, if the reader should be told of it. */
  folder: string;
  nameFile(path: string): string;
  /** How the format refers to a finding's incident. Undefined where it does not. */
  nameIncident(findingID: string): string | undefined;
  /** How many items to show of a list that usually shows `most`. */
  limit(most: number): number;
  /** False where the format has said this already and need not repeat it. */
  isNew(text: string): boolean;
}

/** The defaults, of which a format overrides some. */
export function contextOf(
  { settings, coverage }: Pick<Report, 'settings' | 'coverage'>,
  period: { start: string; end: string } | undefined,
): RenderContext {
  return {
    clock: new Clock(settings.timezone, period),
    coverage,
    folder: '',
    nameFile: (path) => path,
    nameIncident: () => undefined,
    limit: (most) => most,
    isNew: () => true,
  };
}

/** Names files without the folder that they all share. */
export function withoutSharedFolder({ sources }: Coverage): Pick<RenderContext, 'folder' | 'nameFile'> {
  let folder = sources[0]?.file.replace(/[^/\\]*$/, '') ?? '';
  for (const { file } of sources) while (!file.startsWith(folder)) folder = folder.replace(/[^/\\]*.$/, '');
  return { folder, nameFile: (path) => (path.startsWith(folder) ? path.slice(folder.length) : path) };
}

export function placeIn(context: RenderContext, source: Source): string {
  return placeOf({ ...source, file: context.nameFile(source.file) });
}

/** Builds only the items that the format has room for, and counts the rest by `noun`. */
export function list<Item>(
  context: RenderContext,
  all: readonly Item[],
  most: number,
  noun: string,
  blocksOf: (item: Item) => Blocks,
): Blocks {
  const items = all.slice(0, context.limit(most)).map((item) => flatten(blocksOf(item)));
  return all.length > 0 && { kind: 'list', items, most, noun, omitted: all.length - items.length };
}
