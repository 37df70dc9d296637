import type { Finding } from '../../report/types.js';
import { type Blocks, paragraph } from '../blocks.js';
import { affectedNote, caveatNotes, fieldBlocks, findingNotes, settleAdvice } from '../sections/finding-notes.js';
import { titleOf } from '../wording/finding-phrases.js';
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

/** `incidentNotes` stand between the proof and the finding's own notes. */
export function writeFinding(out: Terminal, finding: Finding, proof: Blocks, incidentNotes?: Blocks): void {
  writeHeadline(out, finding);
  write(out, paragraph(finding.explanation));
  out.line();
  write(out, proof);
  out.line();
  write(out, incidentNotes, findingNotes(out.context, finding));
}

/** No explanation and no advice, and a caveat is given once. */
export function writeBriefFinding(out: Terminal, finding: Finding, proof: Blocks): void {
  const { context } = out;
  writeHeadline(out, finding);
  write(
    out,
    proof,
    fieldBlocks(context, finding, BRIEF_VALUES),
    affectedNote(finding),
    caveatNotes(finding.caveats.filter(context.isNew)),
    settleAdvice(context, finding),
  );
}
