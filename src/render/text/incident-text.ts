import { groupBy } from '../../audit/collections.js';
import { describeObject, pathOf } from '../../audit/kinds.js';
import type { Finding, Report } from '../../report/types.js';
import { listed } from '../../text/counts.js';
import { type Blocks, note, paragraph } from '../blocks.js';
import { incidentTimeline } from '../sections/failure-timeline.js';
import { proofBlocks } from '../sections/finding-notes.js';
import { impactBlocks } from '../sections/incident-size.js';
import { marksOf, statusOf } from '../wording/finding-phrases.js';
import { isLarge } from '../wording/impact-phrases.js';
import type { NumberedIncident } from '../wording/numbered-incidents.js';
import { writeBriefFinding, writeFinding } from './finding-text.js';
import type { Terminal } from './terminal.js';
import { write } from './text-writer.js';

const MOST_NAMED = 12;

/** The other findings, by what became of their objects and by rule. */
function otherFindings(others: Finding[]): Blocks {
  const kinds = groupBy(others, (one) => [one.rule, statusOf(one), ...marksOf(one)].join(', '));
  return [...kinds].map(([kind, alike]) => {
    const names = alike.map(({ object }) => (alike.length > 1 ? pathOf(object) : describeObject(object)));
    return note('Also', `${listed(names, MOST_NAMED)} (${kind})`);
  });
}

/** `whole` gives every finding with its proof. Otherwise the timeline is the first one's proof, and the others are named. */
export type IncidentDetail = 'whole' | 'explained' | 'brief';

export function writeIncident(out: Terminal, report: Report, one: NumberedIncident, detail: IncidentDetail): void {
  const { context } = out;
  const { incident, findings } = one;
  const { impact } = incident;
  const [lead, ...others] = findings;
  const id = context.nameIncident(lead.id);
  const name = [`Incident ${id}`, ...marksOf(lead)].join(', ');
  // A brief finding has no explanation, and its title names the subject.
  out.heading(`${name}: ${detail === 'brief' ? incident.because : incident.subject}`);
  if (detail === 'whole') {
    write(out, paragraph(incident.cause), impact && impactBlocks(context, impact, 'whole'));
    out.line();
    write(out, incidentTimeline(context, report, one, 'none'));
    for (const finding of findings) {
      out.line();
      writeFinding(out, finding, proofBlocks(finding));
      if (finding.baseline !== lead.baseline) write(out, note('Baseline', finding.baseline ?? ''));
    }
    return;
  }
  const notes = [otherFindings(others), impact && isLarge(impact) && impactBlocks(context, impact, 'brief')];
  if (detail === 'brief') {
    writeBriefFinding(out, lead, [incidentTimeline(context, report, one, 'decisive'), notes]);
    return;
  }
  writeFinding(out, lead, incidentTimeline(context, report, one, 'all'), notes);
  const rest = `Add --incident ${id} to see what to do about the rest.`;
  write(
    out,
    others.some(({ now }) => now !== lead.now) &&
      note('Note', `This advice covers only ${describeObject(lead.object)}. ${rest}`),
  );
}
