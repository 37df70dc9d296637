import { groupBy, remembered } from './collections.js';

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

/** What can tell apart two clients of one user, the shortest first. */
const DETAILS: ((client: Client) => string)[] = [
  ({ pod }) => (pod ? `pod ${pod}` : ''),
  ({ userAgent }) => userAgent.split(' ', 1).join(),
  ({ userAgent }) => userAgent,
];

/** Names each of these clients by its user and, where others share that, by its pod or its program and version. */
export function namesApart(clients: readonly Client[]): (client: Client) => string {
  const details = new Map(
    Array.from(groupBy(clients, shortName), ([name, same]) => [
      name,
      DETAILS.find((detailOf) => new Set(same.map(detailOf)).size > 1),
    ]),
  );
  return (client) => {
    const detail = details.get(shortName(client))?.(client);
    return detail ? `${shortName(client)} (${detail})` : shortName(client);
  };
}

/** The `podUID` of a redacted client that may be shared, which its user's alias no longer shows. */
export const ANY_POD = '(any pod)';

/** Replicas of a service account look alike unless their tokens are bound to their pods. GKE never logs the pod. */
export function mayBeShared({ user, pod, podUID }: Client): boolean {
  if (podUID === ANY_POD) return true;
  return pod === undefined && /^system:serviceaccount:|\.gserviceaccount\.com$|\.svc\.id\.goog\[/.test(user);
}
