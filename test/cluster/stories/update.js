import { apply, diff } from '../clients/kubectl.js';
import { deployment, withMetadata } from '../clients/manifests.js';
import { AGENTS } from '../clients/user-agents.js';
import { ALICE } from '../control-plane/credentials.js';
import { sleep, waitFor } from '../waiting.js';
import { followUp, HARMLESS, lost } from './finding.js';
import { repeat, STALE } from './refusals.js';

const SERVER_SIDE = '--server-side';

const scale = async (scene, object) => {
  const autoscaler = await scene.serviceAccount('platform:autoscaler', AGENTS.go('autoscaler'));
  await autoscaler.patch(object, { spec: { replicas: 2 } });
};

const hasBothChanges = ({ spec }) => spec.replicas === 2 && spec.template.spec.containers[0].image.endsWith('1.5.0');

/** The client's copy of a Deployment with a new image, ready for a PUT. */
function withNewImage(object, read) {
  const { namespace, name, resourceVersion } = read.body.metadata;
  const next = deployment(namespace, name, { replicas: read.body.spec.replicas, tag: '1.5.0' });
  return withMetadata({ ...object, spec: next.spec }, { resourceVersion });
}

/** Returns an update that an autoscaler's patch has made stale. */
async function prepareStaleUpdate(scene, client, object) {
  await scene.admin.create(object);
  const update = withNewImage(object, await client.get(object));
  await scale(scene, object);
  return update;
}

/** Applies a Deployment, lets an autoscaler take over its replicas, and applies it again. */
async function applyOverAutoscaler(scene, shell, ns, name) {
  const first = deployment(await scene.namespace(ns), name);
  const next = deployment(ns, name, { tag: '1.5.0' });
  await shell.run(apply(first, SERVER_SIDE));
  await scale(scene, first);
  await sleep(1000);
  const failing = /conflict with "autoscaler".*\.spec\.replicas/;
  return { next, ...(await shell.run(apply(next, SERVER_SIDE), { failing })) };
}

const applyConflict = {
  name: 'apply-conflict',
  about: `An autoscaler has taken over .spec.replicas of the Deployment web/frontend. A server-side apply that carries
    a new image and the old replica count is refused, and is not tried again.`,
  staging: 'kubectl is the real one.',
  async play(scene) {
    const shell = await scene.shell(ALICE);
    const { next, refused } = await applyOverAutoscaler(scene, shell, 'web', 'frontend');
    async function applied(replicas, ...command) {
      await shell.run(apply(...command, SERVER_SIDE));
      await scene.assert(
        next,
        ({ spec }) => spec.replicas === replicas && spec.template.spec.containers[0].image.endsWith('1.5.0'),
      );
    }
    return [
      lost('apply-conflict', next, { refused }),
      followUp(next, /Leave the other manager's fields out/, () =>
        applied(2, { ...next, spec: { ...next.spec, replicas: undefined } }),
      ),
      followUp(next, /send the values that they have/, () =>
        applied(2, { ...next, spec: { ...next.spec, replicas: 2 } }),
      ),
      followUp(next, /kubectl diff --server-side --force-conflicts/, async () => {
        await shell.run(diff(next, SERVER_SIDE, '--force-conflicts'), {
          failing: /^- +replicas: 2\n\+ +replicas: 1$/m,
        });
        await scene.assert(next, hasBothChanges);
      }),
    ];
  },
};

export const updateStories = [
  {
    name: 'stale-retry',
    about: `A client reads the Deployment orders/checkout, and an autoscaler changes it. The client sends its update
      four times with the resourceVersion it first read, gets 409 each time and gives up.`,
    async play(scene) {
      const checkout = deployment(await scene.namespace('orders'), 'checkout');
      const client = await scene.serviceAccount('ci:image-updater', AGENTS.fabric8);
      const update = await prepareStaleUpdate(scene, client, checkout);
      return [
        lost('stale-retry', checkout, { refused: await repeat(4, 300, () => client.update(update, STALE)) }),
        followUp(checkout, /make the change on that copy/, async () => {
          await client.update(withNewImage(checkout, await client.get(checkout)));
          await scene.assert(checkout, hasBothChanges);
        }),
      ];
    },
  },
  {
    name: 'stale-retry-lookalike',
    about: `A client's update of the Deployment inventory/stock gets 409 after an autoscaler's change. It reads the
      Deployment again before it retries, and the update lands.`,
    async play(scene) {
      const stock = deployment(await scene.namespace('inventory'), 'stock');
      const client = await scene.serviceAccount('operators:rollout-operator', AGENTS.controllerRuntime);
      await client.update(await prepareStaleUpdate(scene, client, stock), STALE);
      await sleep(500);
      await waitFor('an update from a fresh read to land', async () => {
        const answer = await client.update(withNewImage(stock, await client.get(stock)), { expect: [200, 409] });
        return answer.code === 200;
      });
      return HARMLESS;
    },
  },
  applyConflict,
  {
    name: 'apply-conflict-lookalike',
    about: `A server-side apply of the Deployment accounts/login is refused over .spec.replicas, and then lands with
      --force-conflicts.`,
    staging: 'kubectl is the real one.',
    async play(scene) {
      const shell = await scene.shell(ALICE);
      const { next } = await applyOverAutoscaler(scene, shell, 'accounts', 'login');
      await shell.run(apply(next, SERVER_SIDE, '--force-conflicts'));
      return HARMLESS;
    },
  },
];
