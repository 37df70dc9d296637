import { apply, kubectl } from '../clients/kubectl.js';
import { claim, configMap, namespace, withMetadata } from '../clients/manifests.js';
import { AGENTS } from '../clients/user-agents.js';
import { sleep, waitFor } from '../waiting.js';
import { HARMLESS, lost } from './finding.js';
import { BEING_DELETED } from './refusals.js';

/** Deletes a claim that a backup's finalizer holds, and creates it again at once. */
async function replaceTooSoon(scene, client, volume) {
  const backup = await scene.serviceAccount('platform:backup-controller', AGENTS.controllerRuntime);
  await client.create(withMetadata(volume, { finalizers: ['backup.example.com/snapshot'] }));
  await sleep(1500);
  await client.delete(volume);
  const refusal = await client.create(volume, BEING_DELETED);
  return { refusal, finishBackup: () => backup.patch(volume, { metadata: { finalizers: null } }) };
}

const dyingNamespace = {
  name: 'dying-namespace',
  about: `A pipeline deletes the Namespace preview without waiting, and runs kubectl apply into it. The create gets 403, and
    the ConfigMap is never made. An operator that tries to put its own ConfigMap back there loses nothing.`,
  staging: 'A finalizer kept the Namespace until both had been refused.',
  async play(scene) {
    const ns = await scene.namespace('preview');
    const [settings, child] = [configMap(ns, 'settings'), configMap(ns, 'child')];
    const pipeline = await scene.shell('ci:preview-release');
    const operator = await scene.serviceAccount('platform:preview-operator', AGENTS.controllerRuntime);
    await scene.admin.patch(namespace(ns), { metadata: { finalizers: ['example.com/cleanup'] } });
    await pipeline.run(kubectl('delete', 'namespace', ns, '--wait=false'));
    await sleep(1000);
    const { forbidden } = await pipeline.run(apply(settings), { failing: /being terminated/ });
    await operator.create(child, { expect: 403, saying: /being terminated/ });
    await scene.admin.patch(namespace(ns), { metadata: { finalizers: null } });
    return [lost('create-during-delete', settings, { rootCause: namespace(ns), refused: forbidden })];
  },
};

export const deletionStories = [
  dyingNamespace,
  {
    name: 'create-during-delete',
    about: `A client deletes the claim notebooks/home-dana and creates it again at once. A finalizer still holds the old
      one, so the answer is AlreadyExists, and the client carries on. When the finalizer goes, there is no claim.`,
    async play(scene) {
      const volume = claim(await scene.namespace('notebooks'), 'home-dana');
      const client = await scene.serviceAccount('notebooks:hub', AGENTS.python);
      const { refusal, finishBackup } = await replaceTooSoon(scene, client, volume);
      await sleep(1000);
      await finishBackup();
      return [lost('create-during-delete', volume, { refused: [refusal] })];
    },
  },
  {
    name: 'create-during-delete-lookalike',
    about: `A client's create of the claim training/scratch meets the old one, which is being deleted. The client reads
      until that is gone and creates it again.`,
    async play(scene) {
      const volume = claim(await scene.namespace('training'), 'scratch');
      const client = await scene.serviceAccount('training:launcher', AGENTS.python);
      const { finishBackup } = await replaceTooSoon(scene, client, volume);
      await client.get(volume);
      await sleep(500);
      await finishBackup();
      await waitFor('the old claim to go', async () => !(await client.exists(volume)));
      await client.create(volume);
      return HARMLESS;
    },
  },
];
