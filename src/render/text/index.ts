import type { Report } from '../../report/types.js';
import { digits } from '../../text/counts.js';
import { titled } from '../blocks.js';
import { contextOf } from '../render-context.js';
import type { RenderOptions } from '../render-options.js';
import { faultsSection, goneSection, pastedSection, provokedSection, runsTable } from '../sections/asked.js';
import { wholeLogTables } from '../sections/count-tables.js';
import { logTimeline } from '../sections/failure-timeline.js';
import { coverageSection, gapsSection } from '../sections/log-limits.js';
import { idLength, numberedIncidents } from '../wording/numbered-incidents.js';
import { writeIncidentList, writeVerdict, writeWarnings } from './closing.js';
import { type IncidentDetail, writeIncident } from './incident-text.js';
import { Terminal } from './terminal.js';
import { write } from './text-writer.js';

const MOST_INCIDENTS = 25;
/** Of more incidents than this, only the first is explained. */
const FEW_INCIDENTS = 5;
/** The lines of a small terminal. */
const SCREEN = 24;

function hintOf(left: number): string {
  const more = left > 0 ? `and ${digits(left)} more; narrow with --namespace or --rule. ` : '';
  return `${more}Add --incident ID for one in full, with what to do, or --all for everything.`;
}

/** It opens with the verdict for a file or a pager, and ends on it for a terminal, which shows only the last screen. */
export function renderText(report: Report, options: RenderOptions): string {
  const { all = false } = options;
  const single = options.incident !== undefined;
  const whole = all || single;
  const incidents = numberedIncidents(report);
  const shown = all ? incidents : incidents.slice(0, MOST_INCIDENTS);
  const length = idLength(report.incidents);
  const incidentIDs = new Map(report.findings.map(({ id, incident }) => [id, incident.slice(0, length)]));
  const out = new Terminal(
    { ...contextOf(report, report.summary), nameIncident: (id) => incidentIDs.get(id) },
    options,
  );
  const { context } = out;
  const answers = [pastedSection(context, report), goneSection(context, report)];
  const explained = shown.length > FEW_INCIDENTS ? 1 : shown.length;
  const detailAt = (at: number): IncidentDetail => (whole ? 'whole' : at < explained ? 'explained' : 'brief');

  writeVerdict(out, report);
  write(
    out,
    provokedSection(context, report),
    !single && faultsSection(context, report),
    gapsSection(context),
    shown.length === 0 && answers,
    shown.length > 1 && logTimeline(context, report, incidents),
  );
  for (const [at, one] of shown.entries()) writeIncident(out, report, one, detailAt(at));
  if (!single) {
    write(out, titled(runsTable(context, report)), wholeLogTables(context, report), coverageSection(context));
    write(out, shown.length > 0 && answers);
  }

  const scrolledAway = shown.length > 0 || out.lineCount > SCREEN;
  if (scrolledAway || report.warnings?.length) out.line();
  if (scrolledAway) writeVerdict(out, report);
  writeWarnings(out, report);
  const [gap] = report.coverage.gaps ?? [];
  if (scrolledAway && gap) out.labelled('Remedy', gap.remedy);
  if (shown.length > 0 && !single) {
    out.line();
    writeIncidentList(out, shown, length, all);
  }
  if (!whole && report.findings.length > explained) {
    out.paragraph(hintOf(incidents.length - shown.length), 0, '', out.colors.dim);
  }
  return out.toString();
}
