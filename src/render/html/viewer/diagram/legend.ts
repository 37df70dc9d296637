import type { Finding, StepRole } from '../../../../report/types.js';
import { describeOmitted } from '../../../sections/finding-notes.js';
import { type Content, element } from '../element.js';
import { racesOf } from './lanes.js';
import type { Layout } from './layout.js';

/** Each role has a sign and a name, so that colour is never the only cue. */
export const ROLES: Record<StepRole, { sign: string; name: string }> = {
  refusal: { sign: '✕', name: 'refused' },
  'wrong-step': { sign: '!', name: 'wrong step' },
  'next-step': { sign: '→', name: 'moved on' },
  winner: { sign: '✓', name: 'succeeded' },
  recovery: { sign: '✓', name: 'repaired' },
  cause: { sign: '◆', name: 'cause' },
  affected: { sign: '?', name: 'affected' },
  context: { sign: '•', name: 'context' },
};

export function roleSign(role: StepRole): HTMLElement {
  const { sign, name } = ROLES[role];
  return element('span', { class: `sign ${role}`, role: 'img', 'aria-label': name }, sign);
}

/** Only what this diagram uses, and what it leaves out. */
export function legend({ requests, scale }: Layout, finding: Finding): Content {
  const nameOf = (role: StepRole) =>
    role === 'wrong-step' && finding.confidence === 'possible' ? 'suspect step' : ROLES[role].name;
  const key = (symbol: HTMLElement, meaning: string) => {
    symbol.ariaHidden = 'true';
    return element('span', 'key', symbol, meaning);
  };
  const roles = (Object.keys(ROLES) as StepRole[]).filter((role) => requests.some(({ step }) => step.role === role));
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
