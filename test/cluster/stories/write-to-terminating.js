import { apply, kubectl } from '../clients/kubectl.js';
import { ingress, plainService, withMetadata } from '../clients/manifests.js';
import { AGENTS } from '../clients/user-agents.js';
import { sleep, waitFor } from '../waiting.js';
import { followUp, HARMLESS, lost } from './finding.js';
import { NOT_FOUND } from './refusals.js';
import { withVariants } from './variants.js';

const STEP_MS = 1200;

/** Deletes `object`, which a controller's finalizer holds while `meanwhile(controller)` runs. Returns what that does. */
export async function whileTerminating(scene, object, meanwhile) {
  const { namespace, name } = object.metadata;
  const [controller, pruner] = await scene.controllers(namespace, `${name}-cleanup`, 'pruner');
  await controller.patch(object, { metadata: { finalizers: ['example.com/cleanup'] } });
  await pruner.delete(object);
  await sleep(STEP_MS);
  const result = await meanwhile(controller);
  await sleep(STEP_MS);
  await controller.patch(object, { metadata: { finalizers: null } });
  await scene.assert(object, false);
  return result;
}

/** Runs `remove`, which must not return until `object` is gone, though a finalizer holds it for a while. */
export async function awaitsDeletion(scene, object, remove) {
  await scene.admin.patch(object, { metadata: { finalizers: ['example.com/cleanup'] } });
  async function cleanUp() {
    await waitFor('the delete', async () => (await scene.admin.read(object)).metadata.deletionTimestamp);
    await sleep(2 * STEP_MS);
    await scene.admin.patch(object, { metadata: { finalizers: null } });
  }
  await Promise.all([cleanUp(), remove().then(() => scene.assert(object, false))]);
}

const vanished = (object, refused) => [lost('write-to-terminating', object, { refused })];

const losses = [
  {
    about: 'The real kubectl apply changes the port of the Service orders, warns and exits 0.',
    async play(scene, ns) {
      const shell = await scene.shell(`${ns}:orders-release`);
      const orders = plainService(ns, 'orders');
      await shell.run(apply(orders));
      const { accepted } = await whileTerminating(scene, orders, () =>
        shell.run(apply(plainService(ns, 'orders', 8080))),
      );
      const run = (...args) => shell.run(kubectl(...args, `--namespace=${ns}`, 'service/orders'));
      const deleteAndWait = () =>
        run('delete', '--wait=false').then(() => run('wait', '--for=delete', '--timeout=60s'));
      return [
        ...vanished(orders, accepted),
        followUp(orders, /run the kubectl command again/, () =>
          shell.run(apply(orders)).then(() => scene.assert(orders)),
        ),
        followUp(orders, /kubectl wait --for=delete/, () => awaitsDeletion(scene, orders, deleteAndWait)),
      ];
    },
  },
  {
    about: 'The real kubectl applies the Ingress portal on the server side, unchanged.',
    async play(scene, ns) {
      const shell = await scene.shell(`${ns}:portal-release`);
      const portal = ingress(ns, 'portal');
      const sync = () => shell.run(apply(portal, '--server-side'));
      await sync();
      return vanished(portal, (await whileTerminating(scene, portal, sync)).accepted);
    },
  },
  {
    about: 'A script finds the Ingress tenant and updates its class, where it would have created a missing one.',
    async play(scene, ns) {
      const script = await scene.serviceAccount(`${ns}:tenant-setup`, AGENTS.python);
      const tenant = ingress(ns, 'tenant');
      await script.create(tenant);
      const update = async () =>
        script.update({ ...(await script.read(tenant)), spec: ingress(ns, 'tenant', 'public').spec });
      return vanished(tenant, [await whileTerminating(scene, tenant, update)]);
    },
  },
];

/** `meanwhile({ client, controller, object })` writes to an Ingress that is being deleted, and `afterwards` follows. */
const harmless = (name, about, meanwhile, afterwards) => ({
  about: `${name}: ${about}`,
  async play(scene, ns) {
    const [client] = await scene.controllers(ns, `${name}-client`);
    const object = ingress(ns, name);
    await client.apply(object, 'client');
    await whileTerminating(scene, object, (controller) => meanwhile({ client, controller, object }));
    await afterwards?.({ client, object });
    return HARMLESS;
  },
});

const lookalikes = [
  harmless('status', 'a client writes the status.', ({ client, object }) =>
    client.patchSubresource(object, 'status', { status: { loadBalancer: { ingress: [{ ip: '192.0.2.7' }] } } }),
  ),
  harmless('annotated', 'a client writes an annotation.', ({ client, object }) =>
    client.patch(object, { metadata: { annotations: { progress: 'draining' } } }),
  ),
  harmless('labelled', 'a client reads it and updates a label.', async ({ client, object }) =>
    client.update(withMetadata(await client.read(object), { labels: { phase: 'leaving' } })),
  ),
  harmless('drained', 'the controller changes the spec, then removes its finalizer.', ({ controller, object }) =>
    controller.patch(object, { spec: { ingressClassName: 'drained' } }),
  ),
  harmless(
    'resynced',
    'a client applies it, and creates it again at the next sync.',
    ({ client, object }) => client.apply({ ...object, spec: { ...object.spec, ingressClassName: 'public' } }, 'client'),
    async ({ client, object }) => {
      await sleep(STEP_MS);
      await client.get(object, NOT_FOUND);
      await client.apply(object, 'client');
    },
  ),
  harmless('just-before', 'the apply came a moment before the delete.', () => {}),
];

export const writeToTerminatingStories = [
  withVariants(
    {
      name: 'write-to-terminating',
      ns: 'vanishing',
      about: 'A write succeeds on an object that only a finalizer still holds. The object goes, and stays gone.',
    },
    losses,
  ),
  withVariants(
    {
      name: 'write-to-terminating-lookalike',
      ns: 'leaving',
      about: 'Ingresses that are being deleted are written to, and nothing that was wanted is lost.',
    },
    lookalikes,
  ),
];
