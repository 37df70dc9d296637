import type { Report } from '../../report/types.js';
import { count } from '../../text/counts.js';
import { type Blocks, paragraph, section } from '../blocks.js';
import { contextOf, type RenderContext } from '../render-context.js';
import { goneSection, pastedSection, provokedSection } from '../sections/asked.js';
import { ignoresTable, refusalsTable } from '../sections/count-tables.js';
import { limitsOfLog, sourcesTable } from '../sections/log-limits.js';
import { timelineSection } from '../sections/milestones.js';
import { type NumberedIncident, numberedFindings, numberedIncidents } from '../wording/numbered-incidents.js';
import { actionsSection } from './actions.js';
import { causesSection } from './causes.js';
import { PortableNames } from './local-paths.js';
import { impactSection, triggerSection } from './losses.js';
import { writeMarkdown } from './markdown-writer.js';
import { summarySection } from './summary.js';

/** GitHub drops a step summary of over 1 MiB whole. */
const MOST_BYTES = 1_000_000;

function postMortem(context: RenderContext, report: Report, incidents: NumberedIncident[]): Blocks {
  const { tool, settings, summary } = report;
  return section(
    report.races
      ? 'Races provoked on purpose, with their Kubernetes audit log'
      : 'Lost writes in the Kubernetes audit log',
    [
      provokedSection(context, report),
      summarySection(context, report, incidents),
      pastedSection(context, report),
      goneSection(context, report),
      impactSection(context, report, incidents),
      incidents.length > 0 && [
        triggerSection(context, incidents),
        timelineSection(context, report, incidents),
        causesSection(context, incidents),
        actionsSection(context, numberedFindings(incidents)),
      ],
      section('What the log could not show', [
        paragraph(
          'An audit log shows what the server answered and what each client sent next, never what a client believed.',
        ),
        limitsOfLog(context),
      ]),
      section('Method', [
        paragraph(
          `Read by ${tool.name} ${tool.version}, which took a client to have stopped after ${settings.windowSeconds} s of silence.`,
        ),
        sourcesTable(context),
        refusalsTable(report),
        summary.filtered > 0 && paragraph(`Filters left out ${count(summary.filtered, 'finding')}.`),
        ignoresTable(report),
      ]),
    ],
  );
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
      nameIncident: (id) => numbers.get(id),
      limit: (most) => Math.ceil(most * share),
    };
    const markdown = writeMarkdown(context, postMortem(context, report, incidents), (text) => files.within(text));
    if (Buffer.byteLength(markdown) <= MOST_BYTES) return markdown;
  }
}
