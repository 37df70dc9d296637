// Everyday work that looks like a fight or a lost update, and is neither.
import { helmRelease } from '../clients/helm.js';
import { apply, editFreshCopy, kubectl } from '../clients/kubectl.js';
import { configMap, deployment, hostRule, ingress, plainService, withMetadata } from '../clients/manifests.js';
import { ALICE, BOB } from '../control-plane/credentials.js';
import { HARMLESS } from './finding.js';
import { withVariants } from './variants.js';

const ROUNDS = 4;

/** `prepare(cast)` returns the moves of one round. Each gets the number of the round. */
const routine = (name, about, prepare) => ({
  about: `${name}: ${about}`,
  async play(scene, ns) {
    const [alice, bob, ci] = await Promise.all([ALICE, BOB, `${ns}:pipeline`].map((user) => scene.shell(user)));
    const [one, other] = await scene.controllers(ns, `${name}-a`, `${name}-b`);
    const run = (shell, ...args) => shell.run(kubectl(`--namespace=${ns}`, ...args));
    const moves = await prepare({ scene, ns, name, alice, bob, ci, one, other, run });
    for (let round = 0; round < ROUNDS; round++) for (const move of moves) await move(round);
    return HARMLESS;
  },
});

const quickly = (object) => apply(object, '--validate=false');
const edit = async (client, object, change) => client.update(change(await client.read(object)));

const routines = [
  routine(
    'maintenance',
    'a pipeline applies a maintenance page before each deploy, and takes it down after.',
    ({ ns, name, ci }) => ['maintenance', 'public'].map((mode) => () => ci.run(quickly(ingress(ns, name, mode)))),
  ),
  routine(
    'reissue',
    'a person deletes a Service to have its operator make it afresh.',
    ({ ns, name, alice, one, run }) => [
      () => one.create(plainService(ns, name)),
      () => run(alice, 'delete', 'service', name),
    ],
  ),
  routine(
    'debug-level',
    'a person switches debugging on, and the next deploy switches it off.',
    ({ ns, name, alice, ci, run }) => [
      (round) => ci.run(quickly(withMetadata(ingress(ns, name), { labels: { debug: 'off', build: `b${round}` } }))),
      () => run(alice, 'get', 'ingress', name),
      () => run(alice, 'label', '--overwrite', 'ingress', name, 'debug=on'),
    ],
  ),
  routine(
    'change-cause',
    'two people look at a Deployment, set its image and note why.',
    async ({ ns, name, alice, bob, one, run }) => {
      await one.create(deployment(ns, name, { replicas: 0 }));
      return [alice, bob].map((shell, at) => async (round) => {
        const build = 2 * round + at;
        await run(shell, 'set', 'image', `deployment/${name}`, `main=registry.example.com/app:${build}`);
        await run(
          shell,
          'annotate',
          '--overwrite',
          'deployment',
          name,
          `kubernetes.io/change-cause=deploy build ${build}`,
        );
        await run(shell, 'get', 'deployment', name);
      });
    },
  ),
  routine(
    'fresh-copy',
    'a person looks, another adds a label, and the first removes it and adds a host on a fresh copy.',
    async ({ ns, name, alice, bob, ci, run }) => {
      const object = ingress(ns, name);
      await ci.run(quickly(object));
      const tidied = (round) => (copy) =>
        withMetadata({ ...copy, spec: { rules: [hostRule(`r${round}`)] } }, { labels: {} });
      return [
        () => run(alice, 'get', 'ingress', name),
        () => run(bob, 'label', 'ingress', name, 'trial=yes'),
        (round) => editFreshCopy(alice, object, tidied(round)),
      ];
    },
  ),
  routine(
    'rollback',
    'a pipeline upgrades a release, and a person puts the old chart back.',
    ({ scene, ns, name, alice, ci }) => {
      const release = helmRelease(scene, 'helm4', ns, name);
      return [ci, alice].map((shell, at) => () => shell.run(release.upgrade([ingress(ns, name, `class-${at}`)])));
    },
  ),
  routine(
    'leader',
    'two replicas elect a leader in the labels of a Service, with a term.',
    async ({ ns, name, one, other }) => {
      const object = plainService(ns, name);
      await one.create(object);
      return [one, other].map(
        (client, at) => (round) =>
          edit(client, object, (copy) =>
            withMetadata(copy, { labels: { primary: `db-${at}`, term: `${2 * round + at}` } }),
          ),
      );
    },
  ),
  routine(
    'work-order',
    'one controller posts work and marks it open, and another marks it done.',
    async ({ ns, name, one, other }) => {
      const object = ingress(ns, name);
      await one.create(object);
      return [
        (round) => one.patch(object, { spec: { ingressClassName: 'open', rules: [hostRule(`job-${round}`)] } }),
        () => other.patch(object, { spec: { ingressClassName: 'done' } }),
      ];
    },
  ),
  routine(
    'quiesce',
    'a backup tool scales a Deployment down and up again, between deploys.',
    ({ ns, name, ci, one }) => {
      const object = (round) => deployment(ns, name, { tag: `1.${round}.0` });
      return [
        (round) => ci.run(quickly(object(round))),
        ...[0, 1].map((replicas) => (round) => one.patchSubresource(object(round), 'scale', { spec: { replicas } })),
      ];
    },
  ),
  routine(
    'reloader',
    'a controller restarts a Deployment for each new ConfigMap that a GitOps tool applies.',
    ({ ns, name, one, other }) => {
      const object = deployment(ns, name, { replicas: 0 });
      const restart = (round) => ({
        spec: { template: { metadata: { annotations: { 'config-hash': `h${round}` } } } },
      });
      return [
        (round) => one.apply(configMap(ns, name, { build: `${round}` }), 'gitops'),
        () => one.apply(object, 'gitops'),
        (round) => other.patch(object, restart(round)),
      ];
    },
  ),
  routine(
    'allow-list',
    'two people each read a list, and patch it at once with a host added.',
    async ({ ns, name, alice, bob, one, run }) => {
      await one.create(ingress(ns, name));
      return [alice, bob].map((shell, at) => async (round) => {
        const { spec } = JSON.parse((await run(shell, 'get', 'ingress', name, '-o=json')).output);
        const patch = { spec: { rules: [...spec.rules.slice(-2), hostRule(`h${round}-${at}`)] } };
        await run(shell, 'patch', 'ingress', name, '--type=merge', `--patch=${JSON.stringify(patch)}`);
      });
    },
  ),
  routine(
    'finalizer-cycle',
    'two controllers each add and remove a finalizer of their own, from a fresh read.',
    async ({ ns, name, one, other }) => {
      const object = ingress(ns, name);
      await one.create(object);
      const toggle = (client, own) => async () => {
        const { finalizers = [] } = (await client.read(object)).metadata;
        const next = finalizers.includes(own) ? finalizers.filter((one) => one !== own) : [...finalizers, own];
        await client.patch(object, { metadata: { finalizers: next } });
      };
      return [toggle(one, 'example.com/backup'), toggle(other, 'example.com/dns')];
    },
  ),
];

export const routineStories = [
  withVariants(
    { name: 'everyday-lookalike', ns: 'everyday', about: 'People, pipelines and controllers do their daily work.' },
    routines,
  ),
];
