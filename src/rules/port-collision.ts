import { isCreate } from '../audit/event.js';
import { isPort } from '../audit/failure.js';
import { onRefusal } from './shared/on-refusal.js';
import {
  CHOOSE_PORTS,
  describeHolder,
  holderProof,
  holdingOf,
  holdsItself,
  lateWrite,
  PORT_NEEDS,
  portOf,
} from './shared/ports.js';
import { codeOf, fromSilence, outcomeOf, recovery, recoveryProof, related } from './shared/wording.js';

const CHOOSE_ADDRESSES =
  'Leave clusterIP unset so that the server picks one. If it must be fixed, give each Service its own.';

export const portCollision = onRefusal({
  id: 'port-collision',
  title: 'Another Service holds the port',
  fix: CHOOSE_PORTS,
  advice: {
    helm: 'With Helm, make the port a value that each release sets. An upgrade makes a renamed Service before it deletes the old one, so free the port in one upgrade and take it in the next.',
  },
  contended: 'port',
  needs: PORT_NEEDS,
  judge(episode, log) {
    const { history, last, landing } = episode;
    const holding = holdingOf(episode, log);
    const outcome = outcomeOf(episode);
    const missed = outcome === 'lost' || episode.repair !== undefined;
    if (holdsItself(episode, holding) || (!holding && !missed)) return undefined;
    // It picked another port, or went on to the Service that was there.
    const waitedForPort = landing?.body?.asked?.values.includes(episode.failure.claim ?? '');
    if (!missed && (outcome === 'recovered' ? !waitedForPort : history.writeAfter(last))) return undefined;
    const mayBeItself = !holding && !(episode.creating && isCreate(last) && history.presenceAt(last) === 'absent');
    return {
      confidence: mayBeItself ? 'possible' : holding ? fromSilence(episode) : 'likely',
      outcome,
      // No try can succeed while the holder keeps the port.
      restsOn: holding && !holding.tenure.givenUp ? { loop: true } : {},
      note: `${episode.failure.claim ?? 'the IP'} is taken`,
      proof: [...holderProof(holding), ...recoveryProof(episode)],
      related: related('port-holder', holding?.tenure.service),
      facts: { episode, holding, mayBeItself },
    };
  },
  explain({ episode, holding, mayBeItself }, { who, times, check }) {
    const holder = describeHolder(episode, holding);
    const port = portOf(episode);
    return {
      because: holding
        ? `${port} is held by ${holder.shortName}`
        : `${port} is taken, and the log does not show by what`,
      explanation: `${who} got ${codeOf(episode)} "already allocated"${times}: ${port} was ${holding ? `held by ${holder.name}` : 'taken'}.${recovery(episode)}`,
      cause: holder.cause,
      caveats: [
        holder.caveat,
        mayBeItself && episode.creating && 'The holder may be this same Service, created before the log began.',
      ],
      fix: isPort(episode.failure.claim ?? '') ? undefined : CHOOSE_ADDRESSES,
      now: outcomeOf(episode) === 'recovered' ? lateWrite(check) : holder.now,
    };
  },
});
