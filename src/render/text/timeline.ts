import { objectKey } from '../../audit/object.js';
import type { Step, SubjectHistory, Timeline } from '../../report/types.js';
import { count, listed } from '../../text/counts.js';
import { paragraph } from '../blocks.js';
import { contextOf } from '../render-context.js';
import type { RenderOptions } from '../render-options.js';
import { settleAdvice } from '../sections/finding-notes.js';
import { coverageSection, gapsSection } from '../sections/log-limits.js';
import { writeHeadline } from './finding-text.js';
import { writeSteps } from './request-rows.js';
import { Terminal } from './terminal.js';
import { write } from './text-writer.js';

function writeHistory(out: Terminal, { title, steps, states }: SubjectHistory): void {
  const { clock } = out.context;
  const requests = steps.reduce((sum, { repeats }) => sum + (repeats?.count ?? 1), 0);
  const span = clock.span(steps[0]?.time ?? '', endOf(steps));
  out.paragraph(`${title}: ${count(requests, 'request')}, ${span} ${clock.zone}`, 0, '', out.colors.bold);
  out.line();
  const several = new Set(steps.map(({ object }) => objectKey(object))).size > 1;
  // Only an object's own history has its states, and its title names the object.
  writeSteps(out, steps, { objects: several || !states.some(({ subject }) => subject === 'object') });
  if (states.length > 0) out.heading('State');
  for (const { from, label } of states) {
    const time = `  ${clock.dayAndTime(from)}  `;
    out.paragraph(label, time.length, time);
  }
}

function endOf(steps: readonly Step[]): string {
  return (
    steps
      .map(({ end, repeats }) => repeats?.until ?? end)
      .sort()
      .at(-1) ?? ''
  );
}

export function renderTimeline(timeline: Timeline, options: Pick<RenderOptions, 'color' | 'width'>): string {
  const { subject, histories, namesakes, findings } = timeline;
  const steps = histories.flatMap((history) => history.steps);
  const [start] = steps.map(({ time }) => time).sort();
  const out = new Terminal(contextOf(timeline, start ? { start, end: endOf(steps) } : undefined), options);
  if (histories.length === 0) out.paragraph(`The log never mentions ${subject}.`, 0, '', out.colors.bold);
  if (namesakes.length > 0) out.paragraph(`Of that name, it has ${listed(namesakes, 10)}.`);
  for (const [at, history] of histories.entries()) {
    if (at > 0) out.line();
    writeHistory(out, history);
  }
  if (histories.length > 0) out.heading('Findings');
  if (histories.length > 0 && findings.length === 0) out.paragraph('None: no rule fires on this history.', 2);
  for (const finding of findings) {
    writeHeadline(out, finding);
    write(out, paragraph(finding.explanation), settleAdvice(out.context, finding));
  }
  write(out, gapsSection(out.context), coverageSection(out.context));
  return out.toString();
}
