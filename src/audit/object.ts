import { distinctBy, remembered } from './collections.js';

/** What a request was about. The API version is left out, because one object is served under several. */
export interface ObjectRef {
  /** Present where the record names its cluster. */
  cluster?: string;
  /** Empty for the core group. */
  group: string;
  resource: string;
  /** Empty for a cluster-scoped object, a Namespace included. */
  namespace: string;
  /** Empty where the log does not know it, as on a generateName create. */
  name: string;
}

/** The key of an object with no name: all of that resource in its namespace. */
export function collectionKey({ cluster = '', group, resource, namespace }: Omit<ObjectRef, 'name'>): string {
  return `${cluster}\0${group}\0${resource}\0${namespace}\0`;
}

export const objectKey = remembered(({ cluster, group, resource, namespace, name }: ObjectRef) =>
  [cluster, group, resource, namespace, name].join('\0'),
);

/** An object's key in whichever cluster. */
export function keyAnywhere({ group, resource, namespace, name }: ObjectRef): string {
  return objectKey({ group, resource, namespace, name });
}

export function distinctObjects(objects: readonly ObjectRef[]): ObjectRef[] {
  return distinctBy(objects, objectKey);
}

/** The key of the Namespace that an object is in. */
export function namespaceKey({ cluster = '', namespace }: Pick<ObjectRef, 'cluster' | 'namespace'>): string {
  return `${cluster}\0\0namespaces\0\0${namespace}`;
}

export function sameObject(a: ObjectRef, b: ObjectRef): boolean {
  return (
    a.name === b.name &&
    a.namespace === b.namespace &&
    a.resource === b.resource &&
    a.group === b.group &&
    a.cluster === b.cluster
  );
}

export function inCluster(cluster: string | undefined, object: ObjectRef): ObjectRef {
  const { group, resource, namespace, name } = object;
  return cluster ? { cluster, group, resource, namespace, name } : { group, resource, namespace, name };
}

export function isService(object: ObjectRef): boolean {
  return object.resource === 'services' && object.group === '';
}

export function isSecret({ resource, group }: ObjectRef): boolean {
  return resource === 'secrets' && group === '';
}

export function isNamespace(object: ObjectRef): boolean {
  return object.resource === 'namespaces' && object.group === '';
}

export function namespaceOf(object: ObjectRef): ObjectRef {
  return inCluster(object.cluster, { group: '', resource: 'namespaces', namespace: '', name: object.namespace });
}

/** From Kubernetes 1.33, the API server makes one of these for each cluster IP that it hands out. */
export function addressObject(cluster: string | undefined, address: string): ObjectRef {
  return inCluster(cluster, { group: 'networking.k8s.io', resource: 'ipaddresses', namespace: '', name: address });
}
