import { detailsApart } from '../../audit/client.js';
import { groupBy } from '../../audit/collections.js';
import { describeObject } from '../../audit/kinds.js';
import type { ReportClient, ShownValue, Source, Step } from '../../report/types.js';
import { count, listed } from '../../text/counts.js';

const SUCCESS_REASONS: Record<number, string> = { 200: 'OK', 201: 'Created', 202: 'Accepted' };

export function responseOf({ code, reason }: Step): string {
  return `${code} ${reason ?? SUCCESS_REASONS[code] ?? ''}`.trim();
}

export function verbOf({ verb, subresource }: Step): string {
  return subresource ? `${verb}/${subresource}` : verb;
}

/** "update status of ResourceQuota plugins/limits", or "update its status" where the object has just been `named`. */
export function requestOf({ verb, subresource, object }: Step, named = false): string {
  if (named) return `${verb} ${subresource ? `its ${subresource}` : 'it'}`;
  return `${verb} ${subresource ? `${subresource} of ` : ''}${describeObject(object)}`;
}

export function describeClient({ label, pod }: ReportClient): string {
  return pod ? `${label} (pod ${pod})` : label;
}

/** Like `describeClient`, but no two of these clients get the same name. */
export function describeAmong(clients: readonly ReportClient[]): (client: ReportClient) => string {
  const detailOf = detailsApart(clients);
  return (client) => (detailOf(client) ? `${client.label} (${detailOf(client)})` : describeClient(client));
}

export function placeOf({ file, line, index }: Source): string {
  return `${file}:${line}${index === undefined ? '' : `#${index}`}`;
}

/** Replicas are named once, with their pods. */
export function describeClients(clients: readonly ReportClient[], most = 5): string {
  const names = [...groupBy(clients, ({ label }) => label)].map(([label, replicas]) => {
    const pods = [...new Set(replicas.flatMap(({ pod }) => pod ?? []))];
    if (pods.length === 0) return label;
    if (pods.length > most) return `${label} (${count(pods.length, 'pod')})`;
    return `${label} (${pods.length > 1 ? 'pods' : 'pod'} ${listed(pods, most)})`;
  });
  return listed(names, most);
}

export const describeValue = (value: ShownValue) => value ?? '(absent)';

/** A line for each field that a write changed. */
export function describeChanges({ changes = [], omittedChanges }: Step): string[] {
  return [
    ...changes.map(({ path, from, to }) => `${path}: ${describeValue(from)} → ${describeValue(to)}`),
    ...(omittedChanges ? [`and ${count(omittedChanges, 'more field')}`] : []),
  ];
}
