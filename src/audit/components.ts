import type { Client } from './client.js';

/**
 * Who is Kubernetes itself, on each platform. Both must fit: an add-on in kube-system is not Kubernetes, and anyone can
 * send any user agent. SQL quotes these expressions, so they keep to RE2's syntax.
 */
export const COMPONENTS: readonly { user: RegExp; agent: RegExp }[] = [
  {
    user: /^(system:(apiserver|kube-[a-z-]+|cloud-controller-manager|k3s-[a-z]+|node:.*|serviceaccount:kube-system:.*)|eks:.*|aksService|masterclient|nodeclient|kubelet)$/,
    agent:
      /^(kube-(apiserver|controller-manager|scheduler|proxy)|kubelet(\.exe)?|[\w-]*cloud-controller-manager|hyperkube|k3s|kubelite)\//,
  },
  // k3s's own controllers: pkg/util/client.go in k3s-io/k3s.
  { user: /^system:(k3s|rke2)-(supervisor|controller)$/, agent: /^[^ ]+ \([^ ]+\) (k3s|rke2)\// },
  // pkg/cmd/controller/config.go in openshift/openshift-controller-manager.
  {
    user: /^system:serviceaccount:openshift-infra:[^:]+$/,
    agent: /^(cluster-policy-controller|openshift-controller-manager|route-controller-manager)\//,
  },
  { user: /^system:serviceaccount:openshift-apiserver:openshift-apiserver-sa$/, agent: /^openshift-apiserver\// },
];

/** Who an API server is when its quota admission writes a quota's status. */
export const SERVER_USERS = ['system:apiserver', 'system:serviceaccount:openshift-apiserver:openshift-apiserver-sa'];

export function isKubernetesComponent(client: Client): boolean {
  return COMPONENTS.some(({ user, agent }) => user.test(client.user) && agent.test(client.userAgent));
}

/** The second is the garbage collector's user where controllers have no service accounts of their own. */
export const COLLECTOR_USERS = [
  'system:serviceaccount:kube-system:generic-garbage-collector',
  'system:kube-controller-manager',
];

export function isGarbageCollector(client: Client): boolean {
  const { user, userAgent } = client;
  const named = [user, userAgent].some((text) => text.endsWith('generic-garbage-collector'));
  return named && COLLECTOR_USERS.includes(user) && isKubernetesComponent(client);
}

export function isComponentUser(name: string): boolean {
  return COMPONENTS.some(({ user }) => user.test(name));
}

export function isServer({ user }: Pick<Client, 'user'>): boolean {
  return SERVER_USERS.includes(user);
}
