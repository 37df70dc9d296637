/** The tables of everything that is not a finding, so that nothing is dropped in silence. */
import { describeObject } from '../../audit/kinds.js';
import type { FailedWrites, Report } from '../../report/types.js';
import { count, digits } from '../../text/counts.js';
import { type Blocks, table, titled } from '../blocks.js';
import { placeIn, type RenderContext } from '../render-context.js';
import { describeClient } from '../wording/request-phrases.js';

const FATES = ['total', 'reported', 'resolved', 'routine', 'dryRun', 'unresolved'] as const;

export function refusalsTable({ summary: { refusals, refusedWrites } }: Report) {
  const sums = FATES.map((fate) => refusals.reduce((sum, row) => sum + row[fate], 0));
  const otherTotal =
    sums[0] === refusedWrites
      ? ''
      : ` The total is not the log's ${count(refusedWrites, 'write')} answered 409 or 422: it also counts a 500 about a port, and only what filters keep.`;
  return table({
    title: 'Refused writes',
    introduction:
      'Healthy clusters refuse many writes. "Resolved": a retry succeeded, or the object already existed. "Routine": by ' +
      'built-in components, on Leases or Events, or in a namespace being deleted. ' +
      `"Unresolved": not seen to succeed, and no rule fits.${otherTotal}`,
    head: ['Cause', 'Total', 'In a finding', 'Resolved', 'Routine', 'Dry run', 'Unresolved'],
    rows: [
      ...refusals.map((row) => [row.label, ...FATES.map((fate) => row[fate])]),
      ...(refusals.length > 1 ? [['all causes', ...sums]] : []),
    ],
  });
}

export function failedWritesOf({ failedWrites, failedCreates }: Report): FailedWrites[] {
  // A stored report may have only the creates.
  return failedWrites ?? failedCreates.map((row) => ({ ...row, verb: 'create', lastSeen: row.firstSeen }));
}

export function failedWritesTable(context: RenderContext, report: Report) {
  return table({
    title: 'Writes that failed for other reasons',
    introduction:
      'These requests were not seen to succeed. They fit no rule of their own, though one may be a step in an incident.',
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
