/** The fields that an export must keep. Without one, the log would look like a healthy cluster or a single client. */
import { metadataOf } from './bodies.js';
import { type Fields, fields, integer, isFields, text } from './json.js';

/** Those of a 409 or a 422. */
const REFUSAL_GRPC_CODES = [3, 6, 10];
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

/** One rounded number spoils its column, so no row ever has a column of this name. */
export function withRounded(columns: Columns, rounded: Set<string>): Columns {
  for (const key of rounded) columns[`${key} (a spreadsheet has reformatted its numbers, as in 1.23E+5)`] = false;
  return columns;
}

/** AKS puts a plain word in the place of a body that is too large. */
function isReadable(body: unknown): boolean | undefined {
  return typeof body === 'string' ? (/^\s*[[{]/.test(body) ? false : undefined) : body ? true : undefined;
}

const when = (applies: boolean, value: unknown) => (applies ? value !== undefined : undefined);

export function columnsOfEvent(row: Fields, keys: string[]): Columns {
  const [ref, status, returned] = [fields(row.objectRef), fields(row.responseStatus), fields(row.responseObject)];
  const uri = text(row.requestURI);
  const code = integer(status.code);
  const flattened = keys.some((key) => /^response.?status\./i.test(key));
  const version = ref.resourceVersion ?? metadataOf(row.requestObject).resourceVersion;
  return {
    userAgent: row.userAgent !== undefined,
    requestURI: uri !== '',
    'user.username': when(code !== 401, fields(row.user).username),
    'objectRef.name': when(ref.resource !== undefined && /^(get|update|patch|delete)$/.test(text(row.verb)), ref.name),
    'objectRef.namespace': when(/\/namespaces\/[^/]+\/(?!status|finalize)/.test(uri), ref.namespace),
    'objectRef.subresource': when(/\/[^/]+s\/[^/]+\/(status|scale|binding|eviction)(\?|$)/.test(uri), ref.subresource),
    'responseStatus.reason': when(
      code === 409,
      status.reason ?? status.message ?? (flattened ? undefined : returned.reason),
    ),
    'responseStatus.message': when(flattened && (code === 409 || code === 422), status.message ?? returned.message),
    'objectRef.resourceVersion': when(flattened && code === 409 && row.verb === 'update', version),
    requestObject: isReadable(row.requestObject),
    responseObject: isReadable(row.responseObject),
  };
}

/** A success has an empty status, so only the row's own keys show whether failures can be told. */
export function columnsOfEntry(entry: Fields, keys: string[]): Columns {
  const payload = fields(entry.protoPayload);
  const flattened = keys.some((key) => /^proto.*\.method_?name$/i.test(key));
  const status = fields(payload.status);
  const refused = flattened && REFUSAL_GRPC_CODES.includes(integer(status.code));
  const [message, sent] = [status.message ?? fields(payload.response).message, metadataOf(payload.request)];
  const staleUpdate =
    refused && text(payload.methodName).endsWith('.update') && /has been modified/.test(text(message));
  return {
    'protoPayload.status.message': when(refused, message),
    'protoPayload.request.metadata.resourceVersion': when(staleUpdate && sent.name !== undefined, sent.resourceVersion),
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
