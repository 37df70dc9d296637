// Made-up logs in which two clients keep undoing each other.
import { request, times } from './made-up.js';
import { APP, reportAbout } from './rule-cases.js';

/** `specs` and `sides` hold what each of the two sets, and who it is. */
export function reportOfFight(fight = {}, options = {}) {
  const { rounds = 4, specs = [{ size: 5 }, { size: 1 }], sides = [{ user: 'bob' }, {}], target = APP } = fight;
  const object = (version, spec) => ({ kind: 'Thing', metadata: { name: 'app', resourceVersion: `${version}` }, spec });
  const created = request(-5000, 'create', target, 201, {
    request: object('', specs[1]),
    response: object(1, specs[1]),
  });
  const patches = times(2 * rounds, (at) => {
    const spec = specs[at % 2];
    return request(at * 1000, 'patch', target, 200, {
      ...sides[at % 2],
      request: { spec },
      response: object(at + 2, spec),
    });
  });
  return reportAbout([created, ...patches], options);
}

/** Two long values that differ only far from their start. */
export const LONG_SPECS = ['debug', 'error'].map((level) => ({
  config: `${'a=1 '.repeat(200)}level=${level}${' z=2'.repeat(200)}`,
}));
