/** What may be a client's next try, and when that is due. */
import { type Client, sameClient } from '../audit/client.js';
import { type AuditEvent, claimsOf, isCreate } from '../audit/event.js';
import { programOf, retriesOf, stopsOnError } from '../audit/programs.js';
import { SECOND } from '../text/time.js';

/** A few clients wait this long to retry. kopf takes a minute. */
export const SLOW_RETRY = 90 * SECOND;
/** A timer is jittered, and the work before the write takes time too. */
const LATENESS = 1.2;

/** Equal for one user's runs of one program, whatever their pods and versions. */
export const programKey = (client: Client) =>
  `${client.user}\0${programOf(client) ?? client.userAgent.split('/', 1)[0]}`;

/** Each server writes its own files. An export that names its cluster has mixed their records. */
export function mayBeTwoServers(a: AuditEvent, b: AuditEvent): boolean {
  return a.object.cluster !== undefined || (a.firstFile ?? a.source.file) !== (b.firstFile ?? b.source.file);
}

/** Whether a success that is stamped just before a refusal may be its retry, on a server whose clock is behind. */
export function mayRetry(success: AuditEvent, refusal: AuditEvent): boolean {
  const { cause, claim, messageLogged } = refusal.failure ?? {};
  if (!sameClient(success.client, refusal.client) || success.verb !== refusal.verb || stopsOnError(refusal.client))
    return false;
  // Any other refusal of a create is what the success would have caused.
  if (isCreate(refusal)) return cause === 'quota-conflict' || cause === 'being-deleted';
  if (!mayBeTwoServers(success, refusal)) return false;
  // Not a number unless both versions are logged.
  const newer = Number.parseInt(success.resourceVersion, 10) - Number.parseInt(refusal.resourceVersion, 10);
  if (claim !== undefined) return claimsOf(success)?.values.includes(claim) === true;
  if (cause === 'stale-version') return newer > 0 || (!messageLogged && success.code === 201);
  const [ours, theirs] = [refusal.body?.digest, success.body?.digest];
  return (
    (cause === 'quota-conflict' || cause === 'field-manager') && !(newer < 0) && !(ours && theirs && ours !== theirs)
  );
}

/**
 * How long after the last of its refusals a client's next try is overdue, by its own rhythm or its program's. It is 0
 * where neither is known. `refusals` are in time order.
 */
export function overdueAfter(refusals: readonly AuditEvent[], client: Client): number {
  // Tries in quick succession are one pass.
  const pauses = refusals
    .slice(1)
    .map(({ start }, at) => start - (refusals[at] as AuditEvent).end)
    .filter((pause) => pause > SECOND);
  const [last, before] = [pauses.at(-1), pauses.at(-2)];
  const known = retriesOf(client);
  if (known) return pauses.length >= known.times ? 0 : LATENESS * (last ? last * known.growth : known.wait);
  if (!last) return 0;
  const growth = before && last / before;
  if (growth && growth > 0.4 && growth < 2.5) return LATENESS * last * Math.max(1, growth);
  // One long pause, or one between two runs of a tool, is no rhythm.
  return last <= SLOW_RETRY && !stopsOnError(client) ? LATENESS * last : 0;
}
