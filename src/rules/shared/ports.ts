/** What the rules about node ports and cluster IPs share. */
import { describeClaim, isPort } from '../../audit/failure.js';
import { describeObject, pathOf } from '../../audit/kinds.js';
import { sameObject } from '../../audit/object.js';
import type { Episode } from '../../history/episode.js';
import type { Log } from '../../history/log.js';
import type { Holding } from '../../history/port-ledger.js';
import type { Needs } from '../../plan/needs.js';
import { sendAgain } from './advice.js';
import type { Advice, Proof } from './rule.js';
import { proof } from './wording.js';

export const PORT_NEEDS: Needs = { failures: { 'port-taken': { context: ['port-holders'] } } };

/** "nodePort 30001" */
export function portOf(episode: Episode): string {
  return describeClaim(episode.failure.claim);
}

export function holdingOf(episode: Episode, log: Log): Holding | undefined {
  return log.ports.holdingFor(episode.last);
}

export function holdsItself(episode: Episode, holding: Holding | undefined): boolean {
  return holding !== undefined && sameObject(holding.tenure.service, episode.object);
}

function givenAtRandom({ taken, claim }: Holding['tenure']): boolean {
  return taken?.verb === 'create' && taken.body?.asked?.values.includes(claim) === false;
}

export function holderProof(holding: Holding | undefined): Proof[] {
  if (!holding) return [];
  const { service, claim, taken, shown } = holding.tenure;
  return taken
    ? proof(taken, 'cause', `${service.name} ${givenAtRandom(holding.tenure) ? 'is given' : 'takes'} ${claim}`)
    : proof(shown, 'cause', `shows ${service.name} holding ${claim}`);
}

export function lateWrite(command: string): Advice {
  return { text: 'Nothing is missing; check that the late write broke nothing that waited for it:', command };
}

/** `shortName` is "default/api". `name` adds the kind, and how the holder came by the port. */
export function describeHolder(episode: Episode, holding: Holding | undefined) {
  const port = portOf(episode);
  const claim = episode.failure.claim ?? '';
  const noun = isPort(claim) ? 'port' : 'cluster IP';
  const cause = (holder: string) =>
    `The Service asks for ${port}, which ${holder} holds. A ${noun} belongs to one Service in the whole cluster.`;
  if (!holding) {
    const pattern = isPort(claim) ? `:${claim}/` : claim;
    return {
      shortName: 'another Service',
      name: 'another Service',
      caveat:
        'The log does not show the holder: its Service bodies are not logged, or it is older than the log. The server ' +
        'gives the same answer for a port that it has not yet released.',
      cause: cause('something else'),
      now: {
        text: `Ask for another ${noun}. Its holder may be serving on this one, so free it only if its owner agrees. Find the holder:`,
        command: `kubectl get services -A${pattern && ` | grep -F '${pattern}'`}`,
      },
    };
  }
  const { service, taken, shown } = holding.tenure;
  const name = describeObject(service);
  return {
    shortName: pathOf(service),
    name: givenAtRandom(holding.tenure) ? `${name}, which the server had given it at random` : name,
    caveat: !taken && shown.start > episode.last.start && 'The holder is inferred from a later request on it.',
    cause: cause(name),
    now: {
      text: `Ask for another ${noun}, and ${sendAgain(episode.last)}. ${name} may be serving on ${claim}, so free it only if its owner agrees.`,
    },
  };
}

export const CHOOSE_PORTS =
  'Leave nodePort unset so that the server picks one. If it must be fixed, take it from the low end of the range ' +
  '(30000-30085 by default), which the server assigns last, and give each Service its own.';
