import { groupBy } from '../../audit/collections.js';
import { describeObject, pathOf } from '../../audit/kinds.js';
import type { Finding } from '../../report/types.js';
import { listed } from '../../text/counts.js';
import { note } from '../blocks.js';
import { impactBlocks } from '../sections/incident-size.js';
import { marksOf, statusOf } from '../wording/finding-phrases.js';
import { describeBriefly, describeSenders, isLarge } from '../wording/impact-phrases.js';
import type { NumberedIncident } from '../wording/numbered-incidents.js';
import { writeBriefFinding, writeFinding } from './finding-text.js';
import type { Terminal } from './terminal.js';
import { write } from './text-writer.js';

const MOST_NAMED = 12;

/** The other findings, by what became of their objects and by rule. */
function writeOthers(out: Terminal, others: Finding[]): void {
  for (const [kind, alike] of groupBy(others, (one) => [one.rule, statusOf(one), ...marksOf(one)].join(', '))) {
    const names = alike.map(({ object }) => (alike.length > 1 ? pathOf(object) : describeObject(object)));
    write(out, note('Also', `${listed(names, MOST_NAMED)} (${kind})`));
  }
}

/** `whole` gives every finding. Otherwise the first is the incident's one proof, and the others are named. */
export type IncidentDetail = 'whole' | 'explained' | 'brief';

export function writeIncident(
  out: Terminal,
  { incident, findings }: NumberedIncident,
  id: string,
  detail: IncidentDetail,
): void {
  const { impact } = incident;
  const [lead, ...others] = findings;
  const whole = detail === 'whole';
  const brief = detail === 'brief';
  const inHeading = brief && impact && impact.refused > 0 && !isLarge(impact);
  const name = [`Incident ${id}`, ...marksOf(lead)].join(', ');
  // A brief finding has no explanation, and its title names the subject.
  const words = brief ? incident.because : incident.subject;
  out.heading(`${name}: ${inHeading ? describeBriefly(impact, out.context.clock) : words}`);
  if (whole) out.paragraph(incident.cause, 2);
  if (impact && (whole || isLarge(impact))) write(out, impactBlocks(out.context, impact, whole ? 'whole' : 'brief'));
  else if (impact && !inHeading)
    write(out, note('Impact', `${describeBriefly(impact, out.context.clock)} ${describeSenders(impact)}`));
  if (brief) writeBriefFinding(out, lead);
  else {
    for (const finding of whole ? findings : [lead]) {
      out.line();
      writeFinding(out, finding);
      if (finding.baseline !== lead.baseline) write(out, note('Baseline', finding.baseline ?? ''));
    }
  }
  if (!whole) writeOthers(out, others);
}
