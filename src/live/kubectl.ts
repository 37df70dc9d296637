/** Reaches one context of a kubeconfig through `kubectl proxy`, which knows every kind of login. */
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Readable } from 'node:stream';
import { promisify } from 'node:util';
import { describeError, errorCode, KubemortemError } from '../audit/error.js';
import { fields, list, parseJson, text } from '../records/json.js';

export interface Target {
  context: string;
  kubeconfig?: string | undefined;
}

const KEPT_OUTPUT = 2000;

const flagsOf = ({ context, kubeconfig }: Target) => [
  `--context=${context}`,
  ...(kubeconfig ? [`--kubeconfig=${kubeconfig}`] : []),
];

const lastLineOf = (output: string) =>
  (output.trim().split('\n').at(-1) ?? '').replace(/^(error: |E\d{4} .*?\] (Error while proxying request: )?)/, '');

/** The context's user and namespace. */
export async function readContext(target: Target): Promise<{ user: string; namespace: string }> {
  try {
    const { stdout } = await promisify(execFile)('kubectl', [
      ...flagsOf(target),
      'config',
      'view',
      '--minify',
      '--output=json',
    ]);
    const { user, namespace } = fields(fields(list(fields(parseJson(stdout)).contexts)[0]).context);
    return { user: text(user) || target.context, namespace: text(namespace) };
  } catch (error) {
    if (errorCode(error) === 'ENOENT')
      throw new KubemortemError(
        'kubectl is not on PATH',
        'Install it: record and provoke log in to the cluster through it.',
      );
    throw new KubemortemError(
      `cannot use the context "${target.context}": ${lastLineOf(text(fields(error).stderr)) || describeError(error)}`,
      'Run "kubectl config get-contexts" for the names, and give --kubeconfig if they are in another file.',
    );
  }
}

/**
 * The shell's descriptor 3 is a pipe from this process. When that closes, however this process ends, the shell
 * removes the folder and ends kubectl, so that nothing with the user's rights is left.
 */
const GUARDED =
  'folder=$1; shift; (read -r _ <&3; rm -rf -- "$folder"; kill 0) >/dev/null 2>&1 & exec kubectl "$@" 3<&-';

/** It only copies bytes, and would spend much of its time on waking threads and collecting garbage. */
const LEAN_GO = { GOMAXPROCS: '1', GOGC: '400' };

export interface KubectlProxy {
  /** The last thing that kubectl complained of. */
  complaint(): string;
  /** Ends it, and removes the folder. */
  stop(): Promise<void>;
}

/** `socket` is in the private `folder`. */
export async function startKubectlProxy(target: Target, folder: string, socket: string): Promise<KubectlProxy> {
  // By default it rejects exec and attach.
  const args = [...flagsOf(target), 'proxy', `--unix-socket=${socket}`, '--reject-paths=^$'];
  // In a group of its own, it outlives Ctrl-C, so the command can still clean up.
  const child = spawn('sh', ['-c', GUARDED, 'sh', folder, ...args], {
    env: { ...process.env, ...LEAN_GO },
    detached: true,
    stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
  });
  const [stdout, stderr, lifeline] = child.stdio.slice(1) as [Readable, Readable, Readable];
  let complaints = '';
  stderr.on('data', (chunk) => {
    complaints = `${complaints}${chunk}`.slice(-KEPT_OUTPUT);
  });
  const ended = Promise.all([once(child, 'exit'), once(stderr, 'close')]).catch((error) => {
    complaints = describeError(error);
  });
  const complaint = () => lastLineOf(complaints);
  // It prints one line, once it listens.
  const listens = await Promise.race([once(stdout, 'data').then(() => true), ended.then(() => false)]);
  if (!listens) lifeline.destroy();
  if (!listens)
    throw new KubemortemError(
      `kubectl proxy did not start: ${complaint()}`,
      'Check that kubectl works with this context.',
    );
  return {
    complaint,
    async stop() {
      lifeline.destroy();
      await ended;
    },
  };
}
