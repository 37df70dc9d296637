/** What a log can show: when each stream has records, and which verbs, outcomes and bodies are logged. */
import { computedOnce, groupBy } from '../audit/collections.js';
import { isComponentUser } from '../audit/components.js';
import { type AuditEvent, compareText } from '../audit/event.js';
import type { Gap } from '../audit/gap.js';
import type { ObjectRef } from '../audit/object.js';
import type { Activity, Logged, Slice, Survey } from '../audit/survey.js';
import { SKEW } from '../audit/timing.js';
import { SECOND } from '../text/time.js';
import { earlyEndOf, gapsIn, type Stream, streamsOf } from './streams.js';

const READS = ['get', 'list', 'watch'];

/** What one cluster's records show as a whole. */
export interface Extent {
  earliest: number;
  latest: number;
  /** Whether any read of an object is logged. */
  reads: boolean;
  /** Undefined for evidence of the first version, which does not say. */
  logged: Logged[] | undefined;
  streams: Stream[];
  recording: Slice['recording'];
}

/** A slice's own times say nothing. One that does not list its log's activity has already listed that log's gaps. */
function activityOf({ activity, slices }: Survey): Activity[] {
  const sliced = new Set(slices.map(({ file }) => file));
  const listing = new Set(slices.filter((slice) => slice.activity.length > 0).map(({ file }) => file));
  const carried = slices.flatMap(({ file, cluster, earliest, latest, activity }): Activity[] => {
    if (listing.has(file) || earliest > latest) return activity;
    return [
      { file, cluster, earliest, latest, seconds: [[Math.floor(earliest / SECOND), Math.floor(latest / SECOND)]] },
    ];
  });
  return [...activity.filter(({ file }) => !sliced.has(file)), ...carried].sort((a, b) => compareText(a.file, b.file));
}

/** A query for errors, or for creates, leaves out the very writes that would clear a client. */
function leftOutByQuery(cluster: string | undefined, { logged, streams, earliest, latest }: Extent): Gap[] {
  const file = streams[0]?.files[0]?.file ?? '';
  const whole = { source: { file, line: 1 }, cluster, from: earliest, to: latest };
  const succeeded = new Set(logged?.filter(({ successes }) => successes).map(({ verb }) => verb));
  // Any cluster renews Leases every few seconds, but a handful of records need not show that.
  const long = streams.some(({ rhythm }) => rhythm);
  if (!logged?.length || succeeded.has('update') || succeeded.has('patch')) return [];
  if (succeeded.size === 0)
    return [{ kind: 'failures-only', reason: 'the log holds only requests that failed', ...whole }];
  if (!long) return [];
  if (logged.every(({ verb }) => READS.includes(verb)))
    return [{ kind: 'reads-only', reason: 'the log holds no create, update, patch or delete of an object', ...whole }];
  return succeeded.has('create')
    ? [{ kind: 'verbs', reason: 'the log holds no update or patch that succeeded', ...whole }]
    : [{ kind: 'failures-only', reason: 'the log holds no write that succeeded', ...whole }];
}

/** Kubernetes itself sends requests all the time. An evidence file does not list its log's users. */
function otherUsersLeftOut({ users, slices }: Survey, cluster: string | undefined, extent: Extent): Gap[] {
  const [user, another] = users;
  if (!user || another !== undefined || isComponentUser(user) || slices.some(({ rows }) => rows === 0)) return [];
  const source = { file: extent.streams[0]?.files[0]?.file ?? '', line: 1 };
  const reason = 'every request is from one user, so the counts leave out what others sent';
  return [{ kind: 'one-user', reason, source, cluster, from: extent.earliest, to: extent.latest }];
}

export class Coverage {
  readonly survey: Survey;
  readonly extents = new Map<string | undefined, Extent>();
  /** Every stretch and every kind of record that is plainly missing. */
  readonly gaps: Gap[];
  /** Present where the log holds one user's requests alone. It hides none of that user's own. */
  readonly otherUsersGap: Gap | undefined;
  readonly #gapsByName: Map<string | undefined, Gap[]>;
  readonly #earlyEnds = new Map<string, Gap | undefined>();
  readonly #reads = new Map<string, boolean>();

