import { clientKey } from '../../audit/client.js';
import { groupsOf } from '../../audit/collections.js';
import type { Finding, Step } from '../../report/types.js';
import { paragraph } from '../blocks.js';
import {
  affectedNote,
  caveatNotes,
  fieldBlocks,
  findingNotes,
  omittedLine,
  proofBlocks,
  settleAdvice,
} from '../sections/finding-notes.js';
import { decisiveStep, titleOf } from '../wording/finding-phrases.js';
import { requestOf, responseOf } from '../wording/request-phrases.js';
import { writeSteps } from './request-rows.js';
import type { Terminal } from './terminal.js';
import { write } from './text-writer.js';
import { wrap } from './wrap.js';

/** With less room than this, a title goes under its rule. */
const NARROWEST_TITLE = 30;
const BRIEF_VALUES = 2;

export function writeHeadline(out: Terminal, finding: Finding): void {
  const { colors, width } = out;
  const { severity, rule, confidence } = finding;
  const tag = `${severity}[${rule}]  `;
  const paintedTag = colors.bold(out.paintOf(severity)(tag));
  const title = titleOf(finding, out.context.coverage);
  const room = width - tag.length - confidence.length - 2;
  if (room < NARROWEST_TITLE) {
    out.line(paintedTag);
    out.paragraph(`${title} (${confidence})`, 2, '', colors.bold);
    return;
  }
  const [first = '', ...rest] = wrap(title, room);
  out.line(`${paintedTag}${colors.bold(first)}${' '.repeat(room + 2 - first.length)}${colors.dim(confidence)}`);
  for (const line of rest) out.line(' '.repeat(tag.length) + colors.bold(line));
}

const likenessOf = (step: Step) => [clientKey(step.client), requestOf(step), responseOf(step), step.note].join('\0');

/** The first of each kind of request. The fields, which follow, say what the writes changed. */
function briefProof(finding: Finding): Step[] {
  return groupsOf(finding.timeline, likenessOf).map(([step, ...alike]) => ({
    ...step,
    note: alike.length > 0 ? `${step.note} (×${alike.length + 1})` : step.note,
    ...(finding.fields?.length && { changes: [], omittedChanges: 0 }),
  }));
}

/** Only the decisive request says where it is in the log, like requests are counted, and a caveat is given once. */
export function writeBriefFinding(out: Terminal, finding: Finding): void {
  const { context } = out;
  const timeline = briefProof(finding);
  writeHeadline(out, finding);
  writeSteps(out, timeline, { relative: true, onlyPlaceOf: decisiveStep({ ...finding, timeline }) });
  write(
    out,
    omittedLine(finding),
    fieldBlocks(context, finding, BRIEF_VALUES),
    affectedNote(finding),
    caveatNotes(finding.caveats.filter(context.isNew)),
    settleAdvice(context, finding),
  );
}

export function writeFinding(out: Terminal, finding: Finding): void {
  writeHeadline(out, finding);
  write(out, paragraph(finding.explanation));
  out.line();
  write(out, proofBlocks(finding));
  out.line();
  write(out, findingNotes(out.context, finding));
}
