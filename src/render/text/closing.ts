import type { Report } from '../../report/types.js';
import { printable } from '../../text/escape.js';
import { scopeOf } from '../sections/log-limits.js';
import { marksOf, statusOf } from '../wording/finding-phrases.js';
import { describeImpact, describeSenders, isLarge } from '../wording/impact-phrases.js';
import type { NumberedIncident } from '../wording/numbered-incidents.js';
import type { Terminal } from './terminal.js';
import { wrap } from './wrap.js';

/** The list's share of a terminal's last screen. Past it, the least important incidents are cut to a line each. */
const LIST_LINES = 30;
const MOST_IMPACTS = 2;

export function writeVerdict(out: Terminal, report: Report): void {
  const { colors } = out;
  const { summary, coverage } = report;
  const doubtful = summary.warnings > 0 || coverage.complete === false;
  const paint = summary.errors > 0 ? colors.red : doubtful ? colors.yellow : String;
  out.paragraph(summary.verdict, 0, '', (line) => colors.bold(paint(line)));
  out.paragraph(scopeOf(out.context, report).join(', '), 0, '', colors.dim);
}

export function writeWarnings(out: Terminal, { warnings = [] }: Report): void {
  const { colors } = out;
  for (const { text } of warnings) out.paragraph(text, 9, `${colors.bold(colors.yellow('Warning:'))} `);
}

function lineOf({ incident, findings: [lead] }: NumberedIncident, spelledOut: boolean): string {
  const marks = [...marksOf(lead), ...(incident.impact?.ongoing && !spelledOut ? ['still going'] : [])];
  return `${marks.length > 0 ? `[${marks.join(', ')}] ` : ''}${incident.subject}: ${incident.because}`;
}

/** A line for each incident, with the impact of the largest. */
export function writeIncidentList(out: Terminal, incidents: NumberedIncident[], length: number, all: boolean): void {
  const statusWidth = incidents.reduce((most, { incident }) => Math.max(most, statusOf(incident).length), 0);
  const indent = length + statusWidth + 4;
  const room = out.width - indent;
  const largest = incidents
    .flatMap(({ incident }) => (incident.impact?.refused && isLarge(incident.impact) ? [incident.impact] : []))
    .sort((a, b) => b.refused - a.refused || b.attempts - a.attempts)
    .slice(0, MOST_IMPACTS);
  let spare = all ? Infinity : LIST_LINES - incidents.length;
  for (const one of incidents) {
    const { id, severity } = one.incident;
    const impact = largest.find((large) => large === one.incident.impact);
    const label = `${out.colors.dim(printable(id.slice(0, length)).padEnd(length))}  ${out.paintOf(severity)(statusOf(one.incident).padEnd(statusWidth))}  `;
    const text = lineOf(one, impact !== undefined);
    const before = out.lineCount;
    const fits = impact || wrap(text, room).length - 1 <= Math.max(spare, 0);
    out.paragraph(fits ? text : `${wrap(text, room - 1)[0]}…`, indent, label);
    if (impact) {
      out.paragraph(describeImpact(impact, out.context.clock), indent);
      out.paragraph(describeSenders(impact), indent);
    }
    spare -= out.lineCount - before - 1;
  }
}
