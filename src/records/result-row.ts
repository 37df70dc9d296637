/**
 * A row of the result of `kubemortem sql`. It wraps a record, or is a part of the header of a slice, which says what the
 * engine counted and left out. Any row may be the only one that is left of a result, so each says that it is one.
 */
import { KubemortemError } from '../audit/error.js';
import { isFailedWrite } from '../audit/event.js';
import type { Gap } from '../audit/gap.js';
import { inCluster } from '../audit/object.js';
import { runsOf, type Slice } from '../audit/survey.js';
import { parseResourceName } from './gke.js';
import { type Fields, fields, integer, list, parseJson, text } from './json.js';
import { type AuditRecord, NO_TIME, type Reading, type Surroundings } from './record.js';
import { EMPTY_SLICE, RESULT_ROW } from './slice.js';
import { ANY_SPELLING } from './table-rows.js';

export const RESULT_VERSION = 1;
/** Stands for the remains of a file that the engine took for text, though it is gzipped. */
export const STILL_GZIPPED = 'gzip';
/** No rule looks for a key by its name any deeper in a body. */
const DEEPEST = 12;

interface HeaderRow {
  /** What the items are about. Only its last member can hold a line break. */
  subject(members: number): string[];
  items: string[];
  count: number;
  first: number;
  last: number;
  sample: AuditRecord | undefined;
  around: Surroundings;
}

function membersOf(joined: string, count: number): string[] {
  const members = joined.split('\n');
  return [...members.slice(0, count - 1), members.slice(count - 1).join('\n')];
}

/** What is left of a row is trusted only if it is of one record: after a crash, the next follows on the same line. */
function damageIn(file: string, remains: string, { timestamps }: Surroundings): Gap {
  const time = timestamps.read(/imestamp":"([^"]*)"/.exec(remains)?.[1]);
  const single = remains.split('"auditID"').length <= 2 && remains.split('"resourceName"').length <= 2;
  const path = /"resourceName":"([^"]*)"/.exec(remains)?.[1];
  const shown = path ? parseResourceName(path).object : parseJson(/"objectRef":(\{[^}]*\})/.exec(remains)?.[1] ?? '');
  const { resource, namespace, name } = fields(single ? shown : undefined);
  return {
    kind: 'damage',
    reason: 'a row mentions an audit record, but the engine could not read it as one',
    source: { file, line: 1 },
    cluster: undefined,
    from: time ?? -Infinity,
    to: time ?? Infinity,
    resource: text(resource) || undefined,
    namespace: text(namespace) || undefined,
    name: text(name) || undefined,
  };
}

function leftGzipped(file: string): Gap {
  const reason = 'it is gzipped, and the engine unpacks only files whose names end in .gz';
  return { kind: 'unread', reason, source: { file, line: 1 }, cluster: undefined, from: -Infinity, to: Infinity };
}

const PARTS = {
  /** The seconds of one hour in which a file has a record. */
  activity({ subject, items, count, first, last }) {
    const [hour, cluster, file = ''] = subject(3);
    const seconds = runsOf(items.map((second) => integer(hour) * 3600 + integer(second)));
    const activity = [{ file, cluster: cluster || undefined, earliest: first, latest: last, seconds }];
    return { activity, earliest: first, latest: last, records: count };
  },
  logged({ subject, items }) {
    const cluster = subject(1)[0] || undefined;
    const logged = items.map((item) => {
      const [flags = '', verb = '', resource = ''] = membersOf(item, 3);
      const [successes, failures] = [flags.includes('s'), flags.includes('f')];
      return {
        cluster,
        resource,
        verb,
        successes,
        failures,
        requests: flags.includes('q'),
        responses: flags.includes('r'),
        bare: successes && !/[rp]/.test(flags),
      };
    });
    return { logged, reads: logged.some(({ verb }) => verb === 'get') };
  },
  received: () => ({ received: true }),
  users: ({ items }) => ({ users: items }),
  namespaces: ({ items }) => ({ namespaces: items.filter(Boolean) }),
  damage({ subject, items, around }) {
    const [file = ''] = subject(1);
    const gaps = items.map((remains) =>
      remains === STILL_GZIPPED ? leftGzipped(file) : damageIn(file, remains, around),
    );
    return { gaps };
  },
  writes({ subject, items }) {
    const [, cluster, group = '', resource = '', namespace = '', verb = '', user = ''] = subject(7);
    const { name: _, ...place } = inCluster(cluster, { group, resource, namespace, name: '' });
    return { writeTimes: [{ ...place, verb, user, times: items.map(integer) }] };
  },
  routine({ sample, items }) {
    const event = sample?.event;
    return {
      routine: event && isFailedWrite(event.verb, event.code) ? [{ sample: event, times: items.map(integer) }] : [],
    };
  },
  total: ({ count }) => ({ declaredRows: count }),
} satisfies Record<string, (header: HeaderRow) => Partial<Slice>>;

export type Part = keyof typeof PARTS;

function inAnyCase(value: unknown, depth = 0): unknown {
  if (depth > DEEPEST || typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => inAnyCase(item, depth + 1));
  const members = Object.entries(value).map(([key, member]) => [key, inAnyCase(member, depth + 1)]);
  return Object.setPrototypeOf(Object.fromEntries(members), ANY_SPELLING);
}

/** A table that keeps a body as a struct has its keys in lower case, as it has those of the record. */
function withBodiesInAnyCase(record: Fields): Fields {
  if (record.auditid === undefined) return record;
  return {
    ...record,
    requestobject: inAnyCase(record.requestobject),
    responseobject: inAnyCase(record.responseobject),
  };
}

export function isResultRow(row: Fields): boolean {
  return fields(row.kubemortem).query !== undefined;
}

export function readResultRow(
  row: Fields,
  around: Surroundings,
  readRecord: (object: Fields, around: Surroundings) => Reading | undefined,
): Reading {
  const head = fields(row.kubemortem);
  if (integer(head.query) > RESULT_VERSION) {
    throw new KubemortemError('the input is the result of a query from a newer kubemortem', 'Upgrade kubemortem.');
  }
  const reading = readRecord(withBodiesInAnyCase(fields(row.record)), {
    ...around,
    cluster: text(head.cluster) || undefined,
  });
  const record = reading && 'event' in reading ? reading : undefined;
  if (record) record.event.firstFile = text(head.file);
  const part = text(head.part);
  if (!Object.hasOwn(PARTS, part)) {
    // The engine had every column that verdicts rest on, and kept it as the server wrote it.
    const dialect = record?.dialect === 'GKE' ? 'GKE' : 'native';
    return record ? { ...record, dialect, columns: undefined, slice: RESULT_ROW } : (reading ?? NO_TIME);
  }

  const [time, last] = [integer(head.first), integer(head.last)];
  const subject = (members: number) => membersOf(text(head.subject), members);
  const header = { subject, items: list(head.items).map(text), count: integer(head.count), first: time, last };
  const slice: Slice = { ...EMPTY_SLICE, ...PARTS[part as Part]({ ...header, sample: record, around }), rows: 1 };
  const cluster = (slice.activity[0] ?? slice.logged?.[0])?.cluster;
  const dialect = integer(head.gke) > 0 ? 'GKE' : 'native';
  return { dialect, cluster, time, header: slice };
}
