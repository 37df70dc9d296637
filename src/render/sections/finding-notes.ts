/** The parts of a finding that follow its explanation. */
import type { FieldHistory, Finding } from '../../report/types.js';
import { count } from '../../text/counts.js';
import { type Blocks, fold, note, paragraph, table } from '../blocks.js';
import { list, type RenderContext } from '../render-context.js';
import { adviceLine, adviceOf, describeAffected } from '../wording/finding-phrases.js';
import { describeClient, describeValue } from '../wording/request-phrases.js';

/** With fewer values than this, the table says all that a chart would. */
const FEWEST_CHARTED = 4;

const LETTERS =
  'A letter stands for a value that is kept private: the same letter, the same value. Run with --show-values to see them.';

/** "and 3 more refusals", which follows a proof that leaves some out. */
export function omittedLine({ omittedRefusals, timeline }: Finding): Blocks {
  const noun = timeline.some(({ role }) => role === 'refusal') ? 'more refusal' : 'more such write';
  return omittedRefusals > 0 && paragraph(`and ${count(omittedRefusals, noun)}`, true);
}

export function proofBlocks(finding: Finding): Blocks {
  return [{ kind: 'steps', steps: finding.timeline, about: finding.object }, omittedLine(finding)];
}

function fieldHistory({ clock }: RenderContext, field: FieldHistory): Blocks {
  const title = `Who set ${field.path}, and when`;
  const charted = field.values.length >= FEWEST_CHARTED;
  const rows = field.values.map(({ time, client, value, auditID }) => [
    clock.dayAndTime(time),
    describeClient(client),
    describeValue(value),
    auditID,
  ]);
  return [
    charted && { kind: 'field-chart', field },
    fold(title, table({ title, head: ['Time', 'Set by', 'Value', 'Audit ID'], rows, most: 12 }), !charted),
  ];
}

/** "Field: spec.replicas: 3 by ci:deployer at 05:16:26.884, then 5 by ..." */
function fieldNote({ clock }: RenderContext, { path, values }: FieldHistory, most: number): Blocks {
  const settings = values
    .slice(0, most)
    .map(({ time, client, value }) => `${describeValue(value)} by ${client.label} at ${clock.time(time)}`);
  const rest = values.length > most ? `, and ${count(values.length - most, 'more change')}` : '';
  return note('Field', `${path}: ${settings.join(', then ')}${rest}`);
}

/** A refused write only tried to set its value. */
function markingRefused({ fields = [], timeline }: Finding): FieldHistory[] {
  const refused = new Set(timeline.filter(({ role }) => role === 'refusal').map(({ auditID }) => auditID));
  return fields.map(({ path, values }) => ({
    path,
    values: values.map((one) =>
      refused.has(one.auditID) ? { ...one, client: { ...one.client, label: `${one.client.label} (refused)` } } : one,
    ),
  }));
}

/** Who set each field: a table or, given `mostValues`, one line with that many values. */
export function fieldBlocks(context: RenderContext, finding: Finding, mostValues?: number): Blocks {
  const fields = markingRefused(finding);
  const hasLetters = fields.some(({ values }) => values.some(({ value }) => /^[A-Z]{1,2}$/.test(value ?? '')));
  return [
    list(context, fields, 10, 'field', (field) =>
      mostValues ? fieldNote(context, field, mostValues) : fieldHistory(context, field),
    ),
    hasLetters && context.isNew(LETTERS) && paragraph(LETTERS, true),
  ];
}

export const affectedNote = (finding: Finding) => note('Affected', describeAffected(finding));

export const caveatNotes = (caveats: string[]): Blocks => caveats.map((caveat) => note('Note', caveat, true));

export function settleAdvice({ isNew }: RenderContext, { settle }: Finding): Blocks {
  const advice = settle && (isNew(adviceLine(settle)) ? settle : { text: 'As above.' });
  return advice && { kind: 'advice', label: 'To settle it', caution: true, ...advice };
}

export function adviceBlocks(context: RenderContext, finding: Finding): Blocks {
  const { now, fix, forClients, verify } = adviceOf(finding);
  const additions = forClients.map(({ text }) => text).filter((text) => context.isNew(fix + text));
  return [
    settleAdvice(context, finding),
    { kind: 'advice', label: 'Now', ...now },
    { kind: 'advice', label: 'Fix', text: [context.isNew(fix) ? fix : 'As above.', ...additions].join(' ') },
    verify && context.isNew(adviceLine(verify)) && { kind: 'advice', label: 'Verify', ...verify },
  ];
}

/** Everything after the proof. */
export function findingNotes(context: RenderContext, finding: Finding, mostValues?: number): Blocks {
  return [
    fieldBlocks(context, finding, mostValues),
    affectedNote(finding),
    caveatNotes(finding.caveats),
    adviceBlocks(context, finding),
  ];
}
