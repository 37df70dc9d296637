import { detailsApart } from '../../audit/client.js';
import { describeObject } from '../../audit/kinds.js';
import type { Step } from '../../report/types.js';
import { count } from '../../text/counts.js';
import { describeDuration, fromTimestamp, MINUTE } from '../../text/time.js';
import type { Stage } from '../blocks.js';
import { placeIn } from '../render-context.js';
import { describeChanges, responseOf, verbOf } from '../wording/request-phrases.js';
import { shorten } from '../wording/safe-line.js';
import type { Paint, Terminal } from './terminal.js';

const TIME_WIDTH = 12;
const GAP = '  ';
const MARGIN = TIME_WIDTH + 2 * GAP.length;
/** With less room than this, a note goes under its request. */
const NARROWEST_NOTE = 22;

interface StepStyle {
  /** Times count from the first step. */
  relative?: boolean;
  /** Each step names its object. */
  objects?: boolean;
}

/** The column is narrow, so a pod stands for its user, as does a program where all are one user's. */
function clientsOf(steps: readonly Step[]): string[] {
  const clients = steps.map(({ client }) => client);
  const detailOf = detailsApart(clients);
  const oneUser = clients.every(({ label }) => label === clients[0]?.label);
  return clients.map((client) => {
    const detail = detailOf(client);
    return !detail ? client.label : oneUser || client.pod ? detail : `${client.label} (${detail})`;
  });
}

export function column(cells: string[], widest: number): string[] {
  const shortened = cells.map((cell) => shorten(cell, widest));
  const width = shortened.reduce((most, cell) => Math.max(most, cell.length), 0);
  return shortened.map((cell) => cell.padEnd(width));
}

export function paintOf({ colors }: Terminal, stage: Stage): Paint {
  if (stage === 'refusal') return colors.red;
  if (stage === 'wrong-step' || stage === 'suspect-step' || stage === 'next-step') return colors.magenta;
  return stage === 'winner' || stage === 'recovery' ? colors.green : String;
}

function noteOf({ note, object, repeats }: Step, { context: { clock } }: Terminal, { objects }: StepStyle): string {
  const text = [objects && describeObject(object), note].filter(Boolean).join(': ');
  if (!repeats) return text;
  return [text, `${count(repeats.count, 'time')}, until ${clock.dayAndTime(repeats.until)}`].filter(Boolean).join('; ');
}

export function writePlace(out: Terminal, { source, auditID }: Step, margin: number): void {
  const place = placeIn(out.context, source);
  const id = shorten(auditID, Math.min(40, out.width - GAP.length));
  const room = out.width - margin - GAP.length - id.length;
  const lines =
    room >= Math.min(place.length, 30) ? [shorten(place, room) + GAP + id] : [shorten(place, out.width - margin), id];
  for (const line of lines) out.line(' '.repeat(Math.min(margin, out.width - line.length)) + out.colors.dim(line));
}

/** For each request: what it was, what it changed, and where to find it. */
export function writeSteps(out: Terminal, steps: readonly Step[], style: StepStyle): void {
  const { width, context } = out;
  const { clock } = context;
  const origin = fromTimestamp(steps[0]?.time ?? '');
  const room = width - MARGIN - 2 * GAP.length;
  const answers = column(steps.map(responseOf), Math.min(22, Math.floor(room * 0.45)));
  const verbs = column(steps.map(verbOf), Math.min(16, Math.floor(room * 0.33)));
  const taken = (answers[0]?.length ?? 0) + (verbs[0]?.length ?? 0);
  const clients = column(
    clientsOf(steps),
    Math.min(room - taken, style.objects ? room : Math.max(26, Math.floor(width / 4))),
  );
  let day = '';
  for (const [at, step] of steps.entries()) {
    const elapsed = fromTimestamp(step.time) - origin;
    const relative = style.relative && at > 0 && elapsed < 2 * MINUTE;
    if (!relative && clock.dayOf(step.time) !== day) {
      day = clock.dayOf(step.time);
      out.line(`    ${day}`);
    }
    const time = relative ? `+${describeDuration(elapsed)}` : clock.time(step.time);
    const request = `${GAP}${time.padStart(TIME_WIDTH)}${GAP}${clients[at]}${GAP}${verbs[at]}${GAP}`;
    const answer = answers[at] ?? '';
    const indent = request.length + answer.length + GAP.length;
    const paint = paintOf(out, step.role);
    const paintNote = step.role === 'wrong-step' ? paint : String;
    const note = noteOf(step, out, style);
    if (!style.objects && width - indent >= Math.min(note.length, NARROWEST_NOTE)) {
      out.paragraph(note, Math.min(indent, width - 1), request + paint(answer) + GAP, paintNote);
    } else {
      out.line(request + paint(answer));
      if (note) out.paragraph(note, MARGIN, '', paintNote);
    }
    for (const change of describeChanges(step)) out.paragraph(change, MARGIN, '', out.colors.cyan);
    writePlace(out, step, MARGIN);
  }
}
