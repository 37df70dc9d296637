/** The tables of everything that is not a finding, so that nothing is dropped in silence. */
import { describeObject } from '../../audit/kinds.js';
import type { Coverage, FailedWrites, Report } from '../../report/types.js';
import { digits } from '../../text/counts.js';
import type { Clock } from './clock.js';
import type { FileNaming } from './files.js';
import { describeClient } from './requests.js';

export interface Table {
  title: string;
  introduction?: string;
  head: string[];
  rows: (string | number)[][];
}

export function refusalsTable({ summary }: Report): Table {
  return {
    title: 'Refused writes',
    introduction:
      "Healthy clusters refuse many writes. Each is counted here by what became of it. Routine ones come from Kubernetes' " +
      'own components, Leases, Events or a namespace being deleted. Unresolved ones were not seen to land and fit no rule.',
    head: ['Cause', 'Total', 'In a finding', 'Landed or existed', 'Routine', 'Dry run', 'Unresolved'],
    rows: summary.refusals.map((row) => [
      row.label,
      ...[row.total, row.reported, row.resolved, row.routine, row.dryRun, row.unresolved],
    ]),
  };
}

export function failedWritesOf({ failedWrites, failedCreates }: Report): FailedWrites[] {
  // A stored report may have only the creates.
  return failedWrites ?? failedCreates.map((row) => ({ ...row, verb: 'create', lastSeen: row.firstSeen }));
}

export function failedWritesTable(report: Report, files: FileNaming, clock: Clock): Table {
  return {
    title: 'Writes that failed for other reasons',
    introduction: 'These requests were not seen to succeed. They fit no rule, so they are not findings.',
    head: ['Client', 'Request', 'Cause', 'Times', `When (${clock.zone})`, 'First at'],
    rows: failedWritesOf(report).map((row) => [
      describeClient(row.client),
      `${row.verb} ${describeObjects(row)}`,
      `${row.code} ${row.label}${row.message ? ` (${row.message.replace('Internal error occurred: ', '')})` : ''}`,
      row.requests,
      clock.span(row.firstSeen, row.lastSeen),
      files.place(row.source),
    ]),
  };
}

function describeObjects({ objects, objectCount }: FailedWrites): string {
  const more = objectCount > objects.length ? ` and ${digits(objectCount - objects.length)} more` : '';
  return objects.map(describeObject).join(', ') + more;
}

export function ignoresTable({ ignores }: Report): Table {
  return {
    title: 'Ignores',
    introduction: 'The entries of the config file, and how many findings each left out.',
    head: ['Entry', 'Status', 'Expires', 'Findings', 'Reason'],
    rows: ignores.map((use) => [use.index + 1, use.status, use.expires ?? 'never', use.findings, use.reason]),
  };
}

export function sourcesTable({ sources }: Coverage, files: FileNaming, clock: Clock): Table {
  return {
    title: 'Sources',
    head: ['Source', 'Format', 'Records', `Time (${clock.zone})`],
    rows: sources.map(({ file, format, records, start, end }) => [
      files.name(file),
      format,
      records,
      start && end ? clock.span(start, end) : '',
    ]),
  };
}

export function unreadTables({ skipped, passedOver }: Coverage, files: FileNaming): Table[] {
  return [
    {
      title: 'Skipped records',
      head: ['Skipped record', 'Why'],
      rows: skipped.map(({ source, reason }) => [files.place(source), reason]),
    },
    {
      title: 'Files passed over',
      head: ['File passed over', 'Why'],
      rows: passedOver.map(({ file, reason }) => [files.name(file), reason]),
    },
  ];
}
