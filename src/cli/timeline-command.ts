import { type Command, Option } from 'commander';
import { inertJson } from '../text/escape.js';
import { print, textStyle, warnOfQuestion, warnOfUnread } from './console.js';
import { EXIT_UNUSABLE } from './exit-code.js';
import { formatOption, inputsOf, optionsOf, type ReadFlags, withReadFlags } from './flags.js';
import { withProgress } from './progress.js';
import { collect, notAnOption, wholeNumber } from './values.js';

interface Flags extends ReadFlags {
  object?: string;
  auditId?: string;
  port?: number;
  user?: string[];
  namespace?: string[];
  format: 'text' | 'json';
  all?: true;
}

async function timelineCommand(paths: string[], flags: Flags): Promise<void> {
  const { object, auditId, port, user, namespace, format, strict } = flags;
  const subject = { object, auditID: auditId, port, user, namespace };
  const options = { ...(await optionsOf(flags)), foldRepeats: format === 'text' && !flags.all };
  const { timeline } = await import('../api/timeline.js');
  const { renderTimeline } = await import('../render/text/timeline.js');
  const found = await withProgress((onProgress) =>
    timeline(inputsOf(paths, flags), subject, { ...options, onProgress }),
  );
  print(format === 'json' ? `${inertJson(found, 2)}\n` : renderTimeline(found, textStyle(flags.color)));
  warnOfQuestion(found.warnings);
  if (warnOfUnread(found.coverage, paths, strict) && strict) process.exitCode = EXIT_UNUSABLE;
}

export function addTimeline(program: Command): void {
  const command = program
    .command('timeline')
    .description('show every request on an object or a node port, of a user or in a namespace')
    .optionsGroup('Output:')
    .addOption(formatOption(['text', 'json']))
    .option('--all', 'list every request in the text, which otherwise folds repeats into one line')
    .optionsGroup('Subject (one of the first three, or a user or a namespace, which also narrow those):')
    .addOption(
      new Option('--object <resource/namespace/name>', 'objects, with * in any part; resource/name if cluster-scoped')
        .argParser(notAnOption)
        .conflicts(['auditId', 'port']),
    )
    .addOption(
      new Option('--audit-id <id>', "the object behind the Audit-Id in a client's error; its start will do")
        .argParser(notAnOption)
        .conflicts('port'),
    )
    .option('--port <number>', 'a node port', wholeNumber(1, 65_535))
    .option('--user <pattern>', 'the requests of these users', collect)
    .option('-n, --namespace <pattern>', 'the requests in these namespaces', collect);
  withReadFlags(command).action(timelineCommand);
}
