/** The opening and the advice of a report on a command that was recorded or provoked. */
import { count, digits } from '../text/counts.js';
import type { Report } from './types.js';

function describeRaces({ provoked = [], command }: Report): string {
  const missed = provoked.filter(({ status }) => status === 'not-handled').length;
  if (provoked.length === 0) return 'Nothing was provoked, since no write of the command fitted, so nothing is proved.';
  const result =
    missed === 0
      ? provoked.length > 1
        ? 'all were handled'
        : 'it was handled'
      : provoked.length > 1
        ? missed === provoked.length
          ? 'none was handled'
          : `${digits(missed)} ${missed > 1 ? 'were' : 'was'} not handled`
        : 'it was not handled';
  const onePath =
    missed > 0 && command?.exitCode !== 0
      ? ' A command that stops at its first failure shows one path a run: fix this one, and provoke again.'
      : '';
  return `This is a test, not an incident: kubemortem provoked ${count(provoked.length, 'race')}, and ${result}.${onePath}`;
}

/** A finding that a provoked race caused has nothing to repair, and the same command checks its fix. */
export function adviseOnTest({ provoked = [], findings, incidents }: Report): void {
  const hit = new Set(provoked.flatMap(({ timeline }) => timeline[0]?.auditID ?? []));
  const ledBy = new Map(incidents.map((incident) => [incident.findings[0], incident]));
  for (const finding of findings) {
    if (!finding.advice || !finding.timeline.some(({ auditID }) => hit.has(auditID))) continue;
    finding.now = 'There is no outage to end: kubemortem caused this on purpose.';
    finding.advice.now = { text: finding.now };
    finding.advice.verify = { text: 'Run the same provoke command with the fixed client. It must exit 0.' };
    const incident = ledBy.get(finding.id);
    if (incident) incident.cause = `kubemortem provoked this race. It imitates the following. ${incident.cause}`;
  }
}

export function verdictOfRun(report: Report): string {
  const { command, races, summary } = report;
  const ending = command?.signal
    ? `was stopped by ${command.signal}`
    : command?.exitCode
      ? `failed (exit ${command.exitCode})`
      : 'passed';
  if (command?.requests === 0)
    return `The command ${ending}, and sent nothing through the proxy, so nothing is ${races ? 'provoked or ' : ''}known. It may have ignored KUBECONFIG.`;
  // The rules do not know that a race was provoked, and their all-clear would contradict one that was not handled.
  const missed = report.provoked?.some(({ status }) => status === 'not-handled') && report.findings.length === 0;
  return [races && describeRaces(report), `The command ${ending}.`, !missed && summary.verdict]
    .filter(Boolean)
    .join(' ');
}
