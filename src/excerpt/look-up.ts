/** Tests on a row or a frame's text that let through all that a selection wants, and little else. */
import type { ObjectRef } from '../audit/object.js';
import { fitsUser, matchesGlob, passes } from '../audit/patterns.js';
import { MOST_NAMES, type Survey } from '../audit/survey.js';
import {
  has,
  hasAny,
  hashesOf,
  hashObject,
  hashText,
  NAMESPACES,
  type Row,
  type Rows,
  SERVICES,
  Trait,
} from '../plan/row.js';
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

const hashOf = (object: ObjectRef) => hashObject(hashesOf(object));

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

/** The writes to Services whose bodies may show a port. */
export function rowsShowingClaims(rows: Rows): number[] {
  const found: number[] = [];
  rows.each({ traits: Trait.write }, (row) => {
    if (row.resource === SERVICES && hasAny(row, Trait.hasRequest | Trait.hasResponse)) found.push(row.number);
  });
  return found;
}

/** As `selector`. `claimants` are the Services whose bodies show one of the selection's claims. */
export function rowsFor(rows: Rows, selection: Selection, claimants: readonly ObjectRef[], names: Names): number[] {
  const { objects = [], claims = [], patterns = [], namespaceWrites } = selection;
  const [named, claiming] = [new Set(objects.map(hashOf)), new Set(claimants.map(hashOf))];
  const tests = patterns.map((pattern) => patternTest(pattern, names));
  const traits =
    (tests.length > 0 ? Trait.answered : 0) |
    (namespaceWrites ? Trait.write : 0) |
    (claims.length > 0 ? Trait.deleteCollection : 0);
  const found: number[] = [];
  rows.each({ traits, objects: [...named, ...claiming] }, (row) => {
    const sweep = has(row, Trait.deleteCollection);
    const wanted =
      ((row.name !== 0 || sweep) && named.has(hashObject(row))) ||
      (has(row, Trait.write) && row.resource === NAMESPACES && namespaceWrites) ||
      (has(row, Trait.write) &&
        row.resource === SERVICES &&
        (sweep ? claims.length > 0 : claiming.has(hashObject(row)))) ||
      tests.some((test) => test(row));
    if (wanted && has(row, Trait.answered)) found.push(row.number);
  });
  return found;
}
