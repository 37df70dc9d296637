/** Runs the user's command, with its own standard streams, and ends it when asked to. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import { isatty } from 'node:tty';
import { describeError, KubemortemError } from '../audit/error.js';

/** How long a command may take to end after a signal, before it is killed. */
const GRACE_MS = 5000;

export interface Ending {
  /** 128 and its number for a signal, as in a shell. */
  exitCode: number;
  /** Present if it did not end by itself. */
  signal?: string;
}

const isSignal = (name: unknown): name is NodeJS.Signals => typeof name === 'string' && name in constants.signals;

/** When `abort` fires, the command gets the signal that its reason names, or else SIGTERM. */
export async function runCommand(
  [program = '', ...args]: readonly string[],
  env: NodeJS.ProcessEnv,
  abort: AbortSignal,
): Promise<Ending> {
  // In a group of its own, a signal reaches all that it started. But it would lose its terminal.
  const onTerminal = isatty(0);
  const child = spawn(program, args, { env, stdio: 'inherit', detached: !onTerminal });
  const send = (signal: NodeJS.Signals) => {
    try {
      if (child.pid) process.kill(onTerminal ? child.pid : -child.pid, signal);
    } catch {
      // It has ended already.
    }
  };
  const kill = () => send('SIGKILL');
  const asked = () => (isSignal(abort.reason) ? abort.reason : 'SIGTERM');
  let grace: NodeJS.Timeout | undefined;
  const interrupt = () => {
    // A terminal has sent Ctrl-C to the command too, and many programs skip their clean-up on a second.
    if (!onTerminal || asked() !== 'SIGINT') send(asked());
    grace = setTimeout(kill, GRACE_MS);
  };
  abort.addEventListener('abort', interrupt);
  process.on('exit', kill);
  try {
    const [code, killedBy] = (await once(child, 'exit')) as [number | null, NodeJS.Signals];
    const signal = killedBy ?? (abort.aborted ? asked() : undefined);
    if (abort.aborted && !onTerminal) kill();
    return { exitCode: code ?? 128 + constants.signals[killedBy], ...(signal && { signal }) };
  } catch (error) {
    throw new KubemortemError(
      `cannot run ${program}: ${describeError(error)}`,
      'Check the command after --, and that it is executable.',
    );
  } finally {
    clearTimeout(grace);
    abort.removeEventListener('abort', interrupt);
    process.off('exit', kill);
  }
}
