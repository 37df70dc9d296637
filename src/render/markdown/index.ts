import type { Report } from '../../report/types.js';
import { type Blocks, fold, paragraph, section, titled } from '../blocks.js';
import { contextOf, list, type RenderContext } from '../render-context.js';
import { goneSection, pastedSection, provokedSection } from '../sections/asked.js';
import { failedWritesTable, ignoresTable, refusalsTable } from '../sections/count-tables.js';
import { logTimeline } from '../sections/failure-timeline.js';
import { blindSpotsOf, coverageBullet, sourcesTable, unreadTables } from '../sections/log-limits.js';
import { CONFIDENCES } from '../wording/finding-phrases.js';
import { type NumberedIncident, numberedFindings, numberedIncidents } from '../wording/numbered-incidents.js';
import { mainActions } from './actions.js';
import { mainIncidentSection, otherIncidentsSection } from './incidents.js';
import { PortableNames } from './local-paths.js';
import { writeMarkdown } from './markdown-writer.js';
import { summarySection, titleOfReport } from './summary.js';

/** GitHub drops a step summary of over 1 MiB whole. */
const MOST_BYTES = 1_000_000;

function limitsSection(context: RenderContext, report: Report): Blocks {
  const { settings, coverage, findings } = report;
  const used = Object.entries(CONFIDENCES).filter(([level]) => findings.some((one) => one.confidence === level));
  const remarks = (notes: Report['coverage']['notes']) => list(context, notes, 500, 'remark', coverageBullet);
  return section('Limits and method', [
    paragraph(
      'An audit log shows what the server answered and what each client sent next, never what a client believed.',
    ),
    remarks(blindSpotsOf(coverage)),
    fold('What was read, and how', [
      paragraph([
        `A client is taken to have stopped after ${settings.windowSeconds} s of silence.`,
        ...used.flatMap(([level, meaning]) => ['A finding is', { strong: level }, `when ${meaning}.`]),
      ]),
      remarks(coverage.notes.filter(({ blind }) => !blind)),
      sourcesTable(context),
      unreadTables(context),
      refusalsTable(report),
      ignoresTable(report),
    ]),
  ]);
}

function postMortem(context: RenderContext, report: Report, incidents: NumberedIncident[]): Blocks {
  const [main, ...others] = incidents;
  return section(titleOfReport(context, report, main), [
    paragraph(`Written by ${report.tool.name} ${report.tool.version}.`),
    provokedSection(context, report),
    summarySection(context, report, incidents),
    pastedSection(context, report),
    goneSection(context, report),
    main && mainIncidentSection(context, report, main),
    logTimeline(context, report, incidents, true),
    main && mainActions(context, main),
    otherIncidentsSection(context, report, others),
    titled(failedWritesTable(context, report)),
    limitsSection(context, report),
  ]);
}

export function renderMarkdown(report: Report): string {
  const incidents = numberedIncidents(report);
  const numbers = new Map(numberedFindings(incidents).map(({ number, finding }) => [finding.id, number]));
  const files = new PortableNames(report);
  // Every list shrinks together, so that no section is lost. This ends, because one item of each always fits.
  for (let share = 1; ; share /= 4) {
    const context: RenderContext = {
      ...contextOf(report, report.summary),
      nameFile: (path) => files.name(path),
      nameIncident: (id) => (incidents.length > 1 ? numbers.get(id) : undefined),
      limit: (most) => Math.ceil(most * share),
    };
    const markdown = writeMarkdown(context, postMortem(context, report, incidents), (text) => files.within(text));
    if (Buffer.byteLength(markdown) <= MOST_BYTES) return markdown;
  }
}
