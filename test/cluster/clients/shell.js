import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { kubeconfig } from '../control-plane/credentials.js';
import { startRelay } from './relay.js';

const TIMEOUT_MS = 120_000;

/** Runs real programs under one identity. A command is { program, args, input?, env? }. */
export class Shell {
  #options;

  constructor({ controlPlane, token, transcript }) {
    this.#options = { controlPlane, token, transcript };
  }

  /**
   * Runs one command, or several at once. With `failing`, throws unless `failures` of them fail with an error that
   * matches it; without, unless all succeed. Returns their `output`, and the answers to `refused`, `forbidden` and `accepted` writes.
   */
  async run(commands, { gate, failing, failures = failing ? 1 : 0 } = {}) {
    const { controlPlane, token, transcript } = this.#options;
    const relay = await startRelay(controlPlane.servers[0], gate);
    try {
      const config = controlPlane.workspace.write(`kubeconfig-${randomUUID()}.json`, kubeconfig(relay, token));
      const runs = await Promise.all([commands].flat().map((command) => this.#spawn(command, config)));
      const output = runs.map((run) => run.output).join('\n');
      const failed = runs.filter(({ exitCode }) => exitCode !== 0);
      if (failed.length !== failures || !failed.every((run) => failing.test(run.output))) {
        const said = [output, ...relay.failures].join('\n');
        throw new Error(`Expected ${failures} runs to fail ${failing ?? ''}, and ${failed.length} did:\n${said}`);
      }
      const onObjects = relay.answers.filter(({ path }) => path.includes('/namespaces'));
      transcript.push(...onObjects.map(({ auditID }) => auditID));
      const writes = onObjects.filter(({ method, path }) => method !== 'GET' && !path.includes('dryRun='));
      return {
        output,
        refused: writes.filter(({ code }) => code === 409 || code === 422),
        forbidden: writes.filter(({ code }) => code === 403),
        accepted: writes.filter(({ code }) => code < 300),
      };
    } finally {
      relay.close();
    }
  }

  async #spawn({ program, args, input, env }, config) {
    const { workspace, binaries } = this.#options.controlPlane;
    const child = workspace.spawn(binaries[program], args, {
      env: { KUBECONFIG: config, KUBE_CONFIG_PATH: config, ...env },
      timeout: TIMEOUT_MS,
    });
    // A program that exits early closes the pipe; its own error says more than EPIPE.
    child.stdin.on('error', () => {}).end(input && JSON.stringify(input));
    const [stdout, stderr, [exitCode]] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      once(child, 'close'),
    ]);
    return { exitCode, output: stdout + stderr };
  }
}
