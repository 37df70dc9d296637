import type { Command } from 'commander';
import { investigate } from '../api/analyze.js';
import { loadConfig } from '../api/config.js';
import { KubemortemError } from '../audit/error.js';
import { CONFIDENCES } from '../findings/confidence.js';
import type { Filters } from '../findings/filters.js';
import { FORMATS, type Format, render } from '../render/index.js';
import { print, textStyle, warn, warnOfQuestion, warnOfUnread } from './console.js';
import { EXIT_UNUSABLE, exitCodeOf, FAIL_LEVELS, type FailLevel } from './exit-code.js';
import { choice, formatOption, inputsOf, optionsOf, type ReadFlags, withReadFlags } from './flags.js';
import { withProgress } from './progress.js';
import { collect, collectTexts, notAnOption } from './values.js';

interface Flags extends ReadFlags, Omit<Filters, 'since' | 'until'> {
  format: Format;
  out?: string;
  all?: true;
  incident?: string;
  error?: string[];
  errorsFrom?: string[];
  failOn: FailLevel;
  baseline?: string;
  separate?: boolean;
  config?: string;
}

async function errorsOf({ error = [], errorsFrom = [] }: Flags): Promise<string[] | undefined> {
  if (error.length + errorsFrom.length === 0) return undefined;
  const { readTextFile } = await import('../read/text-file.js');
  const saved = errorsFrom.map((path) => readTextFile(path, 'Check the path after --errors-from.'));
  return [...error, ...(await Promise.all(saved))];
}

async function analyzeCommand(paths: string[], flags: Flags): Promise<void> {
  const { namespace, resource, name, user, rule, minConfidence, baseline, separate, format, strict, out } = flags;
  const fromStandardInput = [baseline, flags.config, ...(flags.errorsFrom ?? [])].includes('-');
  if (fromStandardInput && !flags.trino && (paths.length === 0 || paths.includes('-')))
    throw new KubemortemError(
      "standard input cannot be both the log and an option's file",
      'Give the path of the log.',
    );
  const inputs = inputsOf(paths, flags);
  const options = {
    onLogFile: out ? await (await import('./protect-inputs.js')).protectInputs(out, inputs, flags) : undefined,
    ...(await optionsOf(flags)),
    ...{ namespace, resource, name, user, rule, minConfidence, baseline, separate },
    errors: await errorsOf(flags),
    ...(flags.config === undefined ? {} : await loadConfig(flags.config)),
  };
  const investigation = await withProgress((onProgress) => investigate(inputs, { ...options, onProgress }));
  const { report } = investigation;
  print(await render(report, format, { ...textStyle(flags.color), all: flags.all, incident: flags.incident }));
  if (out) await (await import('./report-folder.js')).writeReportFolder(out, investigation);
  for (const { index, status, reason } of report.ignores) {
    if (status !== 'used') warn(`warning: ignore ${index + 1} in ${flags.config} is ${status} (${reason})`);
  }
  // The text report has just shown them on this same screen.
  if (format !== 'text' || !process.stdout.isTTY) warnOfQuestion(report.warnings);
  const unread = warnOfUnread(report.coverage, paths, strict);
  process.exitCode = unread && strict ? EXIT_UNUSABLE : exitCodeOf(report, flags.failOn);
}

export function addAnalyze(program: Command): Command {
  const command = program
    .command('analyze', { isDefault: true })
    .description('find the lost writes in audit logs (the default command)')
    .optionsGroup('Start from an error:')
    .option('--error <text>', 'keep the incidents behind this message, as a client printed it', collectTexts)
    .option(
      '--errors-from <file>',
      "the same for every error in a file, such as a CI job's output; - is standard input",
      collectTexts,
    )
    .optionsGroup('Output:')
    .addOption(formatOption(FORMATS))
    .option('--out <dir>', 'also write every report, and the evidence, to this folder', notAnOption)
    .option('--all', 'show every finding in full in the text report')
    .option('--incident <id>', 'show one incident in full; the start of its ID will do', notAnOption)
    .optionsGroup('In CI:')
    .addOption(
      choice('--fail-on <level>', 'exit 1 on a finding of this severity or worse', FAIL_LEVELS).default('error'),
    )
    .option('--baseline <file>', 'an earlier JSON report; only findings that it lacks count for --fail-on', notAnOption)
    .option('--separate', 'take each path for a run of its own, and show which runs have each fault')
    .option('--no-separate', 'take all files for one log, even where they look like different runs')
    .option('--config <file>', 'YAML or JSON file of ignores and name patterns', notAnOption)
    .optionsGroup('Filters (they choose what is reported, not what is evidence; patterns take * and a leading !):')
    .option('-n, --namespace <pattern>', 'only these namespaces', collect)
    .option('--resource <pattern>', 'only these resources, such as secrets or svc', collect)
    .option('--name <pattern>', 'only objects with these names', collect)
    .option('--user <pattern>', 'only writes by these users', collect)
    .option('--rule <pattern>', 'only these rules', collect)
    .addOption(choice('--min-confidence <level>', 'only findings at least this sure', CONFIDENCES));
  return withReadFlags(command).action(analyzeCommand);
}
