/** Records as Elastic's integrations store them. */
import { type Fields, fields, isFields, list, text } from './json.js';

/** The record as it arrived, which Elastic can keep beside the fields that it took from it and altered. */
export function originalOf(document: Fields): string | undefined {
  const original = fields(document.event).original ?? document['event.original'];
  return typeof original === 'string' ? original : undefined;
}

export function withoutOriginal(document: Fields): Fields {
  return { ...document, event: { ...fields(document.event), original: undefined }, 'event.original': undefined };
}

export function isElasticGcp(document: Fields): boolean {
  return isFields(fields(document.gcp).audit);
}

/** API groups with no domain, which a method's name spells with `k8s.io` all the same. */
const BARE_GROUP = /^(core|apps|batch|autoscaling|policy|extensions)\.k8s\.io$/;

/** The resourceName for a method such as `io.k8s.core.v1.pods.status.patch`. */
function resourceNameOf(method: string, orchestrator: Fields): string {
  const [, reversed = '', version, resource, subresource] =
    /^(.+?)\.(v\d\w*)\.([^.]+)\.(?:([^.]+)\.)?[^.]+$/.exec(method) ?? [];
  if (!resource) return '';
  const group = reversed.split('.').reverse().join('.').replace(BARE_GROUP, '$1');
  const [namespace, name] = [text(orchestrator.namespace), text(fields(orchestrator.resource).name)];
  const scope = namespace && resource !== 'namespaces' ? `namespaces/${namespace}` : '';
  return [group, version, scope, resource, name, name && subresource].filter(Boolean).join('/');
}

/** The Cloud Logging entry that a document of the GCP integration was made from. */
export function fromElasticGcp(document: Fields): Fields {
  const audit = fields(fields(document.gcp).audit);
  const event = fields(document.event);
  const orchestrator = fields(document.orchestrator);
  const client = fields(fields(document.client).user);
  const method = text(event.action);
  const checks = list(audit.authorization_info).map(fields);
  const checked = text((checks.find(({ permission }) => permission === method) ?? checks[0])?.resource);
  const described = resourceNameOf(method, orchestrator);
  // A create is authorised before its name is known.
  const resourceName =
    audit.resource_name ?? (checked === '' || described.startsWith(`${checked}/`) ? described : checked);
  const { status_value: status, ...response } = fields(audit.response);
  return {
    insertId: event.id,
    operation: audit.logentry_operation,
    timestamp: document['@timestamp'],
    labels: audit.labels,
    resource: {
      labels: {
        project_id: fields(fields(document.cloud).project).id,
        cluster_name: fields(orchestrator.cluster).name,
      },
    },
    protoPayload: {
      serviceName: fields(document.service).name ?? audit.service_name,
      methodName: method,
      resourceName,
      authenticationInfo: { principalEmail: client.email ?? client.id },
      requestMetadata: { callerSuppliedUserAgent: fields(document.user_agent).original },
      status: audit.status,
      request: audit.request,
      response: status === undefined ? audit.response : { ...response, status },
    },
  };
}
