/** The fields that an export must keep. Without one, the log would look like a healthy cluster or a single client. */
import { type Fields, fields, integer, isFields, text } from './json.js';

const RESOURCE_PATH = /^\/(api|apis\/[^/]+)\/v[^/]+\/[a-z]/;

/** The first required field that a native record lacks. */
export function lackedByEvent(row: Fields): string | undefined {
  const code = integer(fields(row.responseStatus).code);
  const answered = !row.stage || row.stage === 'ResponseComplete';
  if (!text(row.auditID)) return 'auditID';
  if (!text(row.verb)) return 'verb';
  if (!(row.requestReceivedTimestamp ?? row.stageTimestamp ?? row.timestamp)) return 'requestReceivedTimestamp';
  if (code === 0) return answered ? 'responseStatus' : undefined;
  if (!isFields(row.user) && code !== 401) return 'user';
  const onResource = RESOURCE_PATH.test(text(row.requestURI)) || code === 409 || code === 422;
  return onResource && !fields(row.objectRef).resource ? 'objectRef' : undefined;
}

/** The first required field that a GKE entry lacks. A request on no resource has a method such as `io.k8s.get`. */
export function lackedByEntry(entry: Fields): string | undefined {
  const { methodName, resourceName, status } = fields(entry.protoPayload);
  const { code } = fields(status);
  if (!text(methodName)) return 'methodName';
  if (!text(resourceName) && text(methodName).split('.').length > 3) return 'resourceName';
  if (!text(fields(entry.operation).id ?? fields(entry.split).uid ?? entry.insertId)) return 'insertId';
  if (entry.timestamp === undefined) return 'timestamp';
  const readable = isFields(status) ? Number.isInteger(Number(code ?? 0)) : !status;
  return readable ? undefined : 'readable status.code';
}

/** For each column that this row should have, whether it has it. One that no row of a file has was not exported. */
export type Columns = Record<string, boolean | undefined>;

/** Adds `more` to `columns`. */
export function joinColumns(columns: Columns, more: Columns): Columns {
  for (const name in more) columns[name] ||= more[name] ?? columns[name];
  return columns;
}

/** AKS puts a plain word in the place of a body that is too large. */
function isReadable(body: unknown): boolean | undefined {
  return typeof body === 'string' ? (/^\s*[[{]/.test(body) ? false : undefined) : body ? true : undefined;
}

export function columnsOfEvent(row: Fields): Columns {
  const [ref, status] = [fields(row.objectRef), fields(row.responseStatus)];
  const uri = text(row.requestURI);
  const code = integer(status.code);
  const when = (applies: boolean, value: unknown) => (applies ? value !== undefined : undefined);
  return {
    userAgent: row.userAgent !== undefined,
    requestURI: uri !== '',
    'user.username': when(code !== 401, fields(row.user).username),
    'objectRef.name': when(ref.resource !== undefined && /^(get|update|patch|delete)$/.test(text(row.verb)), ref.name),
    'objectRef.namespace': when(/\/namespaces\/[^/]+\/(?!status|finalize)/.test(uri), ref.namespace),
    'objectRef.subresource': when(/\/[^/]+s\/[^/]+\/(status|scale|binding|eviction)(\?|$)/.test(uri), ref.subresource),
    'responseStatus.reason': when(code === 409, status.reason ?? status.message ?? fields(row.responseObject).reason),
    requestObject: isReadable(row.requestObject),
    responseObject: isReadable(row.responseObject),
  };
}

/** A success has an empty status, so only the row's own keys show whether failures can be told. */
export function columnsOfEntry(entry: Fields, keys: string[]): Columns {
  const payload = fields(entry.protoPayload);
  const flattened = keys.some((key) => /^proto.*\.method_?name$/i.test(key));
  return {
    'protoPayload.status.code': flattened
      ? keys.some((key) => /^proto[^.]*(\.audit_?log)?\.status(\.code)?$/i.test(key))
      : undefined,
    'protoPayload.authenticationInfo.principalEmail': fields(payload.authenticationInfo).principalEmail !== undefined,
    'protoPayload.requestMetadata.callerSuppliedUserAgent':
      fields(payload.requestMetadata).callerSuppliedUserAgent !== undefined,
    'protoPayload.request': isReadable(payload.request),
    'protoPayload.response': isReadable(payload.response),
  };
}
