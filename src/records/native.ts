import type { Client } from '../audit/client.js';
import type { AuditEvent } from '../audit/event.js';
import { classifyFailure } from '../audit/failure.js';
import { inCluster, isNamespace, isService, type ObjectRef } from '../audit/object.js';
import { bodyFacts, isBody, isDryRunDelete, metadataOf, sentVersion } from './bodies.js';
import { clusterNamedBy } from './cluster.js';
import { type Fields, fields, integer, isFields, list, text } from './json.js';
import { commandOf } from './kubectl.js';
import { type AuditRecord, NO_TIME, type Surroundings, type Unusable } from './record.js';
import { readSlice } from './slice.js';

export function isNative(record: Fields): boolean {
  return typeof record.auditID === 'string' && typeof record.verb === 'string' && isFields(record.user);
}

function clientOf(record: Fields): Client {
  // In an impersonated request, `user` is only the proxy that passed it on.
  const user = fields(fields(record.impersonatedUser).username ? record.impersonatedUser : record.user);
  const client: Client = { user: text(user.username), userAgent: text(record.userAgent) };
  const extra = fields(user.extra);
  const pod = text(list(extra['authentication.kubernetes.io/pod-name'])[0]);
  const podUID = text(list(extra['authentication.kubernetes.io/pod-uid'])[0]);
  if (pod) client.pod = pod;
  if (podUID) client.podUID = podUID;
  return client;
}

function objectOf(record: Fields, path: string, cluster: string | undefined): ObjectRef {
  const ref = fields(record.objectRef);
  // Early v1beta1 has the group in apiVersion.
  const version = text(ref.apiVersion);
  const object = inCluster(cluster, {
    group: text(ref.apiGroup) || version.slice(0, Math.max(0, version.indexOf('/'))),
    resource: text(ref.resource),
    namespace: text(ref.namespace),
    name: text(ref.name),
  });
  // The server copies a namespace from the body into objectRef, even for a cluster-scoped object.
  const clusterScoped = path.startsWith('/api') && !path.includes('/namespaces/');
  if (clusterScoped || isNamespace(object)) object.namespace = '';
  if (object.name === '' && isService(object)) object.name = text(metadataOf(record.responseObject).name);
  return object;
}

function eventOf(record: Fields, cluster: string | undefined, start: number, end: number): AuditEvent {
  const status = fields(record.responseStatus);
  // The server makes up a 200 for a handler that wrote nothing.
  const code = status.message === 'Connection closed early' ? 0 : integer(status.code);
  const uri = text(record.requestURI);
  const queryAt = uri.indexOf('?');
  const path = queryAt < 0 ? uri : uri.slice(0, queryAt);
  const query = queryAt < 0 ? '' : uri.slice(queryAt + 1);
  const verb = text(record.verb);
  const ref = fields(record.objectRef);
  const object = objectOf(record, path, cluster);
  const subresource = text(ref.subresource);
  const { requestObject: request, responseObject: response } = record;
  const returned = fields(response);
  const reason = text(status.reason) || text(returned.reason);
  const message = text(status.message) || text(returned.message);
  const event: AuditEvent = {
    auditID: text(record.auditID),
    verb,
    object,
    subresource,
    client: clientOf(record),
    start,
    end,
    code,
    failure: code < 400 ? undefined : classifyFailure({ code, reason, message }, { verb, subresource, object }),
    dryRun: /(^|&)dryRun=All(&|$)/.test(query) || isDryRunDelete(verb, request),
    apply: verb === 'patch' && /(^|&)force=/.test(query),
    command: undefined,
    resourceVersion: verb === 'create' ? '' : sentVersion(ref.resourceVersion, request),
    body: bodyFacts({
      verb,
      object,
      succeeded: code > 0 && code < 300,
      request,
      response,
      status,
      query: uri ? query : undefined,
    }),
    source: { file: '', line: 0 },
  };
  event.command = commandOf(event, uri ? query : undefined, request, response);
  return event;
}

/** An `audit.k8s.io` Event, from v1beta1 on. */
export function readNative(record: Fields, around: Surroundings): AuditRecord | Unusable {
  const { timestamps } = around;
  const staged = timestamps.read(record.stageTimestamp);
  const start = timestamps.read(record.requestReceivedTimestamp) ?? staged ?? timestamps.read(record.timestamp);
  if (start === undefined) return NO_TIME;
  const cluster = around.cluster ?? clusterNamedBy(record);
  const time = staged ?? start;
  const event = eventOf(record, cluster, start, Math.max(start, time));
  const { requestObject: request, responseObject: response, kubemortem } = record;
  if (around.content) event.content = { request, response };
  const firstFile = text(fields(kubemortem).file);
  if (firstFile) event.firstFile = firstFile;
  const slice = readSlice(kubemortem, timestamps);
  return { dialect: 'native', cluster, time, event, hasRequest: isBody(request), hasResponse: isBody(response), slice };
}
