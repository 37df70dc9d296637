/** How big an incident was, and who sent its writes. */
import type { Impact } from '../../report/types.js';
import { listed } from '../../text/counts.js';
import { type Blocks, fold, note, steps, table } from '../blocks.js';
import type { RenderContext } from '../render-context.js';
import { BUSIEST_CLIENTS, describeImpact, describeSenders, refusalsNoun, shareOf } from '../wording/impact-phrases.js';

const LISTED_CLIENTS = 8;
const UNNAMED_CREATES = 'Refused creates with generateName, whose retries cannot be traced';

/** A single write says nothing that the finding does not. */
export function impactNotes({ clock }: RenderContext, impact: Impact): Blocks {
  if (impact.attempts < 2) return false;
  return [
    note('Impact', describeImpact(impact, clock)),
    impact.clients.length > 1 && note('Writers', describeSenders(impact)),
  ];
}

/** Bars that are all one or two writes high show no shape. */
export function rateChartOf(impact: Impact): Blocks {
  const { rate } = impact;
  return rate && Math.max(...rate.attempts) > 2 && { kind: 'rate-chart', impact, rate };
}

function sendersFold(impact: Impact, most: number): Blocks {
  const title = 'Who sent the writes';
  const named = impact.clients.slice(0, most);
  const rest = {
    label: 'all others',
    requests: named.reduce((left, { requests }) => left - requests, impact.attempts),
    refused: named.reduce((left, { refused }) => left - refused, impact.refused),
  };
  const senders = rest.requests > 0 ? [...named, rest] : named;
  const rows = senders.map(({ label, requests, refused }) => [label, requests, refused, shareOf(requests, impact)]);
  return fold(
    title,
    table({ title, head: ['Client', 'Writes', `Their ${refusalsNoun(impact)}s`, 'Share of the writes'], rows }),
  );
}

export function impactDetails(impact: Impact, mostClients = LISTED_CLIENTS): Blocks {
  return [
    impact.clients.length > BUSIEST_CLIENTS && sendersFold(impact, mostClients),
    fold(UNNAMED_CREATES, steps(impact.unnamedCreates)),
  ];
}

/** `brief` leaves out the table of clients, and gives only the audit IDs of the creates that have no name. */
export function impactBlocks(context: RenderContext, impact: Impact, detail: 'brief' | 'whole'): Blocks {
  const creates = listed(impact.unnamedCreates.map(({ auditID }) => auditID));
  return [
    impactNotes(context, impact),
    rateChartOf(impact),
    detail === 'whole'
      ? impactDetails(impact)
      : creates && note('Note', `${UNNAMED_CREATES}, by audit ID: ${creates}.`),
  ];
}
