/** What a client did after a create that it never made. */
import { type AuditEvent, isWriteVerb, wrote } from '../../audit/event.js';
import { describeObject } from '../../audit/kinds.js';
import { sameObject } from '../../audit/object.js';
import type { Episode } from '../../history/episode.js';
import { distinctObjects } from '../../history/followed.js';
import { shareOwner } from '../../history/kinship.js';
import type { Log } from '../../history/log.js';
import { listed } from '../../text/counts.js';
import { describeDuration, MILLISECOND, SECOND } from '../../text/time.js';
import type { Proof, RelatedObject, Story } from './rule.js';
import { proof } from './wording.js';

/** A client that goes on sends its next request by then, even if that takes a new task of a playbook. */
const LONGEST_PAUSE = 3 * SECOND;
/** No program is started anew in less. */
const SAME_PROCESS = 250 * MILLISECOND;
const MOST_DEPENDENTS = 3;

/** `text` has a space before it, or is empty. */
interface Told {
  proof: Proof[];
  text: string;
}

/** A step that names another owner belongs to another handler of the same process. */
function stepsAfter(episode: Episode, log: Log, fits: (step: AuditEvent) => boolean, most?: number): AuditEvent[] {
  const { object, last } = episode;
  const own = (step: AuditEvent) => fits(step) && !sameObject(step.object, object) && shareOwner(last, step) !== false;
  return episode.creating ? log.context.nextSteps(last, own, most) : [];
}

/** The objects that the client then wrote, and that need the missing one. */
export function dependentsOf(episode: Episode, log: Log): Told & { related: RelatedObject[] } {
  const { resource, namespace, name } = episode.object;
  const needing = stepsAfter(
    episode,
    log,
    (step) =>
      step.body?.needs?.includes(`${resource}/${name}`) === true && step.object.namespace === namespace && wrote(step),
  );
  const dependents = distinctObjects(needing.map((step) => step.object));
  const depend = dependents.length > 1 ? 'depend' : 'depends';
  return {
    proof: needing
      .slice(0, MOST_DEPENDENTS)
      .flatMap((step) => proof(step, 'next-step', `${step.object.name} needs it`)),
    related: dependents.slice(0, MOST_DEPENDENTS).map((object) => ({ role: 'dependent', object })),
    text: needing[0]
      ? ` ${listed(dependents.map(describeObject), MOST_DEPENDENTS)} now ${depend} on the missing object.`
      : '',
  };
}

/** Whether the client stopped or went on. `needing` is its first write of an object that needs the missing one. */
export function reactionOf(
  episode: Episode,
  log: Log,
  needing: AuditEvent | undefined,
): Told & { reaction: Story['reaction']; caveat: string | false } {
  const first = (fits: (step: AuditEvent) => boolean) => stepsAfter(episode, log, fits, 1)[0];
  const nearby = (step: AuditEvent) => step.object.namespace === episode.object.namespace;
  const pause = (step: AuditEvent) => Math.max(0, step.start - episode.last.end);
  const next = first(() => true);
  const straightOn = next && nearby(next) && pause(next) < LONGEST_PAUSE;
  const write = needing ?? (straightOn ? first((step) => wrote(step) && nearby(step)) : undefined);
  if (!write || episode.stopped) {
    const silent = episode.creating && !first((step) => isWriteVerb(step.verb) && nearby(step));
    return { reaction: episode.stopped || silent ? 'stopped' : undefined, proof: [], text: '', caveat: false };
  }
  return {
    reaction: 'went-on',
    proof: needing ? [] : proof(write, 'next-step', `goes on to ${write.object.name}`),
    text: ` It went on ${needing ? 'as if the object were there' : 'to other work'}: ${describeDuration(pause(write))} later it sent its ${write.verb} of ${describeObject(write.object)}.`,
    caveat:
      !needing &&
      (pause(next ?? write) > SAME_PROCESS
        ? 'A new run under the same identity would look the same as one that went on.'
        : 'Whether it reported the error after going on, only its own output shows.'),
  };
}
