/** Marks each finding as new or known, and says what became of the baseline's other faults. */

import type { Options } from '../../api/options.js';
import type { ExaminedLog, ReportedLog } from '../../api/report-on.js';
import { computedOnce, distinctBy, groupsOf, remembered } from '../../audit/collections.js';
import { objectKey } from '../../audit/object.js';
import { findingsOfWrites } from '../../findings/fates.js';
import type { Redactor } from '../../report/redaction/redactor.js';
import type { BaselineComparison, GoneFault, Severity, Warning } from '../../report/types.js';
import { RULES } from '../../rules/index.js';
import { count, digits } from '../../text/counts.js';
import { describeWrites, faultKeysOf, type Occurrence, objectKeyOf } from '../faults/fault.js';
import { type FaultGroup, FaultIndex, type SameNames } from '../faults/fault-index.js';
import { namesIn } from '../faults/names-in-log.js';
import { occurrencesIn, unmasked } from '../faults/occurrences.js';
import { redacted, type Spelling, spellingOf } from './aliases.js';
import type { Baseline } from './file.js';
import { type BaselineRefusal, type FixVerdict, judgeFix, type RefusedAgain, refusalOf } from './gone.js';
import type { NameSearch } from './names.js';

/** One client's part in a finding of the baseline. */
interface Known {
  occurrence: Occurrence;
  rank: number;
  refusal: BaselineRefusal;
  /** Whether a log of this run has its fault, at any severity. */
  present: boolean;
  /** In each log: the groups that it is in by its fault, and by its very object. */
  faultGroups: FaultGroup<Known>[];
  objectGroups: FaultGroup<Known>[];
}

/** An undecided finding is a warning that may be an error. */
function rankOf({ severity, undecided }: { severity: Severity; undecided?: boolean | undefined }): number {
  return severity === 'error' ? 2 : undecided ? 1 : 0;
}

function knownIn({ findings }: Baseline): Known[] {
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
function markFindings(known: Known[], reported: ReportedLog, spelling: Spelling, sameNames?: SameNames): void {
  const { assessments, unmask } = reported.examination;
  const index = new FaultIndex<Known>(spelling.log, sameNames);
  for (const one of known) {
    const keys = spelling.ofBaseline(one.occurrence).flatMap((spelled) => faultKeysOf(spelled).stored);
    one.faultGroups.push(...keys.map((key) => index.add(key, one)));
  }
  const worstIn = remembered(({ values }: FaultGroup<Known>) =>
    values.reduce((worst, { rank }) => Math.max(worst, rank), 0),
  );
  const found = new Set<FaultGroup<Known>>();
  // A finding that a filter or an ignore hides is not gone.
  for (const assessment of assessments) {
    const ofClients = occurrencesIn(assessment).map((shown) =>
      spelling
        .ofLog(unmasked(shown, unmask))
        .flatMap((spelled) => faultKeysOf(spelled).sought)
        .flatMap((key) => index.find(key)),
    );
    for (const group of ofClients.flat()) found.add(group);
    const finding = reported.findings.get(assessment);
    if (!finding) continue;
    const excused = ofClients.every((groups) => groups.some((group) => worstIn(group) >= rankOf(finding)));
    finding.baseline = excused ? 'known' : 'new';
  }
  for (const { values } of found) for (const one of values) one.present = true;
}

type EpisodesByGroup = Map<FaultGroup<Known>, RefusedAgain[]>;

/** Adds the episodes of one log in which the client of a fault that is gone was refused on that very object. */
function addEpisodes(
  episodes: EpisodesByGroup,
  gone: Known[],
  { examination, spelling }: { examination: ExaminedLog; spelling: Spelling },
  sameNames?: SameNames,
): void {
  const { assessments, log, unmask } = examination;
  const index = new FaultIndex<Known>(spelling.log, sameNames);
  for (const one of gone)
    one.objectGroups.push(...spelling.ofBaseline(one.occurrence).map((each) => index.add(objectKeyOf(each), one)));
  const reported = findingsOfWrites(assessments);
  for (const episode of gone.length > 0 ? log.episodes : []) {
    const spelled = spelling.ofLog({ object: unmask(episode.object), client: unmask(episode.client) });
    const again = { episode, reportedBy: reported.get(episode.last)?.rule.id };
    for (const group of new Set(spelled.flatMap((each) => index.find(objectKeyOf(each)))))
      computedOnce(episodes, group, () => []).push(again);
  }
}

function titleOf(alike: [Known, ...Known[]], redactor: Redactor | undefined): string {
  const { client, object } = alike[0].occurrence;
  const moreObjects = distinctBy(alike, ({ occurrence }) => objectKey(occurrence.object)).length - 1;
  const shown = redactor ? { client: redactor.client(client), object: redacted(object, redactor) } : { client, object };
  return describeWrites(shown, moreObjects);
}

/** Each object that a quota lost is judged by itself, since another code path may write it. Those that fare alike are one entry. */
function judgeGone(gone: Known[], episodes: EpisodesByGroup, redactor: Redactor | undefined): GoneFault[] {
  let groupCount = 0;
  const numberOf = remembered((_: FaultGroup<Known>) => groupCount++);
  const verdicts = new Map<string, FixVerdict>();
  const verdictOn = remembered(({ objectGroups, refusal }: Known) =>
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
  const parts = [
    handled > 0 && `${digits(handled)} handled`,
    handled < gone.length && `${digits(gone.length - handled)} not met, so nothing is proved`,
  ].filter((part) => part !== false);
  return gone.length === 0
    ? found
    : `${found} ${count(gone.length, 'fault of the baseline is', 'faults of the baseline are')} gone: ${parts.join('; ')}.`;
}

const OTHER_KEY: Warning = {
  kind: 'baseline-key',
  text: 'The baseline is redacted, and none of its users is in this log. If it was made with another KUBEMORTEM_REDACT_KEY, set that one.',
};

/** Sets `baseline` on the findings of `logs`, which hold the requests that `search` selects. */
export function compare(baseline: Baseline, search: NameSearch, logs: readonly ReportedLog[], options: Options) {
  const { redactKey, sameNames } = options;
  const runs = logs.map((reported) => {
    const { examination } = reported;
    const whole = search.inTable || examination.coverage.survey.slices.length === 0;
    const names = namesIn(examination, (name) => whole && search.names.has(name));
    return { ...reported, spelling: spellingOf(baseline, examination, names, redactKey) };
  });
  const known = knownIn(baseline);
  for (const run of runs) markFindings(known, run, run.spelling, sameNames);

  const gone = known.filter(({ present }) => !present);
  const episodes: EpisodesByGroup = new Map();
  for (const run of runs) addEpisodes(episodes, gone, run, sameNames);
  // Aliases that may have been made with no key can be guessed, so they get aliases of their own.
  const redactor = baseline.settings.aliases === 'keyed' ? undefined : logs[0]?.examination.redactor;

  const marks = logs.flatMap(({ findings }) => [...findings.values()].map((finding) => finding.baseline));
  const fresh = marks.filter((mark) => mark === 'new').length;
  const comparison = { new: fresh, known: marks.length - fresh, gone: judgeGone(gone, episodes, redactor) };
  const otherKey = comparison.known === 0 && runs.every(({ spelling }) => spelling.hasOnlyStrangers());
  return { comparison, verdict: verdictOf(comparison), warnings: otherKey ? [OTHER_KEY] : [] };
}