  /** `originOf` gives files that share a request the same name. */
  constructor(survey: Survey, originOf: (file: string) => string = (file) => file) {
    this.survey = survey;
    const logged = groupBy(
      [survey, ...survey.slices].flatMap((part) => part.logged ?? []),
      ({ cluster }) => cluster,
    );
    const inferred: Gap[] = [];
    for (const [cluster, files] of groupBy(activityOf(survey), (activity) => activity.cluster)) {
      const slices = survey.slices.filter((slice) => slice.cluster === cluster);
      const own = logged.get(cluster) ?? [];
      const streams = streamsOf(files, originOf);
      const extent = {
        earliest: Math.min(...streams.map(({ earliest }) => earliest)),
        latest: Math.max(...streams.map(({ latest }) => latest)),
        reads: own.some(({ verb }) => verb === 'get') || slices.some(({ reads }) => reads),
        logged: slices.every((slice) => slice.logged) ? own : undefined,
        streams,
        recording: slices.length === 1 && files.length === 1 ? slices[0]?.recording : undefined,
      };
      this.extents.set(cluster, extent);
      const span = { from: extent.earliest, to: extent.latest };
      const described = slices.some((slice) => slice.activity.length === 0 && slice.earliest <= slice.latest);
      if (!described) inferred.push(...leftOutByQuery(cluster, extent), ...otherUsersLeftOut(survey, cluster, extent));
      for (const stream of streams) {
        inferred.push(...gapsIn(stream, span));
        const end = earlyEndOf(stream, span);
        for (const { file } of stream.files) this.#earlyEnds.set(`${cluster} ${file}`, end);
      }
    }
    // The first version of the evidence file does not say where its gaps were.
    const carried = survey.slices.flatMap(({ gaps, file, line, cluster }) =>
      gaps.map((gap) => (gap.source.file ? gap : { ...gap, cluster, source: { file, line } })),
    );
    this.gaps = [...survey.gaps, ...carried, ...inferred];
    this.otherUsersGap = this.gaps.find(({ kind }) => kind === 'one-user');
    this.#gapsByName = groupBy(
      this.gaps.filter(({ kind }) => kind !== 'one-user'),
      (gap) => gap.name,
    );
  }

  /** Nobody need have got an object of this resource, if gets of others are logged and so are its own lists or watches. */
  readsLogged({ cluster, resource }: ObjectRef): boolean {
    return computedOnce(this.#reads, `${cluster} ${resource}`, () => {
      const { logged, reads = false } = this.extents.get(cluster) ?? {};
      return reads && (logged?.some((one) => one.resource === resource && READS.includes(one.verb)) ?? true);
    });
  }

  /** How long the log went on after a request: to its end, or to where a stream stops. */
  continuedAfter({ object, end }: AuditEvent): number {
    const stops = this.#gapsByName
      .get(undefined)
      ?.filter(
        ({ kind, cluster, to }) =>
          (kind === 'silence' || kind === 'stream-ends') && cluster === object.cluster && to > end,
      );
    const until = (stops ?? []).reduce(
      (time, { from }) => Math.min(time, from),
      this.extents.get(object.cluster)?.latest ?? end,
    );
    return Math.max(0, until - end);
  }

  /**
   * A gap that may hide a request on the object of `step`. One that names the object counts at any time after `from`;
   * one that may hold anything, only up to `to`. Even a few stray records end early when they hold the step.
   */
  gapHiding(step: AuditEvent, from: number, to: number): Gap | undefined {
    const { object } = step;
    const fits = (gap: Gap) =>
      gap.to >= from - SKEW &&
      (gap.cluster ?? object.cluster) === object.cluster &&
      (gap.resource ?? object.resource) === object.resource &&
      (gap.namespace ?? object.namespace) === object.namespace;
    const ownEnd = this.#earlyEnds.get(`${object.cluster} ${step.firstFile ?? step.source.file}`);
    return (
      this.#gapsByName.get(object.name)?.find(fits) ??
      this.#gapsByName.get(undefined)?.find((gap) => gap.from <= to && fits(gap)) ??
      (ownEnd && ownEnd.from <= to ? ownEnd : undefined)
    );
  }
}
