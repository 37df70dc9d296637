/** One report over several runs, each of which was examined by itself. */

import { distinctBy, groupsOf } from '../../audit/collections.js';
import { compareText } from '../../audit/event.js';
import { byGravity } from '../../findings/incidents.js';
import type { ReportedLog } from '../../report/examined-log.js';
import { shortHash } from '../../report/finding.js';
import type { Coverage, Fault, IgnoreUse, RefusalCount, Report, Summary } from '../../report/types.js';
import { describeFailedWrites } from '../../report/verdict.js';
import { count, digits } from '../../text/counts.js';
import { describeFault, faultKeysOf, occurrencesIn } from '../faults/fault.js';
import { FaultIndex, type FaultKey, type SameNames } from '../faults/fault-index.js';
import { namesIn } from '../faults/names-in-log.js';

export interface ReportedRun extends ReportedLog {
  name: string;
}

/** Two runs can lose the same object, so an ID takes in its run's name. */
function placeInRun({ report, name }: ReportedRun): void {
  const inRun = (id: string) => shortHash(`${name}\0${id}`);
  for (const finding of report.findings)
    Object.assign(finding, { id: inRun(finding.id), incident: inRun(finding.incident), run: name });
  for (const incident of report.incidents)
    Object.assign(incident, { id: inRun(incident.id), findings: incident.findings.map(inRun) });
  for (const ignored of report.ignoredFindings ?? []) ignored.id = inRun(ignored.id);
}

/** The worst first, and then those that most runs have. */
function faultsIn(runs: readonly ReportedRun[], sameNames?: SameNames): Fault[] {
  const faults: Fault[] = [];
  const earlier: [FaultKey, Fault][] = [];
  for (const { name, findings, examination } of runs) {
    // The runs are not searched for each other's objects, so a name counts as absent if no fetched request has it.
    const names = namesIn(examination, () => true);
    const index = new FaultIndex<Fault>(names, sameNames);
    for (const [key, fault] of earlier) index.add(key, fault);
    for (const [assessment, { id, rule, severity }] of findings) {
      for (const { shown, real } of occurrencesIn(assessment, examination.unmask)) {
        const { stored, sought } = faultKeysOf(real);
        const known = sought.flatMap((key) => index.find(key))[0]?.values[0];
        const fault: Fault = known ?? { rule, title: describeFault(shown), severity, runs: [], findings: [] };
        if (!known) faults.push(fault);
        for (const key of known ? [] : stored) {
          index.add(key, fault);
          earlier.push([key, fault]);
        }
        if (severity === 'error') fault.severity = severity;
        if (fault.runs.at(-1) !== name) fault.runs.push(name);
        if (fault.findings.at(-1) !== id) fault.findings.push(id);
      }
    }
  }
  return faults.sort((a, b) => compareText(a.severity, b.severity) || b.runs.length - a.runs.length);
}

/** The first of them, with these fields added up over all. */
function summed<T extends Record<K, number>, K extends keyof T>(all: readonly T[], ...keys: K[]): T {
  const totals = keys.map((key) => [key, all.reduce((sum, one) => sum + one[key], 0)]);
  return { ...all[0], ...Object.fromEntries(totals) };
}

function joinRefusals(rows: RefusalCount[]): RefusalCount[] {
  return groupsOf(rows, ({ cause }) => cause)
    .map((same) => summed(same, 'total', 'reported', 'resolved', 'routine', 'dryRun', 'unresolved'))
    .sort((a, b) => b.reported - a.reported || b.total - a.total);
}

function joinSummaries(all: Summary[]): Summary {
  const [starts, ends] = [all.map(({ start }) => start), all.map(({ end }) => end)];
  return {
    ...summed(all, 'records', 'skipped', 'refusedWrites', 'errors', 'warnings', 'ignored', 'filtered'),
    start: starts.sort()[0] ?? '',
    end: ends.sort().at(-1) ?? '',
    refusals: joinRefusals(all.flatMap(({ refusals }) => refusals)),
  };
}

