import { type Client, shortName } from '../audit/client.js';
import { remembered } from '../audit/collections.js';
import type { Proof } from '../rules/shared/rule.js';
import { toTimestamp } from '../text/time.js';
import type { ReportClient, Step } from './types.js';

export const reportClient = remembered((client: Client): ReportClient => ({ ...client, label: shortName(client) }));

export function stepOf({ event, role, note }: Proof): Step {
  const { subresource, failure, resourceVersion } = event;
  return {
    time: toTimestamp(event.start),
    end: toTimestamp(event.end),
    auditID: event.auditID,
    verb: event.verb,
    ...(subresource && { subresource }),
    code: event.code,
    ...(failure?.reason && { reason: failure.reason }),
    ...(failure?.message && { message: failure.message }),
    ...(resourceVersion && { resourceVersion }),
    ...(event.dryRun && { dryRun: true }),
    client: reportClient(event.client),
    object: event.object,
    role,
    note,
    source: event.source,
  };
}
