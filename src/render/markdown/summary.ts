import type { Report } from '../../report/types.js';
import { count } from '../../text/counts.js';
import { type Blocks, paragraph, section } from '../blocks.js';
import type { RenderContext } from '../render-context.js';
import { faultsTable, runsTable } from '../sections/asked.js';
import { describeClusters, gapsSection, scopeOf, warningsSection } from '../sections/log-limits.js';
import type { NumberedIncident } from '../wording/numbered-incidents.js';

/** What happened in the main incident or, with none, which log this is. */
export function titleOfReport({ clock }: RenderContext, report: Report, main: NumberedIncident | undefined): string {
  const { races, undecided, coverage, summary } = report;
  if (races) return main ? `Provoked on purpose: ${main.incident.title}` : 'Races provoked on purpose';
  if (main) return main.incident.title;
  const none = summary.ignored + summary.filtered > 0 ? 'No findings to show' : 'No findings';
  const result = undecided ? 'Undecided' : coverage.complete === false ? `${none} in a partial log` : none;
  const place = [describeClusters(coverage), clock.span(summary.start, summary.end)].filter(Boolean).join(', ');
  return `${result}: ${place} ${clock.zone}`;
}

export function summarySection(context: RenderContext, report: Report, incidents: NumberedIncident[]): Blocks {
  const several =
    incidents.length > 1 ? `The log has ${count(incidents.length, 'incident')}. The main one is told first.` : '';
  return section('Summary', [
    paragraph([{ strong: report.summary.verdict }, several]),
    paragraph([{ strong: 'Log:' }, `${scopeOf(context, report).join(', ')}.`]),
    faultsTable(context, report),
    runsTable(context, report),
    warningsSection(report),
    gapsSection(context),
  ]);
}
