import { configMap, namespace, pod, serviceAccount } from '../clients/manifests.js';
import { AGENTS } from '../clients/user-agents.js';
import { sleep, waitFor } from '../waiting.js';
import { HARMLESS, lost } from './finding.js';
import { NOT_FOUND } from './refusals.js';
import { withVariants } from './variants.js';

const NO_ACCOUNT = { expect: 403, saying: /serviceaccount "\w+" not found/ };
const installer = (scene, name) => scene.serviceAccount(`ci:${name}`, AGENTS.controllerRuntime);

function definitionOf(group) {
  const schema = { openAPIV3Schema: { type: 'object' } };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `backups.${group}` },
    spec: {
      group,
      scope: 'Namespaced',
      names: { plural: 'backups', kind: 'Backup' },
      versions: [{ name: 'v1', served: true, storage: true, schema }],
    },
  };
}

const backup = (group, ns) => ({
  apiVersion: `${group}/v1`,
  kind: 'Backup',
  metadata: { name: 'nightly', namespace: ns },
});

const applyTooEarly = (client, object) =>
  client.patch(object, object, {
    type: 'application/apply-patch+yaml',
    query: { fieldManager: 'installer' },
    ...NOT_FOUND,
  });

async function lostFor(scene, object, needed, refusal) {
  await scene.assert(object, false);
  return [lost('create-too-early', object, { rootCause: needed, refused: [refusal] })];
}

const faults = [
  {
    about: 'ServiceAccount: a Pod is created a second before the account that it names.',
    async play(scene, ns) {
      const client = await installer(scene, 'early-pod');
      const [account, runner] = [serviceAccount(ns, 'runner'), pod(ns, 'runner', 'runner')];
      const refusal = await client.create(runner, NO_ACCOUNT);
      await sleep(1000);
      await client.create(account);
      return lostFor(scene, runner, account, refusal);
    },
  },
  {
    about: 'CRD: a custom resource is applied before its definition.',
    async play(scene, ns) {
      const client = await installer(scene, 'early-backup');
      const [definition, nightly] = [definitionOf('early.example.com'), backup('early.example.com', ns)];
      const refusal = await applyTooEarly(client, nightly);
      await client.create(definition);
      return lostFor(scene, nightly, definition, refusal);
    },
  },
  {
    about: 'Namespace: a ConfigMap is created before its Namespace.',
    async play(scene) {
      const client = await installer(scene, 'early-settings');
      const [home, settings] = [namespace('early-home'), configMap('early-home', 'settings')];
      const refusal = await client.create(settings, NOT_FOUND);
      await client.create(home);
      return lostFor(scene, settings, home, refusal);
    },
  },
];

const lookalikes = [
  {
    about: 'A Pod names a ServiceAccount that nobody ever creates, while another account is made.',
    async play(scene, ns) {
      const client = await installer(scene, 'misspelt-pod');
      await client.create(pod(ns, 'runner', 'runer'), NO_ACCOUNT);
      await client.create(serviceAccount(ns, 'runner'));
      return HARMLESS;
    },
  },
  {
    about: 'A custom resource is applied before its definition, and again once that is served.',
    async play(scene, ns) {
      const client = await installer(scene, 'patient-backup');
      const nightly = backup('patient.example.com', ns);
      await applyTooEarly(client, nightly);
      await client.create(definitionOf('patient.example.com'));
      await waitFor('the type', async () => (await client.list(nightly, { expect: [200, 404] })).code === 200);
      await client.apply(nightly, 'installer');
      return HARMLESS;
    },
  },
  {
    about: 'A client learns from the 404 that its Namespace is missing, creates it, and tries again.',
    async play(scene) {
      const client = await installer(scene, 'patient-settings');
      const settings = configMap('patient-home', 'settings');
      await client.create(settings, NOT_FOUND);
      await client.create(namespace('patient-home'));
      await client.create(settings);
      return HARMLESS;
    },
  },
];

export const tooEarlyStories = [
  withVariants(
    {
      name: 'create-too-early',
      ns: 'early',
      about: 'Installers write an object before what it needs, and never again.',
    },
    faults,
  ),
  withVariants(
    { name: 'create-too-early-lookalike', ns: 'patient', about: 'The same refusals, with no write lost to a race.' },
    lookalikes,
  ),
];
