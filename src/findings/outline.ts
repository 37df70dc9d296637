/**
 * The outline of some bodies: which fields differ among them, with a letter for each value. It is all that an evidence
 * file holds of them, and gives the same findings.
 */
import { clientKey } from '../audit/client.js';
import { type AuditEvent, byTime, type Content, changesState, wrote } from '../audit/event.js';
import { isSecret } from '../audit/object.js';
import { WORD } from '../history/items.js';
import { metadataOf } from '../records/bodies.js';
import { type Fields, fields, integer, isFields, list, parsed, sortedJson } from '../records/json.js';
import { LAST_APPLIED, lastAppliedIn, OUTLINE } from '../records/kubectl.js';
import type { Suspicion } from '../rules/shared/rule.js';
import { letters } from '../text/letters.js';

/** What rules go by, and a report may show anyway. */
const KEPT_IN_METADATA = ['name', 'generateName', 'resourceVersion', 'generation', 'deletionTimestamp', 'finalizers'];
const SERVICE_PORTS = new Set(['nodePort', 'healthCheckNodePort']);

const MOST_OUTLINED = 200;
const MOST_REFUSED = 20;

type Mask = (value: unknown, key: string) => unknown;

/** Takes the same place in each body, and drops every key whose value is the same in all that have it. */
function pruned(values: unknown[], complete: boolean[], mask: Mask): unknown[] {
  const maps = values.map((value) => (isFields(value) ? ({} as Fields) : undefined));
  for (const key of new Set(values.flatMap((value) => Object.keys(fields(value))))) {
    const inner = values.map((value) => (Object.hasOwn(fields(value), key) ? fields(value)[key] : undefined));
    const spellings = inner.filter((value, at) => value !== undefined || complete[at]).map(sortedJson);
    if (new Set(spellings).size === 1 && complete.includes(true) && key !== 'ports') continue;
    const kept = inner.some(isFields) ? pruned(inner, complete, mask) : inner.map((value) => mask(value, key));
    for (const [at, map] of maps.entries()) {
      if (map && inner[at] !== undefined)
        Object.defineProperty(map, key, { value: kept[at], enumerable: true, writable: true });
    }
  }
  return values.map((value, at) => maps[at] ?? mask(value, ''));
}

/**
 * The requests that a finding shows, and those from the write before the first of them to the last: the writes, and the
 * reads of the clients at fault. Of too long a stretch, each request of the proof is kept with the write before it.
 */
function stretchAround({ writes, proof = [], history }: Suspicion): AuditEvent[] {
  const proving = [...proof.map(({ event }) => event), ...(writes[0].failure ? writes.slice(-MOST_REFUSED) : [])];
  const [shown, atFault] = [new Set([...writes, ...proving]), new Set(writes.map(({ client }) => clientKey(client)))];
  const events = history.events.filter(
    (event) => shown.has(event) || changesState(event.verb) || atFault.has(clientKey(event.client)),
  );
  const baseOf = (place: number) =>
    Math.max(
      0,
      events.findLastIndex((event, at) => at < place && wrote(event) && event.subresource !== 'scale'),
    );
  const covering = (wanted: Set<AuditEvent>) =>
    events.slice(
      baseOf(events.findIndex((event) => wanted.has(event))),
      events.findLastIndex((event) => wanted.has(event)) + 1,
    );
  const stretch = [shown, new Set(proving)]
    .map((wanted) => [...covering(wanted), ...wanted])
    .find(({ length }) => length <= MOST_OUTLINED);
  const withBase = (event: AuditEvent) => [events[baseOf(events.indexOf(event))] ?? event, event];
  return [...new Set(stretch ?? proving.flatMap(withBase))].sort(byTime);
}

/** `paths` are the fields at stake, whose numbers and booleans the report shows. */
export function outlinesAround(suspicion: Suspicion, paths: readonly string[]): Map<AuditEvent, Content> {
  const events = stretchAround(suspicion);
  const letterOf = letters();
  const secret = events.some(({ object }) => isSecret(object));
  const shown = new Set(secret ? [] : paths.map((path) => /\["(.*)"\]$|([^.]*)$/.exec(path)?.slice(1).find(Boolean)));
  const mask: Mask = (value, key) => {
    if (value === null || value === undefined) return value;
    if (Array.isArray(value)) return value.map((item) => mask(item, ''));
    if (isFields(value))
      return Object.fromEntries(Object.entries(value).map(([name, inner]) => [name, mask(inner, name)]));
    // Word by word, a text at stake shows which of its versions were made from which.
    if (typeof value === 'string' && shown.has(key))
      return value.replace(WORD, (word) => letterOf(JSON.stringify(word)));
    return shown.has(key) || (typeof value !== 'string' && SERVICE_PORTS.has(key))
      ? value
      : letterOf(JSON.stringify(value));
  };
  const manifestOutline = (body: unknown) => {
    const { uid, generation, resourceVersion } = metadataOf(parsed(lastAppliedIn(body)));
    const [ownGeneration, version] = [generation, resourceVersion].map((value) => integer(value) || undefined);
    return JSON.stringify({ metadata: { uid: mask(uid, ''), generation: ownGeneration, resourceVersion: version } });
  };
  const withMetadata = (body: unknown, outline: unknown): unknown => {
    if (Array.isArray(body))
      return body
        .map(fields)
        .map(({ op, path, value }) => ({ op, path, value: value instanceof Object ? {} : undefined }));
    if (!isFields(body)) return undefined;
    const { managedFields, ownerReferences, uid, ...own } = metadataOf(body);
    const outlined = fields(fields(outline).metadata);
    // Even a part that never differs shows what a write was about.
    const parts = Object.fromEntries(Object.keys(body).map((key) => [key, fields(outline)[key] ?? {}]));
    const metadata = body.metadata && {
      ...outlined,
      ...(lastAppliedIn(body) !== undefined && {
        annotations: { ...fields(outlined.annotations), [LAST_APPLIED]: manifestOutline(body) },
      }),
      ...Object.fromEntries(KEPT_IN_METADATA.map((key) => [key, own[key]])),
      uid: mask(uid, ''),
      managedFields: list(managedFields).length > 0 ? [{ manager: letterOf(sortedJson(managedFields)) }] : undefined,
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
      kind: body.kind && (body.kind === 'Status' ? 'Status' : OUTLINE),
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
      // A digest covers the apiVersion, and a comparison of fields does not.
      const request = body?.digest
        ? { ...fields(outlines[2 * at]), apiVersion: letterOf(body.digest) }
        : outlines[2 * at];
      const response = code >= 300 ? undefined : subresource === 'scale' ? scale : outlines[2 * at + 1];
      return [event, { request, response }];
    }),
  );
}
