import { remembered } from './collections.js';

/** Who sent a request. Threads of one process, and parallel runs on one host, look like one client. */
export interface Client {
  /** The effective user: the impersonated one, where there is one. */
  user: string;
  userAgent: string;
  /** From a pod-bound token; it tells replicas apart. */
  pod?: string;
  podUID?: string;
}

export const clientKey = remembered(({ user, userAgent, pod, podUID }: Client) =>
  [user, pod, podUID, userAgent].join('\0'),
);

export function sameClient(a: Client, b: Client): boolean {
  return a === b || (a.user === b.user && a.userAgent === b.userAgent && a.pod === b.pod && a.podUID === b.podUID);
}

/** "ci:provisioner" for system:serviceaccount:ci:provisioner. */
export function shortName(client: Client): string {
  if (client.user === 'system:apiserver') return 'apiserver';
  return client.user.replace(/^system:serviceaccount:/, '') || '(no user)';
}

/** The `podUID` of a redacted client that may be shared, which its user's alias no longer shows. */
export const ANY_POD = '(any pod)';

/** Replicas of a service account look alike unless their tokens are bound to their pods. GKE never logs the pod. */
export function mayBeShared({ user, pod, podUID }: Client): boolean {
  if (podUID === ANY_POD) return true;
  return pod === undefined && /^system:serviceaccount:|\.gserviceaccount\.com$|\.svc\.id\.goog\[/.test(user);
}
