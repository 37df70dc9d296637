import { computedOnce } from '../audit/collections.js';
import type { AuditEvent } from '../audit/event.js';
import type { Gap } from '../audit/gap.js';
import { inCluster, type ObjectRef } from '../audit/object.js';
import type { Activity, Logged, Survey, WriteTimes } from '../audit/survey.js';
import type { Excerpt } from './excerpt.js';

/** Other names for the things in a log. */
export interface Renaming {
  event(event: AuditEvent): AuditEvent;
  cluster(cluster: string | undefined): string | undefined;
  path(path: string): string;
  name(name: string | undefined): string | undefined;
  user(user: string): string;
}

function renameWriteTimes(writes: WriteTimes, renaming: Renaming): WriteTimes {
  const cluster = renaming.cluster(writes.cluster);
  return {
    ...writes,
    ...(cluster && { cluster }),
    namespace: renaming.name(writes.namespace) ?? '',
    user: renaming.user(writes.user),
  };
}

function renameSurvey(survey: Survey, renaming: Renaming): Survey {
  const placed = <T extends Pick<Logged, 'cluster'>>(fact: T) => ({ ...fact, cluster: renaming.cluster(fact.cluster) });
  const filed = <T extends Pick<Activity, 'file'>>(fact: T) => ({ ...fact, file: renaming.path(fact.file) });
  const explained = <T extends Pick<Gap, 'reason'>>(fact: T) => ({ ...fact, reason: renaming.name(fact.reason) ?? '' });
  const gap = (one: Gap): Gap => ({
    ...explained(one),
    source: filed(one.source),
    cluster: one.cluster && renaming.cluster(one.cluster),
    namespace: renaming.name(one.namespace),
    name: renaming.name(one.name),
  });
  const shared = ({ activity, gaps }: Pick<Survey, 'activity' | 'gaps'>) => ({
    activity: activity.map(placed).map(filed),
    gaps: gaps.map(gap),
  });
  return {
    ...survey,
    ...shared(survey),
    files: survey.files.map((file) => ({ ...file, name: renaming.path(file.name), skips: file.skips.map(explained) })),
    passedOver: survey.passedOver.map(filed).map(explained),
    logged: survey.logged.map(placed),
    slices: survey.slices.map((slice) => ({
      ...filed(placed(slice)),
      ...shared(slice),
      logged: slice.logged?.map(placed),
    })),
  };
}

export function renamed(excerpt: Excerpt, renaming: Renaming): Excerpt {
  const all = (events: AuditEvent[]) => events.map((event) => renaming.event(event));
  async function* batches() {
    for await (const { of, events } of excerpt.batches) yield { of, events: all(events) };
  }
  return {
    events: all(excerpt.events),
    context: all(excerpt.context),
    counted: excerpt.counted.map(({ sample, times }) => ({ sample: renaming.event(sample), times })),
    writeTimes: excerpt.writeTimes.map((writes) => renameWriteTimes(writes, renaming)),
    batches: batches(),
    survey: () => renameSurvey(excerpt.survey(), renaming),
  };
}

/** The cluster that records with no cluster name belong to, when one of them also stands in an export that names it. */
export function clusterOfUnnamed(events: readonly AuditEvent[]): string | undefined {
  const named = events.filter(({ object }) => object.cluster !== undefined);
  if (named.length === 0 || named.length === events.length) return undefined;
  const identity = (event: AuditEvent) => `${event.auditID} ${event.verb} ${event.object.name}`;
  const unnamed = new Set(events.filter(({ object }) => object.cluster === undefined).map(identity));
  const clusters = new Set(named.filter((event) => unnamed.has(identity(event))).map(({ object }) => object.cluster));
  return clusters.size === 1 ? [...clusters][0] : undefined;
}

/** Puts the records that name no cluster in this one. */
export function placingIn(cluster: string): Renaming {
  const moved = new Map<ObjectRef, ObjectRef>();
  const same = <T>(name: T) => name;
  return {
    event(event) {
      const { object } = event;
      return object.cluster
        ? event
        : { ...event, object: computedOnce(moved, object, () => inCluster(cluster, object)) };
    },
    cluster: (named) => named ?? cluster,
    path: same,
    name: same,
    user: same,
  };
}
