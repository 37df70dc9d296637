/** Lets a redacted report be a baseline. An alias cannot be reversed, so the log's names are aliased in the same way. */

import type { Client } from '../../audit/client.js';
import { computedOnce } from '../../audit/collections.js';
import type { ObjectRef } from '../../audit/object.js';
import type { ExaminedLog, ReportedLog } from '../../report/examined-log.js';
import { aliasOf, Redactor } from '../../report/redaction/redactor.js';
import type { ClientOnObject } from '../faults/fault.js';
import type { NamesInLog } from '../faults/fault-index.js';
import { hasDigit, isLong, looksGenerated, PART } from '../faults/names.js';
import type { Baseline } from './file.js';
import { ALIAS } from './names.js';

/** Writes the names of a baseline and of one log in forms that can be compared. */
export interface SharedNames {
  log: NamesInLog;
  /** The ways to write something from the baseline, and something from the log. One in common is a match. */
  ofBaseline<T extends ClientOnObject>(one: T): T[];
  ofLog<T extends ClientOnObject>(real: T): T[];
  /** Whether the baseline has aliases of users, and none stands for a user in this log. */
  noAliasMatches(): boolean;
}

const USER_ALIAS = /^user-[\da-f]{10}$/;

/** A user's name with its generated parts blanked out, in two ways. Two names that share either are alike. */
function patternsOf(user: string): string[] {
  const byDigits = (part: string) => (hasDigit(part) ? '*' : part);
  const byLength = (part: string) => (isLong(part) && looksGenerated(part) ? '?'.repeat(part.length) : byDigits(part));
  return [...new Set([user.replace(PART, byDigits), user.replace(PART, byLength)])].filter((text) => text !== user);
}

/** The value of `Report.userPatterns`. */
export function userPatternsOf(logs: readonly ReportedLog[], key: string): Record<string, string> {
  const patterns: Record<string, string> = {};
  for (const { shown, examination } of logs) {
    for (const client of new Set(shown.flatMap(({ writes }) => writes.map((write) => write.client)))) {
      const { user } = examination.unmask(client);
      const aliases = user === client.user ? [] : patternsOf(user).map((text) => aliasOf(key, 'users', text));
      if (aliases.length > 0) patterns[client.user] = aliases.join(' ');
    }
  }
  return patterns;
}

const UUID_OR_HOST = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|\bip-\d+(?:-\d+){3}\b/gi;
const MOST_GUESSES = 250;

/** Version 0.1.0 chose by a word list which parts to blank out, whole or from their number on. So each way is tried. */
function patternsOfFirstVersion(user: string): string[] {
  let guesses = [''];
  for (const piece of user.replace(UUID_OR_HOST, '*').split(/([^a-z\d]+)/i)) {
    const generated = /^[a-z\d]+$/i.test(piece) && looksGenerated(piece);
    const ways = generated ? [...new Set(['*', piece, piece.replace(/\d{2,}$/, '*')])] : [piece];
    guesses = guesses.flatMap((start) => ways.map((way) => start + way)).slice(0, MOST_GUESSES);
  }
  return guesses;
}

/** Version 0.1.0 either kept a program's name, or gave it this alias. */
function agentOfFirstVersion({ user, userAgent }: Client, key: string): string {
  return userAgent.replace(/^[^\s(/]+/, (program) =>
    program.replace(/[\p{L}\p{N}][\p{L}\p{M}\p{N}_.:@+'-]*/gu, (name) =>
      aliasOf(key, name === user ? 'user' : 'name', name),
    ),
  );
}

export function redacted(object: ObjectRef, redactor: Redactor): ObjectRef {
  return { ...object, namespace: redactor.name(object.namespace) ?? '', name: redactor.name(object.name) ?? '' };
}

function aliasedNames(baseline: Baseline, { coverage }: ExaminedLog, log: NamesInLog, ownKey = ''): SharedNames {
  const { survey } = coverage;
  const firstVersion = baseline.settings.aliases === undefined;
  // That version used the empty key where none was set, and its reports do not say which they were made with.
  const keys = [...new Set(firstVersion ? [ownKey, ''] : [ownKey])];
  const redactors = keys.map((key) => ({ key, redactor: new Redactor(key, survey) }));
  const present = new Set(keys.flatMap((key) => survey.users.map((user) => aliasOf(key, 'user', user))));
  const users = new Set(baseline.findings.flatMap(({ clients }) => clients.map(({ user }) => user)));
  const storedPatterns = new Set(Object.values(baseline.userPatterns).flatMap((text) => text.split(' ')));

  const sharedPatterns = (user: string, key: string) =>
    (storedPatterns.size === 0 ? [] : firstVersion ? patternsOfFirstVersion(user) : patternsOf(user))
      .map((text) => aliasOf(key, 'users', text))
      .filter((alias) => storedPatterns.has(alias));
  const spelled = new Map<string, Client[]>();
  const clientsFor = (real: Client, key: string, redactor: Redactor) =>
    computedOnce(spelled, [key, real.user, real.userAgent].join('\0'), () => {
      const masked = redactor.client(real);
      const agents = firstVersion ? [real.userAgent, agentOfFirstVersion(real, key)] : [masked.userAgent];
      return [masked.user, ...sharedPatterns(real.user, key)].flatMap((user) =>
        agents.map((userAgent) => ({ user, userAgent })),
      );
    });

  return {
    // An alias looks generated but is the same in every run, so it must match exactly.
    log: { ...log, lacks: (kind, name) => kind !== 'user' && !ALIAS.test(name) && log.lacks(kind, name) },
    ofBaseline(one) {
      const { user } = one.client;
      const absent = USER_ALIAS.test(user) && !present.has(user) && log.lacks('user', user);
      const patterns = absent ? baseline.userPatterns[user]?.split(' ') : undefined;
      return patterns?.map((pattern) => ({ ...one, client: { ...one.client, user: pattern } })) ?? [one];
    },
    ofLog: (real) =>
      redactors.flatMap(({ key, redactor }) => {
        const { object, quota } = real;
        const masked = { object: redacted(object, redactor), quota: quota && redacted(quota, redactor) };
        // Version 0.1.0 hid less of an object's names, so they may stand there as they are.
        const forms = firstVersion ? [masked, { object, quota }] : [masked];
        return clientsFor(real.client, key, redactor).flatMap((client) =>
          forms.map((form) => ({ ...real, ...form, client })),
        );
      }),
    noAliasMatches() {
      const aliases = [...users].filter((user) => USER_ALIAS.test(user));
      return (
        aliases.length > 0 &&
        !aliases.some((alias) => present.has(alias)) &&
        !keys.some((key) => survey.users.some((user) => sharedPatterns(user, key).length > 0))
      );
    },
  };
}

/** `key` is the user's own secret for aliases, if one is set. */
export function sharedNamesOf(
  baseline: Baseline,
  examination: ExaminedLog,
  log: NamesInLog,
  key?: string,
): SharedNames {
  if (baseline.settings.redacted) return aliasedNames(baseline, examination, log, key);
  return { log, ofBaseline: (one) => [one], ofLog: (real) => [real], noAliasMatches: () => false };
}
