/**
 * A signal ends the process at once, as nothing is left to clean up. Only work that must end in good order listens for
 * one: a query on a server, or the user's command.
 */
import { constants } from 'node:os';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Until `release` is called, a signal aborts the result with its name as the reason, and a second one exits. */
export function interruptible(): { signal: AbortSignal; release(): void } {
  const work = new AbortController();
  const interrupt = (name: NodeJS.Signals) => {
    const exitCode = 128 + constants.signals[name];
    if (work.signal.aborted) process.exit(exitCode);
    process.once('exit', () => {
      process.exitCode = exitCode;
    });
    work.abort(name);
  };
  for (const name of SIGNALS) process.on(name, interrupt);
  return {
    signal: work.signal,
    release() {
      for (const name of SIGNALS) process.off(name, interrupt);
    },
  };
}
