/** How to check that a finding's fix works. */
import { shellWord } from '../audit/kinds.js';
import type { Advice, Race } from './types.js';

export function byProvoking(race: Race, resource: string): Advice {
  return {
    text: 'Make the race happen to the fixed client, on a test cluster. This must exit 0:',
    command: `kubemortem provoke --context TEST_CONTEXT --race ${race} --resource ${shellWord(resource)} -- YOUR_COMMAND`,
  };
}

export function byNewLog(rule: string): Advice {
  return {
    text: 'Once the same work has run again, its audit log must give no finding:',
    command: `kubemortem NEW_LOG --rule ${rule}`,
  };
}
