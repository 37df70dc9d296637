/** The tables of everything that is not a finding, so that nothing is dropped in silence. */
import { describeObject } from '../../audit/kinds.js';
import type { FailedWrites, Report } from '../../report/types.js';
import { digits } from '../../text/counts.js';
import { type Blocks, table, titled } from '../blocks.js';
import { placeIn, type RenderContext } from '../render-context.js';
import { describeClient } from '../wording/request-phrases.js';

export function refusalsTable({ summary }: Report) {
  return table({
    title: 'Refused writes',
    introduction:
      'Healthy clusters refuse many writes. Each is counted here by what became of it. Routine ones come from ' +
      'built-in components, Leases, Events or a namespace being deleted. Unresolved ones were not seen to land and fit no rule.',
    head: ['Cause', 'Total', 'In a finding', 'Landed or existed', 'Routine', 'Dry run', 'Unresolved'],
    rows: summary.refusals.map((row) => [
      row.label,
      ...[row.total, row.reported, row.resolved, row.routine, row.dryRun, row.unresolved],
    ]),
  });
}

export function failedWritesOf({ failedWrites, failedCreates }: Report): FailedWrites[] {
  // A stored report may have only the creates.
  return failedWrites ?? failedCreates.map((row) => ({ ...row, verb: 'create', lastSeen: row.firstSeen }));
}

export function failedWritesTable(context: RenderContext, report: Report) {
  return table({
    title: 'Writes that failed for other reasons',
    introduction: 'These requests were not seen to succeed. They fit no rule, so they are not findings.',
    head: ['Client', 'Request', 'Cause', 'Times', `When (${context.clock.zone})`, 'First at'],
    rows: failedWritesOf(report).map((row) => [
      describeClient(row.client),
      `${row.verb} ${describeObjects(row)}`,
      `${row.code} ${row.label}${row.message ? ` (${row.message.replace('Internal error occurred: ', '')})` : ''}`,
      row.requests,
      context.clock.span(row.firstSeen, row.lastSeen),
      placeIn(context, row.source),
    ]),
  });
}

function describeObjects({ objects, objectCount }: FailedWrites): string {
  const more = objectCount > objects.length ? ` and ${digits(objectCount - objects.length)} more` : '';
  return objects.map(describeObject).join(', ') + more;
}

export function ignoresTable({ ignores }: Report) {
  return table({
    title: 'Ignores',
    introduction: 'The entries of the config file, and how many findings each left out.',
    head: ['Entry', 'Status', 'Expires', 'Findings', 'Reason'],
    rows: ignores.map((use) => [use.index + 1, use.status, use.expires ?? 'never', use.findings, use.reason]),
    most: 50,
  });
}

export function wholeLogTables(context: RenderContext, report: Report): Blocks {
  return [refusalsTable(report), failedWritesTable(context, report), ignoresTable(report)].map(titled);
}
