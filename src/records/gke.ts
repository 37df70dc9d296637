import type { AuditEvent, Content, Piece } from '../audit/event.js';
import { classifyFailure, type FailedStatus, statusWorded } from '../audit/failure.js';
import { inCluster, isService, type ObjectRef } from '../audit/object.js';
import { bodyFacts, isBody, isDryRunDelete, metadataOf, sentVersion } from './bodies.js';
import { gkeCluster } from './cluster.js';
import { type Fields, fields, integer, text } from './json.js';
import { commandOf } from './kubectl.js';
import { type AuditRecord, NO_TIME, type Surroundings, type Unusable } from './record.js';

export const GKE_SERVICE = 'k8s.io';

/** `group/version[/namespaces/NS]/resource[/name[/subresource...]]` */
export function parseResourceName(resourceName: string): { object: ObjectRef; subresource: string } {
  const [group = '', , ...path] = resourceName.split('/');
  const ofNamespaceItself = path.length < 3 || (path.length === 3 && (path[2] === 'finalize' || path[2] === 'status'));
  const namespaced = path[0] === 'namespaces' && !ofNamespaceItself;
  const [resource = '', name = '', subresource = ''] = namespaced ? path.slice(2) : path;
  const namespace = namespaced && resource !== 'namespaces' ? (path[1] ?? '') : '';
  return { object: { group: group === 'core' ? '' : group, resource, namespace, name }, subresource };
}

function verbOf(methodName: string): string {
  return methodName.slice(methodName.lastIndexOf('.') + 1);
}

type HttpStatus = readonly [code: number, reason: string];

const BY_GRPC_CODE: Record<number, HttpStatus> = {
  3: [400, 'BadRequest'],
  4: [504, 'Timeout'],
  5: [404, 'NotFound'],
  6: [409, 'AlreadyExists'],
  7: [403, 'Forbidden'],
  8: [429, 'TooManyRequests'],
  9: [400, 'BadRequest'],
  10: [409, ''],
  12: [405, 'MethodNotAllowed'],
  14: [503, 'ServiceUnavailable'],
  16: [401, 'Unauthorized'],
};

function failedStatus(status: Fields, response: Fields): FailedStatus | undefined {
  // Before 2021 the message could be just the name of the code.
  const logged = text(status.message);
  const message = /\s/.test(logged) && logged !== 'Not Found' ? logged : '';
  if (response.status === 'Failure' && integer(response.code) >= 400) {
    return { code: integer(response.code), reason: text(response.reason), message: text(response.message) || message };
  }
  const grpcCode = integer(status.code);
  if (grpcCode === 0) return undefined;
  const [code, reason] = BY_GRPC_CODE[logged === 'ALREADY_EXISTS' ? 6 : grpcCode] ?? [500, ''];
  // The gRPC code is 10 for both kinds of 409, and 3 for both 400 and 422, so the message goes first.
  return { code, reason, ...statusWorded(logged), message };
}

function isDryRun(labels: Fields): boolean {
  return Object.entries(labels).some(
    ([key, value]) => /^command.gke.io.dryrun$/i.test(key) && Boolean(value) && value !== 'false',
  );
}

/** A Cloud Logging LogEntry whose service is GKE_SERVICE. */
export function readGke(entry: Fields, around: Surroundings): AuditRecord | Unusable {
  const time = around.timestamps.read(entry.timestamp);
  if (time === undefined) return NO_TIME;
  const payload = fields(entry.protoPayload);
  const bodies = { request: payload.request, response: payload.response };
  const record = recordOf(entry, bodies, time, around.content);
  const place = placeInSplit(entry);
  if (place)
    record.event.piece = { ...place, ...bodies, eventWith: (all) => recordOf(entry, all, time, around.content).event };
  return record;
}

/** A table may lack the column `split`, but a piece's insertId also ends in a dot and its index. */
function placeInSplit(entry: Fields): Pick<Piece, 'uid' | 'index' | 'total'> | undefined {
  const { uid, index, totalSplits } = fields(entry.split);
  if (text(uid)) return { uid: text(uid), index: integer(index), total: integer(totalSplits) || undefined };
  const [, original, number] = /^(.+)\.(\d{1,3})$/.exec(text(entry.insertId)) ?? [];
  return original ? { uid: original, index: Number(number), total: undefined } : undefined;
}

function recordOf(entry: Fields, bodies: Content, time: number, content: boolean | undefined): AuditRecord {
  const payload = fields(entry.protoPayload);
  const labels = fields(fields(entry.resource).labels);
  const cluster = gkeCluster(text(labels.project_id), text(labels.location), text(labels.cluster_name));
  const verb = verbOf(text(payload.methodName));
  const target = parseResourceName(text(payload.resourceName));
  const { subresource } = target;
  const object = inCluster(cluster, target.object);
  const { request } = bodies;
  const response = fields(bodies.response);
  if (object.name === '' && isService(object)) object.name = text(metadataOf(response).name);
  const failed = failedStatus(fields(payload.status), response);
  const event: AuditEvent = {
    auditID: text(fields(entry.operation).id) || text(fields(entry.split).uid) || text(entry.insertId),
    verb,
    object,
    subresource,
    client: {
      user: text(fields(payload.authenticationInfo).principalEmail),
      userAgent: text(fields(payload.requestMetadata).callerSuppliedUserAgent),
    },
    start: time,
    end: time,
    code: failed?.code ?? (verb === 'create' ? 201 : 200),
    failure: failed && classifyFailure(failed, { verb, subresource, object }),
    dryRun: isDryRun(fields(entry.labels)) || isDryRunDelete(verb, request),
    apply: false,
    command: undefined,
    resourceVersion: verb === 'create' ? '' : sentVersion(undefined, request),
    body: bodyFacts({ verb, object, succeeded: !failed, request, response, status: response, query: undefined }),
    source: { file: '', line: 0 },
  };
  event.command = commandOf(event, undefined, request, response);
  if (verb === 'patch' && !failed && !event.body?.terminating) {
    event.body ??= {};
    event.body.patched = Object.keys(response).length > 0 ? 'live' : 'unseen';
  }
  if (content) event.content = bodies;
  return { dialect: 'GKE', cluster, time, event, hasRequest: isBody(request), hasResponse: isBody(bodies.response) };
}
