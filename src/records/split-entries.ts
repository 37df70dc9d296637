/** Cloud Logging splits an oversized entry into several, which repeat all of it but the bodies. */
import { distinctBy, groupsOf } from '../audit/collections.js';
import { type AuditEvent, compareText, type Piece } from '../audit/event.js';
import { isFields } from './json.js';

/** Structs are joined by key, strings end to end, and lists by position, where a blank holds an earlier item's place. */
function joined(a: unknown, b: unknown): unknown {
  if (typeof a === 'string' && typeof b === 'string') return a + b;
  if (Array.isArray(a) && Array.isArray(b))
    return Array.from({ length: Math.max(a.length, b.length) }, (_, at) => joined(a[at], b[at]));
  if (!isFields(a) || !isFields(b)) return a ?? b;
  const members = new Map(Object.entries(a));
  for (const [key, value] of Object.entries(b))
    members.set(key, key === '@type' ? value : joined(members.get(key), value));
  return Object.fromEntries(members);
}

type Split = AuditEvent & { piece: Piece };

const isSplit = (event: AuditEvent): event is Split => event.piece !== undefined;

function wholeOf(copies: [Split, ...Split[]]): AuditEvent {
  const [{ piece: first, source, firstFile }] = copies.sort(
    (a, b) => a.piece.index - b.piece.index || compareText(a.source.file, b.source.file),
  );
  const pieces = distinctBy(
    copies.map(({ piece }) => piece),
    ({ index }) => index,
  );
  const total = first.total ?? Math.max(2, pieces.length);
  const present = pieces.length === total && pieces.every(({ index }, at) => index === at) ? pieces : [];
  const whole = first.eventWith({
    request: present.map(({ request }) => request).reduce(joined, undefined),
    response: present.map(({ response }) => response).reduce(joined, undefined),
  });
  return { ...whole, source, ...(firstFile && { firstFile }) };
}

/** One event for the pieces of each entry, in any order and with any copies. If one is missing, it has no bodies. */
export function withEntriesJoined(events: AuditEvent[]): AuditEvent[] {
  if (!events.some(isSplit)) return events;
  const entries = groupsOf(events.filter(isSplit), ({ piece, start }) => `${piece.uid} ${start}`);
  return events.filter((event) => !isSplit(event)).concat(entries.map(wholeOf));
}
