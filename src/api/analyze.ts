import type { AuditLog, Excerpt } from '../excerpt/excerpt.js';
import type { Selection } from '../excerpt/selection.js';
import type { PastedSearch } from '../questions/pasted/fetching.js';
import { describeRuns, findRuns } from '../questions/runs/find.js';
import type { ReportedRun } from '../questions/runs/join.js';
import { unmatchedFilters } from '../questions/unmatched-filters.js';
import { evidenceOf } from '../report/evidence.js';
import type { Report } from '../report/types.js';
import { undecidedIn, undecidedVerdict } from '../report/undecided.js';
import { type Input, isTable } from './input.js';
import { type CallOptions, checkRequest, forOneCall, type Options } from './options.js';
import { type ExaminedLog, examineLog, reportLog, withLog } from './report-on.js';

export interface Investigation {
  report: Report;
  /** The slice of the log behind the findings, as JSON Lines. Where there are `report.runs`, give the name of one. */
  evidence(run?: string): string;
}

function nameOf(input: Input, place: number): string {
  if (isTable(input)) return input.table;
  return typeof input !== 'string' ? `(stream ${place + 1})` : input === '-' ? '(standard input)' : input;
}

interface ExaminedRun {
  name: string;
  examination: ExaminedLog;
}

/** What a pasted text and a baseline want to know of the log. */
interface Searches {
  pasted: PastedSearch | undefined;
  names: Selection | undefined;
}

/** One run, unless the log's files are plainly of several. */
async function examineSource(whole: AuditLog, name: string, options: CallOptions, { pasted, names }: Searches) {
  const found =
    options.separate === false
      ? undefined
      : await findRuns(whole.survey(), () => whole.lookUp({ namespaceWrites: true }));
  const several = found && found.runs.length > 1 ? found.runs : undefined;
  const runs: ExaminedRun[] = [];
  for (const run of several ?? [{ name, files: undefined }]) {
    const log = run.files ? whole.only(run.files) : whole;
    const ask = async (excerpt: Excerpt) => [
      ...((await pasted?.fetch(excerpt, log)) ?? []),
      ...(names ? await log.lookUp(names) : []),
    ];
    const examination = await examineLog(log, options, pasted || options.baseline ? ask : undefined);
    runs.push({ name: examination.redactor?.path(run.name) ?? run.name, examination });
  }
  const sign = found?.sign && (options.redact ? 'two files lie far apart or both create one Namespace' : found.sign);
  return { runs, warnings: sign ? [describeRuns(sign, runs.length)] : [] };
}

async function examineRuns(inputs: readonly Input[], options: CallOptions, searches: Searches) {
  const patterns = [searches.pasted?.engineSelection, searches.names].flatMap((wanted) => wanted?.patterns ?? []);
  const groups = options.separate && inputs.length > 0 ? [...new Set(inputs)].map((input) => [input]) : [inputs];
  const parts = [];
  for (const [place, group] of groups.entries()) {
    const name = nameOf(group[0] as Input, place);
    parts.push(await withLog(group, options, (source) => examineSource(source, name, options, searches), { patterns }));
  }
  return { examined: parts.flatMap(({ runs }) => runs), warnings: parts.flatMap(({ warnings }) => warnings) };
}

/** As `analyze`, for a caller that may also want the evidence. */
export async function investigate(inputs: Input | readonly Input[], options: Options = {}): Promise<Investigation> {
  const all = await checkRequest(inputs, options);
  const { redact, redactKey, separate } = options;
  const baseline =
    options.baseline === undefined
      ? undefined
      : await (await import('../questions/baseline/file.js')).loadBaseline(options.baseline, redactKey);
  const search = baseline && (await import('../questions/baseline/names.js')).nameSearchFor(baseline, all);
  const { errors = [] } = options;
  const pasted =
    errors?.length === 0 ? undefined : new (await import('../questions/pasted/fetching.js')).PastedSearch(errors);

  const { examined, warnings: ofRuns } = await examineRuns(all, forOneCall(options), {
    pasted,
    names: search?.selection,
  });
  const logs = examined.map(({ examination }) => examination);
  const tracing = pasted && (await import('../questions/pasted/tracing.js')).trace(pasted, logs, options);
  const runs = examined.map(({ name, examination }) => ({ name, ...reportLog(examination, options, tracing?.wanted) }));
  const report =
    separate || runs.length > 1
      ? (await import('../questions/runs/join.js')).joinRuns(runs, options.sameNames)
      : (runs[0] as ReportedRun).report;
  report.warnings = [...unmatchedFilters(options, logs), ...ofRuns];

  if (tracing) {
    const { pastedErrors, verdict } = (await import('../questions/pasted/answers.js')).answerPasted(
      tracing.traced,
      runs,
    );
    report.pastedErrors = pastedErrors;
    report.summary.verdict = `${verdict} ${report.summary.verdict}`;
  }
  if (baseline && search) {
    const { comparison, verdict, warnings } = (await import('../questions/baseline/compare.js')).compare(
      baseline,
      search,
      runs,
      options,
    );
    report.baseline = comparison;
    report.summary.verdict += ` ${verdict}`;
    report.warnings.push(...warnings);
  }
  if (report.warnings.some(({ kind }) => kind === 'unmatched-filter'))
    report.summary.verdict += ' A filter matches nothing in this log.';
  const undecided = undecidedIn(report);
  if (undecided) {
    report.undecided = undecided;
    report.summary.verdict = undecidedVerdict(undecided, report.summary.verdict);
  }
  if (redact && redactKey)
    report.userPatterns = (await import('../questions/baseline/aliases.js')).userPatternsOf(runs, redactKey);

  const evidence = (run?: string) =>
    runs
      .filter(({ name }) => (run ?? name) === name)
      .map(({ shown, examination }) => evidenceOf(shown, examination))
      .join('');
  return { report, evidence };
}

/** Reads audit logs and reports the writes that were lost. Rejects with a KubemortemError on bad input or options. */
export async function analyze(inputs: Input | readonly Input[], options: Options = {}): Promise<Report> {
  return (await investigate(inputs, options)).report;
}
