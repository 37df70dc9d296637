/**
 * The header of a slice of a log, under the key `kubemortem`. It says what the whole log showed, since a slice cannot
 * show how long that went on, what it left out, or where it was damaged.
 */
import { KubemortemError } from '../audit/error.js';
import { GAP_KINDS, type Gap } from '../audit/gap.js';
import type { Activity, Logged, Slice } from '../audit/survey.js';
import { toTimestamp } from '../text/time.js';
import { type Fields, fields, integer, list, text } from './json.js';
import type { TimestampReader } from './timestamps.js';

const VERSION = 2;

export const EMPTY_SLICE: Slice = {
  ...{ earliest: Infinity, latest: -Infinity, reads: false, received: false, records: 0, rows: 0, declaredRows: 0 },
  ...{ activity: [], logged: [], gaps: [], routine: [], writeTimes: [], users: [], namespaces: [] },
};

/** A row of a query's result that only wraps a record. */
export const RESULT_ROW: Slice = { ...EMPTY_SLICE, rows: 1 };

const optional = (field: unknown) => (field === undefined || field === null ? undefined : text(field));
const written = (time: number) => (Number.isFinite(time) ? toTimestamp(time) : undefined);

export function writeSlice({ earliest, latest, reads, activity, logged, recording, gaps }: Slice): Fields {
  return {
    version: VERSION,
    logStart: written(earliest),
    logEnd: written(latest),
    reads,
    activity: activity.map((one) => ({ ...one, earliest: written(one.earliest), latest: written(one.latest) })),
    logged,
    recording,
    gaps: gaps.map((gap) => ({ ...gap, from: written(gap.from), to: written(gap.to) })),
  };
}

function readActivity(activity: Fields, timestamps: TimestampReader): Activity[] {
  const [earliest, latest] = [timestamps.read(activity.earliest), timestamps.read(activity.latest)];
  if (earliest === undefined || latest === undefined) return [];
  const seconds = list(activity.seconds).map((run): [number, number] => [integer(list(run)[0]), integer(list(run)[1])]);
  return [{ file: text(activity.file), cluster: optional(activity.cluster), earliest, latest, seconds }];
}

function readLogged({ cluster, resource, verb, successes, failures, requests, responses, bare }: Fields): Logged {
  return {
    cluster: optional(cluster),
    resource: text(resource),
    verb: text(verb),
    successes: successes === true,
    failures: failures === true,
    requests: requests === true,
    responses: responses === true,
    bare: bare === true,
  };
}

function readGap(gap: Fields, timestamps: TimestampReader): Gap {
  const source = fields(gap.source);
  return {
    kind: GAP_KINDS.find((kind) => kind === gap.kind) ?? 'damage',
    reason: text(gap.reason) || 'the log was damaged',
    source: { file: text(source.file), line: integer(source.line) || 1 },
    cluster: optional(gap.cluster),
    from: timestamps.read(gap.from) ?? -Infinity,
    to: timestamps.read(gap.to) ?? Infinity,
    unknownLength: gap.unknownLength === true || undefined,
    resource: optional(gap.resource),
    namespace: optional(gap.namespace),
    name: optional(gap.name),
  };
}

export function readSlice(value: unknown, timestamps: TimestampReader): Slice | undefined {
  const header = fields(value);
  const version = integer(header.version);
  if (version === 0) return undefined;
  if (version > VERSION) {
    throw new KubemortemError(
      `the input is an evidence file of version ${version}, from a newer kubemortem`,
      'Upgrade kubemortem.',
    );
  }
  const each = (key: string) => list(header[key]).map(fields);
  return {
    ...EMPTY_SLICE,
    earliest: timestamps.read(header.logStart) ?? Infinity,
    latest: timestamps.read(header.logEnd) ?? -Infinity,
    activity: each('activity').flatMap((activity) => readActivity(activity, timestamps)),
    logged: header.logged === undefined && header.logStart ? undefined : each('logged').map(readLogged),
    reads: header.reads === true,
    ...(header.recording !== undefined && { recording: { exited: fields(header.recording).exited === true } }),
    gaps: each('gaps').map((gap) => readGap(gap, timestamps)),
  };
}
