import { describeObject } from '../../audit/kinds.js';
import type { Severity } from '../../report/types.js';
import { digits, listed } from '../../text/counts.js';
import { dependentsOf, RELATIONS } from '../wording/findings.js';
import { durationOf, UNNAMED_CREATES } from '../wording/impact.js';
import type { NumberedIncident } from '../wording/incidents.js';
import { failedWritesOf, failedWritesTable } from '../wording/tables.js';
import { nameClient, nameClients } from './names.js';
import { type MeasuredIncident, measuredIncidents, type NumberedFinding, numberedFindings } from './numbered.js';
import { code, prose } from './text.js';
import type { MarkdownWriter } from './writer.js';

function writeSizes(out: MarkdownWriter, incidents: MeasuredIncident[]): void {
  if (incidents.length === 0) return;
  out.add(
    'Each row counts the write requests that needed the same quota, port or object while the incident lasted. ' +
      'The last three columns say what became of the refused ones. A client that retried is counted for each try.',
  );
  out.table(
    ['Incident', 'Contended for', 'Lasted', 'Writes', 'Refused', 'Landed or existed', 'Lost', 'Unknown'],
    { items: incidents, most: 50, noun: 'incident' },
    ({ number, impact }) => [
      String(number),
      prose(impact.contended.label),
      durationOf(impact) + (impact.ongoing ? ', **still going**' : ''),
      ...[impact.attempts, impact.refused].map(digits),
      ...[impact.landed, impact.lost, impact.unknown].map((requests) => (impact.refused > 0 ? digits(requests) : '')),
    ],
  );
}

function writeLosses(out: MarkdownWriter, introduction: string, losses: NumberedFinding[], most: number): void {
  if (losses.length === 0) return;
  const anyAffected = losses.some(({ finding }) => finding.affected.length > 0);
  const anyDependent = losses.some(({ finding }) => dependentsOf(finding).length > 0);
  const head = ['Incident', 'Object', 'Confidence', 'Client'];
  if (anyAffected) head.push('Others that asked and got 404');
  if (anyDependent) head.push(RELATIONS.dependent);
  out.add(introduction);
  out.table(head, { items: losses, most, noun: 'finding' }, ({ number, finding }) => [
    String(number),
    out.title(finding),
    [finding.confidence, ...out.marks(finding)].join(', '),
    nameClients(finding.clients),
    ...(anyAffected ? [nameClients(finding.affected.map(({ client }) => client))] : []),
    ...(anyDependent ? [prose(listed(dependentsOf(finding)))] : []),
  ]);
}

function writeUnnamedCreates(out: MarkdownWriter, incidents: MeasuredIncident[]): void {
  const creates = incidents.flatMap(({ number, impact }) => impact.unnamedCreates.map((step) => ({ number, step })));
  if (creates.length > 0) out.add(`${UNNAMED_CREATES}:`);
  out.table(
    ['Incident', 'Time', 'Client', 'Object', 'File and line', 'Audit ID'],
    { items: creates, most: 25, noun: 'create' },
    ({ number, step }) => [
      String(number),
      out.time(step.time),
      nameClient(step.client),
      prose(describeObject(step.object)),
      out.place(step.source),
      code(step.auditID),
    ],
  );
}

export function writeImpact(out: MarkdownWriter, incidents: NumberedIncident[]): void {
  const { coverage } = out.report;
  const losses = numberedFindings(incidents);
  const ofSeverity = (wanted: Severity) => losses.filter(({ finding }) => finding.severity === wanted);
  if (losses.length === 0 && failedWritesOf(out.report).length === 0) return;
  out.add('## Impact');
  writeSizes(out, measuredIncidents(incidents));
  writeLosses(out, 'What became of each object:', ofSeverity('error'), 200);
  writeLosses(out, 'These findings are uncertain, or the harm was undone:', ofSeverity('warning'), 100);
  if (losses.length > 0 && !coverage.reads) {
    out.add('Where reads are not logged, nothing shows who else asked for these objects.');
  }
  writeUnnamedCreates(out, measuredIncidents(incidents));
  out.plainTable(failedWritesTable(out.report, out.files, out.clock));
}
