/** Phrases and proofs that several rules share. */
import { shortName } from '../../audit/client.js';
import type { AuditEvent } from '../../audit/event.js';
import { showCommand } from '../../audit/kinds.js';
import type { ObjectRef } from '../../audit/object.js';
import type { Episode } from '../../history/episode.js';
import { describeDuration } from '../../text/time.js';
import { capitalised, sendAgain } from './advice.js';
import type { Advice, Confidence, Outcome, Proof, RelatedObject, StepRole } from './rule.js';

export function proof(event: AuditEvent | undefined, role: StepRole, note: string): Proof[] {
  return event ? [{ event, role, note }] : [];
}

export function related(role: RelatedObject['role'], object: ObjectRef | undefined | false): RelatedObject[] {
  return object ? [{ role, object }] : [];
}

export function between(earlier: AuditEvent, later: AuditEvent): string {
  return describeDuration(Math.max(0, later.start - earlier.start));
}

/** "422", or "500" for a health-check port. */
export function codeOf(episode: Episode): string {
  return String(episode.last.code);
}

/** A client that stops on errors is known to have given up; of any other, only its silence is known. */
export function fromSilence(episode: Episode): Confidence {
  return episode.stopped && episode.rollback?.shown !== false ? 'confirmed' : 'likely';
}

export function outcomeOf(episode: Episode): Outcome {
  if (episode.existed) return 'exists';
  return episode.landing ? 'recovered' : 'lost';
}

export function recoveryProof(episode: Episode): Proof[] {
  const landing = outcomeOf(episode) === 'recovered' ? episode.landing : undefined;
  return [
    ...proof(episode.forcedDelete, 'context', 'deletes the live object, to force the change'),
    ...proof(episode.rollback?.write, 'context', 'puts the old content back'),
    ...proof(landing, 'recovery', episode.repair ? 'somebody else makes it' : 'succeeds at last'),
  ];
}

/** What came of it, where that is a rollback or a landing, with a space before it. */
export function recovery(episode: Episode): string {
  const { landing, first, rollback } = episode;
  const undone = !rollback
    ? ''
    : ` The ${rollback.write.verb} that succeeded next ${rollback.shown ? 'only put the old content back' : 'came in the same run, so it is taken for a rollback'}.`;
  const forced = episode.forcedDelete
    ? ' The client had deleted the live object first, as "apply --force" does whenever its patch is refused.'
    : '';
  if (!landing || outcomeOf(episode) !== 'recovered') return undone + forced;
  if (episode.repair)
    return ` It was missing for ${between(episode.streak[0] ?? first, landing)}, until ${shortName(landing.client)} created it.`;
  const how =
    landing.failure || landing.verb === 'get' ? 'It was seen to exist' : `${shortName(landing.client)} wrote it`;
  return `${undone}${forced} ${how} ${between(first, landing)} after the first refusal.`;
}

/** The request with which a client took a missing object for existing. */
export function misstepProof(step: AuditEvent): Proof[] {
  const does =
    step.verb === 'get' ? 'finds it missing' : `${step.verb === 'patch' ? 'patches' : 'replaces'} what is not there`;
  return proof(step, 'wrong-step', `${does}, and does not create it`);
}

export function describeMisstep({ verb }: AuditEvent): string {
  return verb === 'get' ? 'read it back' : verb === 'patch' ? 'patched it' : 'replaced it';
}

export function rerun(episode: Episode, command: string): Advice {
  if (outcomeOf(episode) === 'recovered')
    return { text: 'It was written later; check that its content is the intended one:', command };
  const again = sendAgain(episode.last);
  return episode.creating
    ? { text: `${capitalised(again)}, then check:`, command }
    : {
        text: `If the change is still wanted, ${again}. First see what others have written since:`,
        command: showCommand(episode.object),
      };
}
