import { configMap, ingress, withMetadata } from '../clients/manifests.js';
import { sleep, waitFor } from '../waiting.js';
import { finding, HARMLESS } from './finding.js';
import { withVariants } from './variants.js';

const STEP_MS = 1200;

const collected = (scene, object) => waitFor('the garbage collector', async () => !(await scene.admin.exists(object)));

/** `play` gets an operator, a ConfigMap that it made, and what gives an object that owner. */
const withOwner = (name, about, play) => ({
  about: `${name}: ${about}`,
  async play(scene, ns) {
    const [operator] = await scene.controllers(ns, `${name}-operator`);
    const owner = configMap(ns, `${name}-owner`);
    const { uid } = (await operator.create(owner)).body.metadata;
    const ownerReferences = [{ apiVersion: 'v1', kind: 'ConfigMap', name: owner.metadata.name, uid }];
    const owned = (object) => withMetadata(object, { ownerReferences });
    return (await play({ scene, ns, operator, owner, owned })) ?? HARMLESS;
  },
});

const restored = (name, manifest, severity, about) =>
  withOwner(name, about, async ({ scene, ns, operator, owner, owned }) => {
    const child = owned(manifest(ns, name));
    await operator.delete(owner);
    await sleep(STEP_MS);
    const create = await operator.create(child);
    await collected(scene, child);
    return finding('stale-delete', child, { outcome: 'lost', severity, refused: [create] });
  });

/** A janitor and an operator both delete an Ingress, and the operator makes a new one. `play` gets the old one's UID. */
const replaced = (name, about, play) => ({
  about: `${name}: ${about}`,
  async play(scene, ns) {
    const [operator, janitor] = await scene.controllers(ns, `${name}-operator`, `${name}-janitor`);
    const object = ingress(ns, name);
    const { uid } = (await operator.create(object)).body.metadata;
    await sleep(STEP_MS);
    await janitor.delete(object);
    await operator.delete(object, { expect: 404 });
    await operator.get(object, { expect: 404 });
    await operator.create(object);
    await sleep(STEP_MS);
    return (await play({ object, janitor, uid })) ?? HARMLESS;
  },
});

const faults = [
  restored('portal', ingress, 'error', 'an Ingress is restored with a reference to an owner that is gone.'),
  restored('settings', configMap, 'warning', 'the same for a ConfigMap, whose bodies are not logged.'),
  replaced('gateway', 'a janitor repeats its delete by name, and removes the new Ingress.', async (cast) => {
    const refused = [await cast.janitor.delete(cast.object)];
    return finding('stale-delete', cast.object, { outcome: 'lost', severity: 'error', refused });
  }),
];

const lookalikes = [
  withOwner('preview', 'a short-lived owner takes its new child with it.', async (cast) => {
    const child = cast.owned(ingress(cast.ns, 'preview'));
    await cast.operator.create(child);
    await sleep(STEP_MS);
    await cast.operator.delete(cast.owner);
    await collected(cast.scene, child);
  }),
  replaced('docs', 'the second delete names the old UID, and is refused.', async ({ object, janitor, uid }) => {
    await janitor.delete(object, { body: { preconditions: { uid } }, expect: 409 });
  }),
  replaced('wiki', 'the janitor reads the new Ingress before it deletes it.', async ({ object, janitor }) => {
    await janitor.get(object);
    await janitor.delete(object);
  }),
];

export const staleDeleteStories = [
  withVariants(
    {
      name: 'stale-delete',
      ns: 'restores',
      about: 'New objects are deleted within seconds, for the sake of older ones.',
      inTurn: true,
    },
    faults,
  ),
  withVariants(
    { name: 'stale-delete-lookalike', ns: 'previews', about: 'New objects are deleted on purpose, or not at all.' },
    lookalikes,
  ),
];
