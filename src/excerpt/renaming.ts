import type { AuditEvent } from '../audit/event.js';
import type { Gap } from '../audit/gap.js';
import type { Activity, Logged, Survey, WriteTimes } from '../audit/survey.js';

/** Other names for the things in a log. */
export interface Renaming {
  event(event: AuditEvent): AuditEvent;
  cluster(cluster: string | undefined): string | undefined;
  path(path: string): string;
  name(name: string | undefined): string | undefined;
  user(user: string): string;
}

export function renameWriteTimes(writes: WriteTimes, renaming: Renaming): WriteTimes {
  const cluster = renaming.cluster(writes.cluster);
  return {
    ...writes,
    ...(cluster && { cluster }),
    namespace: renaming.name(writes.namespace) ?? '',
    user: renaming.user(writes.user),
  };
}

export function renameSurvey(survey: Survey, renaming: Renaming): Survey {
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
  const shared = ({ activity, gaps, routine }: Pick<Survey, 'activity' | 'gaps' | 'routine'>) => ({
    activity: activity.map(placed).map(filed),
    gaps: gaps.map(gap),
    routine: routine.map(({ sample, times }) => ({ sample: renaming.event(sample), times })),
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
      writeTimes: slice.writeTimes.map((writes) => renameWriteTimes(writes, renaming)),
    })),
  };
}
