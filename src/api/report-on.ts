/** From one log to its report. */
import { KubemortemError } from '../audit/error.js';
import type { Survey } from '../audit/survey.js';
import type { LogSource } from '../excerpt/excerpt.js';
import { type Input as FileInput, openFiles } from '../excerpt/open.js';
import type { Selection } from '../excerpt/selection.js';
import type { Assessment } from '../findings/assess.js';
import { type ExamineOptions, examine } from '../findings/examine.js';
import { Filter } from '../findings/filters.js';
import { buildReport } from '../report/build.js';
import type { ExaminedLog, ReportedLog } from '../report/examined-log.js';
import { idOf } from '../report/finding.js';
import { titleOf } from '../report/outcome.js';
import type { Redactor } from '../report/redaction/redactor.js';
import { scopeOf } from '../report/scope.js';
import type { Finding } from '../report/types.js';
import { SECOND } from '../text/time.js';
import { type Input, isTable } from './input.js';
import { aliasAmong, type CallOptions, type Options, settingsOf } from './options.js';

export async function withSource<T>(
  inputs: readonly Input[],
  options: Options,
  use: (source: LogSource) => Promise<T>,
  also?: Pick<Selection, 'patterns' | 'claims'>,
): Promise<T> {
  const [first] = inputs;
  const source = isTable(first)
    ? await (await import('./engine.js')).openTable(first, options, also)
    : await openFiles(inputs as FileInput[], options);
  try {
    return await use(source);
  } finally {
    await source.close();
  }
}

export async function examineLog(
  source: LogSource,
  options: CallOptions,
  also?: ExamineOptions['also'],
): Promise<ExaminedLog> {
  let redactor: Redactor | undefined;
  const redact = async (survey: Survey) => {
    const alias = !options.redactKey && aliasAmong(options.user, survey.users);
    if (alias) {
      throw new KubemortemError(
        `there is no telling who is behind the alias ${alias}: with no key, each run has aliases of its own`,
        'Give the real name, or set KUBEMORTEM_REDACT_KEY to the key that the alias was made with.',
      );
    }
    redactor = new (await import('../report/redaction/redactor.js')).Redactor(options.aliasKey, survey);
    return redactor;
  };
  const window = settingsOf(options).windowSeconds * SECOND;
  const examination = await examine(source, {
    also,
    window,
    showValues: options.showValues,
    redactor: options.redact ? redact : undefined,
  });
  const extents = [...examination.coverage.extents.values()];
  const start = Math.min(...extents.map(({ earliest }) => earliest));
  return { ...examination, redactor, start, end: Math.max(...extents.map(({ latest }) => latest)) };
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
