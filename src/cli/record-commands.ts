/** `record` and `provoke`. Standard output belongs to the user's command, so the text report goes to standard error. */
import type { Command } from 'commander';
import type { Investigation } from '../api/analyze.js';
import { loadConfig } from '../api/config.js';
import { type ProvokeOptions, provoke, record } from '../api/record.js';
import { render } from '../render/index.js';
import { RACES } from '../report/replay.js';
import type { Race, Report } from '../report/types.js';
import { COLOR_CHOICES, type ColorChoice, textStyle, warn } from './console.js';
import { exitCodeOf, exitCodeOfProvoking, FAIL_LEVELS, type FailLevel } from './exit-code.js';
import { choice } from './flags.js';
import { interruptible } from './interrupt.js';
import { collect, notAnOption, parseSeconds } from './values.js';

interface Flags extends Omit<ProvokeOptions, 'from' | 'races'> {
  out?: string;
  config?: string;
  timeout?: number;
  color: ColorChoice;
  failOn: FailLevel;
  race?: Race[];
  from?: string;
}

const LONGEST_TIMER_MS = 2 ** 31 - 1;

async function reportOn(flags: Flags, run: (options: ProvokeOptions) => Promise<Investigation>): Promise<Report> {
  const { out, config, timeout } = flags;
  const folder = await import('./report-folder.js');
  if (out) {
    await (await import('./protect-inputs.js')).protectInputs(out, [], flags);
    // The command changes a cluster, so it must not run only for its report to be lost.
    folder.makeReportFolder(out);
  }
  const configured = config === undefined ? {} : await loadConfig(config);
  const { signal, release } = interruptible();
  const late = new AbortController();
  const giveUp = () => {
    warn(`the command has not ended after ${timeout} s, and is being stopped`);
    late.abort();
  };
  const timer = timeout && setTimeout(giveUp, Math.min(timeout * 1000, LONGEST_TIMER_MS));
  const options = {
    ...flags,
    ...configured,
    races: flags.race,
    redactKey: process.env.KUBEMORTEM_REDACT_KEY,
    signal: AbortSignal.any([signal, late.signal]),
  };
  const investigation = await run(options).finally(() => {
    clearTimeout(timer);
    release();
  });
  process.stderr.write(`\n${await render(investigation.report, 'text', textStyle(flags.color, process.stderr))}`);
  if (out) await folder.writeReportFolder(out, investigation);
  return investigation.report;
}

function addCommand(program: Command, name: string, description: string): Command {
  return program
    .command(name)
    .description(description)
    .usage('--context <name> [options] -- <command...>')
    .argument('<command...>', 'the program to run, and its arguments')
    .requiredOption(
      '--context <name>',
      'the context of the cluster to use; the current one is never taken',
      notAnOption,
    )
    .option('--kubeconfig <file>', 'the file that has it (default: as for kubectl)', notAnOption)
    .option('--out <dir>', 'write every report, and the evidence, to this folder', notAnOption)
    .option('--timeout <duration>', 'stop the command after this long, and report what it sent', parseSeconds)
    .option('--config <file>', 'YAML or JSON file of ignores', notAnOption)
    .option('--timezone <zone>', 'IANA zone to show times in', 'UTC')
    .option('--redact', 'replace user names and IPs with aliases')
    .addOption(choice('--color <when>', 'colour the text report', COLOR_CHOICES).default('auto'));
}

export function addRecord(program: Command): void {
  addCommand(program, 'record', 'run a command through a proxy, and find its lost writes with no audit log')
    .addOption(
      choice(
        '--fail-on <level>',
        'also fail a command that passed, on a finding of this severity or worse',
        FAIL_LEVELS,
      ).default('never'),
    )
    .addHelpText('after', "\nExit codes: the command's own; 2 if it was not started.")
    .action(async (command: string[], flags: Flags) => {
      const report = await reportOn(flags, (options) => record(command, options));
      process.exitCode = report.command?.exitCode || exitCodeOf(report, flags.failOn);
    });
}

export function addProvoke(program: Command): void {
  addCommand(program, 'provoke', 'run a command through a proxy that makes races happen, and see whether it copes')
    .optionsGroup('What to hit (patterns take * and a leading !):')
    .option('--race <kind...>', `any of ${RACES.join(', ')}`, collect)
    .option('--from <file>', 'a JSON report, whose findings give the races and the resources', notAnOption)
    .option('--resource <pattern>', 'only these resources, such as secrets or svc', collect)
    .option('-n, --namespace <pattern>', 'only these namespaces', collect)
    .option('--name <pattern>', 'only objects with these names', collect)
    .addHelpText(
      'after',
      '\nExit codes: 0 all were handled and the command passed; 1 otherwise; 2 it was not started; 3 nothing was provoked.',
    )
    .action(async (command: string[], flags: Flags) => {
      process.exitCode = exitCodeOfProvoking(await reportOn(flags, (options) => provoke(command, options)));
    });
}
