/** Tells apart files that plainly come from different runs, where one's success could hide another's loss. */
import { dirname } from 'node:path';
import { groupBy, groupsOf } from '../../audit/collections.js';
import { type AuditEvent, byTime, createdObject, deletedObject } from '../../audit/event.js';
import { objectKey } from '../../audit/object.js';
import { type Activity, joinedTimes, type Survey } from '../../audit/survey.js';
import { distinct } from '../../history/distinct.js';
import type { Warning } from '../../report/types.js';
import { describeDuration, SECOND } from '../../text/time.js';

const SHORTEST_BREAK = 30 * SECOND;
const TIMES_THE_LONGEST_PAUSE = 5;
/** What the API server and logrotate add to the name of a file that they have closed. */
const ROTATED = /-\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d\.\d{3}\b|(?<=\.log)[.-]\d[\d-]*(?=(\.\w+)?$)/;
/** How log shippers partition one stream by day. */
const DATED_FOLDER = /\b\d{4}\/(\w+=)?\d\d\/(\w+=)?\d\d\//;

export interface FoundRun {
  /** The folder or archive that holds it, or else its first file. */
  name: string;
  files: Set<string>;
}

export interface FoundRuns {
  /** One, unless the files are plainly of several. */
  runs: FoundRun[];
  /** Why the files seem to be of several runs. It is also set where they could not be split, and `runs` has one. */
  sign: string | undefined;
}

/** Two files that each create one Namespace, with no delete in between. No cluster answers 201 twice. */
interface CreatedTwice {
  files: [earlier: string, later: string];
  namespace: string;
}

const partsOf = (file: string) => file.split(/(?<=[\\/])/);

function sharedParts(a: string, b: string): number {
  const [ours, theirs] = [partsOf(a), partsOf(b)];
  const first = ours.findIndex((part, at) => part !== theirs[at]);
  return first < 0 ? ours.length : first;
}

function areOneStream(earlier: string, later: string): boolean {
  const rotated = dirname(earlier) === dirname(later) && (ROTATED.test(earlier) || ROTATED.test(later));
  return rotated || (DATED_FOLDER.test(earlier) && DATED_FOLDER.test(later));
}

function createdTwice(namespaceWrites: AuditEvent[]): CreatedTwice[] {
  const changes = distinct(namespaceWrites).filter(
    (event) => !event.dryRun && (createdObject(event) || deletedObject(event) || event.subresource === 'finalize'),
  );
  return groupsOf(changes.sort(byTime), ({ object }) => objectKey(object)).flatMap((own) =>
    own.slice(1).flatMap((second, at): CreatedTwice[] => {
      const first = own[at] as AuditEvent;
      const files: CreatedTwice['files'] = [first.source.file, second.source.file];
      const twice = createdObject(first) && createdObject(second) && first.object.name !== '';
      return twice && files[0] !== files[1] && !areOneStream(...files) ? [{ files, namespace: first.object.name }] : [];
    }),
  );
}

const describeTwice = ({ files, namespace }: CreatedTwice) =>
  `${files[0]} and ${files[1]} both create Namespace ${namespace}`;

/** An evidence file stands for the whole time of the log that it was cut from. */
function timesOfFiles({ activity, slices }: Survey): Activity[] {
  const described = new Set(slices.map(({ file }) => file));
  const all = [
    ...activity.filter(({ file }) => !described.has(file)),
    ...slices.map(({ file, cluster, earliest, latest }) => ({ file, cluster, earliest, latest, seconds: [] })),
  ];
  return groupsOf(all, ({ file }) => file)
    .map((same) => ({ ...same[0], ...joinedTimes(same) }))
    .sort((a, b) => a.earliest - b.earliest);
}

function longestPause({ seconds }: Activity): number {
  return seconds.reduce((most, [first], at) => Math.max(most, first - (seconds[at - 1]?.[1] ?? first)), 0) * SECOND;
}

/** An export that names its cluster is of that cluster, however many hours it leaves out. */
function farApart(last: Activity, next: Activity, pause: number): string | undefined {
  const apart = next.earliest - last.latest;
  // A file that holds only a moment, as a log shipper's may, says nothing of how long its cluster pauses.
  const lasting = [last, next].every(({ earliest, latest }) => latest - earliest >= SECOND);
  const far = lasting && apart > Math.max(SHORTEST_BREAK, TIMES_THE_LONGEST_PAUSE * pause);
  const plain = far && next.cluster === undefined && !areOneStream(last.file, next.file);
  return plain ? `${next.file} starts ${describeDuration(apart)} after ${last.file} ends` : undefined;
}

