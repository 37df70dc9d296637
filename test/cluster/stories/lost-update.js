import { editFreshCopy, kubectl, replace } from '../clients/kubectl.js';
import { deployment, hostRule, ingress, plainService, withMetadata } from '../clients/manifests.js';
import { AGENTS } from '../clients/user-agents.js';
import { BOB } from '../control-plane/credentials.js';
import { sleep, waitFor } from '../waiting.js';
import { finding, followUp, HARMLESS } from './finding.js';
import { STALE } from './refusals.js';
import { withVariants } from './variants.js';

// GKE gives a request one timestamp, so steps that must be told apart are over a second apart.
const STEP_MS = 1200;
const BACKUP = 'backup.example.com/snapshot';
const DNS = 'dns.example.com/record';

const without = (object, ...fields) =>
  withMetadata(object, Object.fromEntries(fields.map((field) => [field, undefined])));
const released = (copy) => withMetadata(copy, { labels: { ...copy.metadata.labels, release: 'r2' } });

// A change that the other client makes: its `field`, the `patch`, the same as an `edit` of a copy, and whether an object `has` it.
const LABEL = {
  field: 'monitored',
  patch: { metadata: { labels: { monitored: 'true' } } },
  edit: (copy) => withMetadata(copy, { labels: { ...copy.metadata.labels, monitored: 'true' } }),
  has: ({ metadata }) => metadata.labels?.monitored === 'true',
};
const CLASS = {
  field: 'ingressClassName',
  patch: { spec: { ingressClassName: 'public' } },
  edit: (copy) => ({ ...copy, spec: { ...copy.spec, ingressClassName: 'public' } }),
  has: ({ spec }) => spec.ingressClassName === 'public',
};
const HOST = {
  field: 'rules',
  patch: { spec: { rules: [hostRule('routes'), hostRule('blog')] } },
  edit: (copy) => ({ ...copy, spec: { ...copy.spec, rules: [...copy.spec.rules, hostRule('blog')] } }),
  has: ({ spec }) => spec.rules.some(({ host }) => host.startsWith('blog.')),
};
const FINALIZER = {
  field: 'finalizers',
  patch: { metadata: { finalizers: [BACKUP] } },
  edit: (copy) => withMetadata(copy, { finalizers: [...copy.metadata.finalizers, BACKUP] }),
  has: ({ metadata }) => metadata.finalizers?.includes(BACKUP),
};

/** A writer creates `object` and reads its `copy`. Another client then makes `change`. */
async function changedSinceRead(scene, object, change) {
  const { namespace, name } = object.metadata;
  const writer = await scene.serviceAccount(`${namespace}:${name}-writer`, AGENTS.python);
  const [other] = await scene.controllers(namespace, `${name}-controller`);
  await writer.create(object);
  const copy = await writer.read(object);
  await sleep(STEP_MS);
  await other.patch(object, change.patch);
  await sleep(STEP_MS);
  return { writer, copy };
}

const versionOf = async (client, object) => ({ resourceVersion: (await client.read(object)).metadata.resourceVersion });

/**
 * `write(writer, copy, scene)` erases the change by accident, and returns its answer. `remedies` are pairs of a piece of
 * advice and a function that follows it. Before those, the erased change is made again, and both must then be there.
 */
const erased = (about, make, name, change, write, remedies = []) => ({
  about: `${name}: ${about}`,
  async play(scene, ns) {
    const object = make(ns, name);
    const { writer, copy } = await changedSinceRead(scene, object, change);
    const answer = await write(writer, copy, scene);
    await scene.assert(object, (live) => !change.has(live));
    const { spec, metadata } = await scene.admin.read(object);
    const keepsOwn = (live) =>
      live.metadata.labels?.release === metadata.labels?.release &&
      (spec.rules ?? []).every(({ host }) => live.spec.rules.some((rule) => rule.host === host)) &&
      (metadata.finalizers ?? []).every((name) => live.metadata.finalizers.includes(name));
    const hasBoth = (live) => change.has(live) && keepsOwn(live);
    const thenBoth = (says, follow) => followUp(object, says, () => follow().then(() => scene.assert(object, hasBoth)));
    return [
      finding('lost-update', object, { outcome: 'lost', field: change.field, refused: [answer] }),
      thenBoth(/change again on a fresh copy/, async () => editFreshCopy(await scene.shell(BOB), object, change.edit)),
      ...remedies.map(([says, follow]) => thenBoth(says, () => follow(writer, copy, scene))),
    ];
  },
});

