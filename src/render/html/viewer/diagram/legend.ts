import type { Finding, StepRole } from '../../../../report/types.js';
import { describeOmitted } from '../../../sections/finding-notes.js';
import { STAGES } from '../../../wording/stages.js';
import { type Content, element } from '../element.js';
import { racesOf } from './lanes.js';
import type { Layout } from './layout.js';

/** Each role has a sign and a name, so that colour is never the only cue. */
const SIGNS: Record<StepRole, string> = {
  refusal: '✕',
  'wrong-step': '!',
  'next-step': '→',
  winner: '✓',
  recovery: '✓',
  cause: '◆',
  affected: '?',
  context: '•',
};

export const roleName = (role: StepRole) => STAGES[role].toLowerCase();

export function roleSign(role: StepRole): HTMLElement {
  return element('span', { class: `sign ${role}`, role: 'img', 'aria-label': roleName(role) }, SIGNS[role]);
}

/** Only what this diagram uses, and what it leaves out. */
export function legend({ requests, scale }: Layout, finding: Finding): Content {
  const nameOf = (role: StepRole) =>
    role === 'wrong-step' && finding.confidence === 'possible' ? 'suspect step' : roleName(role);
  const key = (symbol: HTMLElement, meaning: string) => {
    symbol.ariaHidden = 'true';
    return element('span', 'key', symbol, meaning);
  };
  const roles = (Object.keys(SIGNS) as StepRole[]).filter((role) => requests.some(({ step }) => step.role === role));
  const points = requests.every(({ start, end }) => start === end);
  return [
    roles.map((role) => key(roleSign(role), nameOf(role))),
    racesOf(requests).length > 0 && key(element('span', 'swatch race'), 'in flight together'),
    scale.cuts.length > 0 && key(element('span', 'swatch break'), 'time skipped'),
    element(
      'span',
      'reading',
      points
        ? 'The log has one time for each request, so it cannot show overlap.'
        : 'Order and overlap are as logged; lengths are not to scale.',
    ),
    finding.omittedRefusals > 0 && element('span', 'omitted', `Not drawn: ${describeOmitted(finding)}.`),
  ];
}
