import { isRefusedWrite } from '../audit/event.js';
import type { Examination } from '../findings/examination.js';
import { findingsOfWrites, refusalsOf } from '../findings/fates.js';
import { byGravity, groupIncidents } from '../findings/incidents.js';
import { RULES } from '../rules/index.js';
import { toTimestamp } from '../text/time.js';
import { compact } from './compact.js';
import { coverageOf } from './coverage-notes.js';
import { platformOf } from './export-advice.js';
import { failedWritesOf } from './failed-writes.js';
import { findingOf } from './finding.js';
import { Impacts } from './impact.js';
import { incidentOf } from './incident.js';
import { countRefusals } from './refusal-counts.js';
import { refusalsIn, type Scope } from './scope.js';
import type { Finding, Report, Settings } from './types.js';
import { verdictOf } from './verdict.js';
import { version } from './version.js';

export function buildReport(examination: Examination, scope: Scope, settings: Settings): Report {
  const { shown } = scope;
  const { log, coverage, assessments } = examination;
  const platform = platformOf(coverage.survey);
  const strings = new Map<string, string>();
  const findingsOf = new Map(shown.map((one) => [one, compact(findingOf(one, log, coverage, platform), strings)]));
  strings.clear();
  const findings = [...findingsOf.values()];
  const reported = findingsOfWrites(assessments);
  const impacts = new Impacts(examination, reported);
  const incidents = groupIncidents(shown, log.window)
    .map((members) => incidentOf(members, (member) => findingsOf.get(member) as Finding, impacts.of(members)))
    .sort((a, b) => byGravity(a, b) || b.findings.length - a.findings.length);
  const failedWrites = failedWritesOf(examination, (request) => scope.filter.showsRequest(request));
  const covered = coverageOf(examination, platform);
  const refusals = refusalsOf(log, examination.counted, reported);
  const refusedWrites = refusals.reduce(
    (sum, { sample, times }) => sum + (isRefusedWrite(sample) ? times.length : 0),
    0,
  );
  const errors = findings.filter(({ severity }) => severity === 'error').length;
  const extents = [...coverage.extents.values()];
  const counts = countRefusals(refusalsIn(scope, refusals));
  const totals = {
    shown,
    refusedWrites,
    unresolved: counts.reduce((sum, { unresolved }) => sum + unresolved, 0),
    hidden: scope.filtered + scope.ignored.size,
    aboutErrors: scope.filter.narrowsToErrors,
    failedWrites,
  };
  return {
    schemaVersion: 1,
    tool: { name: 'kubemortem', version: version() },
    settings,
    summary: {
      verdict: verdictOf(totals, covered),
      records: covered.sources.reduce((sum, { records }) => sum + records, 0),
      skipped: covered.sources.reduce((sum, { skipped }) => sum + skipped, 0),
      refusedWrites,
      errors,
      warnings: findings.length - errors,
      ignored: scope.ignored.size,
      filtered: scope.filtered,
      start: toTimestamp(Math.min(...extents.map(({ earliest }) => earliest))),
      end: toTimestamp(Math.max(...extents.map(({ latest }) => latest))),
      refusals: counts,
    },
    incidents,
    findings,
    failedWrites,
    failedCreates: failedWrites.filter(({ verb }) => verb === 'create'),
    coverage: covered,
    ignores: scope.ignores,
    rules: RULES.map(({ id, title }) => ({ id, title })),
  };
}