function joinCoverage(all: Coverage[]): Coverage {
  const everywhere = (key: 'bodies' | 'messages') =>
    all.every((one) => one[key] === null) ? null : all.every((one) => one[key] !== false);
  const merged = <T>(listOf: (one: Coverage) => T[] | undefined, keyOf: (item: T) => string) =>
    distinctBy(
      all.flatMap((one) => listOf(one) ?? []),
      keyOf,
    );
  const fileOf = ({ file }: { file: string }) => file;
  return {
    complete: all.every(({ complete }) => complete),
    gaps: merged(
      ({ gaps }) => gaps,
      ({ text, source, from }) => `${text} ${source?.file} ${source?.line} ${from}`,
    ),
    reads: all.every(({ reads }) => reads),
    bodies: everywhere('bodies'),
    messages: everywhere('messages'),
    clusters: merged(({ clusters }) => clusters, String).sort(),
    sources: merged(({ sources }) => sources, fileOf),
    passedOver: merged(({ passedOver }) => passedOver, fileOf),
    skipped: all.flatMap(({ skipped }) => skipped),
    notes: merged(
      ({ notes }) => notes,
      ({ text }) => text,
    ),
  };
}

function joinIgnores(uses: IgnoreUse[]): IgnoreUse[] {
  return groupsOf(uses, ({ index }) => index).map((same) => {
    const use = summed(same, 'findings');
    return use.findings > 0 ? { ...use, status: 'used' } : use;
  });
}

function verdictOf(reports: Report[], faults: number, { filtered, ignored }: Summary): string {
  const among = (fits: (report: Report) => unknown) => reports.filter(fits).length;
  const runs = count(reports.length, 'run');
  const partial = among(({ coverage }) => !coverage.complete);
  const blind = among(({ coverage }) => !coverage.complete || coverage.notes.some((note) => note.blind));
  const hidden = filtered + ignored;
  const none = hidden > 0 ? `No findings to show in ${runs}` : `No findings in ${runs}`;
  return [
    partial > 0 && `The log of ${count(partial, 'run')} is partial.`,
    faults > 0 && `${count(faults, 'fault')} in ${digits(among(({ findings }) => findings.length))} of ${runs}.`,
    faults === 0 && `${none}${blind > 0 ? `, but ${count(blind, 'log')} cannot rule them out` : ''}.`,
    hidden > 0 && `${count(hidden, 'finding is', 'findings are')} left out by filters or ignores.`,
  ]
    .filter(Boolean)
    .join(' ');
}

export function joinRuns(runs: readonly ReportedRun[], sameNames?: SameNames): Report {
  runs.forEach(placeInRun);
  const reports = runs.map(({ report }) => report);
  const faults = faultsIn(runs, sameNames);
  const summary = joinSummaries(reports.map((report) => report.summary));
  const failedWrites = reports
    .flatMap(({ failedWrites = [] }) => failedWrites)
    .sort((a, b) => b.objectCount - a.objectCount);
  return {
    ...(reports[0] as Report),
    summary: { ...summary, verdict: verdictOf(reports, faults.length, summary) + describeFailedWrites(failedWrites) },
    incidents: reports
      .flatMap(({ incidents }) => incidents)
      .sort((a, b) => byGravity(a, b) || b.findings.length - a.findings.length),
    findings: reports.flatMap(({ findings }) => findings).sort((a, b) => compareText(a.firstSeen, b.firstSeen)),
    failedWrites,
    failedCreates: failedWrites.filter(({ verb }) => verb === 'create'),
    coverage: joinCoverage(reports.map(({ coverage }) => coverage)),
    ignores: joinIgnores(reports.flatMap(({ ignores }) => ignores)),
    ignoredFindings: reports.flatMap(({ ignoredFindings = [] }) => ignoredFindings),
    runs: runs.map(({ name, report }) => {
      const { verdict, errors, warnings } = report.summary;
      return { name, verdict, errors, warnings };
    }),
    faults,
  };
}
