/** What to export to fill a gap, with the command where the platform is known. */
import { shellWord } from '../audit/kinds.js';
import type { Survey } from '../audit/survey.js';
import type { Advice } from '../rules/shared/rule.js';
import { MINUTE, toTimestamp } from '../text/time.js';

export type Platform = 'GKE' | 'EKS' | 'AKS' | 'other';

/** An export that does not name its cloud still has the cloud's own users. */
export function platformOf({ files, users }: Survey): Platform {
  if (files.some(({ dialects }) => dialects.includes('GKE'))) return 'GKE';
  if (users.some((user) => user.startsWith('eks:'))) return 'EKS';
  return users.some((user) => user === 'aksService' || user === 'masterclient') ? 'AKS' : 'other';
}

export interface Wanted {
  platform: Platform;
  /** As the log names it: `project/location/name` on GKE, and `subscription/group/name` on AKS. */
  cluster: string | undefined;
  from: number;
  to: number;
}

/** Enough to see what led up to a refusal, and what came of it. */
const MARGIN = 2 * MINUTE;

/** A name from a log goes into a query only if it can be nothing but a name. */
const nameOr = (placeholder: string, name = '') => (/^\w[\w.:-]*$/.test(name) ? name : placeholder);

function commandFor({ platform, cluster = '' }: Wanted, from: string, to: string): string | undefined {
  const parts = cluster.split('/');
  const name = nameOr('CLUSTER', parts.at(-1));
  if (platform === 'GKE') {
    const filter = `protoPayload.serviceName="k8s.io" resource.labels.cluster_name="${name}" timestamp>="${from}" timestamp<="${to}"`;
    const project = nameOr('PROJECT', parts.length === 3 ? parts[0] : '');
    return `gcloud logging read ${shellWord(filter)} --project=${project} --format=json > audit.json`;
  }
  if (platform === 'EKS') {
    const group = `--log-group-name /aws/eks/${name}/cluster --log-stream-name-prefix kube-apiserver-audit`;
    return `aws logs filter-log-events ${group} --start-time ${Date.parse(from)} --end-time ${Date.parse(to)} --output json > audit.json`;
  }
  const query = `AKSAudit | where TimeGenerated between (datetime(${from}) .. datetime(${to})) | where _ResourceId endswith "/managedclusters/${name}"`;
  const azure = `az monitor log-analytics query --workspace WORKSPACE_GUID --output json --analytics-query ${shellWord(query)} > audit.json`;
  return platform === 'AKS' ? azure : undefined;
}

/** `what` completes "Export …", as in "the successes too". */
export function exportAdvice(wanted: Wanted, what: string): Advice {
  const [from, to] = [wanted.from - MARGIN, wanted.to + MARGIN + MINUTE].map(
    (time) => `${toTimestamp(time).slice(0, 16)}:00Z`,
  ) as [string, string];
  const command = commandFor(wanted, from, to);
  const text = `Export ${what}, from ${from} to ${to}, and run kubemortem on that`;
  return command ? { text: `${text}:`, command } : { text: `${text}.` };
}

export function readsAdvice(platform: Platform, resource = ''): string {
  if (platform === 'GKE') return 'Turn on Data Access logs for the Kubernetes Engine API, and export them too.';
  if (platform === 'AKS') return 'Use the category kube-audit, which has reads, and not kube-audit-admin.';
  const on = resource && ` on ${resource}`;
  return `Keep the verb get${on} in the export, and log it at level Metadata in the audit policy.`;
}
