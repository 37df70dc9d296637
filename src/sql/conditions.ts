/** What src/audit decides about an event, as SQL conditions. One that cannot be exact matches too many rows, never too few. */
import { COMPONENTS, SERVER_USERS } from '../audit/components.js';
import type { Cause } from '../audit/failure.js';
import { PROGRAMS, type Program } from '../audit/programs.js';
import { QUOTA_STATUS, ROUTINE_TARGETS, type Target } from '../audit/routine.js';
import type { RequestPattern } from '../excerpt/selection.js';
import type { Context, Needs } from '../plan/needs.js';
import { allOf, anyOf } from './clauses.js';
import type { Dialect } from './dialects.js';
import { within } from './table.js';

/** WRITE and FAILED_WRITE name columns that `classesOf` adds. */
export const WRITE = 'is_write';
export const FAILED_WRITE = 'failed';
export const SUCCEEDED = 'code BETWEEN 200 AND 299';
export const SERVICE = "(resource = 'services' AND api_group = '')";
export const NAMESPACE = "(resource = 'namespaces' AND api_group = '')";
export const REFUSED = `(${WRITE} AND (code IN (409, 422) OR code = 500 AND ${SERVICE}))`;
export const NAMESPACE_NAME = `IF(${NAMESPACE}, name, namespace)`;

const CONFLICT = "code = 409 AND reason <> 'AlreadyExists' AND message NOT LIKE '%already exists%'";

/** Which failed writes may have a cause. For a cause that is not listed, all of them may. */
const CAUSES: Partial<Record<Cause, string>> = {
  'quota-conflict': `${CONFLICT} AND (verb = 'create' OR message LIKE '%resourcequotas%')`,
  // Only those with no message, which may really be a quota's Conflict. The others are common, and need no context.
  'stale-version': `${CONFLICT} AND message = ''`,
  'account-missing': "code = 403 AND message LIKE '%serviceaccount%not found'",
  // Only those with no message, which may really be about a ServiceAccount.
  forbidden: "code = 403 AND message = ''",
  'not-found': "code = 404 AND verb <> 'update'",
  'port-taken': `${SERVICE} AND code IN (422, 500)`,
};

/** Holds for the failed writes with any of these causes. */
export const causedBy = (...causes: Cause[]) =>
  causes.length === 0 ? 'FALSE' : `(${FAILED_WRITE} AND ${anyOf(causes.map((cause) => CAUSES[cause] ?? 'TRUE'))})`;

/** Holds for the failed writes for which some rule wants this context. */
export function wanting(needs: readonly Needs[], context: Context): string {
  const all = needs.flatMap(({ failures = {} }) => Object.entries(failures));
  return causedBy(...new Set(all.flatMap(([cause, own]) => (own.context?.includes(context) ? (cause as Cause) : []))));
}

function onTarget(sql: Dialect, { group, resource, subresource, verb }: Target): string {
  const parts = Object.entries({ api_group: group, resource, subresource, verb });
  return allOf(
    parts.flatMap(([column, value]) =>
      value === undefined ? [] : value === true ? `${column} <> ''` : `${column} = ${sql.string(value)}`,
    ),
  );
}

const isRoutine = (sql: Dialect) => anyOf(ROUTINE_TARGETS.map((target) => onTarget(sql, target)));

export const isQuotaAccounting = (sql: Dialect) =>
  `(${anyOf(QUOTA_STATUS.map((target) => onTarget(sql, target)))} AND username IN (${SERVER_USERS.map(sql.string).join(', ')}))`;

const isComponent = (sql: Dialect) =>
  anyOf(COMPONENTS.map(({ user, agent }) => `${sql.matches('agent', agent)} AND ${sql.matches('username', user)}`));

export const stopsOnError = (sql: Dialect) =>
  anyOf(PROGRAMS.flatMap(({ agent, stopsOnError }: Program) => (stopsOnError ? sql.matches('agent', agent) : [])));

function fitsGlobs(sql: Dialect, globs: readonly string[] | undefined, spellings: string[]): string[] {
  const literal = (text: string) => text.replace(/[\\^$.|?+()[\]{}]/g, '\\$&');
  const fits = (glob: string) => {
    const pattern = new RegExp(`^${glob.split('*').map(literal).join('[\\s\\S]*')}$`);
    return anyOf(
      spellings.map((text) => (glob.includes('*') ? sql.matches(text, pattern) : `${text} = ${sql.string(glob)}`)),
    );
  };
  const wanted = globs?.filter((glob) => !glob.startsWith('!')) ?? [];
  return wanted.length === 0 ? [] : [anyOf(wanted.map(fits))];
}

/** Ignores negated globs, and compares only the first letter of a resource, which its short names share. */
function fitsPattern(sql: Dialect, pattern: RequestPattern): string {
  const { user, namespace, name, resource, auditIDPrefix, from = -Infinity, to = Infinity } = pattern;
  const shortName = "REPLACE(REPLACE(username, 'system:serviceaccount:', ''), 'system:apiserver', 'apiserver')";
  const initials = resource?.map((glob) => (glob.startsWith('!') ? glob : `${glob.slice(0, 1).toLowerCase()}*`));
  return allOf([
    ...fitsGlobs(sql, user, ['username', shortName]),
    ...fitsGlobs(sql, namespace, [NAMESPACE_NAME]),
    ...fitsGlobs(sql, name, ['name']),
    ...fitsGlobs(sql, name ? undefined : initials, ['resource']),
    ...(auditIDPrefix ? [`STARTS_WITH(id, ${sql.string(auditIDPrefix)})`] : []),
    ...within('ended', { from, to }),
  ]);
}

/** The columns that both scans add to a record. `in_timeline` holds for the requests that fit one of `patterns`. */
export function classesOf(sql: Dialect, patterns: readonly RequestPattern[]): Record<string, string> {
  const write = "verb IN ('create', 'update', 'patch', 'delete')";
  return {
    [WRITE]: write,
    [FAILED_WRITE]: `${write} AND code >= 400 AND (code <> 404 OR verb <> 'delete')`,
    component: isComponent(sql),
    routine: isRoutine(sql),
    in_timeline: anyOf(patterns.map((pattern) => fitsPattern(sql, pattern))),
  };
}
