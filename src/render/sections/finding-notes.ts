/** The parts of a finding that follow its explanation. */
import { namesApart } from '../../audit/client.js';
import { isSecret } from '../../audit/object.js';
import type { FieldHistory, Finding } from '../../report/types.js';
import { count } from '../../text/counts.js';
import { type Blocks, fold, note, paragraph, table } from '../blocks.js';
import { list, type RenderContext } from '../render-context.js';
import { adviceLine, adviceOf, describeAffected } from '../wording/finding-phrases.js';
import { describeValue } from '../wording/request-phrases.js';

/** With fewer values than this, the table says all that a chart would. */
const FEWEST_CHARTED = 4;

/** `record` and `provoke` have no --show-values. */
function lettersLine({ coverage }: RenderContext, { object }: Finding): string {
  const meaning = 'A letter stands for a value that is kept private: the same letter, the same value.';
  if (isSecret(object)) return `${meaning} A Secret's values are never shown.`;
  return coverage.notes.some(({ id }) => id === 'recording')
    ? meaning
    : `${meaning} Run with --show-values to see them.`;
}

/** "3 more refusals", for a proof that leaves some out. */
export function describeOmitted({ omittedRefusals, timeline }: Finding): string {
  return count(omittedRefusals, timeline.some(({ role }) => role === 'refusal') ? 'more refusal' : 'more such write');
}

export function omittedLine(finding: Finding): Blocks {
  return finding.omittedRefusals > 0 && paragraph(`and ${describeOmitted(finding)}`, true);
}

export function proofBlocks(finding: Finding): Blocks {
  return [{ kind: 'steps', steps: finding.timeline, about: finding.object }, omittedLine(finding)];
}

function fieldHistory({ clock }: RenderContext, field: FieldHistory): Blocks {
  const title = `Who set ${field.path}, and when`;
  const charted = field.values.length >= FEWEST_CHARTED;
  const rows = field.values.map(({ time, client, value, auditID }) => [
    clock.dayAndTime(time),
    client.label,
    describeValue(value),
    auditID,
  ]);
  const total = rows.length + (field.omittedValues ?? 0);
  return [
    charted && { kind: 'field-chart', field },
    fold(
      title,
      table({ title, head: ['Time', 'Set by', 'Value', 'Audit ID'], rows, most: 12, noun: 'write', total }),
      !charted,
    ),
  ];
}

/** "Field: spec.replicas: 3 by ci:deployer at 05:16:26.884, then 5 by ..." */
function fieldNote({ clock }: RenderContext, { path, values, omittedValues = 0 }: FieldHistory, most: number): Blocks {
  const settings = values
    .slice(0, most)
    .map(({ time, client, value }) => `${describeValue(value)} by ${client.label} at ${clock.time(time)}`);
  const left = values.length - settings.length + omittedValues;
  const rest = left > 0 ? `, and ${count(left, 'more change')}` : '';
  return note('Field', `${path}: ${settings.join(', then ')}${rest}`);
}

/** Each client's label tells it from the other setters, and says where it only tried to set its value. */
function withSettersNamed({ fields = [], timeline }: Finding): FieldHistory[] {
  const refused = new Set(timeline.filter(({ role }) => role === 'refusal').map(({ auditID }) => auditID));
  const nameOf = namesApart(fields.flatMap(({ values }) => values.map(({ client }) => client)));
  return fields.map((field) => ({
    ...field,
    values: field.values.map((one) => {
      const label = nameOf(one.client) + (refused.has(one.auditID) ? ' (refused)' : '');
      return { ...one, client: { ...one.client, label } };
    }),
  }));
}

/** Who set each field: a table or, given `mostValues`, one line with that many values. */
export function fieldBlocks(context: RenderContext, finding: Finding, mostValues?: number): Blocks {
  const fields = withSettersNamed(finding);
  const { omittedFields = 0 } = finding;
  const letters = lettersLine(context, finding);
  const hasLetters = fields.some(({ values }) => values.some(({ value }) => /^[A-Z]{1,2}$/.test(value ?? '')));
  return [
    list(context, fields, 10, 'field', (field) =>
      mostValues ? fieldNote(context, field, mostValues) : fieldHistory(context, field),
    ),
    omittedFields > 0 && paragraph(`and ${count(omittedFields, 'more field')}`, true),
    hasLetters && context.isNew(letters) && paragraph(letters, true),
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