/** Cuts wherever no file is being written, if the files on either side are far apart or create one Namespace. */
function oneAfterAnother(files: Activity[], twice: CreatedTwice[], signs: string[]): string[][] {
  const pause = files.reduce((most, file) => Math.max(most, longestPause(file)), 0);
  const byEarlier = groupBy(twice, (one) => one.files[0]);
  const runs: string[][] = [];
  /** Keyed by the later file, which creates a Namespace of the current run again. */
  const awaited = new Map<string, CreatedTwice>();
  let last: Activity | undefined;
  for (const next of files) {
    const again = awaited.get(next.file);
    const sign = last && next.earliest > last.latest && (again ? describeTwice(again) : farApart(last, next, pause));
    if (sign) signs.push(sign);
    if (sign || !last) {
      runs.push([]);
      awaited.clear();
    }
    runs.at(-1)?.push(next.file);
    for (const one of byEarlier.get(next.file) ?? []) awaited.set(one.files[1], one);
    if (next.latest > (last?.latest ?? -Infinity)) last = next;
  }
  return runs;
}

/** Runs that overlap in time are told apart by their paths, if each of them then creates a Namespace that another does. */
function sideBySide(files: string[], twice: CreatedTwice[], signs: string[]): string[][] {
  const own = new Set(files);
  const within = twice.filter((one) => one.files.every((file) => own.has(file)));
  if (!within[0]) return [files];
  signs.push(describeTwice(within[0]));
  const depth = Math.max(...within.map((one) => sharedParts(...one.files))) + 1;
  const runs = groupsOf(files, (file) =>
    partsOf(file.replace(ROTATED, '').replace(/\.gz$/, '')).slice(0, depth).join(''),
  );
  const creating = new Set(within.flatMap((one) => one.files));
  return runs.every((run) => run.some((file) => creating.has(file))) ? runs : [files];
}

function nameOf(run: string[], runs: string[][]): string {
  const [first = ''] = run;
  const others = runs.flatMap((other) => (other === run ? [] : other.slice(0, 1)));
  const depth = others.reduce((most, other) => Math.max(most, sharedParts(first, other)), 0) + 1;
  const folder = partsOf(first).slice(0, depth).join('');
  return run.every((file) => file.startsWith(folder)) ? folder.replace(/!?[\\/]$/, '') : first;
}

/** A file that could not be read, or is no log, goes with the runs that are nearest to it in the tree of folders. */
function withOtherFiles(runs: FoundRun[], { files, passedOver }: Survey): FoundRun[] {
  const placed = new Set(runs.flatMap((run) => [...run.files]));
  const firsts = runs.map((run) => [...run.files][0] ?? '');
  for (const other of [...files.map(({ name }) => name), ...passedOver.map(({ file }) => file)]) {
    if (placed.has(other)) continue;
    const nearness = firsts.map((first) => sharedParts(first, other));
    const nearest = Math.max(...nearness);
    for (const [at, run] of runs.entries()) if (nearness[at] === nearest) run.files.add(other);
  }
  return runs;
}

/** `namespaceWrites` is called only where there are several files. The files of a query's result are one log. */
export async function findRuns(survey: Survey, namespaceWrites: () => Promise<AuditEvent[]>): Promise<FoundRuns> {
  const files = survey.slices.some(({ rows }) => rows > 0) ? [] : timesOfFiles(survey);
  const twice = files.length > 1 ? createdTwice(await namespaceWrites()) : [];
  const signs: string[] = [];
  const groups = oneAfterAnother(files, twice, signs).flatMap((run) => sideBySide(run, twice, signs));
  const runs = groups.map((run) => ({ name: nameOf(run, groups), files: new Set(run) }));
  return { runs: runs.length > 1 ? withOtherFiles(runs, survey) : runs, sign: signs[0] };
}

export function describeRuns(sign: string, runs: number): Warning {
  const text =
    runs > 1
      ? `These files are judged as ${runs} runs, because ${sign}. If they are one cluster's log, give --no-separate.`
      : `These files seem to come from different clusters, because ${sign}, but their paths do not show which go together. Give each run's path with --separate, so that one run's success cannot hide another's loss.`;
  return { kind: 'mixed-runs', text };
}
