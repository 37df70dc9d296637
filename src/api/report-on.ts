/** From one log to its report. */

import { KubemortemError } from '../audit/error.js';
import type { AuditEvent } from '../audit/event.js';
import type { AuditLog, Excerpt } from '../excerpt/excerpt.js';
import { withFiles } from '../excerpt/open.js';
import type { Selection } from '../excerpt/selection.js';
import type { Assessment } from '../findings/assess.js';
import { examine } from '../findings/examine.js';
import { Filter, type Unmask } from '../findings/filters.js';
import type { Input as FileInput } from '../read/inputs/input.js';
import { buildReport } from '../report/build.js';
import type { ExaminedLog, ReportedLog } from '../report/examined-log.js';
import { idOf } from '../report/finding.js';
import { titleOf } from '../report/outcome.js';
import type { Redactor } from '../report/redaction/redactor.js';
import { scopeOf } from '../report/scope.js';
import type { Finding } from '../report/types.js';
import { NEEDS } from '../rules/index.js';
import { SECOND } from '../text/time.js';
import { type Input, isTable } from './input.js';
import { aliasAmong, type CallOptions, type Options, settingsOf } from './options.js';

/** `also` is what a question will look up, which an engine must know before it is asked. */
export async function withLog<T>(
  inputs: readonly Input[],
  options: Options,
  use: (log: AuditLog) => Promise<T>,
  also?: Pick<Selection, 'patterns' | 'claims'>,
): Promise<T> {
  const [first] = inputs;
  const files = isTable(first) ? [(await import('./engine.js')).tableAsStream(first, options, also)] : inputs;
  return withFiles(files as FileInput[], options, use);
}

async function redactorFor(excerpt: Excerpt, options: CallOptions): Promise<Redactor> {
  const survey = excerpt.survey();
  const alias = !options.redactKey && aliasAmong(options.user, survey.users);
  if (alias) {
    throw new KubemortemError(
      `there is no telling who is behind the alias ${alias}: with no key, each run has aliases of its own`,
      'Give the real name, or set KUBEMORTEM_REDACT_KEY to the key that the alias was made with.',
    );
  }
  return new (await import('../report/redaction/redactor.js')).Redactor(options.aliasKey, survey, excerpt.events);
}

/** `ask` looks up what a question needs beyond the excerpt. A question may be about any refusal, so none is screened out. */
export async function examineLog(
  log: Pick<AuditLog, 'excerpt'>,
  options: CallOptions,
  ask?: (excerpt: Excerpt) => Promise<AuditEvent[]>,
): Promise<ExaminedLog> {
  const { redact, strict, showValues = false } = options;
  const window = settingsOf(options).windowSeconds * SECOND;
  // Redaction learns the names of pods from the failed writes that it is shown.
  const screened = !ask && !strict && !redact;
  const countsByName = !screened || options.namespace !== undefined || options.name !== undefined;
  const excerpt = await log.excerpt({ needs: NEEDS, window, screened, countsByName });
  const redactor = redact ? await redactorFor(excerpt, options) : undefined;
  const asked = (await ask?.(excerpt)) ?? [];
  const examination = await examine(excerpt, { window, showValues, asked, aliases: redactor });
  const unmask: Unmask = redactor?.unmask ?? ((shown) => shown);
  const extents = [...examination.coverage.extents.values()];
  const start = Math.min(...extents.map(({ earliest }) => earliest));
  return { ...examination, unmask, showValues, redactor, start, end: Math.max(...extents.map(({ latest }) => latest)) };
}

/** `wanted` narrows the findings further than the filters do. */
export function reportLog(examination: ExaminedLog, options: Options, wanted?: ReadonlySet<Assessment>): ReportedLog {
  const { assessments, coverage, unmask, end, redactor } = examination;
  const scope = scopeOf(assessments, new Filter(options, unmask, end, wanted), options.ignore ?? [], unmask);
  const report = buildReport(examination, scope, settingsOf(options));
  const said = (reason: string) => redactor?.words(reason) ?? reason;
  report.ignores = report.ignores.map((use) => ({ ...use, reason: said(use.reason) }));
  report.ignoredFindings = [...scope.ignored].map(([assessment, { reason }]) => {
    const { rule, object } = assessment;
    return { id: idOf(assessment, coverage), rule: rule.id, object, title: titleOf(assessment), reason: said(reason) };
  });
  const { shown } = scope;
  const findings = new Map(shown.map((assessment, at) => [assessment, report.findings[at] as Finding]));
  return { examination, report, shown, findings };
}
