import { quota, secret } from '../clients/manifests.js';
import { AGENTS } from '../clients/user-agents.js';
import { enforceQuota } from '../staging/quota.js';
import { sleep } from '../waiting.js';
import { finding, HARMLESS } from './finding.js';
import { ALREADY_EXISTS, QUOTA_FULL, repeat } from './refusals.js';
import { withVariants } from './variants.js';

/** Creates one Secret under a quota of `room`, and again until the quota answers. */
async function createUntilFull(scene, ns, room) {
  const client = await scene.serviceAccount(`${ns}:setup`, AGENTS.python);
  const token = secret(ns, 'token');
  await enforceQuota(scene, quota(ns, 'secrets', { 'count/secrets': `${room}` }));
  await client.create(token);
  await sleep(1200);
  if (room > 1) await repeat(room - 1, 300, () => client.create(token, ALREADY_EXISTS));
  return { client, token, refusal: await client.create(token, QUOTA_FULL) };
}

const masked = (ns, room) => async (scene) => {
  const { token, refusal } = await createUntilFull(scene, ns, room);
  await scene.assert(token);
  return [finding('exists-masked-by-quota', token, { outcome: 'exists', severity: 'error', refused: [refusal] })];
};

export const fullQuotaStories = [
  withVariants(
    {
      name: 'exists-masked-by-quota',
      about: 'A quota answers 403 to a second create of a Secret, and the client stops.',
    },
    [
      { about: 'full: the quota has room for that one Secret.', play: masked('full', 1) },
      { about: 'overcharged: three ignored AlreadyExists fill a quota of four.', play: masked('overcharged', 4) },
    ],
  ),
  {
    name: 'exists-masked-by-quota-lookalike',
    about: 'A full quota answers 403 to a second create of the Secret snug/token. The client reads it, and goes on.',
    async play(scene) {
      const { client, token } = await createUntilFull(scene, 'snug', 1);
      await client.get(token);
      return HARMLESS;
    },
  },
];
