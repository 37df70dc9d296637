import { type Fields, fields, text } from './json.js';

const AKS_RESOURCE = /^\/subscriptions\/.*\/managedclusters\/[^/]+$/i;
const EKS_LOG_GROUP = /^(?:\d{12}:)?\/aws\/eks\/([^/]+)\/cluster$/;

/** The cluster name that a log shipper added to the record. The index's kernel looks for the same keys. */
export function clusterNamedBy(record: Fields): string | undefined {
  const named = text(record.cluster) || text(record.clusterName) || text(record.cluster_name);
  return named || text(fields(record.openshift).cluster_id) || undefined;
}

/** The cluster that a wrapper or a table row names, in whatever letter case its keys have. */
export function clusterAround(wrapper: Fields): string | undefined {
  for (const key in wrapper) {
    const value = wrapper[key];
    if (typeof value !== 'string' || value.length > 400) continue;
    if (/^_?resource_?id$/i.test(key) && AKS_RESOURCE.test(value)) {
      return value
        .toLowerCase()
        .replace(/\/(subscriptions|resourcegroups|providers\/[^/]+|managedclusters)(?=\/)/g, '')
        .slice(1);
    }
    const eks = /^(@log|log_?group(_?name)?)$/i.test(key) && EKS_LOG_GROUP.exec(value)?.[1];
    if (eks) return eks;
  }
  return clusterNamedBy(wrapper);
}

/** The cluster that a wrapper names in `head`, the text before its list of records. */
export function clusterInHead(head: string): string | undefined {
  const members = head.split(/[[{]/, 2)[1]?.matchAll(/"([\w@]+)"\s*:\s*"([^"]*)"/g) ?? [];
  return clusterAround(Object.fromEntries([...members].map(([, key, value]) => [key, value?.replaceAll('\\/', '/')])));
}

export function gkeCluster(project: string, location: string, name: string): string | undefined {
  return name ? [project, location, name].filter(Boolean).join('/') : undefined;
}
