import { groupBy } from '../../audit/collections.js';
import type { Report } from '../../report/types.js';
import { count, digits, listed } from '../../text/counts.js';
import { type Blocks, paragraph, section } from '../blocks.js';
import { list, type RenderContext } from '../render-context.js';
import { faultsTable, runsTable } from '../sections/asked.js';
import { gapsSection, warningsSection } from '../sections/log-limits.js';
import { CONFIDENCES, marksOf } from '../wording/finding-phrases.js';
import { durationOf } from '../wording/impact-phrases.js';
import type { NumberedIncident } from '../wording/numbered-incidents.js';

function scopeBullets({ clock }: RenderContext, { summary, settings, coverage: { clusters } }: Report): Blocks {
  const bullet = (label: string, text: string): Blocks => ({ kind: 'bullet', label, text });
  const aliases = settings.redacted ? ' User names, pod names, IPs and cluster names are aliases.' : '';
  return [
    bullet(clusters.length > 1 ? 'Clusters:' : 'Cluster:', listed(clusters, 10) || 'not named in the log'),
    bullet(
      'Time span:',
      `${clock.span(summary.start, summary.end)} (${durationOf(summary)}). All times are in ${clock.zone}.`,
    ),
    bullet(
      'Log:',
      `${count(summary.records, 'audit record')}, with ${count(summary.refusedWrites, 'refused write')}.${aliases}`,
    ),
  ];
}

function incidentBullet({ number, incident, findings }: NumberedIncident): Blocks {
  const levels = [...groupBy(findings, ({ confidence }) => confidence)];
  const confidences = levels.map(([level, { length }]) => (levels.length > 1 ? `${digits(length)} ${level}` : level));
  const strong = `(${[...confidences, ...marksOf(findings[0])].join(', ')})`;
  return { kind: 'bullet', marker: number, text: [incident.title, { strong }] };
}

export function summarySection(context: RenderContext, report: Report, incidents: NumberedIncident[]): Blocks {
  const used = Object.entries(CONFIDENCES).filter(([level]) => report.findings.some((one) => one.confidence === level));
  return section('Summary', [
    paragraph({ strong: report.summary.verdict }),
    faultsTable(context, report),
    runsTable(context, report),
    scopeBullets(context, report),
    warningsSection(report),
    gapsSection(context),
    section('Incidents', list(context, incidents, 50, 'incident', incidentBullet)),
    paragraph(used.flatMap(([level, meaning]) => ['A finding is', { strong: level }, `when ${meaning}.`])),
  ]);
}
