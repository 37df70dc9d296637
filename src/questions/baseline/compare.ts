/** Marks each finding as new or known, and says what became of the baseline's other faults. */

import { computedOnce, distinctBy, groupsOf, remembered } from '../../audit/collections.js';
import { objectKey } from '../../audit/object.js';
import { findingsOfWrites } from '../../findings/fates.js';
import type { ReportedLog } from '../../report/examined-log.js';
import type { Redactor } from '../../report/redaction/redactor.js';
import type { BaselineComparison, GoneFault, Report, Severity, Warning } from '../../report/types.js';
import { RULES } from '../../rules/index.js';
import { count, digits } from '../../text/counts.js';
import { describeWrites, faultKeysOf, type Occurrence, objectKeyOf, occurrencesIn } from '../faults/fault.js';
import { type FaultGroup, FaultIndex, type SameNames } from '../faults/fault-index.js';
import { namesIn } from '../faults/names-in-log.js';
import { redacted, type SharedNames, sharedNamesOf } from './aliases.js';
import type { Baseline } from './file.js';
import { type BaselineRefusal, type FixVerdict, judgeFix, type RefusedAgain, refusalOf } from './gone.js';
import type { NameSearch } from './names.js';

/** One client's part in a finding of the baseline. */
interface KnownFault {
  occurrence: Occurrence;
  rank: number;
  refusal: BaselineRefusal;
  /** Whether a log of this run has its fault, at any severity. */
  present: boolean;
  /** Its groups in each log's index of faults. */
  faultGroups: FaultGroup<KnownFault>[];
  /** Its groups in each log's index of clients on objects. */
  objectGroups: FaultGroup<KnownFault>[];
}

type ComparedLog = ReportedLog & { names: SharedNames };

/** Orders severities. An undecided warning may really be an error, so it lies between the two. */
function rankOf({ severity, undecided }: { severity: Severity; undecided?: boolean | undefined }): number {
  return severity === 'error' ? 2 : undecided ? 1 : 0;
}

function knownIn({ findings }: Baseline): KnownFault[] {
  return findings.flatMap((finding) => {
    const { object, clients, related } = finding;
    const rule = RULES.find(({ id }) => id === finding.rule);
    if (!rule) return [];
    const quota = related.find(({ role }) => role === 'quota')?.object;
    const shared = { rank: rankOf(finding), refusal: refusalOf(finding, rule), present: false };
    return clients.map((client) => ({
      ...shared,
      occurrence: { rule: rule.id, object, client, quota },
      faultGroups: [],
      objectGroups: [],
    }));
  });
}

/** Sets `baseline` on the findings of one log, and `present` on what the baseline knows of them. */
function markFindings(known: KnownFault[], { examination, findings, names }: ComparedLog, sameNames?: SameNames): void {
  const { assessments, unmask } = examination;
  const index = new FaultIndex<KnownFault>(names.log, sameNames);
  for (const one of known) {
    const keys = names.ofBaseline(one.occurrence).flatMap((named) => faultKeysOf(named).stored);
    one.faultGroups.push(...keys.map((key) => index.add(key, one)));
  }
  const worstIn = remembered(({ values }: FaultGroup<KnownFault>) =>
    values.reduce((worst, { rank }) => Math.max(worst, rank), 0),
  );
  const found = new Set<FaultGroup<KnownFault>>();
  // A finding that a filter or an ignore hides is not gone.
  for (const assessment of assessments) {
    const ofClients = occurrencesIn(assessment, unmask).map(({ real }) =>
      names
        .ofLog(real)
        .flatMap((named) => faultKeysOf(named).sought)
        .flatMap((key) => index.find(key)),
    );
    for (const group of ofClients.flat()) found.add(group);
    const finding = findings.get(assessment);
    if (!finding) continue;
    const excused = ofClients.every((groups) => groups.some((group) => worstIn(group) >= rankOf(finding)));
    finding.baseline = excused ? 'known' : 'new';
  }
  for (const { values } of found) for (const one of values) one.present = true;
}

type EpisodesByGroup = Map<FaultGroup<KnownFault>, RefusedAgain[]>;

/** Adds the episodes of one log in which the client of a fault that is gone was refused on that very object. */
function addEpisodes(
  episodes: EpisodesByGroup,
  gone: KnownFault[],
  { examination, names }: ComparedLog,
  sameNames?: SameNames,
): void {
  const { assessments, log, unmask } = examination;
  const index = new FaultIndex<KnownFault>(names.log, sameNames);
  for (const one of gone)
    one.objectGroups.push(...names.ofBaseline(one.occurrence).map((each) => index.add(objectKeyOf(each), one)));
  const reported = findingsOfWrites(assessments);
  for (const episode of gone.length > 0 ? log.episodes : []) {
    const named = names.ofLog({ object: unmask(episode.object), client: unmask(episode.client) });
    const again = { episode, reportedBy: reported.get(episode.last)?.rule.id };
    for (const group of new Set(named.flatMap((each) => index.find(objectKeyOf(each)))))
      computedOnce(episodes, group, () => []).push(again);
  }
}

