import { configMap, deployment, fixedPortService, pod, secret } from '../clients/manifests.js';
import { AGENTS } from '../clients/user-agents.js';
import { sleep } from '../waiting.js';
import { finding, followUp, HARMLESS, lost } from './finding.js';
import { ALREADY_EXISTS, PORT_OUT_OF_RANGE, repeat } from './refusals.js';

const RETRY_MS = 1500;
const SHORT_RETRIES = `The handler is retried every ${RETRY_MS / 1000} s, where kopf waits 60 s by default.`;

/** The retries of a handler that starts by creating `own` again. */
async function tripOver(operator, own, rootCause) {
  await sleep(RETRY_MS);
  const refused = await repeat(3, RETRY_MS, () => operator.create(own, ALREADY_EXISTS));
  return finding('retry-hits-own-object', own, { outcome: 'exists', severity: 'error', rootCause, refused });
}

export const ownObjectStories = [
  {
    name: 'retry-hits-own-object',
    about: `A handler creates the ConfigMap tenants/acme-config, then fails on the Deployment acme, whose selector does
      not match its template (422). Every retry stops at AlreadyExists on the ConfigMap and never reaches the real
      error.`,
    staging: SHORT_RETRIES,
    async play(scene) {
      const config = configMap(await scene.namespace('tenants'), 'acme-config');
      const broken = deployment('tenants', 'acme');
      broken.spec.selector.matchLabels = { app: 'acme-web' };
      const operator = await scene.serviceAccount('operators:tenant-operator', AGENTS.python);
      await operator.create(config);
      await operator.create(broken, { expect: 422, saying: /does not match template/ });
      return [
        await tripOver(operator, config, broken),
        followUp(config, /have the handler go on past ConfigMap tenants\/acme-config/, async () => {
          await scene.admin.patch(config, { data: { plan: 'gold' } });
          await operator.create(config, ALREADY_EXISTS);
          await operator.create(deployment('tenants', 'acme'));
          await scene.assert(config, ({ data }) => data.mode === 'default' && data.plan === 'gold');
        }),
      ];
    },
  },
  {
    name: 'retry-hits-own-object-lookalike',
    about: `An operator starts every pass by creating the ConfigMap crawlers/crawler-config. It ignores AlreadyExists
      and goes on to the rest of its work, which succeeds.`,
    async play(scene) {
      const config = configMap(await scene.namespace('crawlers'), 'crawler-config');
      const session = secret('crawlers', 'crawler-session');
      const operator = await scene.serviceAccount('operators:crawler-operator', AGENTS.python);
      await operator.create(config);
      await operator.create(session);
      await sleep(500);
      await repeat(3, 500, async () => {
        await operator.create(config, ALREADY_EXISTS);
        await operator.patch(session, { stringData: { renewed: new Date().toISOString() } });
      });
      return HARMLESS;
    },
  },
];

export const operatorPort = {
  name: 'incident-operator-port',
  about: `An operator creates the Pod dask/scheduler, then a Service with nodePort 38786, which is outside 30000-32767.
    It tries the Service three times. Each later run of the handler fails earlier, on 'pods "scheduler" already exists',
    so that is the only error its own log still shows.`,
  staging: `${SHORT_RETRIES} The script sends kopf's user agent, where a real handler's creates carry that of its client
    library, as in [real-dask2022](../real-dask2022/README.md).`,
  async play(scene) {
    const scheduler = pod(await scene.namespace('dask'), 'scheduler');
    const endpoint = fixedPortService('dask', 'scheduler', 8786, 38786);
    const operator = await scene.serviceAccount('operators:dask-operator', AGENTS.kopf);
    await operator.create(scheduler);
    const refused = await repeat(3, 500, () => operator.create(endpoint, PORT_OUT_OF_RANGE));
    return [lost('port-invalid', endpoint, { refused }), await tripOver(operator, scheduler, endpoint)];
  },
};
