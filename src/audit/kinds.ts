import { isSecret, type ObjectRef } from './object.js';

/** Each kind, then the short names that kubectl takes for it. */
const KINDS = `ClusterResourceQuota, ClusterRole, ClusterRoleBinding, ConfigMap cm, ControllerRevision, CronJob cj,
  CustomResourceDefinition crd, DaemonSet ds, Deployment deploy, Endpoints ep, EndpointSlice, Event ev,
  HorizontalPodAutoscaler hpa, Ingress ing, Job, Lease, LimitRange limits, MutatingWebhookConfiguration, Namespace ns,
  NetworkPolicy netpol, Node no, PersistentVolume pv, PersistentVolumeClaim pvc, Pod po, PodDisruptionBudget pdb,
  PriorityClass pc, ReplicaSet rs, ReplicationController rc, ResourceQuota quota, Role, RoleBinding, Secret,
  Service svc, ServiceAccount sa, StatefulSet sts, StorageClass sc, ValidatingWebhookConfiguration`
  .split(',')
  .map((entry) => entry.trim().split(' ') as [kind: string, short?: string]);

function plural(word: string): string {
  if (/(ss|x|ch|sh)$/.test(word)) return `${word}es`;
  if (word.endsWith('s')) return word;
  return /[^aeiou]y$/.test(word) ? `${word.slice(0, -1)}ies` : `${word}s`;
}

const KIND_OF_RESOURCE = new Map(KINDS.map(([kind]) => [plural(kind.toLowerCase()), kind]));
const KIND_OF_SHORT_NAME = new Map(KINDS.map(([kind, short]) => [short, kind.toLowerCase()]));

/** `secrets.example.com` for a resource outside the core group, as the server and kubectl spell it. */
export function qualifiedResource({ resource, group }: ObjectRef): string {
  return group ? `${resource}.${group}` : resource;
}

export const isBuiltInKind = (word: string) => KINDS.some(([kind]) => kind === word);

export function builtInKindOf({ group, resource }: ObjectRef): string | undefined {
  return !group.includes('.') || /\.(k8s|openshift)\.io$/.test(group) ? KIND_OF_RESOURCE.get(resource) : undefined;
}

/** "Secret" for a built-in resource. A log does not give the kind of a custom one, which keeps its qualified name. */
export function kindOf(object: ObjectRef): string {
  return builtInKindOf(object) ?? qualifiedResource(object);
}

export function pathOf({ namespace, name }: ObjectRef): string {
  return `${namespace ? `${namespace}/` : ''}${name || '(unnamed)'}`;
}

/** "Secret plugins/pull-secret" */
export function describeObject(object: ObjectRef): string {
  return `${kindOf(object)} ${pathOf(object)}`;
}

/** Every way to type this object's resource: plural, singular or short, with or without its group. */
export function resourceSpellings(object: ObjectRef): string[] {
  const { resource, group } = object;
  const singulars = [resource.slice(0, -1), resource.slice(0, -2), `${resource.slice(0, -3)}y`];
  const shorts = [...KIND_OF_SHORT_NAME].flatMap(([short, kind]) =>
    short && plural(kind) === resource ? [short] : [],
  );
  const bare = [resource, ...singulars.filter((word) => plural(word) === resource), ...shorts];
  return group ? [...bare, ...bare.map((word) => `${word}.${group}`)] : bare;
}

export function shellWord(word: string): string {
  return /^\w[\w.:@-]*$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** "kubectl -n plugins get secret pull-secret". Quoting does not stop kubectl from taking a word for a flag. */
export function getCommand(object: ObjectRef): string {
  const { namespace, name } = object;
  const scope =
    namespace && (namespace.startsWith('-') ? ` --namespace=${shellWord(namespace)}` : ` -n ${shellWord(namespace)}`);
  const kind = shellWord(kindOf(object).toLowerCase().replace(/^-+/, ''));
  return `kubectl${scope} get ${kind}${name.startsWith('-') ? '/' : ' '}${shellWord(name)}`;
}

/** Prints an object's content, but not a Secret's, since the screen may be shared. */
export function showCommand(object: ObjectRef): string {
  return `${getCommand(object)} ${isSecret(object) ? '--show-labels' : '-o yaml'}`;
}

/** Prints who owns each field of an object, and unless it is a Secret its content too. */
export function showManagersCommand(object: ObjectRef): string {
  const output = isSecret(object) ? "jsonpath='{.metadata.name} {.metadata.managedFields}'" : 'yaml';
  return `${getCommand(object)} -o ${output} --show-managed-fields`;
}
