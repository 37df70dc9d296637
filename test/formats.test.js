// What every format must say, whatever its form. The page's share of it is in browser/.
import { describe, expect, test } from 'vitest';
import { render } from '../src/index.ts';
import { fullReport, reportOfRuns, storedReport } from './support/full-report.js';

/** The words of a report, without its markup, escapes and line breaks. */
async function wordsOf(report, format) {
  const rendered = await render(report, format, { all: true });
  const decoded = format === 'github' ? decodeURIComponent(rendered) : rendered;
  return decoded
    .replace(/&#(\d+);/g, (_, code) => String.fromCharCode(code))
    .replace(/ \\\n|`|\*\*/g, '')
    .replace(/\s+/g, ' ');
}

describe.each(['text', 'markdown', 'junit', 'github'])('%s', (format) => {
  const report = fullReport();
  // Annotations leave known findings out.
  for (const finding of report.findings) finding.baseline = 'new';
  const [gap] = report.coverage.gaps;

  test.each([
    ['the verdict', [report.summary.verdict]],
    ['a gap, its time and its remedy', [gap.text, '07:05:02 to 07:05:14', gap.remedy.text, gap.remedy.command]],
    ['what would settle a finding', Object.values(report.findings.find(({ settle }) => settle).settle)],
    ['the next step and what depends on the object', ['goes on as if it were there', 'Pod plugins/needs-the-secret']],
    ['who set a field, and when', [/spec\.replicas.*shop:autoscaler.*07:05:21\.000/, '(absent)']],
    [
      'the size of an incident',
      ['1,208 writes needed', '50 succeeded later, 11 were lost and 3 have no known outcome', '07:05:53'],
    ],
    ['who set it off', ['86% of the writes came from load:first (600), load:second (300) and load:third (140)']],
    [
      'its peak and its unnamed creates',
      ['writes, at most 412 in 1 s', 'Conflicts, at most 30 in 1 s', 'unnamed-create'],
    ],
    ['that one was still going', ['still going when the log stopped']],
    ['each pasted error', report.pastedErrors.flatMap(({ subject, explanation }) => [subject, explanation])],
    ['a warning', [report.warnings[0].text]],
    ['what is gone, with its proof', ['proved fixed', 'met-again', 'not seen in this run']],
  ])('gives %s', async (_, parts) => {
    const words = await wordsOf(report, format);
    for (const part of parts) expect(words).toMatch(part);
  });

  test('gives the policy lines for a blind spot', async () => {
    const notes = [{ ...report.coverage.notes.at(-1), blind: true }];
    expect(await wordsOf({ ...report, coverage: { ...report.coverage, notes } }, format)).toContain(
      '- level: Request verbs: [update]',
    );
  });

  test('speaks of no refusal where there was none', async () => {
    const [fight] = report.findings;
    const words = await wordsOf(
      { ...storedReport(), incidents: report.incidents.slice(-1), findings: [fight] },
      format,
    );
    expect(words).toContain('fight-1');
    expect(words).not.toMatch(/more refusal|Refused at|Refused client/);
  });

  test('puts a new finding before the known ones', async () => {
    const words = await wordsOf({ ...fullReport(), pastedErrors: [], baseline: undefined }, format);
    expect(words.search(/shop\/web|plugins|dask/)).toBe(words.indexOf('shop/web'));
  });

  test('gives each fault with its runs', async () => {
    expect(await wordsOf(reportOfRuns(), format)).toMatch(/(?=.*2 of 3 runs).*Secrets lost to a quota.*101 and \S*103/);
  });

  test("gives a first release's advice whole", async () => {
    const stored = storedReport();
    const { now, fix } = stored.findings.find(({ id }) => id === stored.incidents[0].findings[0]);
    const words = await wordsOf(stored, format);
    for (const part of [now, fix]) expect(words).toContain(part);
    expect(words).not.toMatch(/undefined|NaN/);
  });
});
