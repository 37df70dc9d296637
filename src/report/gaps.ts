/** Gaps, and the doubts that they cast, in words. */
import type { Gap } from '../audit/gap.js';
import type { Coverage } from '../coverage/log-coverage.js';
import type { Assessment } from '../findings/assess.js';
import { type Doubt, SILENCE_NEEDED } from '../findings/confidence.js';
import type { Advice } from '../rules/shared/rule.js';
import { count } from '../text/counts.js';
import { describeDuration, toTimestamp } from '../text/time.js';
import { exportAdvice, type Platform, readsAdvice } from './export-advice.js';
import type { CoverageGap } from './types.js';

interface Wording {
  /** For the verdict, after "This log is partial:". */
  brief: string;
  /** Opens the gap's own sentence. */
  opening: string;
  /** What to export. */
  wanted: string;
}

const EVERY_SERVER = "every API server's log, with its rotated files";
const UNFILTERED = 'every request, with no filter on the verb, the code or the severity';

export const GAP_WORDING: Record<Gap['kind'], Wording> = {
  'failures-only': { brief: 'it holds only failures', opening: 'The successes were left out', wanted: UNFILTERED },
  verbs: { brief: 'it lacks updates and patches', opening: 'Some verbs were left out', wanted: UNFILTERED },
  'reads-only': { brief: 'it holds reads and no writes', opening: 'The writes were left out', wanted: UNFILTERED },
  'one-user': {
    brief: "it holds one user's requests alone",
    opening: 'The other users were left out',
    wanted: "every user's requests",
  },
  'cut-export': { brief: 'the export says that it is cut', opening: 'The export is cut', wanted: 'every page' },
  unread: { brief: 'a file could not be read', opening: 'A file was not read', wanted: 'that file again' },
  column: { brief: 'a column is missing', opening: 'A column is missing', wanted: 'every column' },
  changed: {
    brief: 'a file changed while it was read',
    opening: 'A file changed',
    wanted: 'a copy that is not being written',
  },
  silence: { brief: 'a stretch of time is missing', opening: 'A stretch is missing', wanted: EVERY_SERVER },
  'stream-ends': {
    brief: "a server's file ends early",
    opening: "A server's later records are missing",
    wanted: EVERY_SERVER,
  },
  'stream-starts': {
    brief: "a server's file starts late",
    opening: "A server's earlier records are missing",
    wanted: EVERY_SERVER,
  },
  damage: { brief: 'records are damaged', opening: 'Records are lost to damage', wanted: 'an undamaged copy' },
};

const ABOUT_THE_WHOLE_LOG = new Set<Gap['kind']>(['failures-only', 'verbs', 'reads-only', 'one-user']);

export function gapOf(gap: Gap, coverage: Coverage, platform: Platform): CoverageGap {
  const { kind, reason, cluster, source, unknownLength } = gap;
  const extent = coverage.extents.get(cluster) ?? [...coverage.extents.values()][0];
  const [from, to] = [gap.from, gap.to].map((time) => (Number.isFinite(time) ? time : undefined));
  const wanted = { platform, cluster, from: from ?? extent?.earliest ?? 0, to: to ?? extent?.latest ?? 0 };
  return {
    kind,
    text: `${unknownLength ? 'An unknown number of records is lost to damage' : GAP_WORDING[kind].opening}: ${reason}.`,
    ...(unknownLength && { unknownLength }),
    ...(from !== undefined && { from: toTimestamp(from) }),
    ...(to !== undefined && { to: toTimestamp(to) }),
    ...(cluster && { cluster }),
    ...(!ABOUT_THE_WHOLE_LOG.has(kind) && { source }),
    remedy:
      kind === 'unread'
        ? { text: 'Unpack it or make it readable, or take it away if it is no audit log, and run kubemortem again.' }
        : exportAdvice(wanted, GAP_WORDING[kind].wanted),
  };
}

export function describeDoubt(doubt: Doubt, { continued }: Assessment): string | undefined {
  switch (doubt.kind) {
    case 'gap':
      return `This log is partial here (${GAP_WORDING[doubt.gap.kind].brief}), so the client may have put this right in a request that is missing.`;
    case 'later-gap':
      return `This log is partial soon afterwards (${GAP_WORDING[doubt.gap.kind].brief}). Most clients would have retried by then, but a slow retry would not be seen.`;
    case 'log-ends':
      return `The log ends ${describeDuration(continued)} after the client's last step. With under ${describeDuration(SILENCE_NEEDED)}, silence proves nothing: it may have gone on.`;
    case 'not-due':
      return `The log ends ${describeDuration(continued)} after the client's last step. It tries again at a pace of its own, and its next try is not overdue for ${describeDuration(doubt.wait)}.`;
    case 'one-user':
      return "This log holds one user's requests alone, so somebody else may have created the object since.";
    case 'unanswered':
      return `The client sent another ${doubt.request.verb}, which was received but has no answer in this log. It may have landed.`;
    case 'shared-identity':
      return 'Replicas may share this identity, which names no pod, so the read may have come from another of them.';
    case 'no-reads':
      return undefined;
  }
}

/** What would settle a finding that the log is too partial to decide. */
export function settlementOf(doubt: Doubt, { object, writes, lastStep }: Assessment, platform: Platform): Advice {
  const wanted = { platform, cluster: object.cluster, from: writes[0].start, to: lastStep.end };
  switch (doubt.kind) {
    case 'gap':
    case 'later-gap':
      return exportAdvice(wanted, GAP_WORDING[doubt.gap.kind].wanted);
    case 'log-ends':
      return exportAdvice(wanted, 'the minutes after it too');
    case 'not-due':
      return exportAdvice({ ...wanted, to: lastStep.end + Math.round(doubt.wait) }, 'the time up to its next try too');
    case 'one-user':
      return exportAdvice(wanted, GAP_WORDING['one-user'].wanted);
    case 'unanswered':
      return exportAdvice(wanted, `the answer to audit ID ${doubt.request.auditID} too`);
    case 'no-reads':
      return { text: readsAdvice(platform, object.resource) };
    case 'shared-identity':
      return { text: "See in the client's own log whether one replica sent both requests." };
  }
}

/** A corrupt gzip is one piece of damage, and may have held thousands of records. */
export function describeSkipped(skipped: number, { gaps = [] }: { gaps?: CoverageGap[] }): string {
  return gaps.some(({ unknownLength }) => unknownLength)
    ? `an unknown number of records, damaged in ${count(skipped, 'place')}`
    : count(skipped, 'damaged record');
}
