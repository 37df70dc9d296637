import { gathered, groupBy, repeatedAmong } from '../audit/collections.js';
import { type AuditEvent, byTime, compareText, isAnswered } from '../audit/event.js';
import { sameObject } from '../audit/object.js';
import { SKEW } from '../audit/timing.js';
import { MILLISECOND } from '../text/time.js';

/** Bounds the search among requests that share an audit ID. */
const MOST_IN_FLIGHT = 1000;

/** A create has no name until its body is read, which a server that only passes it on never does. */
function sameTarget(a: AuditEvent, b: AuditEvent): boolean {
  const name = a.verb === 'create' && (a.object.name === '' || b.object.name === '') ? a.object.name : b.object.name;
  return a.verb === b.verb && sameObject(a.object, { ...b.object, name });
}

/** A client may choose its own audit ID, so that alone does not identify a request. Some exports keep only milliseconds. */
function sameRequest(a: AuditEvent, b: AuditEvent): boolean {
  return Math.abs(a.start - b.start) < MILLISECOND && sameTarget(a, b);
}

function detail({ body, failure, resourceVersion, object, content }: AuditEvent): number {
  const parts = [failure?.reason, failure?.message, resourceVersion, object.name, content?.request, content?.response];
  return Object.keys(body ?? {}).length + parts.filter(Boolean).length;
}

/** The answer, then the copy that kept the most (GKE splits entries, servers truncate them), then the first place. */
function byPreference(a: AuditEvent, b: AuditEvent): number {
  return (
    Number(isAnswered(b)) - Number(isAnswered(a)) ||
    detail(b) - detail(a) ||
    b.end - a.end ||
    compareText(a.source.file, b.source.file) ||
    a.source.line - b.source.line ||
    (a.source.index ?? 0) - (b.source.index ?? 0)
  );
}

/**
 * kube-apiserver passes a request for an aggregated API on, and both log it, each by its own clock. Its copy has only
 * the code, and lasts longer. Two requests of a client that reuses its ID are logged alike, by one server.
 */
function passedOn(a: AuditEvent, b: AuditEvent): boolean {
  const [outer, inner] = a.end - a.start > b.end - b.start ? [a, b] : [b, a];
  const hollow = !outer.failure?.reason && !outer.body && !outer.resourceVersion;
  const nested = outer.start <= inner.start && inner.end <= outer.end;
  const apart = detail(inner) > detail(outer) || a.source.file !== b.source.file;
  return a.object.group !== '' && a.code === b.code && sameTarget(a, b) && hollow && (nested || apart);
}

type Same = (kept: AuditEvent, copy: AuditEvent) => boolean;
type OnCopy = (kept: AuditEvent, copy: AuditEvent) => void;

/** `copies` are in time order. With `pairs`, no request has more than two. */
function merge(copies: AuditEvent[], reach: number, same: Same, onCopy: OnCopy, pairs = false): AuditEvent[] {
  const kept: AuditEvent[] = [];
  const paired = new Set<number>();
  let recent = 0;
  for (const copy of copies) {
    while (recent < kept.length && copy.start - (kept[recent] as AuditEvent).start >= reach) recent++;
    let place = Math.max(recent, kept.length - MOST_IN_FLIGHT);
    while (place < kept.length && (paired.has(place) || !same(kept[place] as AuditEvent, copy))) place++;
    const rival = kept[place];
    if (rival) onCopy(rival, copy);
    if (rival && pairs) paired.add(place);
    if (!rival || byPreference(copy, rival) < 0) kept[place] = copy;
  }
  return kept;
}

/** One event for each request, however many stages and copies of it the input has. */
export function distinct(events: readonly AuditEvent[], onCopy: OnCopy = () => {}): AuditEvent[] {
  const repeated = repeatedAmong(events.map(({ auditID }) => auditID));
  const copies = groupBy(
    events.filter(({ auditID }) => repeated.has(auditID)),
    ({ auditID }) => auditID,
  );
  const merged = [...copies.values()].flatMap((same) => {
    const inOrder = same.sort((a, b) => a.start - b.start || byPreference(a, b));
    return merge(merge(inOrder, MILLISECOND, sameRequest, onCopy), SKEW, passedOn, onCopy, true);
  });
  return events.filter(({ auditID }) => !repeated.has(auditID)).concat(merged);
}

/** In time order, and each once, of lists that may have had a request in common. */
export function mergedInTime(lists: readonly (readonly AuditEvent[])[]): AuditEvent[] {
  const all = gathered(lists, (list) => list).sort(byTime);
  return all.filter((event, at) => at === 0 || byTime(all[at - 1] as AuditEvent, event) !== 0);
}

/** Gives files that hold copies of one request the same name. */
export class FileOrigins {
  readonly #joined = new Map<string, string>();

  readonly of = (file: string): string => {
    let origin = file;
    for (let next = this.#joined.get(file); next !== undefined; next = this.#joined.get(next)) origin = next;
    return origin;
  };

  readonly join: OnCopy = (kept, copy) => {
    const [a, b] = [this.of(kept.firstFile ?? kept.source.file), this.of(copy.firstFile ?? copy.source.file)];
    if (a !== b) this.#joined.set(b, a);
  };
}
