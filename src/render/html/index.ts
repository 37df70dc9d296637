import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { assetPath } from '../../audit/assets.js';
import type { Report } from '../../report/types.js';
import { count, digits } from '../../text/counts.js';
import { inertJson, printable } from '../../text/escape.js';
import { blindSpotsOf, GAPS_TITLE } from '../sections/log-limits.js';

/**
 * Prow decodes entities once before it shows a page, and minified code such as `a&&lt(b)` holds one. The viewer has
 * ampersands only in operators, where a space changes nothing.
 */
function inlined(asset: `dist/${string}`): string {
  return readFileSync(assetPath(asset), 'utf8')
    .trim()
    .replace(/&(?=[\w#])/g, '& ');
}

function hashSource(text: string): string {
  return `'sha256-${createHash('sha256').update(text).digest('base64')}'`;
}

/** A browser obeys the characters that reorder text even in a text node, so they are spelled out. */
function embedded(report: Report): string {
  const spelledOut = JSON.stringify(report, (key, value) => {
    if (typeof value !== 'string') return value;
    return key === 'policy' ? value.split('\n').map(printable).join('\n') : printable(value);
  });
  return inertJson(JSON.parse(spelledOut));
}

/** Numbers only: escaping cannot keep text from a log inert in a page that will be decoded. */
function headlineOf({ summary, incidents, coverage }: Report): string {
  const found = `${count(summary.errors, 'error')} and ${count(summary.warnings, 'warning')}`;
  const read = `${count(summary.refusedWrites, 'refused write')} in ${count(summary.records, 'record')}`;
  return `${coverage.complete === false ? `${GAPS_TITLE}. ` : ''}${count(incidents.length, 'incident')}, with ${found}, among ${read}.`;
}

function withoutScript({ summary, coverage, baseline }: Report): string {
  const { gaps = [] } = coverage;
  const blindSpots = blindSpotsOf(coverage).length;
  const hidden = summary.ignored + summary.filtered;
  return [
    gaps.length > 0 && `It has ${count(gaps.length, 'gap')}, where records are missing.`,
    baseline && `Against the baseline: ${count(baseline.new, 'new finding')}, ${digits(baseline.known)} known.`,
    hidden > 0 && `Filters or ignores leave out ${count(hidden, 'finding')}.`,
    blindSpots > 0 && `This log has ${count(blindSpots, 'blind spot')}, so it cannot rule out other lost writes.`,
  ]
    .filter(Boolean)
    .join(' ');
}

export function renderHtml(report: Report): string {
  const script = inlined('dist/viewer.js');
  const style = inlined('dist/viewer-style.css');
  const policy = [
    "default-src 'none'",
    `script-src ${hashSource(script)}`,
    `style-src ${hashSource(style)}`,
    "base-uri 'none'",
    "form-action 'none'",
    "require-trusted-types-for 'script'",
  ];
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy.join('; ')}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>kubemortem: ${headlineOf(report)}</title>
<style>${style}</style>
</head>
<body>
<main id="report">
<noscript>
<h1>${headlineOf(report)}</h1>
<p>${withoutScript(report)}</p>
<p>This page needs JavaScript to show more. Read report.md instead, which --out writes beside it.</p>
</noscript>
</main>
<script type="application/json" id="report-data">${embedded(report)}</script>
<script>${script}</script>
</body>
</html>
`;
}
