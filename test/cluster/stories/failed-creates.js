import { quota, secret } from '../clients/manifests.js';
import { AGENTS } from '../clients/user-agents.js';
import { enforceQuota } from '../staging/quota.js';
import { failedCreate } from './finding.js';
import { ALREADY_EXISTS, QUOTA_FULL, repeat } from './refusals.js';
import { withVariants } from './variants.js';

const secretQuota = (ns, count) => quota(ns, 'secrets', { 'count/secrets': `${count}` });
const clientIn = (scene, ns) => scene.serviceAccount(`${ns}:setup`, AGENTS.python);

const variants = [
  {
    about: 'unmetered: the quota is deleted while admission still sees it, and a create gets 404.',
    async play(scene) {
      const { server, stall } = scene.stallable;
      const client = (await clientIn(scene, 'unmetered')).with({ server });
      const [limit, token] = [secretQuota('unmetered', 10), secret('unmetered', 'token')];
      const deleteQuotaAndCreate = async () => {
        await scene.admin.delete(limit);
        await client.create(token, { expect: 404, saying: /^resourcequotas "secrets" not found/ });
      };
      const prepare = () => enforceQuota(scene, limit, server);
      await stall(deleteQuotaAndCreate, { prepare, naming: 'resourcequotas/unmetered/' });
      await scene.assert(token, false);
      return [failedCreate(token, 'quota-deleted')];
    },
  },
  {
    about: 'used-up: three AlreadyExists fill a quota of four that holds one Secret, and the next Secret gets 403.',
    async play(scene) {
      const client = await clientIn(scene, 'used-up');
      const [first, next] = ['first', 'next'].map((name) => secret('used-up', name));
      await enforceQuota(scene, secretQuota('used-up', 4));
      await client.create(first);
      await repeat(3, 300, () => client.create(first, ALREADY_EXISTS));
      await client.create(next, QUOTA_FULL);
      await scene.assert(next, false);
      return [failedCreate(next, 'quota-used-up')];
    },
  },
  {
    about: 'exceeded: a quota of one Secret is really full.',
    async play(scene) {
      const client = await clientIn(scene, 'exceeded');
      const next = secret('exceeded', 'next');
      await enforceQuota(scene, secretQuota('exceeded', 1));
      await client.create(secret('exceeded', 'first'));
      await client.create(next, QUOTA_FULL);
      await scene.assert(next, false);
      return [failedCreate(next, 'quota-exceeded')];
    },
  },
];

export const failedCreates = withVariants(
  {
    name: 'failed-creates',
    about: 'Quotas refuse creates with no race, in a namespace for each variant.',
    staging: "etcd's news of the deleted quota was held back from one apiserver.",
  },
  variants,
);
