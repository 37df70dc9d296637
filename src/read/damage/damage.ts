import { groupsOf } from '../../audit/collections.js';
import type { Flaw } from '../../audit/flaw.js';
import type { Gap } from '../../audit/gap.js';
import { parseResourceName } from '../../records/gke.js';
import { mentionsRecord } from '../../records/signs.js';
import { TimestampReader } from '../../records/timestamps.js';

/** The time and object that can still be read from a damaged record. */
interface ReadablePart extends Pick<Gap, 'resource' | 'namespace' | 'name'> {
  time: number | undefined;
}

export interface Damage extends Flaw {
  line: number;
  /** What was lost: one record, an unknown number from here on, an unknown number anywhere, or by all signs none. */
  loss: 'record' | 'rest' | 'anywhere' | 'none';
  /** Whether its text proves that the file is an audit log. */
  isAudit: boolean;
  remains: ReadablePart;
  /** The times of the good records on either side. */
  before: number | undefined;
  after: number | undefined;
}

/** Drops the next record, which can follow a cut one on the same line. */
function beforeNextRecord(text: string): string {
  const opening = /^\{\s*"(kind":"Event"|[\w@]+")/.exec(text)?.[0];
  const next = opening ? text.indexOf(opening, 1) : -1;
  return next < 0 ? text : text.slice(0, next);
}

/** Reads what it can of a damaged record. The text may be escaped for a JSON string or a CSV cell, or be YAML. */
function readRemains(text: string): ReadablePart {
  const plain = beforeNextRecord(text.replace(/\\+(["/])/g, '$1').replace(/""(?=[\w/:,}])|(?<=[\w/:,{])""/g, '"'));
  // A value that was cut has no comma or brace after its quote, which is then the next record's.
  const value = (key: string, within = plain) =>
    new RegExp(`\\b${key}"?: ?"([^"{]*)"(?=\\s*[,}]|\\n|$)`).exec(within)?.[1];
  const time = new TimestampReader().read(value('requestReceivedTimestamp') ?? value('timestamp'));
  const gke = value('resourceName') ?? /"resource": ?"([^"/{]+\/v\d[^"{]*)"/.exec(plain)?.[1];
  if (gke) {
    const { resource, namespace, name } = parseResourceName(gke).object;
    return { time, resource, namespace, name };
  }
  const uri = value('requestURI');
  const path = /^\/(?:api|apis\/([^/]+))\/(v[^?]*)/.exec(uri ?? '');
  const target = path ? parseResourceName(`${path[1] ?? 'core'}/${path[2]}`).object : undefined;
  const [ref = '', closed] = /"objectRef": ?\{[^}]*(\})?/.exec(plain) ?? [];
  const verb = value('verb');
  // A list, a watch and a health check are about no object. The delete of a collection is about any.
  const aboutNone = verb !== 'deletecollection' && (closed || verb === 'list' || verb === 'watch' || (uri && !path));
  const [resource, name] = [value('resource', ref), value('name', ref)];
  // If the URI and objectRef disagree, this is the start of one record joined to the end of another.
  if ((target && resource && target.resource !== resource) || (target?.name && name && target.name !== name))
    return { time: undefined };
  return {
    time,
    resource: target?.resource ?? resource,
    namespace: target?.namespace || undefined,
    name: name ?? (target?.name || (aboutNone ? '' : undefined)),
  };
}

export function describeDamage(line: number, flaw: Flaw, text: string, before: number | undefined): Damage {
  const start = text.slice(0, 16_384);
  const isAudit = mentionsRecord(start);
  const startsLikeRecord = /^\W{0,3}\{\s*(\\?"|\\?$)/.test(start) && flaw.kind !== 'over-limit';
  const wasRecord = isAudit || startsLikeRecord || flaw.kind === 'bad-row' || flaw.kind === 'headless';
  const loss = text === '' ? 'rest' : wasRecord ? 'record' : 'none';
  const remains = loss === 'record' && !flaw.afterHole ? readRemains(start) : { time: undefined };
  return { ...flaw, line, loss, isAudit, remains, before, after: undefined };
}

export interface FileTimes {
  earliest: number;
  latest: number;
}

/** From this many damaged records in a row, or a hundredth of a file, more may be lost than can be counted. */
const MANY_DAMAGED = 10;

/** The entries of a file's damage that may each stand for any number of lost records. */
export function ofUnknownLength(damage: readonly Damage[], goodRecords: number): Set<Damage> {
  const losses = damage.filter(({ loss }) => loss !== 'none');
  if (goodRecords === 0 || losses.length >= Math.max(MANY_DAMAGED, goodRecords / 100)) return new Set(losses);
  const rows = groupsOf(losses, ({ before, after }) => `${before} ${after}`);
  return new Set([
    ...losses.filter(({ loss, breaksOff }) => loss !== 'record' || breaksOff),
    ...rows.filter(({ length }) => length >= MANY_DAMAGED).flat(),
  ]);
}

/** The stretch of time in which a piece of damage may have lost requests. */
export function gapOf(
  damage: Damage,
  file: FileTimes,
): Omit<Gap, 'kind' | 'reason' | 'source' | 'cluster'> | undefined {
  const { loss, before, after } = damage;
  const { time, ...object } = damage.remains;
  const always = { from: -Infinity, to: Infinity };
  if (loss === 'none') return undefined;
  if (loss === 'anywhere') return always;
  const placeOf = (neighbour: number) => (neighbour - file.earliest) / (file.latest - file.earliest);
  if (before !== undefined && after === undefined) {
    // The file stops here, so what it lost depends on its order. A file that is newest first lost only its oldest.
    if (placeOf(before) < 0.05) return { from: -Infinity, to: before };
    return { from: placeOf(before) < 0.95 ? file.earliest : before, to: Infinity };
  }
  if (time !== undefined) return { from: time, to: time, ...object };
  if (after === undefined) return { ...always, ...object };
  if (before !== undefined) return { from: Math.min(before, after), to: Math.max(before, after), ...object };
  return placeOf(after) > 0.95 ? { from: after, to: Infinity, ...object } : { from: -Infinity, to: after, ...object };
}
