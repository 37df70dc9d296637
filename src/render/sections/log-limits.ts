/** What was read, and what the log cannot show. */
import { groupsOf } from '../../audit/collections.js';
import type { Coverage, CoverageGap, CoverageNote, Report, Undecided } from '../../report/types.js';
import { count, listed } from '../../text/counts.js';
import { type Blocks, note, paragraph, section, table } from '../blocks.js';
import { list, placeIn, type RenderContext } from '../render-context.js';
import { adviceLine } from '../wording/finding-phrases.js';

export const GAPS_TITLE = 'This log is partial';

export function describeClusters({ clusters }: Coverage): string {
  return clusters.length > 3 ? count(clusters.length, 'cluster') : listed(clusters);
}

/** The log's size, cluster and time span, which follow the verdict. */
export function scopeOf({ clock }: RenderContext, { summary, coverage, settings }: Report): string[] {
  return [
    count(summary.records, 'record'),
    count(summary.refusedWrites, 'refused write'),
    describeClusters(coverage),
    `${clock.span(summary.start, summary.end)} ${clock.zone}`,
    settings.redacted ? 'names redacted' : '',
  ].filter(Boolean);
}

function gapBullet(context: RenderContext, { kind, text, from, to, source }: CoverageGap): Blocks {
  const { clock } = context;
  const period =
    from && to ? clock.span(from, to) : from ? `from ${clock.dateTime(from)}` : to && `until ${clock.dateTime(to)}`;
  const place = source && (kind === 'unread' ? context.nameFile(source.file) : placeIn(context, source));
  const details = [period && `${period} ${clock.zone}`, place].filter(Boolean).join(', ');
  return { kind: 'bullet', text: details ? `${text} (${details})` : text, caution: true };
}

/** Gaps are grouped by their remedy. */
export function gapsSection(context: RenderContext) {
  const groups = groupsOf(context.coverage.gaps ?? [], ({ remedy }) => adviceLine(remedy));
  const blocks = list(context, groups, 10, 'gap group', (gaps) => [
    list(context, gaps, 5, 'gap', (gap) => gapBullet(context, gap)),
    { kind: 'advice', label: 'Remedy', ...gaps[0].remedy },
  ]);
  return section(GAPS_TITLE, blocks, true);
}

export function undecidedNotes({ reason, remedy }: Undecided): Blocks {
  return [note('Undecided', reason), { kind: 'advice', label: 'Remedy', ...remedy }];
}

export function warningsSection({ warnings = [] }: Report) {
  const paragraphs = warnings.map(({ text }) => paragraph(text));
  return section(warnings[0]?.kind === 'recording' ? 'Trouble during the run' : 'Check the options', paragraphs, true);
}

export const blindSpotsOf = ({ notes }: Coverage) => notes.filter(({ blind }) => blind);

export function coverageBullet({ text, blind, policy }: CoverageNote): Blocks {
  return {
    kind: 'bullet',
    text,
    ...(blind && { label: 'Blind spot.', caution: true }),
    blocks: policy ? [{ kind: 'yaml', lines: policy.trimEnd().split('\n') }] : [],
  };
}

export function sourcesTable({ coverage, clock, nameFile }: RenderContext): Blocks {
  return table({
    title: 'Sources',
    head: ['Source', 'Format', 'Records', `Time (${clock.zone})`],
    rows: coverage.sources.map(({ file, format, records, start, end }) => [
      nameFile(file),
      format,
      records,
      start && end ? clock.span(start, end) : '',
    ]),
    most: 10,
    noun: 'source',
  });
}

/** The records and the files that were not read. */
export function unreadTables(context: RenderContext): Blocks {
  const { skipped, passedOver, sources } = context.coverage;
  return [
    table({
      title: 'Skipped records',
      head: ['Skipped record', 'Why'],
      rows: skipped.map(({ source, reason }) => [placeIn(context, source), reason]),
      most: 10,
      noun: 'record',
      total: sources.reduce((sum, source) => sum + source.skipped, 0),
    }),
    table({
      title: 'Files passed over',
      head: ['File passed over', 'Why'],
      rows: passedOver.map(({ file, reason }) => [context.nameFile(file), reason]),
      most: 10,
      noun: 'file',
    }),
  ];
}

export function coverageSection(context: RenderContext): Blocks {
  const { folder } = context;
  return section('Coverage', [
    folder && paragraph(['Files are in', { code: folder }]),
    sourcesTable(context),
    list(context, context.coverage.notes, 500, 'remark', coverageBullet),
    unreadTables(context),
  ]);
}
