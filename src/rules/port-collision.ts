import { isCreate } from '../audit/event.js';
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
    if (holdsItself(episode, holding) || (!holding && outcome !== 'lost')) return undefined;
    // It picked another port, or went on to the Service that was there.
    const waitedForPort = landing?.body?.asked?.values.includes(episode.failure.claim ?? '');
    if (outcome === 'recovered' ? !waitedForPort : outcome === 'exists' && history.writeAfter(last)) return undefined;
    const mayBeItself = !holding && !(episode.creating && isCreate(last) && history.presenceAt(last) === 'absent');
    return {
      confidence: mayBeItself ? 'possible' : holding ? fromSilence(episode) : 'likely',
      outcome,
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
      now: outcomeOf(episode) === 'recovered' ? lateWrite(check) : holder.now,
    };
  },
});
