import type { Incident, Report } from '../../../report/types.js';
import { contextOf, type RenderContext, withoutSharedFolder } from '../../render-context.js';
import { type NumberedIncident, numberedIncidents } from '../../wording/numbered-incidents.js';
import type { Filter } from './filter.js';

/** What every part of the page is built from. */
export interface Page extends RenderContext {
  report: Report;
  incidents: NumberedIncident[];
  incidentsByID: ReadonlyMap<string, Incident>;
  filter: Filter;
  /** On paper nothing can be opened or followed, so every list is whole and every finding open. */
  paper: boolean;
}

export function pageOf(report: Report): Page {
  return {
    ...contextOf(report, report.summary),
    ...withoutSharedFolder(report.coverage),
    // The page cuts no list: it shows a long one a part at a time.
    limit: () => Infinity,
    report,
    incidents: numberedIncidents(report),
    incidentsByID: new Map(report.incidents.map((incident) => [incident.id, incident])),
    filter: {},
    paper: false,
  };
}

export const pageSize = ({ paper }: Page, onScreen: number) => (paper ? Infinity : onScreen);
