import type { Moment, Stage } from '../blocks.js';

/** What each line of a failure timeline opens with. */
export const STAGES: Record<Stage, string> = {
  began: 'Began',
  context: 'Context',
  cause: 'Cause',
  winner: 'Succeeded',
  refusal: 'Refused',
  'wrong-step': 'Wrong step',
  'suspect-step': 'Suspect',
  'next-step': 'Moved on',
  affected: 'Affected',
  peak: 'Peak',
  recovery: 'Repaired',
  ended: 'Ended',
  ongoing: 'Not over',
  'log-ends': 'Log ends',
};

/** "→ 409 Conflict (loses the race)", which follows a moment's text. */
export function describeAnswer({ answer, note }: Moment): string {
  return [answer && `→ ${answer}`, note && `(${note})`].filter(Boolean).join(' ');
}

export const describeMoment = (moment: Moment) => `${moment.text} ${describeAnswer(moment)}`.trimEnd();