const losses = [
  erased(
    'an update with no resourceVersion, from an older read, erases a label.',
    plainService,
    'unversioned',
    LABEL,
    (writer, copy) => writer.update(without(released(copy), 'resourceVersion', 'managedFields')),
  ),
  erased(
    'an update gets 409, and the same content is sent under the newest version.',
    plainService,
    'resent',
    LABEL,
    async (writer, copy) => {
      const update = without(released(copy), 'managedFields');
      await writer.update(update, STALE);
      return writer.update(withMetadata(update, await versionOf(writer, copy)));
    },
  ),
  erased(
    'the newest version is put on a copy that still has the old managedFields.',
    plainService,
    'old-managers',
    LABEL,
    async (writer, copy) => writer.update(withMetadata(released(copy), await versionOf(writer, copy))),
  ),
  erased(
    'the newest version is put on a copy that still has the old generation.',
    ingress,
    'old-generation',
    CLASS,
    async (writer, copy) =>
      writer.update(withMetadata(without(released(copy), 'managedFields'), await versionOf(writer, copy))),
  ),
  erased(
    'the real kubectl replace sends a saved copy, and fills in the newest version itself.',
    ingress,
    'replaced',
    CLASS,
    async (_, copy, scene) => {
      const shell = await scene.shell(BOB);
      const { accepted } = await shell.run(replace(without(released(copy), 'resourceVersion', 'managedFields')));
      return accepted[0];
    },
    [
      [
        /keep its resourceVersion in the file/,
        async (_, copy, scene) => (await scene.shell(BOB)).run(replace(released(copy)), { failing: /Conflict/ }),
      ],
      [
        /start from a fresh "kubectl get -o yaml"/,
        async (_, copy, scene) => editFreshCopy(await scene.shell(BOB), copy, released),
      ],
    ],
  ),
  erased(
    'a merge patch adds a host to an old copy of the rules.',
    ingress,
    'routes',
    HOST,
    (writer, copy) => writer.patch(copy, { spec: { rules: [...copy.spec.rules, hostRule('shop')] } }),
    [
      [
        /Put the metadata.resourceVersion that came with the list in the patch/,
        (writer, copy) =>
          writer.patch(copy, { metadata: { resourceVersion: copy.metadata.resourceVersion }, spec: copy.spec }, STALE),
      ],
    ],
  ),
  erased(
    'a merge patch adds a finalizer to an old copy of the list.',
    ingress,
    'finalizers',
    FINALIZER,
    (writer, copy) => writer.patch(copy, { metadata: { finalizers: [DNS] } }),
  ),
];

/** `write(writer, copy)` keeps the change, or undoes it on purpose. */
const intended = (about, make, name, change, write) => ({
  about: `${name}: ${about}`,
  async play(scene, ns) {
    const { writer, copy } = await changedSinceRead(scene, make(ns, name), change);
    await write(writer, copy);
    return HARMLESS;
  },
});

const reverted = (fresh) => ({ ...fresh, spec: { ...fresh.spec, ingressClassName: 'internal' } });

const lookalikes = [
  intended(
    'a client reads the change, and reverts it with an update.',
    ingress,
    'reverted',
    CLASS,
    async (writer, copy) => writer.update(reverted(await writer.read(copy))),
  ),
  intended('the same, with no resourceVersion.', ingress, 'reverted-unversioned', CLASS, async (writer, copy) =>
    writer.update(without(reverted(await writer.read(copy)), 'resourceVersion')),
  ),
  intended(
    'a client reads a new host, and removes it with a merge patch.',
    ingress,
    'routes',
    HOST,
    async (writer, copy) => writer.patch(copy, { spec: { rules: (await writer.read(copy)).spec.rules.slice(0, 1) } }),
  ),
  intended(
    'an update gets 409, and is made again from a fresh read.',
    plainService,
    'redone',
    LABEL,
    async (writer, copy) => {
      await writer.update(released(copy), STALE);
      await writer.update(released(await writer.read(copy)));
    },
  ),
  intended('a strategic merge patch adds a second finalizer.', plainService, 'merged', FINALIZER, (writer, copy) =>
    writer.patch(copy, { metadata: { finalizers: [DNS] } }, { type: 'application/strategic-merge-patch+json' }),
  ),
  {
    about: 'own-finalizer: a controller removes, from its cache, the finalizer that the creator put there for it.',
    async play(scene, ns) {
      const [creator, dns] = await scene.controllers(ns, 'site-operator', 'dns');
      const object = withMetadata(ingress(ns, 'own-finalizer'), { finalizers: [BACKUP, DNS] });
      await creator.create(object);
      await sleep(STEP_MS);
      await dns.patch(object, { metadata: { finalizers: [BACKUP] } });
      return HARMLESS;
    },
  },
  {
    about: 'departing: an update from an older read erases a label of an object that is being deleted.',
    async play(scene, ns) {
      const object = withMetadata(ingress(ns, 'departing'), { finalizers: [DNS] });
      const { writer, copy } = await changedSinceRead(scene, object, LABEL);
      await writer.delete(object);
      await writer.update(without(released(copy), 'resourceVersion', 'managedFields'));
      await writer.patch(object, { metadata: { finalizers: null } });
      return HARMLESS;
    },
  },
  {
    about: 'rolled-back: the real kubectl rollout undo takes back the image that another client set.',
    async play(scene, ns) {
      const [updater] = await scene.controllers(ns, 'image-updater');
      const shell = await scene.shell(BOB);
      const [first, next] = ['1.4.0', '1.5.0'].map((tag) => deployment(ns, 'rolled-back', { replicas: 0, tag }));
      for (const [index, revision] of [first, next].entries()) {
        await updater.apply(revision, 'image-updater');
        const isObserved = async () => (await scene.admin.read(first)).status.observedGeneration > index;
        await waitFor('the revision', isObserved);
      }
      await shell.run(kubectl('rollout', 'undo', `--namespace=${ns}`, 'deployment/rolled-back'));
      await scene.assert(first, ({ spec }) => spec.template.spec.containers[0].image.endsWith('1.4.0'));
      return HARMLESS;
    },
  },
];

export const lostUpdateStories = [
  withVariants(
    { name: 'lost-update', ns: 'overwritten', about: "A write from an old copy erases another client's change." },
    losses,
  ),
  withVariants(
    {
      name: 'lost-update-lookalike',
      ns: 'revised',
      about: "A write follows another client's change, and loses nothing by accident.",
    },
    lookalikes,
  ),
];
