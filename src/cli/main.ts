import { describeError, errorCode } from '../audit/error.js';
import { EXIT_UNUSABLE } from './exit-code.js';
import { run } from './program.js';

process.stdout.on('error', (error) => {
  // A reader such as `head` has all that it wants.
  if (errorCode(error) === 'EPIPE') return;
  process.stderr.write(`kubemortem: cannot write the report: ${describeError(error)}\n`);
  process.exit(EXIT_UNUSABLE);
});
process.stderr.on('error', () => {});

void run(process.argv);