function titleOf(alike: [KnownFault, ...KnownFault[]], redactor: Redactor | undefined): string {
  const { client, object } = alike[0].occurrence;
  const moreObjects = distinctBy(alike, ({ occurrence }) => objectKey(occurrence.object)).length - 1;
  const shown = redactor ? { client: redactor.client(client), object: redacted(object, redactor) } : { client, object };
  return describeWrites(shown, moreObjects);
}

/** Objects under one quota are judged one by one, since different code may write them. Equal verdicts share an entry. */
function judgeGone(gone: KnownFault[], episodes: EpisodesByGroup, redactor: Redactor | undefined): GoneFault[] {
  let groupCount = 0;
  const numberOf = remembered((_: FaultGroup<KnownFault>) => groupCount++);
  const verdicts = new Map<string, FixVerdict>();
  const verdictOn = remembered(({ objectGroups, refusal }: KnownFault) =>
    computedOnce(verdicts, JSON.stringify([objectGroups.map(numberOf), refusal]), () =>
      judgeFix(refusal, [...new Set(objectGroups.flatMap((group) => episodes.get(group) ?? []))]),
    ),
  );
  return groupsOf(gone, (one) => `${one.faultGroups.map(numberOf)} ${verdictOn(one).explanation}`)
    .map((alike) => ({ rule: alike[0].occurrence.rule, title: titleOf(alike, redactor), ...verdictOn(alike[0]) }))
    .sort((a, b) => Number(b.status === 'handled') - Number(a.status === 'handled'));
}

function verdictOf({ gone, known, new: fresh }: BaselineComparison): string {
  const found =
    fresh === 0
      ? `Nothing is new${known > 0 ? `: the baseline knows ${known === 1 ? 'this finding' : `all ${digits(known)} findings`}` : ''}.`
      : `Against the baseline, ${count(fresh, 'finding is', 'findings are')} new${known > 0 ? ` and ${digits(known)} known` : ''}.`;
  const handled = gone.filter(({ status }) => status === 'handled').length;
  const unproven = gone.length - handled;
  return [
    found,
    handled > 0 && `${count(handled, 'fault')} of the baseline ${handled > 1 ? 'are' : 'is'} proved fixed.`,
    unproven > 0 &&
      `${count(unproven, 'fault')} of the baseline ${unproven > 1 ? 'are' : 'is'} not seen in this log, but ${unproven > 1 ? 'their fixes are' : 'its fix is'} unproven.`,
  ]
    .filter(Boolean)
    .join(' ');
}

const OTHER_KEY: Warning = {
  kind: 'baseline-key',
  text: 'The baseline is redacted, and none of its users is in this log. If it was made with another KUBEMORTEM_REDACT_KEY, set that one.',
};

export interface CompareOptions {
  redactKey?: string | undefined;
  sameNames?: SameNames | undefined;
}

/** Adds the comparison to `report`, and marks its findings. `logs` hold the requests that `search` selects. */
export function compare(
  report: Report,
  logs: readonly ReportedLog[],
  baseline: Baseline,
  search: NameSearch,
  { redactKey, sameNames }: CompareOptions,
): void {
  const runs = logs.map((reported) => {
    const { examination } = reported;
    const whole = search.inTable || examination.coverage.survey.slices.length === 0;
    const inLog = namesIn(examination, (name) => whole && search.names.has(name));
    return { ...reported, names: sharedNamesOf(baseline, examination, inLog, redactKey) };
  });
  const known = knownIn(baseline);
  for (const run of runs) markFindings(known, run, sameNames);

  const gone = known.filter(({ present }) => !present);
  const episodes: EpisodesByGroup = new Map();
  for (const run of runs) addEpisodes(episodes, gone, run, sameNames);
  // Aliases that may have been made with no key can be guessed, so they get aliases of their own.
  const redactor = baseline.settings.aliases === 'keyed' ? undefined : logs[0]?.examination.redactor;

  const fresh = report.findings.filter((finding) => finding.baseline === 'new').length;
  report.baseline = { new: fresh, known: report.findings.length - fresh, gone: judgeGone(gone, episodes, redactor) };
  report.summary.verdict += ` ${verdictOf(report.baseline)}`;
  if (report.baseline.known === 0 && runs.every(({ names }) => names.noAliasMatches()))
    report.warnings?.push(OTHER_KEY);
}
