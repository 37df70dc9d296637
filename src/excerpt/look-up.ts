import { fitsUser, matchesGlob, passes } from '../audit/patterns.js';
import { MOST_NAMES, type Survey } from '../audit/survey.js';
import { has, hashesOf, hashObject, hashText, NAMESPACES, type Row, type Rows, Trait } from '../plan/row.js';
import type { RequestPattern, Selection } from './selection.js';

type Names = Pick<Survey, 'users' | 'namespaces'>;

/** A letter, a digit or a sign as an escape, and a number with an exponent. */
const DISGUISES = [/\\u00(2[de]|3[\da]|[4-7])/i, /"\s*:\s*[\d.]+[eE]/];

/** Undefined where JSON has too many ways to spell one of them. */
export function mentioning(words: readonly string[]): ((text: string) => boolean) | undefined {
  if (!words.every((word) => /^[\w.:-]+$/.test(word))) return undefined;
  const pattern = new RegExp(words.map((word) => word.replaceAll('.', '\\.')).join('|'));
  return (text) => pattern.test(text) || DISGUISES.some((disguise) => disguise.test(text));
}

function patternTest(pattern: RequestPattern, { users, namespaces }: Names): (row: Row) => boolean {
  const { from = -Infinity, to = Infinity } = pattern;
  const among = (all: string[], globs: readonly string[] | undefined, fits: typeof matchesGlob) =>
    globs && all.length < MOST_NAMES
      ? new Set(['', ...all].filter((one) => passes(globs, (glob) => fits(glob, one))).map(hashText))
      : undefined;
  const user = among(users, pattern.user, (glob, user) => fitsUser(glob, { user, userAgent: '' }));
  const namespace = among(namespaces, pattern.namespace, matchesGlob);
  const literal = pattern.name?.length && pattern.name.every((glob) => !/^!|\*/.test(glob));
  const name = literal ? new Set(pattern.name?.map(hashText)) : undefined;
  return (row) =>
    from <= row.end &&
    row.end <= to &&
    (name?.has(row.name) ?? true) &&
    (user?.has(row.user) ?? true) &&
    (!namespace || namespace.has(row.namespace) || namespace.has(row.name));
}

/** As `selector`. */
export function rowsFor(
  rows: Rows,
  { objects = [], patterns = [], namespaceWrites }: Selection,
  names: Names,
): number[] {
  const named = new Set(objects.map((object) => hashObject(hashesOf(object))));
  const tests = patterns.map((pattern) => patternTest(pattern, names));
  const filter = {
    objects: named,
    traits: tests.length > 0 ? Trait.answered : 0,
    resource: namespaceWrites ? NAMESPACES : undefined,
  };
  const found: number[] = [];
  rows.each(filter, (row) => {
    const wanted =
      ((row.name !== 0 || has(row, Trait.deleteCollection)) && named.has(hashObject(row))) ||
      (namespaceWrites && has(row, Trait.write) && row.resource === NAMESPACES) ||
      tests.some((test) => test(row));
    if (wanted && has(row, Trait.answered)) found.push(row.number);
  });
  return found;
}
