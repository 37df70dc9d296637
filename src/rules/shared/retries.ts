/** What is said of a client that sent a refused write again, and still did not land it. */
import type { AuditEvent } from '../../audit/event.js';
import type { Episode } from '../../history/episode.js';
import { follows } from '../../history/order.js';
import type { Phrases } from './rule.js';

/** Whether the last of one client's refusals was sent after it had the first. Threads that lost together did not retry. */
export function isRetried(refusals: readonly AuditEvent[]): boolean {
  const [first, last] = [refusals[0], refusals.at(-1)];
  return first !== undefined && last !== undefined && follows(last, first);
}

/** Whether the client sent the refused write again, however long it waited. */
export function retried({ streak, refusals }: Episode): boolean {
  return isRetried(streak.length > 0 ? streak : refusals);
}

/** How the tries ended, after "and". `once` is for a finding in which no client was refused twice. */
export function lastTry(episode: Episode, { times, whole }: Pick<Phrases, 'times' | 'whole'>, once: string): string {
  if (retried(episode) && whole) return 'gave up retrying';
  return retried(episode) || times ? 'sent no further try' : once;
}
