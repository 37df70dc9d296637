/** Tests on an entry or a frame's text that let through all that a selection wants, and little else. */
import { isWithin, joinedSpans, type Span } from '../audit/collections.js';
import { SERVER_USERS } from '../audit/components.js';
import type { ObjectRef } from '../audit/object.js';
import { fitsUser, matchesGlob, passes } from '../audit/patterns.js';
import { MOST_NAMES, type Survey } from '../audit/survey.js';
import { ANY_TRAIT } from '../index/rows.js';
import { hashObject, hashText, type Preselection, type Summary, Trait } from '../plan/row.js';
import { type RequestPattern, type Selection, spansOfUsers, type UserSpan } from './selection.js';

type Test = (entry: Summary) => boolean;
type Scan = [among: Preselection, test: Test];

/** A letter, a digit or a sign as an escape, and a number with an exponent. */
const DISGUISES = [/\\u00(2[de]|3[\da]|[4-7])/i, /"\s*:\s*[\d.]+[eE]/];

/** Undefined where JSON has too many ways to spell one of them. */
export function mentioning(words: readonly string[]): ((text: string) => boolean) | undefined {
  if (!words.every((word) => /^[\w.:-]+$/.test(word))) return undefined;
  const pattern = new RegExp(words.map((word) => word.replaceAll('.', '\\.')).join('|'));
  return (text) => pattern.test(text) || DISGUISES.some((disguise) => disguise.test(text));
}

function hashOf({ resource, namespace, name }: ObjectRef): number {
  return hashObject({ resource: hashText(resource), namespace: hashText(namespace), name: hashText(name) });
}

function patternTest(pattern: RequestPattern, { users, namespaces }: Survey): Test {
  const { from = -Infinity, to = Infinity } = pattern;
  const among = (all: string[], globs: readonly string[] | undefined, fits: typeof matchesGlob) =>
    globs && all.length < MOST_NAMES
      ? new Set(['', ...all].filter((one) => passes(globs, (glob) => fits(glob, one))).map(hashText))
      : undefined;
  const user = among(users, pattern.user, (glob, user) => fitsUser(glob, { user, userAgent: '' }));
  const namespace = among(namespaces, pattern.namespace, matchesGlob);
  const literal = pattern.name?.length && pattern.name.every((glob) => !/^!|\*/.test(glob));
  const name = literal ? new Set(pattern.name?.map(hashText)) : undefined;
  return (entry) =>
    from <= entry.time &&
    entry.time <= to &&
    (name?.has(entry.name) ?? true) &&
    (user?.has(entry.user) ?? true) &&
    (!namespace || namespace.has(entry.namespace) || namespace.has(entry.name));
}

function userTest(users: readonly UserSpan[]): Test {
  const spans = spansOfUsers(users, hashText);
  return ({ user, time }) => isWithin(spans.get(user), time);
}

function serverTest(spans: readonly Span[]): Test {
  const servers = SERVER_USERS.map(hashText);
  return ({ user, time }) => servers.includes(user) && isWithin(spans, time);
}

/** As `selector`: a scan of the index for each part of the selection. */
export function scansFor(selection: Selection, claimants: readonly ObjectRef[], survey: Survey): Scan[] {
  const { objects = [], claims = [], users = [], serverFailures = [], patterns = [] } = selection;
  const [named, claiming] = [new Set(objects.map(hashOf)), new Set(claimants.map(hashOf))];
  const isNamed: Test = (entry) =>
    (entry.traits & (entry.name === 0 ? Trait.deleteCollection : Trait.answered)) !== 0 && named.has(hashObject(entry));
  const mayClaim: Test = (entry) =>
    (entry.traits & Trait.write) !== 0 &&
    ((entry.traits & Trait.deleteCollection) !== 0 || claiming.has(hashObject(entry)));
  const scans = patterns.map((pattern): Scan => [{ traits: Trait.answered }, patternTest(pattern, survey)]);
  if (objects.length > 0) scans.push([{ objects: named }, isNamed]);
  if (claims.length > 0) scans.push([{ traits: Trait.service }, mayClaim]);
  const namespaces = hashText('namespaces');
  if (selection.namespaceWrites) scans.push([{ traits: Trait.write }, ({ resource }) => resource === namespaces]);
  if (users.length > 0) scans.push([{ traits: ANY_TRAIT }, userTest(users)]);
  if (serverFailures.length > 0) scans.push([{ traits: Trait.failedWrite }, serverTest(joinedSpans(serverFailures))]);
  return scans;
}
