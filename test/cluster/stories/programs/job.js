import { fixedPortService } from '../../clients/manifests.js';
import { contendedQuota } from '../../staging/quota.js';
import { followUp, lost } from '../finding.js';
import { holdPort } from '../port-taken.js';

export const ON_QUOTA = { failing: /Operation cannot be fulfilled on resourcequotas/ };
export const ON_PORT = { failing: /provided port is already allocated/ };

/** A variant with a namespace and a ServiceAccount of its own. */
export const job = (ns, about, play) => ({
  about: `${ns}: ${about}`,
  async play(scene) {
    const shell = await scene.shell(`${ns}:job`);
    let quota;

    /** Runs `command`, whose first write of `victim` loses the race on a quota. Returns that one refusal, in a list. */
    async function againstQuota(victim, command, options) {
      quota ??= await contendedQuota(scene, ns, `${victim.kind.toLowerCase()}s`);
      const { refused } = await shell.run(command, { gate: quota.gateAgainst(victim), ...options });
      if (refused.length !== 1) throw new Error(`Expected one Conflict, got ${JSON.stringify(refused)}`);
      return refused;
    }

    /** Runs the commands in turn, after which `object` must be there, and be what `holds` says. */
    async function ending(object, commands, holds) {
      for (const command of commands) await shell.run(command);
      await scene.assert(object, holds);
    }

    return play({ scene, ns, shell, againstQuota, ending });
  },
});

export const hasPort = (nodePort) => (live) => live.spec.ports[0].nodePort === nodePort;

/** `deploy(service)` is a command that moves a Service to a taken port, fails, and leaves the old port. */
export async function moveToTakenPort({ scene, ns, shell, ending }, [from, to], deploy) {
  const [before, after] = [from, to].map((nodePort) => fixedPortService(ns, 'web', 80, nodePort));
  await shell.run(deploy(before));
  const holder = await holdPort(scene, ns, 'ingress', to);
  const { refused } = await shell.run(deploy(after), ON_PORT);
  await scene.assert(before, hasPort(from));
  return [
    lost('port-collision', after, { holder, refused }),
    followUp(after, /Ask for another port/, async () => {
      const elsewhere = fixedPortService(ns, 'web', 80, undefined);
      await ending(after, [deploy(elsewhere)], (live) => !hasPort(to)(live));
      await scene.assert(holder, hasPort(to));
    }),
  ];
}
