/** Joins files into the streams that wrote them, and finds where a stream falls silent for far longer than its rhythm. */
import { groupsOf } from '../audit/collections.js';
import type { Gap } from '../audit/gap.js';
import { type Activity, joinedTimes } from '../audit/survey.js';
import { describeDuration, MILLISECOND, SECOND } from '../text/time.js';

/** An idle API server renews its own Lease every 10 s. */
const SHORTEST_END = 12 * SECOND;
const SHORTEST_SILENCE = 20 * SECOND;
/** The servers of one cluster are started one after another. */
const SHORTEST_START = 60 * SECOND;
const TIMES_THE_RHYTHM = 3;
/** A stream with records in fewer seconds than this has no rhythm to go by. */
const SECONDS_FOR_A_RHYTHM = 8;
/** Silences that come this often are how the log is, and no sign of a hole. */
const HABITUAL = 6;
/** Rotation can leave a few records in both files. */
const ROTATION_OVERLAP = 5 * SECOND;

/** The files that one server wrote, one after another. */
export interface Stream extends Omit<Activity, 'file'> {
  files: Activity[];
  /** Its longest ordinary silence. Undefined where there are too few records to tell. */
  rhythm: number | undefined;
}

interface Silence {
  from: number;
  to: number;
}

function silencesOf({ seconds }: Pick<Activity, 'seconds'>): Silence[] {
  return seconds.slice(1).map(([first], at) => ({ from: ((seconds[at]?.[1] ?? 0) + 1) * SECOND, to: first * SECOND }));
}

const activeSeconds = ({ seconds }: Pick<Activity, 'seconds'>) =>
  seconds.reduce((sum, [first, last]) => sum + last - first + 1, 0);

/** The silence that the stream spends half of its time in or below, its two longest left out, or one that is habitual. */
function rhythmOf(activity: Pick<Activity, 'seconds'>): number | undefined {
  const active = activeSeconds(activity);
  if (active < SECONDS_FOR_A_RHYTHM) return undefined;
  const lengths = Float64Array.from(silencesOf(activity), ({ from, to }) => to - from).sort();
  const ordinary = lengths.subarray(0, Math.max(0, lengths.length - 2));
  let rest = (ordinary.reduce((sum, length) => sum + length, 0) - active * SECOND) / 2;
  let median = 0;
  for (const length of ordinary) {
    if (rest <= 0) break;
    median = length;
    rest -= length;
  }
  return SECOND + Math.max(median, lengths[lengths.length - HABITUAL] ?? 0);
}

function streamOf(files: [Activity, ...Activity[]]): Stream {
  const times = joinedTimes(files);
  return { files, cluster: files[0].cluster, ...times, rhythm: rhythmOf(times) };
}

/** Only so many streams are tried as the one that a file goes on with. No cluster has more servers. */
const MOST_OPEN = 32;

/**
 * A record does not name its server. A file that begins about where another ends goes on with it, and so does one that
 * was not there from the start: it is a later rotation, or a server that took the other's place.
 */
function joinRotations(parts: Stream[]): Stream[] {
  const byStart = parts.toSorted((a, b) => a.earliest - b.earliest || a.latest - b.latest);
  const logStart = byStart[0]?.earliest ?? 0;
  const chains: { parts: Stream[]; earliest: number; latest: number }[] = [];
  for (const part of byStart) {
    const late = part.earliest - logStart > SHORTEST_SILENCE;
    const distance = ({ latest }: { latest: number }) => Math.abs(part.earliest - latest);
    const [chain] = chains
      .slice(-MOST_OPEN)
      .filter(({ earliest, latest }) => {
        const follows = latest - part.earliest <= Math.min(ROTATION_OVERLAP, (latest - earliest) / 4);
        return follows || (late && part.latest - latest > SHORTEST_END);
      })
      .sort((a, b) => distance(a) - distance(b));
    if (chain) {
      chain.parts.push(part);
      chain.latest = Math.max(chain.latest, part.latest);
    } else chains.push({ parts: [part], earliest: part.earliest, latest: part.latest });
  }
  return chains.map((chain) => streamOf(chain.parts.flatMap(({ files }) => files) as [Activity, ...Activity[]]));
}

/**
 * The streams of one cluster. `originOf` gives files that share a request the same name. An export that names its
 * cluster has mixed the servers' records, however many files it is in.
 */
export function streamsOf(files: [Activity, ...Activity[]], originOf: (file: string) => string): Stream[] {
  if (files[0].cluster !== undefined) return [streamOf(files)];
  const origins = groupsOf(files, ({ file }) => originOf(file)).map(streamOf);
  // Two servers do not begin in the same microsecond, so such files are copies, of which one may be cut short.
  const copies = groupsOf(origins, (one) => (one.earliest % MILLISECOND === 0 ? one : one.earliest));
  return joinRotations(copies.map((same) => streamOf(same.flatMap((one) => one.files) as [Activity, ...Activity[]])));
}

function gap(kind: Gap['kind'], stream: Stream, { from, to }: Silence, reason: string): Gap {
  const before = stream.files.filter(({ earliest }) => earliest <= from);
  const { file } = before.reduce((a, b) => (b.latest > a.latest ? b : a), before[0] ?? (stream.files[0] as Activity));
  return { kind, reason, source: { file, line: 1 }, cluster: stream.cluster, from, to };
}

/** Present when the stream ends so long before the log that its server's later records must be missing. */
export function earlyEndOf(stream: Stream, log: Silence): Gap | undefined {
  const { latest, rhythm } = stream;
  const rest = log.to - latest;
  if (rest <= (rhythm ? Math.max(SHORTEST_END, TIMES_THE_RHYTHM * rhythm) : SHORTEST_SILENCE)) return undefined;
  const reason = `it ends while the other files go on for ${describeDuration(rest)}`;
  return gap('stream-ends', stream, { from: latest, to: Infinity }, reason);
}

/** `log` is the time that all the cluster's streams span. */
export function gapsIn(stream: Stream, log: Silence): Gap[] {
  const { earliest, rhythm } = stream;
  // A few stray records may be all that their server had to log, unless it was there from the start.
  const fromTheStart = earliest - log.from <= SHORTEST_SILENCE && activeSeconds(stream) > 1;
  const end = rhythm || fromTheStart ? (earlyEndOf(stream, log) ?? []) : [];
  if (!rhythm) return [end].flat();
  const far = (least: number) => Math.max(least, TIMES_THE_RHYTHM * rhythm);
  const usual = `where it seldom pauses for over ${describeDuration(rhythm)}`;
  const silences = silencesOf(stream)
    .filter(({ from, to }) => to - from > far(SHORTEST_SILENCE))
    .map((silence) =>
      gap('silence', stream, silence, `it has no record for ${describeDuration(silence.to - silence.from)}, ${usual}`),
    );
  const late = earliest - log.from;
  const reason = `it starts ${describeDuration(late)} after the other files`;
  const start =
    late > far(SHORTEST_START) ? gap('stream-starts', stream, { from: log.from, to: earliest }, reason) : [];
  return [start, silences, end].flat();
}
