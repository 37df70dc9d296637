/** How to check that a finding's fix works. */
import { shellWord } from '../audit/kinds.js';
import type { Advice, Race } from './types.js';

export function byProvoking(race: Race, resource: string): Advice {
  return {
    text: 'Make the race happen to the fixed client, on a test cluster. This must exit 0:',
    command: `kubemortem provoke --context TEST_CONTEXT --race ${race} --resource ${shellWord(resource)} -- YOUR_COMMAND`,
  };
}

/** Not by rule or name: the same fault can come under another rule, and names can change from run to run. */
export function byNewLog(resource: string): Advice {
  return {
    text: 'Once the same work has run again, its audit log must give no such finding:',
    command: `kubemortem NEW_LOG --resource ${shellWord(resource)}`,
  };
}
