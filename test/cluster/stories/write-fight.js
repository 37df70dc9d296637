import { apply, kubectl } from '../clients/kubectl.js';
import {
  clusterRole,
  configMap,
  deployment,
  ingress,
  lease,
  plainService,
  withMetadata,
} from '../clients/manifests.js';
import { AGENTS } from '../clients/user-agents.js';
import { ALICE } from '../control-plane/credentials.js';
import { sleep, waitFor } from '../waiting.js';
import { finding, followUp, HARMLESS } from './finding.js';
import { withVariants } from './variants.js';

const ROUNDS = 4;
const TURN_MS = 300;
const REVISION = 'deployment.kubernetes.io/revision';

/** No report may show a value with this in it. */
export const PRIVATE = 'canary-7f3a';

/** Plays each move in turn, `rounds` times, and returns the answers. */
async function inTurns(moves, rounds = ROUNDS) {
  const answers = [];
  for (let round = 0; round < rounds; round++) {
    for (const move of moves) {
      await sleep(TURN_MS);
      answers.push(await move(round));
    }
  }
  return answers;
}

/** Each round `undo` is played, and a controller of the control plane undoes that in its turn. */
async function againstBuiltIn(undo, isUndone) {
  const round = async () => {
    const answer = await undo();
    await waitFor('a built-in controller to undo the write', isUndone);
    return answer;
  };
  return inTurns([round], ROUNDS + 1);
}

const fight = (object, field, refused) => [finding('write-fight', object, { field, refused })];
const annotate = (client, object, annotations) => client.patch(object, { metadata: { annotations } });

function withProxy(object, proxy) {
  const changed = structuredClone(object);
  changed.spec.template.spec.containers[0].env = [{ name: 'HTTPS_PROXY', value: `http://${proxy}.${PRIVATE}` }];
  return changed;
}

const fights = [
  {
    about: 'A GitOps tool applies one replica to the Deployment api, and an autoscaler sets two through /scale.',
    async play(scene, ns) {
      const [gitOps, autoscaler] = await scene.controllers(ns, 'gitops', 'autoscaler');
      const api = deployment(ns, 'api');
      await gitOps.apply(api, 'gitops');
      const scaleUp = () => autoscaler.patchSubresource(api, 'scale', { spec: { replicas: 2 } });
      const writes = await inTurns([scaleUp, () => gitOps.apply(api, 'gitops')]);
      async function applyWithoutReplicas() {
        await scaleUp();
        await gitOps.apply({ ...api, spec: { ...api.spec, replicas: undefined } }, 'gitops');
        await scene.assert(api, ({ spec }) => spec.replicas === 2);
      }
      async function onClientSide() {
        const [shell, web] = [await scene.shell(ALICE), deployment(ns, 'client-side')];
        const unscaled = { ...web, spec: { ...web.spec, replicas: undefined } };
        await shell.run(apply(web));
        await autoscaler.patchSubresource(web, 'scale', { spec: { replicas: 2 } });
        await shell.run({ ...kubectl('apply', 'set-last-applied', '--filename=-'), input: unscaled });
        await shell.run(apply(unscaled));
        await scene.assert(web, ({ spec }) => spec.replicas === 2);
      }
      return [
        ...fight(api, 'replicas', writes),
        followUp(api, /Leave spec.replicas out/, applyWithoutReplicas),
        followUp(api, /kubectl apply set-last-applied/, onClientSide),
      ];
    },
  },
  {
    about: 'Two operators each force their own value of one environment variable on the Deployment fetcher.',
    async play(scene, ns) {
      const [mesh, egress] = await scene.controllers(ns, 'mesh', 'egress');
      const fetcher = deployment(ns, 'fetcher', { replicas: 0 });
      const moves = [
        () => mesh.apply(withProxy(fetcher, 'sidecar'), 'mesh'),
        () => egress.apply(withProxy(fetcher, 'gateway'), 'egress'),
      ];
      return fight(fetcher, 'env', await inTurns(moves, ROUNDS + 1));
    },
  },
  {
    about: `A cost tagger annotates the Service ledger, and its operator reads it afresh and updates it with no
      annotations.`,
    async play(scene, ns) {
      const [operator, tagger] = await scene.controllers(ns, 'ledger-operator', 'cost-tagger');
      const ledger = plainService(ns, 'ledger');
      await operator.create(ledger);
      const tag = () => annotate(tagger, ledger, { 'cost-centre': PRIVATE });
      const strip = async () => operator.update(withMetadata(await operator.read(ledger), { annotations: {} }));
      return fight(ledger, 'cost-centre', await inTurns([tag, strip]));
    },
  },
  {
    about: `A tool removes the revision annotation of the Deployment indexer, and the real deployment controller writes
      it back through /status.`,
    async play(scene, ns) {
      const [tidier] = await scene.controllers(ns, 'annotation-tidier');
      const indexer = deployment(ns, 'indexer', { replicas: 0 });
      const hasRevision = async () => (await scene.admin.read(indexer)).metadata.annotations?.[REVISION];
      await tidier.create(indexer);
      await waitFor('the first revision', hasRevision);
      const remove = () => annotate(tidier, indexer, { [REVISION]: null });
      return fight(indexer, 'revision', await againstBuiltIn(remove, hasRevision));
    },
  },
  {
    about: `A GitOps tool empties the rules of the aggregated ClusterRole dashboards, and the real aggregation controller
      fills them in again.`,
    async play(scene, ns) {
      const [gitOps] = await scene.controllers(ns, 'rbac-sync');
      const labels = { 'example.com/dashboards': 'true' };
      const rules = [{ apiGroups: [''], resources: ['pods'], verbs: ['list'] }];
      const role = clusterRole('dashboards', { aggregationRule: { clusterRoleSelectors: [{ matchLabels: labels }] } });
      const hasRules = async () => (await scene.admin.read(role)).rules?.length;
      await gitOps.create(withMetadata(clusterRole('dashboards-pods', { rules }), { labels }));
      await gitOps.create(role);
      await waitFor('the rules to be aggregated', hasRules);
      return fight(role, 'rules', await againstBuiltIn(() => gitOps.patch(role, { rules: [] }), hasRules));
    },
  },
  {
    about: 'A janitor deletes the Ingress status-page, and its operator creates it again each time.',
    async play(scene, ns) {
      const [operator, janitor] = await scene.controllers(ns, 'status-operator', 'janitor');
      const page = ingress(ns, 'status-page');
      await operator.create(page);
      return fight(page, undefined, await inTurns([() => janitor.delete(page), () => operator.create(page)]));
    },
  },
  {
    about: `An operator keeps creating the ConfigMap trust-bundle with an owner that is gone, and the real garbage
      collector keeps deleting it. The log has no bodies for it.`,
    async play(scene, ns) {
      const [operator] = await scene.controllers(ns, 'trust-operator');
      const owner = { apiVersion: 'v1', kind: 'Service', name: 'issuer', uid: '0b9c1f5e-4d0a-4c58-9a57-1d1f0c0de001' };
      const bundle = withMetadata(configMap(ns, 'trust-bundle'), { ownerReferences: [owner] });
      const isGone = async () => !(await scene.admin.exists(bundle));
      return fight(bundle, undefined, await againstBuiltIn(() => operator.create(bundle), isGone));
    },
  },
];

