/** How big an incident was, and who sent its writes. */
import type { Impact } from '../../report/types.js';
import { listed } from '../../text/counts.js';
import { type Blocks, fold, note, steps, table } from '../blocks.js';
import type { RenderContext } from '../render-context.js';
import {
  BUSIEST_CLIENTS,
  describePeak,
  describePeriod,
  describeSenders,
  describeSize,
  shareOf,
} from '../wording/impact-phrases.js';

const LISTED_CLIENTS = 8;
const UNNAMED_CREATES = 'Refused creates with generateName, whose retries cannot be traced';

export function impactNotes({ clock }: RenderContext, impact: Impact): Blocks {
  const { rate } = impact;
  return [
    note('Impact', `${describeSize(impact)} ${describePeriod(impact, clock)}`),
    note('Trigger', describeSenders(impact)),
    rate && note('Peak', `${describePeak(impact, rate)}, at ${clock.moment(rate.peak)}.`),
  ];
}

function sendersFold(impact: Impact): Blocks {
  const title = 'Who sent the writes';
  const named = impact.clients.slice(0, LISTED_CLIENTS);
  const rest = {
    label: 'all others',
    requests: named.reduce((left, { requests }) => left - requests, impact.attempts),
    refused: named.reduce((left, { refused }) => left - refused, impact.refused),
  };
  const senders = rest.requests > 0 ? [...named, rest] : named;
  const rows = senders.map(({ label, requests, refused }) => [label, requests, refused, shareOf(requests, impact)]);
  return fold(title, table({ title, head: ['Client', 'Writes', 'Refused', 'Share'], rows }));
}

export function impactDetails(impact: Impact): Blocks {
  return [
    impact.clients.length > BUSIEST_CLIENTS && sendersFold(impact),
    fold(UNNAMED_CREATES, steps(impact.unnamedCreates)),
  ];
}

/** `brief` leaves out the table of clients, and gives only the audit IDs of the creates that have no name. */
export function impactBlocks(context: RenderContext, impact: Impact, detail: 'brief' | 'whole'): Blocks {
  const { rate } = impact;
  const creates = listed(impact.unnamedCreates.map(({ auditID }) => auditID));
  return [
    impactNotes(context, impact),
    rate && { kind: 'rate-chart', impact, rate },
    detail === 'whole' ? impactDetails(impact) : creates && note('Unknown', `${UNNAMED_CREATES}: ${creates}`),
  ];
}
