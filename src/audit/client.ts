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

type Detail = (client: Client) => string;

const POD: Detail = ({ pod }) => (pod ? `pod ${pod}` : '');
const PROGRAM: Detail = ({ userAgent }) => userAgent.split(' ', 1).join();
const AGENT: Detail = ({ userAgent }) => userAgent;
const POD_UID: Detail = ({ pod, podUID }) => (pod && podUID ? `UID ${podUID}` : '');

/** What can tell apart the clients of one user, the shortest first. */
const DETAILS: Detail[][] = [
  [POD],
  [PROGRAM],
  [AGENT],
  [POD, PROGRAM],
  [POD, AGENT],
  [POD, POD_UID],
  [POD, POD_UID, AGENT],
];

const describeBy = (details: Detail[], client: Client) =>
  details
    .map((detailOf) => detailOf(client))
    .filter(Boolean)
    .join(', ');

/** What tells each of these clients from the others of its user, such as "pod web-1". Empty where there are none. */
export function detailsApart(clients: readonly Client[]): Detail {
  const chosen = new Map(
    Array.from(groupBy(clients, shortName), ([name, same]) => {
      const distinct = DETAILS.map((details) => new Set(same.map((client) => describeBy(details, client))).size);
      const most = Math.max(...distinct);
      return [name, most > 1 ? DETAILS[distinct.indexOf(most)] : undefined];
    }),
  );
  return (client) => describeBy(chosen.get(shortName(client)) ?? [], client);
}

/** Names each of these clients by its user and, where others share that, by its pod or its program and version. */
export function namesApart(clients: readonly Client[]): (client: Client) => string {
  const detailOf = detailsApart(clients);
  return (client) => {
    const detail = detailOf(client);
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