/** A variant in which two controllers take turns on an Ingress. `movesOf` gets both, and the object. */
const sharedIngress = (name, about, movesOf) => ({
  about,
  async play(scene, ns) {
    const [first, second] = await scene.controllers(ns, `${name}-a`, `${name}-b`);
    const object = ingress(ns, name);
    await first.create(object);
    await inTurns(movesOf(first, second, object));
    return HARMLESS;
  },
});

const lookalikes = [
  {
    about: 'A person scales the Deployment cart by hand twice, and a GitOps tool reverts it both times.',
    async play(scene, ns) {
      const [gitOps] = await scene.controllers(ns, 'gitops');
      const person = await scene.person(ALICE, AGENTS.python);
      const cart = deployment(ns, 'cart', { replicas: 0 });
      await gitOps.apply(cart, 'gitops');
      await inTurns([() => person.patch(cart, { spec: { replicas: 1 } }), () => gitOps.apply(cart, 'gitops')], 2);
      return HARMLESS;
    },
  },
  {
    about: 'Leadership of the Lease scheduler passes back and forth.',
    async play(scene, ns) {
      const candidates = await scene.controllers(ns, 'scheduler-east', 'scheduler-west');
      const object = lease(ns, 'scheduler', 'nobody');
      await candidates[0].create(object);
      const takeOver = (client, index) => async () => {
        const held = await client.read(object);
        return client.update({ ...held, spec: { ...held.spec, holderIdentity: `candidate-${index}` } });
      };
      await inTurns(candidates.map(takeOver), ROUNDS + 1);
      return HARMLESS;
    },
  },
  sharedIngress('own-fields', 'Two clients each switch an annotation of their own on and off.', (a, b, object) => [
    (round) => annotate(a, object, { draining: `${round % 2 === 0}` }),
    (round) => annotate(b, object, { throttled: `${round % 2 === 0}` }),
  ]),
  sharedIngress('same-value', 'Two clients keep writing the same value.', (a, b, object) =>
    [a, b].map((client) => () => client.patch(object, { spec: { ingressClassName: 'public' } })),
  ),
  sharedIngress('counter', 'Two clients take turns to advance a counter.', (a, b, object) => [
    (round) => annotate(a, object, { epoch: `${2 * round}` }),
    (round) => annotate(b, object, { epoch: `${2 * round + 1}` }),
  ]),
  sharedIngress('lock', 'Two clients take and release a lock annotation in turn.', (a, b, object) =>
    [a, b].flatMap((client, index) => [
      () => annotate(client, object, { 'locked-by': `worker-${index}` }),
      () => annotate(client, object, { 'locked-by': null }),
    ]),
  ),
  sharedIngress('inbox', 'A producer puts new work in an annotation, and a consumer clears it.', (a, b, object) => [
    (round) => annotate(a, object, { request: `job-${round}` }),
    () => annotate(b, object, { request: null }),
  ]),
  {
    about: 'A producer creates the Ingress next-route with new content each time, and a consumer deletes it.',
    async play(scene, ns) {
      const [producer, consumer] = await scene.controllers(ns, 'producer', 'consumer');
      const work = (round) => ingress(ns, 'next-route', `class-${round}`);
      await inTurns([(round) => producer.create(work(round)), (round) => consumer.delete(work(round))], ROUNDS + 1);
      return HARMLESS;
    },
  },
];

export const writeFightStories = [
  withVariants({ name: 'write-fight', ns: 'contested', about: 'Clients undo each other, round after round.' }, fights),
  withVariants(
    { name: 'write-fight-lookalike', ns: 'shared', about: 'Clients take turns on one object, and none is fighting.' },
    lookalikes,
  ),
];
