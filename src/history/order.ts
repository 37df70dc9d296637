import { type AuditEvent, succeeded } from '../audit/event.js';
import { SKEW } from '../audit/timing.js';
import { MILLISECOND } from '../text/time.js';

/** For about this long after a write, a correct controller may still act on what its cache held before. */
export const CACHE_LAG = 200 * MILLISECOND;
/** The server stamps a request's end after it has sent the answer, so a quick client can be a little ahead of it. */
const HEAD_START = 2 * MILLISECOND;

export function isPoint(event: AuditEvent): boolean {
  return event.start === event.end;
}

/**
 * Whether one thread can have sent `later` after it had the answer to `earlier`. Where coarse timestamps tie, only a
 * success counts as later: the doubt goes to the client.
 */
export function follows(later: AuditEvent, earlier: AuditEvent): boolean {
  if (later === earlier) return false;
  if (later.start === earlier.start) return isPoint(earlier) && succeeded(later);
  const headStart = later.verb === earlier.verb ? 0 : HEAD_START;
  return later.start > earlier.start && later.start >= earlier.end - headStart && later.end >= earlier.end;
}

/** Whether two requests were in flight together. With one timestamp each, they may have been. */
export function overlaps(a: AuditEvent, b: AuditEvent): boolean {
  const slack = isPoint(a) || isPoint(b) ? SKEW : 0;
  return a.start < b.end + slack && b.start < a.end + slack;
}

export const startOf = (event: AuditEvent) => event.start;
