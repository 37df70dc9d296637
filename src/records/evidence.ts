/** The evidence file: native audit events that hold only what `readNative` keeps. */
import type { AuditEvent, BodyFacts, Claims, Content } from '../audit/event.js';
import { isPort } from '../audit/failure.js';
import type { Slice } from '../audit/survey.js';
import { toTimestamp } from '../text/time.js';
import { metadataOf } from './bodies.js';
import { type Fields, list } from './json.js';
import { MANAGERS, OUTLINE } from './kubectl.js';
import { writeSlice } from './slice.js';

const WITHHELD = '(message withheld)';

function specOf({ values, repeated }: Claims): Fields {
  const ports: Fields[] = values.filter(isPort).map((value) => ({ nodePort: Number(value) }));
  if (repeated) ports.push({ nodePort: Number(repeated), port: 1 });
  return { ports, clusterIPs: values.filter((value) => !isPort(value)) };
}

/** A Service spec that gives the same `Claims` when it is read again, `complete` included. */
function askedSpecOf(asked: Claims, verb: string): Fields {
  const spec = specOf(asked);
  const ports = list(spec.ports);
  if (asked.complete) return ports.length > 0 && verb === 'update' ? spec : { ...spec, type: 'ClusterIP' };
  return verb === 'update' ? { ...spec, ports: [...ports, {}] } : spec;
}

const VOLUMES: Record<string, (name: string) => Fields> = {
  secrets: (secretName) => ({ secret: { secretName } }),
  configmaps: (name) => ({ configMap: { name } }),
  persistentvolumeclaims: (claimName) => ({ persistentVolumeClaim: { claimName } }),
};

function podSpecOf(needs: string[]): Fields {
  const named = needs.map((need) => need.split(/\/(.*)/s) as [resource: string, name: string]);
  return {
    serviceAccountName: named.find(([resource]) => resource === 'serviceaccounts')?.[1],
    volumes: named.flatMap(([resource, name]) => VOLUMES[resource]?.(name) ?? []),
  };
}

function requestOf(body: BodyFacts, verb: string, finalizers: string[] | undefined): Fields | undefined {
  const { asked, needs, owners, labels, digest } = body;
  const spec = asked ? askedSpecOf(asked, verb) : needs && podSpecOf(needs);
  if (!digest) return spec || finalizers ? { spec, metadata: finalizers && { finalizers } } : undefined;
  const ownerReferences = owners?.map((uid) => ({ uid }));
  return {
    kind: OUTLINE,
    metadata: { labels: Object.fromEntries(labels ?? []), ownerReferences, finalizers },
    spec,
    content: digest,
  };
}

function bodiesOf(body: BodyFacts, event: AuditEvent): Fields {
  const kept = (finalizers: boolean | undefined) =>
    finalizers === undefined ? undefined : finalizers ? ['(withheld)'] : [];
  const finalizers = kept(body.finalizers);
  const returned = body.held !== undefined || body.terminating;
  const metadata = body.terminating && { deletionTimestamp: toTimestamp(event.end), finalizers };
  const items = body.removal && 'items' in body.removal ? body.removal.items : undefined;
  const removal = items && {
    items: items.map(({ name, finalizers }) => ({ metadata: { name, finalizers: kept(finalizers) } })),
  };
  return {
    requestObject: requestOf(body, event.verb, returned ? undefined : finalizers),
    responseObject: returned
      ? { kind: body.stripped && 'Service', metadata, spec: body.held && specOf(body.held) }
      : removal,
  };
}

function uriOf({ object, verb, subresource, dryRun, apply, command }: AuditEvent): string {
  const { group, namespace, resource, name } = object;
  const named = verb !== 'create' || subresource !== '';
  const path = [namespace && 'namespaces', namespace, resource, named && name, subresource].filter(Boolean) as string[];
  const query = [dryRun && 'dryRun=All', apply && 'force=false', command && `fieldManager=${MANAGERS[command]}`]
    .filter(Boolean)
    .join('&');
  return `${group ? `/apis/${encodeURIComponent(group)}/-` : '/api/v1'}/${path.map((part) => encodeURIComponent(part.toWellFormed())).join('/')}${query && `?${query}`}`;
}

/** `outline` is the event's bodies with every value removed. Without it, bodies are rebuilt from `event.body`. */
export function writeNative(event: AuditEvent, slice: Slice | undefined, outline: Content | undefined): Fields {
  const { object, client, failure, body } = event;
  const extra = {
    'authentication.kubernetes.io/pod-name': client.pod && [client.pod],
    'authentication.kubernetes.io/pod-uid': client.podUID && [client.podUID],
  };
  return {
    kind: 'Event',
    apiVersion: 'audit.k8s.io/v1',
    level: outline || body?.asked || body?.held ? 'RequestResponse' : 'Metadata',
    auditID: event.auditID,
    stage: event.code === 0 ? 'RequestReceived' : 'ResponseComplete',
    requestURI: uriOf(event),
    verb: event.verb,
    user: { username: client.user, extra: client.pod || client.podUID ? extra : undefined },
    userAgent: client.userAgent,
    objectRef: {
      resource: object.resource,
      namespace: object.namespace || undefined,
      name:
        (!metadataOf(outline?.request).generateName || event.verb !== 'create' || metadataOf(outline?.request).name
          ? object.name
          : '') || undefined,
      apiGroup: object.group || undefined,
      resourceVersion: event.resourceVersion || undefined,
      subresource: event.subresource || undefined,
    },
    responseStatus: {
      status: failure ? 'Failure' : body?.gone && 'Success',
      message: failure?.messageLogged ? (failure.message ?? WITHHELD) : undefined,
      reason: failure?.reason || undefined,
      code: event.code,
    },
    ...(outline ? { requestObject: outline.request, responseObject: outline.response } : body && bodiesOf(body, event)),
    requestReceivedTimestamp: toTimestamp(event.start),
    stageTimestamp: toTimestamp(event.end),
    cluster: object.cluster,
    kubemortem: slice && writeSlice(slice),
  };
}
