/** Whether a client handled a race, by what it sent afterwards. */
import { type AuditEvent, createdObject, deletedObject, succeeded, wrote } from '../audit/event.js';
import type { Race } from '../report/types.js';
import type { Hit } from './provoker.js';

export interface Handling {
  handled: boolean;
  /** What the client did, as a sentence. */
  reaction: string;
  /** The request that shows it. */
  shownBy?: AuditEvent | undefined;
}

const WHAT_HAPPENED: Record<Race, string> = {
  'quota-conflict': 'was answered 409 Conflict, as by a contended quota, and nothing was written',
  'create-race': 'was refused, since the proxy had sent the same create just before',
  'port-not-released': 'was told that its node port is already allocated, and nothing was written',
  'stale-version': 'was refused, since the object had been changed just before',
  timeout: 'landed, but was answered 504 Timeout',
};

export const describeHit = ({ race, write }: Hit) => `The ${write.verb} ${WHAT_HAPPENED[race]}.`;

const handled = (reaction: string, shownBy?: AuditEvent): Handling => ({ handled: true, reaction, shownBy });
const notHandled = (reaction: string, shownBy?: AuditEvent): Handling => ({ handled: false, reaction, shownBy });

function neverLanded({ later }: Hit): Handling {
  const last = later.at(-1);
  return last
    ? notHandled(
        `The client's last request for it was a ${last.verb}, ${last.code ? `answered ${last.code}` : 'which got no answer'}. The write never landed.`,
        last,
      )
    : notHandled('The client sent nothing more for it, so the write never landed.');
}

function afterRefusal(hit: Hit): Handling {
  const { race, write, later } = hit;
  const landing = later.find((event) => wrote(event) && (race !== 'stale-version' || event.verb === 'update'));
  const again = later.find(({ verb, failure }) => verb === 'create' && failure?.cause === 'already-exists');
  if (
    race === 'quota-conflict' &&
    write.verb === 'create' &&
    landing &&
    !again &&
    !createdObject(landing) &&
    !landing.apply
  )
    return notHandled(
      `The client went on to a ${landing.verb}, which worked only because the object was there before this run.`,
      landing,
    );
  if (landing) return handled(`The client's later ${landing.verb} landed.`, landing);
  return again && race === 'quota-conflict'
    ? handled('The client tried again, and found that the object was there.', again)
    : neverLanded(hit);
}

/** The object is there, and the client was told that its create had failed. */
function afterHiddenSuccess({ prefix, made, later, around }: Hit, exitCode: number): Handling {
  const removed = (name: string | undefined) =>
    around.some(
      (event) =>
        (deletedObject(event) && event.object.name === name) || (event.verb === 'deletecollection' && succeeded(event)),
    );
  const twin = prefix === '' ? undefined : later.find(succeeded);
  if (twin && !removed(made) && !removed(twin.object.name))
    return notHandled('The client sent the create again, and both copies stay.', twin);
  const sights = prefix === '' ? later : around.filter(({ verb, object }) => verb === 'list' || object.name === made);
  const sight = sights.find((event) => succeeded(event) && ['get', 'list', 'patch', 'update'].includes(event.verb));
  if (sight) return handled(`The client went on to the object with a ${sight.verb}.`, sight);
  return exitCode === 0
    ? handled('The client went on, and the command succeeded.')
    : notHandled('The client never read or patched the object, and the command failed.', later.at(-1));
}

/** `lost` says that a rule found the write lost, as it does when the success that followed was only a rollback. */
export function handlingOf(hit: Hit, exitCode: number, lost: boolean): Handling {
  if (hit.race === 'create-race' || hit.race === 'timeout') return afterHiddenSuccess(hit, exitCode);
  const handling = afterRefusal(hit);
  return lost && handling.handled
    ? notHandled('The write that succeeded next only put the old content back.', handling.shownBy)
    : handling;
}
