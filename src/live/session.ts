/** One run of a command behind the proxy, from logging in to cleaning up. */
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { KubemortemError } from '../audit/error.js';
import { temporaryFileError } from '../read/unpack/temporary.js';
import { count } from '../text/counts.js';
import { type Ending, runCommand } from './command.js';
import { type KubectlProxy, readContext, startKubectlProxy, type Target } from './kubectl.js';
import { type Aim, type Hit, Provoker } from './provoker.js';
import { type Exchange, now, PROXY, Recording } from './recording.js';
import { Relay } from './relay.js';
import { requestOf } from './request.js';
import { LOOPBACK, makeCertificate, type ProxyServer, startServer } from './server.js';
import { Upstream } from './upstream.js';

const CONNECT_MS = 15_000;
/** How long the writes that are under way when the command ends may take to be answered. */
const LAST_ANSWERS_MS = 3000;

export interface Session extends Ending {
  /** The audit log of the run. It is removed when `use` has settled. */
  path: string;
  requests: number;
  hits: Hit[];
  warnings: string[];
}

function privateFolder(): string {
  try {
    return mkdtempSync(join(tmpdir(), 'kubemortem-'));
  } catch (error) {
    throw temporaryFileError(error);
  }
}

async function checkCluster(
  upstream: Upstream,
  kubectl: KubectlProxy,
  { context }: Target,
  abort: AbortSignal,
): Promise<Exchange> {
  const [start, request] = [now(), requestOf({ method: 'GET', url: '/api', headers: { 'user-agent': PROXY } })];
  const limit = AbortSignal.timeout(CONNECT_MS);
  const answer = await upstream.exchange(request, AbortSignal.any([abort, limit])).catch(() => undefined);
  if (abort.aborted) throw new KubemortemError('interrupted', 'The command was not started.');
  if (answer && answer.code !== 401 && answer.code < 500)
    return { request, start, end: now(), answer: { ...answer, content: undefined }, byProxy: true };
  // kubectl's complaint comes through another pipe than its answer.
  await setTimeout(100);
  const why = answer
    ? `it answered ${answer.code}`
    : limit.aborted
      ? `no answer in ${CONNECT_MS / 1000} s`
      : kubectl.complaint();
  throw new KubemortemError(
    `cannot reach the cluster of the context "${context}": ${why}`,
    'The command was not started. Check that the cluster is up, and that kubectl can log in to it without asking.',
  );
}

/** The context keeps its name and namespace, so that a command which names it still works. */
function environmentFor(
  { url, certificate, token }: ProxyServer,
  folder: string,
  name: string,
  namespace: string,
): NodeJS.ProcessEnv {
  const { env } = process;
  const path = join(folder, 'kubeconfig');
  const cluster = { server: url, 'certificate-authority-data': Buffer.from(certificate).toString('base64') };
  const config = {
    ...{ apiVersion: 'v1', kind: 'Config', 'current-context': name },
    clusters: [{ name, cluster }],
    users: [{ name, user: { token } }],
    contexts: [{ name, context: { cluster: name, user: name, ...(namespace && { namespace }) } }],
  };
  writeFileSync(path, JSON.stringify(config), { mode: 0o600 });
  const direct = [env.no_proxy ?? env.NO_PROXY, LOOPBACK].filter(Boolean).join(',');
  // Terraform reads KUBE_CONFIG_PATH. kubectl would leave a cache for each port in the home folder.
  return {
    ...env,
    KUBECONFIG: path,
    KUBE_CONFIG_PATH: path,
    KUBECACHEDIR: join(folder, 'cache'),
    NO_PROXY: direct,
    no_proxy: direct,
  };
}

export async function withSession<T>(
  command: readonly string[],
  target: Target,
  aims: readonly Aim[],
  abort: AbortSignal,
  use: (session: Session) => Promise<T>,
): Promise<T> {
  const [{ user, namespace }, certificate] = await Promise.all([readContext(target), makeCertificate()]);
  const folder = privateFolder();
  const socket = join(folder, 'socket');
  const upstream = new Upstream(socket);
  let kubectl: KubectlProxy | undefined;
  let server: ProxyServer | undefined;
  try {
    kubectl = await startKubectlProxy(target, folder, socket);
    const check = await checkCluster(upstream, kubectl, target, abort);
    const [recording, provoker] = [new Recording(join(folder, 'log'), user), new Provoker(aims)];
    const relay = new Relay(upstream, recording, provoker);
    server = await startServer(relay, certificate);
    const ending = await runCommand(command, environmentFor(server, folder, target.context, namespace), abort);
    server.close();
    await Promise.race([server.idle(), setTimeout(LAST_ANSWERS_MS, undefined, { ref: false })]);
    upstream.close();
    await server.idle();
    const { requests, unanswered, warnings } = relay;
    if (unanswered > 0)
      warnings.add(
        `The cluster did not answer ${count(unanswered, 'request')}, so this run may not show what the client does. ${kubectl.complaint()}`.trim(),
      );
    recording.close(check, !ending.signal && unanswered === 0);
    return await use({ ...ending, path: recording.path, requests, hits: provoker.hits, warnings: [...warnings] });
  } finally {
    server?.close();
    upstream.close();
    await kubectl?.stop();
    rmSync(folder, { recursive: true, force: true });
  }
}
