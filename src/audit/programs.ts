import { MINUTE, SECOND } from '../text/time.js';
import type { Client } from './client.js';

export interface Program {
  id: string;
  /** SQL quotes these, so they keep to RE2's syntax. */
  agent: RegExp;
  /** It ends its run on a refused write, so a later request under the same identity belongs to another run. */
  stopsOnError?: true;
  /** The name of a finished product, whose users cannot change its code. */
  packaged?: string;
  /** It sends a refused write again by itself: after `wait`, then after pauses that grow by this factor. */
  retries?: { wait: number; growth: number; times: number };
}

/**
 * Clients by the user agent that they really send; the first that fits. Ansible, KubeSpawner and Airflow send the Python
 * client's, and so does a kopf operator for the objects that its handlers make, unless they use kr8s.
 */
export const PROGRAMS = [
  // fixtures/real-kubectl. The binary's name comes first, and gcloud keeps one for each version. A plugin is neither.
  { id: 'kubectl', agent: /^(kubectl([-._]?v?\d[\d.]*)?|oc)(\.exe)?\/v?\d/, stopsOnError: true },
  // fixtures/real-helm3 and real-helm4.
  { id: 'helm', agent: /^[Hh]elm(\.exe)?\//, stopsOnError: true },
  // fixtures/real-tofu. A provider that sets no agent sends the name of its binary.
  {
    id: 'terraform',
    agent: /^(HashiCorp\/1\.0 Terraform|terraform-provider-[\w.-]+_v\d[\w.-]*)\//,
    stopsOnError: true,
  },
  // fixtures/real-python, real-ansible, real-kubespawner and real-dstack.
  { id: 'python', agent: /^(OpenAPI-Generator|Swagger-Codegen)\/.*python/ },
  // fixtures/real-dask2025.
  { id: 'kopf', agent: /^kopf\// },
  { id: 'kr8s', agent: /^kr8s\// },
  // fixtures/real-node.
  { id: 'node', agent: /^(node-fetch\b|kubernetes-client-javascript\/)/ },
  // Config.java in fabric8io/kubernetes-client.
  { id: 'fabric8', agent: /^fabric8-kubernetes-client/ },
  // The defaults of kubernetes-client/java and of GitLab's Kubernetes executor.
  { id: 'java', agent: /^Kubernetes Java Client\// },
  { id: 'gitlab-runner', agent: /^gitlab-runner[ /]/, packaged: 'GitLab Runner' },
  // DefaultKubernetesUserAgent in kubernetes/client-go, which the next four can send under the names of their binaries.
  { id: 'pulumi', agent: /^pulumi-(resource-)?kubernetes(\.exe)?\//, packaged: 'Pulumi' },
  { id: 'argo-workflows', agent: /^workflow-controller\//, packaged: 'Argo Workflows' },
  {
    id: 'argo-cd',
    agent: /^argocd-application-controller\//,
    packaged: 'Argo CD',
    retries: { wait: 5 * SECOND, growth: 2, times: 5 },
  },
  // Its interval is the user's choice, and seldom longer than this.
  {
    id: 'flux',
    agent: /^(kustomize|helm)-controller\//,
    packaged: 'Flux',
    retries: { wait: 60 * MINUTE, growth: 1, times: Infinity },
  },
  { id: 'client-go', agent: /\) kubernetes\// },
] as const satisfies readonly Program[];

export type ProgramID = (typeof PROGRAMS)[number]['id'];

/** Requests come in runs from one program, whatever its pods. */
let latest: { userAgent?: string; row?: (Program & { id: ProgramID }) | undefined } = {};

function rowOf({ userAgent }: Client): typeof latest.row {
  if (userAgent !== latest.userAgent) latest = { userAgent, row: PROGRAMS.find(({ agent }) => agent.test(userAgent)) };
  return latest.row;
}

export function programOf(client: Client): ProgramID | undefined {
  return rowOf(client)?.id;
}

export function stopsOnError(client: Client): boolean {
  return rowOf(client)?.stopsOnError === true;
}

export const packagedName = (client: Client) => rowOf(client)?.packaged;

export const retriesOf = (client: Client) => rowOf(client)?.retries;

/** Whether the version in the user agent is older than this one. Undefined where it has none. */
export function isOlderThan({ userAgent }: Client, version: readonly number[]): boolean | undefined {
  const own = /\/v?(\d+)\.(\d+)(?:\.(\d+))?/.exec(userAgent)?.slice(1);
  const difference = own?.map((part, at) => Number(part ?? 0) - (version[at] ?? 0));
  return difference && (difference.find((part) => part !== 0) ?? 0) < 0;
}
