import { onRefusal } from './shared/on-refusal.js';
import {
  CHOOSE_PORTS,
  describeHolder,
  holderProof,
  holdingOf,
  holdsItself,
  PORT_NEEDS,
  portOf,
} from './shared/ports.js';
import { lastTry } from './shared/retries.js';
import {
  codeOf,
  describeMisstep,
  misstepProof,
  outcomeOf,
  recovery,
  recoveryProof,
  related,
  rerun,
} from './shared/wording.js';

export const portMisreadAsExists = onRefusal({
  id: 'port-misread-as-exists',
  title: '"Port is already allocated" was taken for "already exists"',
  fix: `Take "already allocated" for "already exists" only if a get then finds the Service; on 404, fail with the port error. ${CHOOSE_PORTS}`,
  advice: {},
  contended: 'port',
  misreading: true,
  needs: PORT_NEEDS,
  judge(episode, log) {
    const step = episode.creating && episode.actedAsIfExists;
    const holding = step ? holdingOf(episode, log) : undefined;
    if (!step || holdsItself(episode, holding)) return undefined;
    return {
      confidence: step.verb === 'get' ? 'likely' : 'confirmed',
      outcome: outcomeOf(episode),
      note: `${episode.failure.claim ?? 'the IP'} is taken`,
      proof: [...holderProof(holding), ...misstepProof(step), ...recoveryProof(episode)],
      related: related('port-holder', holding?.tenure.service),
      facts: { episode, step, holding },
    };
  },
  explain({ episode, step, holding }, { who, times, check, whole }) {
    const holder = describeHolder(episode, holding);
    const port = portOf(episode);
    return {
      because: `${port} is held by ${holder.shortName}, ${step.verb === 'get' ? 'perhaps ' : ''}taken for "already exists"`,
      explanation:
        `${who} got ${codeOf(episode)} "already allocated"${times}, ${describeMisstep(step)} (404) and ${lastTry(episode, { times, whole }, 'did not retry')}. This Service did not ` +
        `exist: ${port} was held by ${holder.name}.${recovery(episode)}`,
      cause: holder.cause,
      caveats: [
        holder.caveat,
        step.verb === 'get' && 'A careful client also reads here, and may then have reported the collision.',
      ],
      now: outcomeOf(episode) === 'recovered' ? rerun(episode, check) : holder.now,
    };
  },
});
