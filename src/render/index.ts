import { KubemortemError } from '../audit/error.js';
import type { Report } from '../report/types.js';
import { listed } from '../text/counts.js';
import { inertJson } from '../text/escape.js';
import type { RenderOptions } from './render-options.js';

export type { RenderOptions };

type Renderer = (report: Report, options: RenderOptions) => string;

/** Each is loaded when it is first needed. */
const RENDERERS = {
  text: async () => (await import('./text/index.js')).renderText,
  json: async () => (report: Report) => `${inertJson(report, 2)}\n`,
  markdown: async () => (await import('./markdown/index.js')).renderMarkdown,
  html: async () => (await import('./html/index.js')).renderHtml,
  junit: async () => (await import('./junit/index.js')).renderJunit,
  github: async () => (await import('./github/index.js')).renderGithub,
} satisfies Record<string, () => Promise<Renderer>>;

export type Format = keyof typeof RENDERERS;

export const FORMATS = Object.keys(RENDERERS) as Format[];

function onlyIncident(report: Report, prefix: string): Report {
  const { summary } = report;
  const matches = report.incidents.filter(({ id }) => id.startsWith(prefix));
  const [incident] = matches;
  if (!incident || matches.length > 1) {
    const choices = (incident ? matches : report.incidents).map(({ id }) => id);
    throw new KubemortemError(
      `${incident ? `the IDs of ${matches.length} incidents start` : "no incident's ID starts"} with "${prefix}"`,
      choices.length > 0 ? `This report has ${listed(choices, 10)}.` : 'This report has no incidents.',
    );
  }
  const findings = report.findings.filter((finding) => finding.incident === incident.id);
  const errors = findings.filter(({ severity }) => severity === 'error').length;
  return {
    ...report,
    summary: {
      ...summary,
      verdict: `${summary.verdict} Only incident ${incident.id} is shown.`,
      errors,
      warnings: findings.length - errors,
      filtered: summary.filtered + report.findings.length - findings.length,
    },
    incidents: [incident],
    findings,
  };
}

export async function render(report: Report, format: Format, options: RenderOptions = {}): Promise<string> {
  if (!FORMATS.includes(format))
    throw new KubemortemError(`no format is called "${format}"`, `Give one of ${FORMATS.join(', ')}.`);
  const renderer: Renderer = await RENDERERS[format]();
  try {
    return renderer(options.incident === undefined ? report : onlyIncident(report, options.incident), options);
  } catch (error) {
    if (!(error instanceof RangeError && error.message === 'Invalid string length')) throw error;
    throw new KubemortemError(
      `the ${format} report would be over 512 MB, with ${report.findings.length} findings`,
      'Narrow it with --namespace, --rule or --since.',
    );
  }
}
