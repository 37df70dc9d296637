import { constants } from 'node:os';
import { describeError, errorCode } from '../audit/error.js';
import { EXIT_UNUSABLE } from './exit-code.js';
import { interrupt } from './interrupt.js';
import { run } from './program.js';

let interrupted: number | undefined;

// Exiting runs the handler that removes temporary files; dying of the signal would not.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
  process.on(signal, () => {
    interrupted = 128 + constants.signals[signal];
    if (!interrupt(signal)) process.exit(interrupted);
  });
}

process.stdout.on('error', (error) => {
  // A reader such as `head` has all that it wants.
  if (errorCode(error) === 'EPIPE') return;
  process.stderr.write(`kubemortem: cannot write the report: ${describeError(error)}\n`);
  process.exit(EXIT_UNUSABLE);
});
process.stderr.on('error', () => {});

run(process.argv).then(() => {
  if (interrupted) process.exitCode = interrupted;
});
