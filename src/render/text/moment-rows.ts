import type { Moment } from '../blocks.js';
import { describeChanges } from '../wording/request-phrases.js';
import { describeAnswer, describeMoment, STAGES } from '../wording/stages.js';
import { column, paintOf, writePlace } from './request-rows.js';
import type { Terminal } from './terminal.js';

/** With less room than this, a moment's words go under its time. */
const NARROWEST_TEXT = 36;
const WIDEST_COLUMN = 12;

/** A failure timeline: the time, the incident where there are several, the stage, and what happened. */
export function writeMoments(out: Terminal, moments: readonly Moment[]): void {
  const { colors, context } = out;
  const spaced = (cells: string[]) => column(cells, WIDEST_COLUMN).map((cell) => cell && `${cell}  `);
  const names = spaced(moments.map(({ incident }) => incident?.name ?? ''));
  const stages = spaced(moments.map(({ stage }) => STAGES[stage]));
  let day = '';
  for (const [at, moment] of moments.entries()) {
    const { time, stage, text, proof } = moment;
    if (context.clock.dayOf(time) !== day) {
      day = context.clock.dayOf(time);
      out.line(`  ${day}`);
    }
    const [clock, name = '', label = ''] = [`  ${context.clock.time(time)}  `, names[at], stages[at]];
    const opening = clock + colors.dim(name) + paintOf(out, stage)(label);
    const width = clock.length + name.length + label.length;
    const beside = out.width - width >= NARROWEST_TEXT;
    const indent = beside ? width : 4;
    if (!beside) out.line(opening);
    const whole = describeMoment(moment);
    const fits = indent + whole.length <= out.width;
    out.paragraph(fits ? whole : text, indent, beside ? opening : '');
    if (!fits && moment.answer) out.paragraph(describeAnswer(moment), indent);
    if (!proof) continue;
    for (const change of describeChanges(proof)) out.paragraph(change, indent, '', colors.cyan);
    writePlace(out, proof, indent);
  }
}
