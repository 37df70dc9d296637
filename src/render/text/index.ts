import type { Report } from '../../report/types.js';
import { digits } from '../../text/counts.js';
import type { RenderOptions } from '../index.js';
import { Clock } from '../wording/clock.js';
import { idLength, numberedIncidents } from '../wording/incidents.js';
import { runsTable } from '../wording/questions.js';
import { failedWritesTable, ignoresTable, refusalsTable } from '../wording/tables.js';
import { writeCoverage, writeGaps } from './coverage.js';
import { type Detail, writeIncident } from './incident.js';
import { writeAnswers, writeFaults } from './questions.js';
import { writeIncidentList, writeVerdict, writeWarnings } from './summary.js';
import { writeTitledTable } from './table.js';
import { TextWriter } from './writer.js';

const MOST_INCIDENTS = 25;
/** Of more incidents than this, only the first is explained. */
const FEW_INCIDENTS = 5;
const MOST_ROWS = 20;
/** The lines of a small terminal. */
const SCREEN = 24;

function writeTables(out: TextWriter, report: Report, all: boolean): void {
  for (const table of [
    runsTable(report),
    refusalsTable(report),
    failedWritesTable(report, out.files, out.clock),
    ignoresTable(report),
  ]) {
    writeTitledTable(out, table, all ? 1000 : MOST_ROWS);
  }
  writeCoverage(out, all);
}

function hintOf(left: number): string {
  const more = left > 0 ? `and ${digits(left)} more; narrow with --namespace or --rule. ` : '';
  return `${more}--incident ID shows one in full, with what to do, and --all everything.`;
}

/** It opens with the verdict for a file or a pager, and ends on it for a terminal, which shows only the last screen. */
export function renderText(report: Report, options: RenderOptions): string {
  const { all = false } = options;
  const single = options.incident !== undefined;
  const whole = all || single;
  const out = new TextWriter(new Clock(report.settings.timezone, report.summary), report.coverage, options);
  const incidents = numberedIncidents(report);
  const shown = all ? incidents : incidents.slice(0, MOST_INCIDENTS);
  const length = idLength(report.incidents);
  const explained = shown.length > FEW_INCIDENTS ? 1 : shown.length;
  const detailAt = (at: number): Detail => (whole ? 'whole' : at < explained ? 'explained' : 'brief');

  writeVerdict(out, report);
  if (!single) writeFaults(out, report, all);
  writeGaps(out, all);
  if (shown.length === 0) writeAnswers(out, report, all);
  for (const [at, one] of shown.entries()) writeIncident(out, one, one.incident.id.slice(0, length), detailAt(at));
  if (!single) writeTables(out, report, all);
  if (shown.length > 0 && !single) writeAnswers(out, report, all);

  const scrolledAway = shown.length > 0 || out.lineCount > SCREEN;
  if (scrolledAway || report.warnings?.length) out.line();
  if (scrolledAway) writeVerdict(out, report);
  writeWarnings(out, report);
  const [gap] = report.coverage.gaps ?? [];
  if (scrolledAway && gap) out.labelled('Remedy', gap.remedy);
  if (shown.length > 0) out.line();
  writeIncidentList(out, shown, length, all);
  if (!whole && report.findings.length > explained) {
    out.paragraph(hintOf(incidents.length - shown.length), 0, '', out.colors.dim);
  }
  return out.toString();
}
