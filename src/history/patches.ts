/** What the body of a patch says. The log does not give its type, so that is told from its shape. */
import type { AuditEvent } from '../audit/event.js';
import { fields, isFields, text } from '../records/json.js';
import { pathTo } from './fields.js';

/** Server-side apply. GKE logs no query, but no other patch names its kind. */
export function isApply({ verb, apply, content }: AuditEvent): boolean {
  return apply || (verb === 'patch' && fields(content?.request).kind !== undefined);
}

/** The names that lead to a value in a patch, as far as the first list. */
interface Part {
  key: string;
  /** Undefined for an operation on one item of a list, other than replacing it. */
  value: unknown;
}

/** A map with a directive, such as `$patch`, counts as one part. */
function partsOfMergePatch(patch: unknown, key = '', found: Part[] = []): Part[] {
  if (!isFields(patch)) found.push({ key, value: patch });
  else if (Object.keys(patch).some((name) => name.startsWith('$'))) found.push({ key, value: undefined });
  else for (const name in patch) partsOfMergePatch(patch[name], pathTo(key, name), found);
  return found;
}

function partOfOperation(operation: unknown): Part {
  const { op, path, value } = fields(operation);
  const names = text(path).split('/').slice(1);
  const inList = names.findIndex((name) => /^(\d+|-)$/.test(name));
  const upToList = inList < 0 ? names : names.slice(0, inList);
  const key = upToList.map((name) => name.replaceAll('~1', '/').replaceAll('~0', '~')).reduce(pathTo, '');
  return { key, value: op === 'replace' || (op === 'add' && inList !== names.length - 1) ? value : undefined };
}

function partsOf(event: AuditEvent): Part[] | undefined {
  const request = event.content?.request;
  if (event.verb !== 'patch' || isApply(event) || !request) return undefined;
  return Array.isArray(request) ? request.map(partOfOperation) : partsOfMergePatch(request);
}

/** The keys that a patch reaches, down to its lists. Undefined for a write that sends the whole object. */
export const reachOf = (event: AuditEvent) => partsOf(event)?.map(({ key }) => key);

/** The keys of the lists and subtrees that a patch sends whole. A strategic patch that names what it removes has seen it. */
export function replacedBy(event: AuditEvent): string[] {
  const namesRemoval = (value: unknown) => JSON.stringify(value).includes('"$patch"');
  return (partsOf(event) ?? []).flatMap(({ key, value }) =>
    typeof value === 'object' && value !== null && !namesRemoval(value) ? [key] : [],
  );
}

/** Whether the server would have refused the patch had the object changed. */
export function isGuarded({ resourceVersion, content }: AuditEvent): boolean {
  const request = content?.request;
  return resourceVersion !== '' || (Array.isArray(request) && request.some((one) => fields(one).op === 'test'));
}

/** Whether a patch names any part of the object but its metadata and status. */
export function sendsContent(event: AuditEvent): boolean {
  const parts = reachOf(event) ?? Object.keys(fields(event.content?.request));
  return parts.some((part) => !/^(@type|kind|apiVersion|metadata|status)\b/.test(part));
}
