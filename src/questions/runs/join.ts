/** One report over several runs, each of which was examined by itself. */

import type { ReportedLog } from '../../api/report-on.js';
import { distinctBy, groupBy, groupsOf } from '../../audit/collections.js';
import { compareText } from '../../audit/event.js';
import { byGravity } from '../../findings/incidents.js';
import { shortHash } from '../../report/finding.js';
import type { Coverage, Fault, IgnoreUse, RefusalCount, Report, Summary } from '../../report/types.js';
import { describeFailedWrites } from '../../report/verdict.js';
import { count, digits } from '../../text/counts.js';
import { describeFault, Faults } from '../faults/fault.js';
import type { SameNames } from '../faults/fault-index.js';
import { namesIn } from '../faults/names-in-log.js';
import { occurrencesIn, unmasked } from '../faults/occurrences.js';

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
  const faults = new Faults<Fault>();
  for (const { name, findings, examination } of runs) {
    // The runs are not searched for each other's objects, so the requests that were fetched must do.
    faults.startRun(
      namesIn(examination, () => true),
      sameNames,
    );
    for (const [assessment, { id, rule, severity }] of findings) {
      for (const shown of occurrencesIn(assessment)) {
        const make = () => ({ rule, title: describeFault(shown), severity, runs: [], findings: [] });
        const fault = faults.add(unmasked(shown, examination.unmask), make);
        if (severity === 'error') fault.severity = severity;
        if (fault.runs.at(-1) !== name) fault.runs.push(name);
        if (fault.findings.at(-1) !== id) fault.findings.push(id);
      }
    }
  }
  return faults.values.sort((a, b) => compareText(a.severity, b.severity) || b.runs.length - a.runs.length);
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
  return {
    ...summed(all, 'records', 'skipped', 'refusedWrites', 'errors', 'warnings', 'ignored', 'filtered'),
    start: all.map(({ start }) => start).sort()[0] ?? '',
    end:
      all
        .map(({ end }) => end)
        .sort()
        .at(-1) ?? '',
    refusals: joinRefusals(all.flatMap(({ refusals }) => refusals)),
  };
}

function joinCoverage(all: Coverage[]): Coverage {
  const everywhere = (key: 'bodies' | 'messages') =>
    all.every((one) => one[key] === null) ? null : all.every((one) => one[key] !== false);
  const notes = groupBy(
    all.flatMap((one) => one.notes),
    ({ text }) => text,
  );
  return {
    complete: all.every(({ complete }) => complete),
    gaps: distinctBy(
      all.flatMap(({ gaps = [] }) => gaps),
      ({ text, source, from }) => `${text} ${source?.file} ${source?.line} ${from}`,
    ),
    reads: all.every(({ reads }) => reads),
    bodies: everywhere('bodies'),
    messages: everywhere('messages'),
    clusters: [...new Set(all.flatMap(({ clusters }) => clusters))].sort(),
    sources: distinctBy(
      all.flatMap(({ sources }) => sources),
      ({ file }) => file,
    ),
    passedOver: distinctBy(
      all.flatMap(({ passedOver }) => passedOver),
      ({ file }) => file,
    ),
    skipped: all.flatMap(({ skipped }) => skipped),
    notes: [...notes.values()].map(([note]) => note),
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
    runs: runs.map(
      ({
        name,
        report: {
          summary: { verdict, errors, warnings },
        },
      }) => ({ name, verdict, errors, warnings }),
    ),
    faults,
  };
}
