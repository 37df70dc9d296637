import { sameClient, shortName } from '../audit/client.js';
import { isCreate, succeeded } from '../audit/event.js';
import { isPoint, overlaps } from '../history/order.js';
import { MILLISECOND } from '../text/time.js';
import { adopt } from './shared/advice.js';
import { onRefusal } from './shared/on-refusal.js';
import { holdingOf, holdsItself, PORT_NEEDS, portOf } from './shared/ports.js';
import { between, codeOf, fromSilence, proof } from './shared/wording.js';

/** A winner that is stamped later than this was probably not yet in flight. */
const LONGEST_CREATE = 250 * MILLISECOND;

export const existsMaskedByPort = onRefusal({
  id: 'exists-masked-by-port',
  title: '"Port is already allocated" meant that the Service already exists',
  fix:
    'When a create is refused with "already allocated", get the Service by name, and treat it as AlreadyExists if it is ' +
    'there. Or leave the port unset.',
  advice: {
    kubectl: 'A second "kubectl apply" finds the Service and writes over it, so run "kubectl diff" first.',
    fabric8:
      'This client is fabric8, whose createOrReplace throws on a 422 instead of replacing: catch that, and get the Service.',
    'client-go':
      'This client is client-go, where apierrors.IsAlreadyExists is false for this error: check IsInvalid too.',
    python:
      'This client is Python: handle ApiException.status 422 as well as 409. With Ansible, which looks the same, repeat the task with "until" if every run sends the same Service.',
  },
  contended: 'port',
  needs: PORT_NEEDS,
  judge(episode, log) {
    const { history, first, last } = episode;
    const holding = holdingOf(episode, log);
    const shown = holdsItself(episode, holding);
    const winner = history.winnerOver(last) ?? (shown ? holding?.tenure.taken : undefined);
    const raced = winner !== undefined && (overlaps(winner, first) || winner.start > first.start);
    if (holding ? !shown : !raced && !episode.existed) return undefined;
    // Bodies that show this Service without the port rule it out as the holder.
    if (!holding && winner?.body?.held) return undefined;
    if (!((isCreate(last) && episode.creating) || raced) || episode.wentOn(succeeded)) return undefined;
    if (episode.retry && episode.retry !== winner) return undefined;
    const mayBeRetry =
      winner !== undefined &&
      isPoint(last) &&
      sameClient(winner.client, episode.client) &&
      winner.start - last.start > LONGEST_CREATE;
    return {
      confidence: mayBeRetry ? 'possible' : shown ? fromSilence(episode) : 'likely',
      outcome: 'exists',
      restsOn: { withoutReads: episode.stopped ? undefined : 'possible' },
      note: 'means "already exists"',
      proof: proof(winner, 'winner', `creates it${shown ? `, takes ${episode.failure.claim}` : ''}`),
      winner,
      related: [{ role: 'port-holder', object: episode.object }],
      facts: { episode, winner, raced, shown, mayBeRetry },
    };
  },
  explain({ episode, winner, raced, shown, mayBeRetry }, { who, times, show, reads }) {
    const port = portOf(episode);
    const made = !winner
      ? 'which was already there'
      : `which ${sameClient(winner.client, episode.client) ? 'the same identity' : shortName(winner.client)} ${raced ? 'was creating at that moment' : `had created ${between(winner, episode.first)} earlier`}`;
    return {
      because: `the Service holds ${port} itself; ${codeOf(episode)} means "already exists"`,
      explanation:
        `${who} got ${codeOf(episode)} "already allocated"${times} for ${port}. The holder is this same Service, ${made}, ` +
        `so the ${codeOf(episode)} means "already exists". ` +
        (episode.stopped
          ? 'This client never retries a refused create.'
          : `No successful ${reads ? 'read or ' : ''}patch of the Service followed.`),
      cause:
        'The API server allocates ports before it looks for the name, so a second create of a Service with a fixed ' +
        `port gets ${codeOf(episode)} and not 409 AlreadyExists.`,
      fix: episode.stopped ? 'Create the Service once, before the parallel runs, or leave its port unset.' : undefined,
      caveats: [
        !shown && 'No Service body shows the port; that this Service holds it is inferred from its existing.',
        mayBeRetry &&
          'With one timestamp for each request, a client that waited for the port and tried again would look the same.',
        !reads &&
          !episode.stopped &&
          'This log has no reads, so a client that went on to read the Service would look the same.',
      ],
      now: {
        text: adopt(episode.last) ?? 'The Service is there. Check that its content is the intended one:',
        command: show,
      },
    };
  },
});
