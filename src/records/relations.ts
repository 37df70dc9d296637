/** What a body says of how its object relates to others. */
import { hash } from 'node:crypto';
import type { BodyFacts, Removal } from '../audit/event.js';
import { type Fields, fields, isFields, list, sortedJson, text } from './json.js';

/** What a Pod cannot start without, as `resource/name`. */
function needsOfPod(pod: Fields): string[] {
  const needed: string[] = [];
  const need = (resource: string, reference: unknown, key = 'name') => {
    if (!isFields(reference) || reference.optional === true) return;
    const name = text(reference[key]);
    if (name) needed.push(`${resource}/${name}`);
  };
  const needFiles = ({ configMap, secret }: Fields) => {
    need('configmaps', configMap);
    need('secrets', secret);
  };
  const needVariables = (source: Fields) => {
    need('secrets', source.secretRef ?? source.secretKeyRef);
    need('configmaps', source.configMapRef ?? source.configMapKeyRef);
  };
  need('serviceaccounts', pod, 'serviceAccountName');
  for (const secret of list(pod.imagePullSecrets)) need('secrets', secret);
  for (const volume of list(pod.volumes).map(fields)) {
    need('persistentvolumeclaims', volume.persistentVolumeClaim, 'claimName');
    need('secrets', volume.secret, 'secretName');
    needFiles(volume);
    for (const source of list(fields(volume.projected).sources)) needFiles(fields(source));
  }
  for (const container of [...list(pod.initContainers), ...list(pod.containers)]) {
    for (const source of list(fields(container).envFrom)) needVariables(fields(source));
    for (const variable of list(fields(container).env)) needVariables(fields(fields(variable).valueFrom));
  }
  return needed.length > 1 ? [...new Set(needed)] : needed;
}

function podOf(spec: Fields): Fields {
  const inner = fields(spec.template ?? spec.jobTemplate).spec;
  return isFields(inner) ? podOf(inner) : spec;
}

/** Equal for requests that ask for the same object, whatever they repeat of what the server sets. */
function digestOf(request: Fields): string {
  const { metadata, status, ...content } = request;
  const { creationTimestamp, managedFields, resourceVersion, uid, ...chosen } = fields(metadata);
  return hash('sha256', sortedJson([content, chosen]), 'base64');
}

/** `whole` says that the request holds all that its client wants of the object, as a create or an apply does. */
export function relationsOf(request: Fields, whole: boolean): BodyFacts {
  const needs = isFields(request.spec) ? needsOfPod(podOf(request.spec)) : [];
  if (!whole || !isFields(request.metadata)) return needs.length > 0 ? { needs } : {};
  const { metadata } = request;
  const owners = list(metadata.ownerReferences).map((owner) => text(fields(owner).uid));
  const labels = Object.entries(fields(metadata.labels)).map(([key, value]): [string, string] => [key, text(value)]);
  const facts: BodyFacts = { labels, digest: digestOf(request) };
  if (needs.length > 0) facts.needs = needs;
  if (owners.length > 0) facts.owners = owners;
  return facts;
}

/** What a deletecollection removed. `query` is undefined where the log has no URI. */
export function removalOf(response: Fields, query: string | undefined): Removal | undefined {
  if (Array.isArray(response.items)) {
    const items = response.items.map((item) => fields(fields(item).metadata));
    return {
      items: items.map(({ name, finalizers }) => ({ name: text(name), finalizers: list(finalizers).length > 0 })),
    };
  }
  const options = new URLSearchParams(query);
  return query === undefined || options.get('fieldSelector')
    ? undefined
    : { selector: options.get('labelSelector') ?? '' };
}
