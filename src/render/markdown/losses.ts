/** The post-mortem's Impact and Trigger, which set all incidents side by side. */
import type { Report, Severity } from '../../report/types.js';
import { digits, listed } from '../../text/counts.js';
import { type Blocks, paragraph, section, table } from '../blocks.js';
import { list, type RenderContext } from '../render-context.js';
import { failedWritesTable } from '../sections/count-tables.js';
import { impactBlocks } from '../sections/incident-size.js';
import { dependentsOf, marksOf, RELATIONS, titleOf } from '../wording/finding-phrases.js';
import { describeTraffic, durationOf, isLarge } from '../wording/impact-phrases.js';
import { type NumberedIncident, numberedFindings } from '../wording/numbered-incidents.js';
import { describeClients } from '../wording/request-phrases.js';

const impactsOf = (incidents: NumberedIncident[]) =>
  incidents.flatMap(({ number, incident: { impact } }) => (impact ? [{ ...impact, number: String(number) }] : []));

function sizesTable(incidents: NumberedIncident[]): Blocks {
  return table({
    title: 'Sizes',
    introduction:
      'Each row counts the write requests that needed the same quota, port or object while the incident lasted. ' +
      'The last three columns say what became of the refused ones. A client that retried is counted for each try.',
    head: ['Incident', 'Contended for', 'Lasted', 'Writes', 'Refused', 'Landed or existed', 'Lost', 'Unknown'],
    rows: impactsOf(incidents).map((impact) => [
      impact.number,
      impact.contended.label,
      impact.ongoing ? [`${durationOf(impact)},`, { strong: 'still going' }] : durationOf(impact),
      impact.attempts,
      impact.refused,
      ...[impact.landed, impact.lost, impact.unknown].map((requests) => (impact.refused > 0 ? requests : '')),
    ]),
    most: 50,
    noun: 'incident',
  });
}

function lossesTable({ coverage }: RenderContext, incidents: NumberedIncident[], severity: Severity): Blocks {
  const losses = numberedFindings(incidents).filter(({ finding }) => finding.severity === severity);
  const anyAffected = losses.some(({ finding }) => finding.affected.length > 0);
  const anyDependent = losses.some(({ finding }) => dependentsOf(finding).length > 0);
  const head = ['Incident', 'Object', 'Confidence', 'Client'];
  if (anyAffected) head.push('Others that asked and got 404');
  if (anyDependent) head.push(RELATIONS.dependent);
  const rows = losses.map(({ number, finding }) => [
    number,
    titleOf(finding, coverage),
    [finding.confidence, ...marksOf(finding)].join(', '),
    describeClients(finding.clients),
    ...(anyAffected ? [describeClients(finding.affected.map(({ client }) => client))] : []),
    ...(anyDependent ? [listed(dependentsOf(finding))] : []),
  ]);
  const [introduction, most] =
    severity === 'error'
      ? ['What became of each object:', 200]
      : ['These findings are uncertain, or the harm was undone:', 100];
  return table({ title: 'Losses', introduction, head, rows, most, noun: 'finding' });
}

export function impactSection(context: RenderContext, report: Report, incidents: NumberedIncident[]): Blocks {
  const noReads = incidents.length > 0 && !report.coverage.reads;
  return section('Impact', [
    sizesTable(incidents),
    lossesTable(context, incidents, 'error'),
    lossesTable(context, incidents, 'warning'),
    noReads && paragraph('Where reads are not logged, nothing shows who else asked for these objects.'),
    failedWritesTable(context, report),
  ]);
}

/** Who sent the traffic: in full for an incident that has much to tell, and a row for each of the others. */
export function triggerSection(context: RenderContext, incidents: NumberedIncident[]): Blocks {
  const impacts = impactsOf(incidents);
  const inFull = new Set(impacts.filter((impact) => isLarge(impact) || impact.unnamedCreates.length > 0));
  const rows = impacts
    .filter((impact) => !inFull.has(impact))
    .map((impact) => {
      const senders = impact.clients.map(({ label, requests }) => `${label} (${digits(requests)})`);
      return [impact.number, describeTraffic(impact), listed(senders, 5)];
    });
  return section('Trigger', [
    table({ title: 'Senders', head: ['Incident', 'Traffic', 'Who sent it'], rows, most: 50, noun: 'incident' }),
    list(context, [...inFull], 10, 'incident', (impact) =>
      section(`Traffic of incident ${impact.number}`, impactBlocks(context, impact, 'whole')),
    ),
  ]);
}
