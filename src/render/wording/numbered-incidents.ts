import { describeObject } from '../../audit/kinds.js';
import type { Fault, Finding, Incident, Report } from '../../report/types.js';
import { digits, listed } from '../../text/counts.js';

export interface NumberedIncident {
  /** Its place in the whole report, from 1, which the page's filters do not change. */
  number: number;
  incident: Incident;
  /** The findings that are shown. The first is the best example of the incident. */
  findings: [Finding, ...Finding[]];
}

export interface NumberedFinding {
  /** The number of its incident. */
  number: string;
  finding: Finding;
}

const SHORTEST_ID = 6;

export const isKnown = ({ baseline }: Finding) => baseline === 'known';

export const newFirst = (a: Finding, b: Finding) => Number(isKnown(a)) - Number(isKnown(b));

export const isInEveryRun = (fault: Fault, { runs = [] }: Report) => fault.runs.length === runs.length;

/**
 * In the order of every format: what a baseline does not have comes first, and then the worst. Of several runs' errors,
 * and of their warnings, those that only some runs have come first.
 */
export function numberedIncidents(report: Report): NumberedIncident[] {
  const { incidents, findings, faults = [] } = report;
  const differing = new Set(faults.flatMap((fault) => (isInEveryRun(fault, report) ? [] : fault.findings)));
  const rankInRuns = ({ incident }: Pick<NumberedIncident, 'incident'>) =>
    2 * Number(incident.severity === 'warning') + Number(!incident.findings.some((id) => differing.has(id)));
  const byID = new Map(findings.map((finding) => [finding.id, finding]));
  return incidents
    .flatMap((incident) => {
      const [lead, ...others] = incident.findings.flatMap((id) => byID.get(id) ?? []).sort(newFirst);
      return lead ? [{ incident, findings: [lead, ...others] as NumberedIncident['findings'] }] : [];
    })
    .sort((a, b) => newFirst(a.findings[0], b.findings[0]) || (differing.size && rankInRuns(a) - rankInRuns(b)))
    .map((one, at) => ({ ...one, number: at + 1 }));
}

export function numberedFindings(incidents: readonly NumberedIncident[]): NumberedFinding[] {
  return incidents.flatMap(({ number, findings }) => findings.map((finding) => ({ number: String(number), finding })));
}

/** Keeps the findings that fit, and the incidents that have any. */
export function narrowed(incidents: NumberedIncident[], fits: (finding: Finding) => boolean): NumberedIncident[] {
  return incidents.flatMap((one) => {
    const [lead, ...others] = one.findings.filter(fits);
    return lead ? [{ ...one, findings: [lead, ...others] }] : [];
  });
}

/** In a stored report, an incident's own times may cover only its findings, and not all of its storm. */
export const spanOf = (incident: Incident): Pick<Incident, 'start' | 'end'> => incident.impact ?? incident;

export const isWhole = ({ incident, findings }: NumberedIncident) => findings.length === incident.findings.length;

/** The incident's own subject counts findings that may not be shown. */
export function subjectOf(one: NumberedIncident): string {
  if (isWhole(one)) return one.incident.subject;
  return listed([...new Set(one.findings.map(({ object }) => describeObject(object)))], 2);
}

/** The incident's own reason, too, counts and names findings that may not be shown. */
export function becauseOf(one: NumberedIncident): string {
  if (isWhole(one)) return one.incident.because;
  const [{ because, title, rule }] = one.findings;
  const alike = one.findings.filter((finding) => finding.rule === rule).length;
  return (because ?? title) + (because && alike < one.findings.length ? ` for ${digits(alike)} of them` : '');
}

/** How many characters of an ID tell these incidents apart. */
export function idLength(incidents: readonly Incident[]): number {
  const distinct = (length?: number) => new Set(incidents.map(({ id }) => id.slice(0, length))).size;
  let length = SHORTEST_ID;
  while (distinct(length) < distinct()) length++;
  return length;
}
