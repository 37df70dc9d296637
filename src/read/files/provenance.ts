import type { Gap } from '../../audit/gap.js';
import { LISTED_SKIPS } from '../../audit/limits.js';
import type { SourceFile, Survey } from '../../audit/survey.js';
import { listed } from '../../text/counts.js';
import { cutExports, type FilePage } from '../damage/cut-exports.js';
import { gapOf, ofUnknownLength } from '../damage/damage.js';
import { mayBeLog } from '../inputs/diagnosis.js';
import type { Discovery } from '../inputs/discover.js';
import type { MemberRead } from './read.js';
import type { RecordFacts } from './surveyor.js';

/** What the records themselves cannot say. */
export type Provenance = Pick<Survey, 'files' | 'passedOver' | 'gaps'>;

export interface SurveyedMember extends MemberRead {
  facts: RecordFacts;
}

function summaryOf({ name, layers, dialects, records, skipped, damage }: MemberRead): SourceFile {
  const first = damage.toSorted((a, b) => a.line - b.line).slice(0, LISTED_SKIPS);
  const skips = first.map(({ line, reason }) => ({ line, reason }));
  return { name, layers, dialects: [...dialects].sort(), records, skipped, skips };
}

function unreadGap({ file, reason }: { file: string; reason: string }): Gap {
  return { kind: 'unread', reason, source: { file, line: 1 }, cluster: undefined, from: -Infinity, to: Infinity };
}

function clusterOf({ facts }: SurveyedMember): string | undefined {
  return facts.activity.length === 1 ? facts.activity[0]?.cluster : undefined;
}

function gapsIn(member: SurveyedMember): Gap[] {
  const { name: file, diagnosis, damage, columns, facts } = member;
  if (diagnosis) return mayBeLog(diagnosis) ? [unreadGap({ file, reason: diagnosis.looksLike })] : [];
  const spans = [...facts.activity, ...facts.slices];
  const earliest = spans.reduce((time, span) => Math.min(time, span.earliest), Infinity);
  const latest = spans.reduce((time, span) => Math.max(time, span.latest), -Infinity);
  const cluster = clusterOf(member);
  const long = ofUnknownLength(damage, member.records);
  const gaps = damage.flatMap((one): Gap[] => {
    const gap = gapOf(one, { earliest, latest });
    const length = long.has(one) && { unknownLength: true as const };
    const source = { file, line: one.line };
    return gap ? [{ kind: 'damage', reason: one.reason, source, cluster, ...gap, ...length }] : [];
  });
  const lacking = Object.keys(columns).filter((name) => columns[name] === false);
  if (lacking.length === 0) return gaps;
  const reason = `it has no readable column for ${listed(lacking, 9)}`;
  return [...gaps, { kind: 'column', reason, source: { file, line: 1 }, cluster, from: earliest, to: latest }];
}

/** A page with no record says something only beside those of an audit log. */
function pagesOf(members: readonly SurveyedMember[]): FilePage[] {
  const forms = new Set(members.flatMap(({ records, pages }) => (records > 0 ? pages.map(({ form }) => form) : [])));
  return members.flatMap((member) =>
    member.pages
      .filter(({ form }) => form && forms.has(form))
      .map((page) => ({ ...page, file: member.name, cluster: clusterOf(member) })),
  );
}

/** The one place where what was read of the files becomes the survey's files and gaps. */
export function provenanceOf(
  members: readonly SurveyedMember[],
  { unread, notFiles }: Pick<Discovery, 'unread' | 'notFiles'>,
): Provenance {
  return {
    files: members.filter(({ diagnosis }) => !diagnosis).map(summaryOf),
    passedOver: [
      ...members.flatMap(({ name, diagnosis }) => (diagnosis ? [{ file: name, reason: diagnosis.looksLike }] : [])),
      ...unread.map(({ file, reason }) => ({ file, reason: `cannot be read: ${reason}` })),
      ...notFiles,
    ],
    gaps: [...members.flatMap(gapsIn), ...cutExports(pagesOf(members)), ...unread.map(unreadGap)],
  };
}
