import { editFreshCopy, replace } from '../clients/kubectl.js';
import { deployment, withMetadata } from '../clients/manifests.js';
import { ALICE } from '../control-plane/credentials.js';
import { sleep } from '../waiting.js';
import { finding, followUp, HARMLESS } from './finding.js';
import { repeat, STALE } from './refusals.js';
import { withVariants } from './variants.js';

const SETTLED_MS = 1500;
const RESTART = { 'example.com/restart': 'true' };

const restarted = (copy) => withMetadata(copy, { annotations: { ...copy.metadata.annotations, ...RESTART } });

/** `play` gets a Deployment, its reloader, and `overtaken()`: a copy that an autoscaler's patch has made stale. */
const onDeployment = (name, about, play) => ({
  about: `${name}: ${about}`,
  async play(scene, ns) {
    const [owner, reloader, autoscaler] = await scene.controllers(ns, 'owner', `${name}-reloader`, 'autoscaler');
    const object = deployment(ns, name);
    await owner.create(object);
    async function overtaken() {
      await sleep(SETTLED_MS);
      const copy = await reloader.read(object);
      await autoscaler.patch(object, { spec: { replicas: copy.spec.replicas + 1 } });
      return copy;
    }
    return (await play({ scene, object, reloader, autoscaler, overtaken })) ?? HARMLESS;
  },
});

const abandoned = (object, severity, refused) =>
  finding('update-abandoned', object, { outcome: 'lost', severity, field: 'example.com/restart', refused });

const faults = [
  onDeployment('cart', 'a reloader gets one Conflict, and drops the restart.', async (cast) => {
    const refusal = await cast.reloader.update(restarted(await cast.overtaken()), STALE);
    return abandoned(cast.object, 'warning', [refusal]);
  }),
  onDeployment('search', 'it reads again before each of three tries, and loses each time.', async (cast) => {
    const refused = await repeat(3, 0, async () => cast.reloader.update(restarted(await cast.overtaken()), STALE));
    return abandoned(cast.object, 'error', refused);
  }),
  onDeployment('mailer', 'a merge patch with a resourceVersion is refused, and dropped.', async (cast) => {
    const { resourceVersion } = (await cast.overtaken()).metadata;
    const refusal = await cast.reloader.patch(
      cast.object,
      { metadata: { resourceVersion, annotations: RESTART } },
      STALE,
    );
    return abandoned(cast.object, 'warning', [refusal]);
  }),
  onDeployment('billing', 'kubectl replace is refused, and is not run again.', async ({ scene, object, overtaken }) => {
    const shell = await scene.shell(ALICE);
    const { refused } = await shell.run(replace(restarted(await overtaken())), { failing: /has been modified/ });
    return [
      abandoned(object, 'error', refused),
      followUp(object, /a fresh "kubectl get -o yaml"/, async () => {
        await editFreshCopy(shell, object, restarted);
        await scene.assert(
          object,
          ({ metadata, spec }) => spec.replicas === 2 && 'example.com/restart' in metadata.annotations,
        );
      }),
    ];
  }),
];

const lookalikes = [
  onDeployment('ledger', 'the reloader reads again, and its update lands.', async ({ object, reloader, overtaken }) => {
    await reloader.update(restarted(await overtaken()), STALE);
    await sleep(SETTLED_MS);
    await reloader.update(restarted(await reloader.read(object)));
  }),
  onDeployment('quotes', 'the refused update would have changed nothing.', async ({ reloader, overtaken }) => {
    await reloader.update(await overtaken(), STALE);
  }),
  onDeployment('rates', 'another client makes the same change.', async (cast) => {
    await cast.reloader.update(restarted(await cast.overtaken()), STALE);
    await cast.autoscaler.patch(cast.object, { metadata: { annotations: RESTART } });
  }),
];

export const updateAbandonedStories = [
  withVariants(
    {
      name: 'update-abandoned',
      ns: 'storefront',
      about:
        'An autoscaler changes each Deployment between the read and the write of a client that adds an annotation.',
      staging: 'kubectl is the real one.',
    },
    faults,
  ),
  withVariants(
    { name: 'update-abandoned-lookalike', ns: 'treasury', about: 'Updates get a Conflict, and no change is lost.' },
    lookalikes,
  ),
];
