/** Warns of a filter that matches nothing in the log, since the report would look clean. */

import { shortName } from '../audit/client.js';
import { resourceSpellings } from '../audit/kinds.js';
import { matchesGlob } from '../audit/patterns.js';
import { MOST_NAMES } from '../audit/survey.js';
import { type Filters, timeRangeOf } from '../findings/filters.js';
import type { ExaminedLog, RedactOptions } from '../report/examined-log.js';
import type { Warning } from '../report/types.js';
import { nearest } from '../text/nearest.js';
import { describeSpan } from './log-span.js';

type FilterOptions = Filters & RedactOptions;

/** Each way to type a name, with the way to suggest it. Undefined where the log has too many to list. */
type Spellings = (readonly [typed: string, suggested: string])[] | undefined;

function namespacesIn({ coverage: { survey }, log, redactor }: ExaminedLog): Spellings {
  if (survey.namespaces.length >= MOST_NAMES) return undefined;
  const own = log.events.flatMap(({ object }) => (object.resource === 'namespaces' ? [object.name] : []));
  const names = new Set([...survey.namespaces, ...own.map((name) => redactor?.realNamespace(name) ?? name)]);
  return [...names].map((name) => [name, redactor?.name(name) ?? name]);
}

function usersIn({ coverage: { survey }, redactor }: ExaminedLog): Spellings {
  if (survey.users.length >= MOST_NAMES) return undefined;
  return survey.users.flatMap((user) => {
    const short = shortName({ user, userAgent: '' });
    const shown = redactor?.client({ user, userAgent: '' }).user ?? short;
    return [user, short, shown].map((typed) => [typed, shown] as const);
  });
}

/** The survey knows a resource without its group. */
function resourcesIn({ coverage: { survey }, log }: ExaminedLog): Spellings {
  const logged = [survey, ...survey.slices].flatMap((part) => part.logged ?? []);
  const resources = new Set([...logged, ...log.events.map(({ object }) => object)].map(({ resource }) => resource));
  return [...resources].flatMap((resource) =>
    resourceSpellings({ resource, group: '', namespace: '', name: '' }).map((typed) => [typed, resource] as const),
  );
}

const SPELLINGS_IN = { namespace: namespacesIn, user: usersIn, resource: resourcesIn };

function unmatchedNames(
  kind: keyof typeof SPELLINGS_IN,
  filters: FilterOptions,
  logs: readonly ExaminedLog[],
): string[] {
  const normal = (pattern: string) => (kind === 'resource' ? pattern.toLowerCase().replace(/\..*/, '') : pattern);
  const wanted = filters[kind]?.filter((pattern) => !pattern.startsWith('!')) ?? [];
  const ofLogs = wanted.length > 0 ? logs.map(SPELLINGS_IN[kind]) : [];
  if (ofLogs.includes(undefined)) return [];
  const spellings = new Map(ofLogs.flatMap((own) => own ?? []));
  return wanted
    .filter((pattern) => ![...spellings.keys()].some((typed) => matchesGlob(normal(pattern), typed)))
    .map((pattern) => {
      // With no key, a user's alias differs in the next run, so it is no use as a suggestion.
      const randomAlias = kind === 'user' && filters.redact && !filters.redactKey;
      const near = !randomAlias && spellings.get(nearest(pattern, spellings.keys()) ?? '');
      // What was typed may be most of a real name.
      const typed =
        kind === 'user' && logs[0]?.redactor ? 'the --user filter' : `"${logs[0]?.redactor?.name(pattern) ?? pattern}"`;
      return `No ${kind} in the log matches ${typed}.${near ? ` Did you mean ${near}?` : ''}`;
    });
}

function unmatchedTimes(filters: Filters, logs: readonly ExaminedLog[]): string[] {
  const overlaps = ({ start, end }: ExaminedLog) => {
    const { from, to } = timeRangeOf(filters, end);
    return Math.max(from, start) <= Math.min(to, end);
  };
  return logs.some(overlaps) ? [] : [`No record is within --since and --until: the log runs ${describeSpan(logs)}.`];
}

export function unmatchedFilters(filters: FilterOptions, logs: readonly ExaminedLog[]): Warning[] {
  const names = (['namespace', 'user', 'resource'] as const).flatMap((kind) => unmatchedNames(kind, filters, logs));
  const times = filters.since || filters.until ? unmatchedTimes(filters, logs) : [];
  return [...names, ...times].map((text) => ({ kind: 'unmatched-filter', text }));
}
