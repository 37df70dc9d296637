/**
 * The outline of some bodies: which fields differ among them, with a letter for each value. It is all that an evidence
 * file holds of them, and gives the same findings.
 */
import { type AuditEvent, byTime, type Content, wrote } from '../audit/event.js';
import { type Fields, fields, isFields, list } from '../records/json.js';
import type { Suspicion } from '../rules/shared/rule.js';
import { letters } from '../text/letters.js';
import { isSecret } from './values.js';

/** What rules go by, and a report may show anyway. */
const KEPT_IN_METADATA = ['name', 'generateName', 'resourceVersion', 'generation', 'deletionTimestamp', 'finalizers'];
const SERVICE_PORTS = new Set(['nodePort', 'healthCheckNodePort']);

/** A long fight is proved by its start. */
const MOST_OUTLINED = 200;

type Mask = (value: unknown, key: string) => unknown;

/** Takes the same place in each body, and drops every key whose value is the same in all that have it. */
function pruned(values: unknown[], complete: boolean[], mask: Mask): unknown[] {
  const maps = values.map((value) => (isFields(value) ? ({} as Fields) : undefined));
  for (const key of new Set(values.flatMap((value) => Object.keys(fields(value))))) {
    const inner = values.map((value) => (Object.hasOwn(fields(value), key) ? fields(value)[key] : undefined));
    const spellings = inner
      .filter((value, at) => value !== undefined || complete[at])
      .map((value) => JSON.stringify(value));
    if (new Set(spellings).size === 1 && complete.includes(true) && key !== 'ports') continue;
    const kept = inner.some(isFields) ? pruned(inner, complete, mask) : inner.map((value) => mask(value, key));
    for (const [at, map] of maps.entries()) {
      if (map && inner[at] !== undefined)
        Object.defineProperty(map, key, { value: kept[at], enumerable: true, writable: true });
    }
  }
  return values.map((value, at) => maps[at] ?? mask(value, ''));
}

/** The requests that a finding shows, and all on its object from the write before the first of them to the last. */
function stretchAround({ writes, proof = [], history: { events } }: Suspicion): AuditEvent[] {
  const shown = [...writes, ...proof.map(({ event }) => event)];
  const own = new Set(shown);
  const first = events.findIndex((event) => own.has(event));
  const base = events.findLastIndex((event, at) => at < first && wrote(event) && event.subresource !== 'scale');
  const stretch = events.slice(Math.max(0, base), events.findLastIndex((event) => own.has(event)) + 1);
  const refused = writes[0].failure ? [...writes.slice(-MOST_OUTLINED), ...proof.map(({ event }) => event)] : [];
  const kept =
    stretch.length > MOST_OUTLINED ? [...stretch.slice(0, MOST_OUTLINED), ...refused] : [...stretch, ...shown];
  return [...new Set(kept)].sort(byTime);
}

/** `paths` are the fields at stake, whose numbers and booleans the report shows. */
export function outlinesAround(suspicion: Suspicion, paths: readonly string[]): Map<AuditEvent, Content> {
  const events = stretchAround(suspicion);
  const letterOf = letters();
  const secret = events.some(({ object }) => isSecret(object));
  const shown = new Set(secret ? [] : paths.map((path) => /([^."]*)"?\]?$/.exec(path)?.[1]));
  const mask: Mask = (value, key) => {
    if (value === null || value === undefined) return value;
    if (Array.isArray(value)) return value.map((item) => mask(item, ''));
    if (isFields(value))
      return Object.fromEntries(Object.entries(value).map(([name, inner]) => [name, mask(inner, name)]));
    return typeof value !== 'string' && (shown.has(key) || SERVICE_PORTS.has(key))
      ? value
      : letterOf(JSON.stringify(value));
  };
  const withMetadata = (body: unknown, outline: unknown): unknown => {
    if (Array.isArray(body)) return body.map(fields).map(({ op, path }) => ({ op, path }));
    if (!isFields(body)) return undefined;
    const { managedFields, ownerReferences, ...own } = fields(body.metadata);
    // Even a part that never differs shows what a write was about.
    const parts = Object.fromEntries(Object.keys(body).map((key) => [key, fields(outline)[key] ?? {}]));
    const metadata = body.metadata && {
      ...fields(fields(outline).metadata),
      ...Object.fromEntries(KEPT_IN_METADATA.map((key) => [key, own[key]])),
      managedFields:
        list(managedFields).length > 0 ? [{ manager: letterOf(JSON.stringify(managedFields)) }] : undefined,
      ownerReferences:
        ownerReferences &&
        list(ownerReferences)
          .map(fields)
          .map(({ kind, name, uid }) => ({ kind, name, uid: mask(uid, '') })),
    };
    return {
      ...parts,
      '@type': undefined,
      apiVersion: undefined,
      kind: body.kind && (body.kind === 'Status' ? 'Status' : '-'),
      metadata,
    };
  };
  const bodies = events.flatMap(({ content }) => [content?.request, content?.response]);
  const complete = events.flatMap(({ verb, subresource, code, content }) => [
    // A refused update has no response to show what it would have removed.
    verb === 'update' && subresource === '' && code === 409 && isFields(content?.request),
    subresource !== 'scale' && code < 300 && isFields(content?.response) && content.response.kind !== 'Status',
  ]);
  const outlines = pruned(bodies, complete, mask).map((outline, at) => withMetadata(bodies[at], outline));
  return new Map(
    events.map((event, at) => {
      const { body, subresource, code } = event;
      const scale = {
        metadata: fields(outlines[2 * at + 1]).metadata,
        spec: { replicas: fields(fields(bodies[2 * at + 1]).spec).replicas },
      };
      const request = body?.digest ? { ...fields(outlines[2 * at]), content: letterOf(body.digest) } : outlines[2 * at];
      const response = code >= 300 ? undefined : subresource === 'scale' ? scale : outlines[2 * at + 1];
      return [event, { request, response }];
    }),
  );
}
