import { forKopf, sendAgain } from './shared/advice.js';
import { onRefusal } from './shared/on-refusal.js';
import { portOf } from './shared/ports.js';
import { codeOf, outcomeOf, recovery, recoveryProof } from './shared/wording.js';

export const portInvalid = onRefusal({
  id: 'port-invalid',
  title: 'A Service asks for a node port that can never be granted',
  fix: 'Check node ports before sending them, or leave them unset, and treat 422 Invalid as final instead of retrying it.',
  advice: {
    ...forKopf('raise PermanentError on a 422, or it runs the handler again every 60 s.'),
    'client-go': 'This client is client-go: when apierrors.IsInvalid, report it in the status and do not requeue.',
  },
  contended: 'port',
  needs: { failures: { 'port-invalid': {}, 'port-taken': {} } },
  judge(episode) {
    const { claim } = episode.failure;
    const twice = episode.cause === 'port-taken' && claim !== undefined && episode.last.body?.asked?.repeated === claim;
    if (episode.cause !== 'port-invalid' && !twice) return undefined;
    const repeated = twice || episode.failure.repeated;
    return {
      confidence: 'confirmed',
      outcome: outcomeOf(episode),
      note: repeated ? `asks for ${claim} twice` : `${claim} is out of range`,
      proof: recoveryProof(episode),
      restsOn: { loop: true },
      facts: { episode, repeated },
    };
  },
  explain({ episode, repeated }, { who, times }) {
    const { validRange } = episode.failure;
    const port = portOf(episode);
    const fault = repeated
      ? 'is asked for twice by this one Service'
      : `is outside the server's range${validRange ? `, ${validRange}` : ''}`;
    return {
      because: `${port} ${repeated ? 'is asked for twice' : 'is out of range'} and can never work`,
      explanation: `${who} got ${codeOf(episode)} ${episode.failure.reason || 'from the server'}${times}: ${port} ${fault}. No retry of this request can ever succeed.${recovery(episode)}`,
      cause: `The Service asks for ${port}, which ${fault}.`,
      now: {
        text:
          outcomeOf(episode) === 'recovered'
            ? 'A later write succeeded; check that the wrong port is gone from the source too.'
            : `Change the port in the Service's source${repeated || !validRange ? '' : ` to one in ${validRange}`}, and ${sendAgain(episode.last)}.`,
      },
    };
  },
});
