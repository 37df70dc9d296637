/** What a client did after a create that it never made. */
import { type AuditEvent, isWriteVerb, wrote } from '../../audit/event.js';
import { describeObject } from '../../audit/kinds.js';
import { distinctObjects, sameObject } from '../../audit/object.js';
import type { Episode } from '../../history/episode.js';
import { shareOwner } from '../../history/kinship.js';
import type { Log } from '../../history/log.js';
import { listed } from '../../text/counts.js';
import { describeDuration, MILLISECOND, SECOND } from '../../text/time.js';
import { executorPrefix } from './packaged.js';
import type { Proof, RelatedObject, Story } from './rule.js';
import { proof } from './wording.js';

/** A client that goes on sends its next request by then, even if that takes a new task of a playbook. */
const LONGEST_PAUSE = 3 * SECOND;
/** No program is started anew in less. */
const SAME_PROCESS = 250 * MILLISECOND;
const MOST_DEPENDENTS = 3;

interface NextStep {
  reaction: Story['reaction'];
  proof: Proof[];
  /** Set if it went on: its next request and next write, and whether that write needs the missing object. */
  wentOn?: { next: AuditEvent; write: AuditEvent; needsObject: boolean };
}

const pauseBefore = (step: AuditEvent, { last }: Episode) => Math.max(0, step.start - last.end);
const objectsOf = (writes: AuditEvent[]) => distinctObjects(writes.map(({ object }) => object));

/** A step that names another owner belongs to another handler of the same process. */
function stepsAfter(episode: Episode, log: Log, fits: (step: AuditEvent) => boolean, most?: number): AuditEvent[] {
  const { object, last } = episode;
  const own = (step: AuditEvent) => fits(step) && !sameObject(step.object, object) && shareOwner(last, step) !== false;
  return episode.creating ? log.context.nextSteps(last, own, most) : [];
}

/** Whether the client made the same thing under a new name, as Spark does with an executor. */
export function wasReplaced(episode: Episode, log: Log): boolean {
  const prefix = executorPrefix(episode.last);
  const replaces = (step: AuditEvent) =>
    wrote(step) && step.object.namespace === episode.object.namespace && executorPrefix(step) === prefix;
  return prefix !== undefined && stepsAfter(episode, log, replaces, 1).length > 0;
}

/** The client's later writes of objects that need the missing one. */
export function dependentsOf(episode: Episode, log: Log): AuditEvent[] {
  const { resource, namespace, name } = episode.object;
  return stepsAfter(
    episode,
    log,
    (step) =>
      step.body?.needs?.includes(`${resource}/${name}`) === true && step.object.namespace === namespace && wrote(step),
  );
}

export function dependentsProof(writes: AuditEvent[]): Proof[] {
  return writes.slice(0, MOST_DEPENDENTS).flatMap((step) => proof(step, 'next-step', `${step.object.name} needs it`));
}

export function relatedDependents(writes: AuditEvent[]): RelatedObject[] {
  return objectsOf(writes)
    .slice(0, MOST_DEPENDENTS)
    .map((object) => ({ role: 'dependent', object }));
}

/** A sentence with a space before it, or nothing. */
export function describeDependents(writes: AuditEvent[]): string {
  const names = objectsOf(writes).map(describeObject);
  const depend = names.length > 1 ? 'depend' : 'depends';
  return names[0] ? ` ${listed(names, MOST_DEPENDENTS)} now ${depend} on the missing object.` : '';
}

/** Whether the client stopped or went on. `needing` is its first write of an object that needs the missing one. */
export function nextStepOf(episode: Episode, log: Log, needing: AuditEvent | undefined): NextStep {
  const first = (fits: (step: AuditEvent) => boolean) => stepsAfter(episode, log, fits, 1)[0];
  const nearby = (step: AuditEvent) => step.object.namespace === episode.object.namespace;
  const next = first(() => true);
  const straightOn = next && nearby(next) && pauseBefore(next, episode) < LONGEST_PAUSE;
  const write = needing ?? (straightOn ? first((step) => wrote(step) && nearby(step)) : undefined);
  if (!write || episode.stopped) {
    const silent = episode.creating && !first((step) => isWriteVerb(step.verb) && nearby(step));
    return { reaction: episode.stopped || silent ? 'stopped' : undefined, proof: [] };
  }
  return {
    reaction: 'went-on',
    proof: needing ? [] : proof(write, 'next-step', `goes on to ${write.object.name}`),
    wentOn: { next: next ?? write, write, needsObject: needing !== undefined },
  };
}

/** `text` is a sentence with a space before it, or nothing. */
export function describeNextStep(episode: Episode, { wentOn }: NextStep): { text: string; caveat?: string | false } {
  if (!wentOn) return { text: '' };
  const { next, write, needsObject } = wentOn;
  return {
    text: ` It went on ${needsObject ? 'as if the object were there' : 'to other work'}: ${describeDuration(pauseBefore(write, episode))} later it sent its ${write.verb} of ${describeObject(write.object)}.`,
    caveat:
      !needsObject &&
      (pauseBefore(next, episode) > SAME_PROCESS
        ? 'A new run under the same identity would look the same as one that went on.'
        : 'Whether it reported the error after going on, only its own output shows.'),
  };
}
