import { apply } from '../clients/kubectl.js';
import { configMap, namespace, withMetadata } from '../clients/manifests.js';
import { createsTogether } from '../clients/relay.js';
import { AGENTS } from '../clients/user-agents.js';
import { BOB } from '../control-plane/credentials.js';
import { finding, followUp, HARMLESS } from './finding.js';
import { ALREADY_EXISTS, NOT_FOUND } from './refusals.js';

/** Two pods of one ServiceAccount both find `object` missing, and both create it. */
async function race(scene, account, podNames, object) {
  const clients = [];
  for (const podName of podNames) clients.push(await scene.serviceAccount(account, AGENTS.python, { podName }));
  const [winner, loser] = clients;
  await Promise.all(clients.map((client) => client.get(object, NOT_FOUND)));
  await winner.create(object);
  return { loser, refusal: await loser.create(object, ALREADY_EXISTS) };
}

export const createRaceStories = [
  {
    name: 'create-race',
    about: `Two pods check for the ConfigMap pipelines/run-settings, get 404 and create it. The loser gets AlreadyExists
      and stops, so its content is never applied. The log cannot show whether it ignored the error on purpose.`,
    async play(scene) {
      const settings = configMap(await scene.namespace('pipelines'), 'run-settings');
      const { loser, refusal } = await race(scene, 'pipelines:worker', ['worker-0', 'worker-1'], settings);
      return [
        finding('create-race', settings, { outcome: 'exists', severity: 'warning', refused: [refusal] }),
        followUp(settings, /on AlreadyExists read the object, and add to that copy/, async () => {
          const copy = await loser.read(settings);
          await loser.update({ ...copy, data: { ...copy.data, shard: '1' } });
          await scene.assert(settings, ({ data }) => data.mode === 'default' && data.shard === '1');
        }),
      ];
    },
  },
  {
    name: 'create-race-lookalike',
    about: `Two pods check for the ConfigMap imports/feed-settings, get 404 and create it. The loser gets AlreadyExists
      and patches its content in.`,
    async play(scene) {
      const settings = configMap(await scene.namespace('imports'), 'feed-settings');
      const { loser } = await race(scene, 'imports:importer', ['importer-0', 'importer-1'], settings);
      await loser.patch(settings, { data: { mode: 'incremental' } });
      return HARMLESS;
    },
  },
];

export const parallelApply = {
  name: 'incident-parallel-apply',
  about: `Three runs of kubectl apply, on one host and under one identity, apply the Namespace preview, each with its
    own label. All three get 404 and create it. Two fail with AlreadyExists, and their labels are never applied.`,
  staging: 'kubectl is the real one. A relay held the three creates until all had arrived, to make the race certain.',
  async play(scene) {
    const shell = await scene.shell(BOB);
    const preview = namespace('preview');
    const manifests = ['frontend', 'backend', 'worker'].map((app) =>
      withMetadata(preview, { labels: { [app]: 'on' } }),
    );
    const runs = manifests.map((manifest) => apply(manifest));
    const { refused } = await shell.run(runs, { gate: createsTogether(3), failing: /AlreadyExists/, failures: 2 });
    return [finding('create-race', preview, { outcome: 'exists', severity: 'error', refused })];
  },
};
