import { existsSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { Command, CommanderError } from 'commander';
import { assetPath } from '../audit/assets.js';
import { KubemortemError } from '../audit/error.js';
import { version } from '../report/version.js';
import { nearest } from '../text/nearest.js';
import { addAnalyze } from './analyze-command.js';
import { addCompletion } from './completion-command.js';
import { warn } from './console.js';
import { EXIT_CLEAN, EXIT_UNUSABLE } from './exit-code.js';
import { addExplain } from './explain-command.js';
import { addProvoke, addRecord } from './record-commands.js';
import { addSql } from './sql-command.js';
import { addTimeline } from './timeline-command.js';

const EXIT_CODES =
  'Exit codes: 0 nothing at or above --fail-on; 1 findings; 2 wrong usage or unreadable input; 3 undecided: the log is too partial to pass.';

/** Any first word that is no command goes to `analyze`, as a path. */
function suggestCommand(program: Command, word = ''): void {
  const commands = [...program.commands.map((command) => command.name()), 'help'];
  if (!/^[a-z]+$/i.test(word) || commands.includes(word) || existsSync(word)) return;
  const near = nearest(word, commands);
  if (near) throw new KubemortemError(`there is no command or file called "${word}"`, `Did you mean ${near}?`);
}

const oneLine = (message: string) =>
  message
    .replace(/^error: /, '')
    .trim()
    .replaceAll('\n', ' ');

/** Runs the command line, and sets `process.exitCode`. */
export async function run(argv: string[]): Promise<void> {
  const program = new Command(basename(argv[1] ?? '').startsWith('kubectl-') ? 'kubectl mortem' : 'kubemortem')
    .description('Finds the writes that were lost to a race or to a misread 409 or 422, in Kubernetes audit logs.')
    .usage('[command] [options] [paths...]')
    .version(version())
    .configureOutput({ outputError: (message) => warn(oneLine(message)) })
    .exitOverride();
  const analyze = addAnalyze(program);
  addTimeline(program);
  addRecord(program);
  addProvoke(program);
  addSql(program);
  addExplain(program);
  addCompletion(program);
  program.hook('preSubcommand', () => suggestCommand(program, argv[2]));
  program.addHelpText(
    'after',
    () => `\n${analyze.helpInformation()}\n${EXIT_CODES}\nThe manual is in ${dirname(assetPath('docs/cli.md'))}.`,
  );
  try {
    await program.parseAsync(argv);
  } catch (error) {
    // Commander has printed its own message, and throws after --help and --version too.
    process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? EXIT_CLEAN : EXIT_UNUSABLE;
    if (error instanceof CommanderError) return;
    if (error instanceof KubemortemError) warn(`${error.message}. ${error.hint}`);
    // An uncaught error would exit 1, which a script would take for findings.
    else console.error('kubemortem: internal error; please report it.\n', error);
  }
}
