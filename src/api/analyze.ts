import type { AuditLog, Excerpt } from '../excerpt/excerpt.js';
import type { Selection } from '../excerpt/selection.js';
import type { PastedSearch } from '../questions/pasted/index.js';
import { describeRuns, findRuns, reportOfRuns } from '../questions/runs/index.js';
import { unmatchedFilters } from '../questions/unmatched-filters.js';
import { evidenceOf } from '../report/evidence.js';
import type { ExaminedLog } from '../report/examined-log.js';
import type { Report } from '../report/types.js';
import { undecidedIn, undecidedVerdict } from '../report/undecided.js';
import { type Input, isTable } from './input.js';
import { type CallOptions, checkRequest, forOneCall, type Options } from './options.js';
import { examineLog, reportLog, withLog } from './report-on.js';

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

/** Adds to the verdict why the report may not be an all-clear. */
export function qualifyVerdict(report: Report): void {
  if (report.warnings?.some(({ kind }) => kind === 'unmatched-filter'))
    report.summary.verdict += ' A filter matches nothing in this log.';
  const undecided = undecidedIn(report);
  if (!undecided) return;
  report.undecided = undecided;
  report.summary.verdict = undecidedVerdict(undecided, report.summary.verdict);
}

// A question is loaded only when it is asked, to keep start-up short.
const baselineQuestion = () => import('../questions/baseline/index.js');
const pastedQuestion = () => import('../questions/pasted/index.js');

/** As `analyze`, for a caller that may also want the evidence. */
export async function investigate(inputs: Input | readonly Input[], options: Options = {}): Promise<Investigation> {
  const all = await checkRequest(inputs, options);
  const { baseline: earlier, errors = [], redact, redactKey } = options;
  const baseline =
    earlier === undefined
      ? undefined
      : await (await baselineQuestion()).openBaseline(earlier, options, all.some(isTable));
  const pasted = errors?.length === 0 ? undefined : (await pastedQuestion()).readErrors(errors, options);

  const searches = { pasted: pasted?.search, names: baseline?.selection };
  const { examined, warnings } = await examineRuns(all, forOneCall(options), searches);
  const logs = examined.map(({ examination }) => examination);
  const traced = pasted?.traceIn(logs);
  const runs = examined.map(({ name, examination }) => ({ name, ...reportLog(examination, options, traced?.wanted) }));

  const report = await reportOfRuns(runs, options);
  report.warnings = [...unmatchedFilters(options, logs), ...warnings];
  traced?.answer(report, runs);
  baseline?.answer(report, runs);
  qualifyVerdict(report);
  if (redact && redactKey) report.userPatterns = (await baselineQuestion()).userPatternsOf(runs, redactKey);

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
