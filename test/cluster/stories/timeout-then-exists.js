import { pod, secret } from '../clients/manifests.js';
import { AGENTS } from '../clients/user-agents.js';
import { HOW_TIMEOUTS_WERE_MADE, timeOutAndLand, timeOutInAdmission } from '../staging/timeout.js';
import { finding, followUp, HARMLESS, undecidable } from './finding.js';
import { ALREADY_EXISTS, repeat } from './refusals.js';
import { withVariants } from './variants.js';

/** A create times out and lands. The client retries it `retries` times, and `then` says what follows. */
const landed = (about, make, name, retries, conclude) => ({
  about,
  async play(scene, ns) {
    const client = await scene.serviceAccount(`${ns}:${name}-launcher`, AGENTS.fabric8);
    const object = make(ns, name);
    const timeout = await timeOutAndLand(scene, client, object);
    await scene.assert(object);
    const refused = await repeat(retries, 500, () => client.create(object, ALREADY_EXISTS));
    return conclude({ scene, client, object, timeout, refused });
  },
});

const neverLooked = ({ scene, client, object, timeout, refused }) => [
  finding('timeout-then-exists', object, { outcome: 'exists', refused: [timeout, ...refused] }),
  followUp(object, /read the object, and go on if it is the one that was sent/, async () => {
    const { body } = await scene.admin.patch(object, { metadata: { labels: { used: 'yes' } } });
    await client.create(object, ALREADY_EXISTS);
    const { uid } = (await client.read(object)).metadata;
    await scene.assert(object, ({ metadata }) => uid === body.metadata.uid && metadata.labels.used === 'yes');
  }),
];

const faults = [
  landed('The Pod driver is retried four times.', pod, 'driver', 4, neverLooked),
  landed(
    'The Secret session-key, whose bodies are not logged, is retried twice.',
    secret,
    'session-key',
    2,
    neverLooked,
  ),
  landed('The Pod one-off is retried once, which a correct client may do too.', pod, 'one-off', 1, ({ object }) => [
    undecidable(object),
  ]),
];

const lookalikes = [
  landed(
    'After AlreadyExists twice, the client reads the Pod executor.',
    pod,
    'executor',
    2,
    async ({ client, object }) => {
      await client.get(object);
      return HARMLESS;
    },
  ),
  landed(
    'After AlreadyExists twice, the client patches the Secret api-key.',
    secret,
    'api-key',
    2,
    async ({ client, object }) => {
      await client.patch(object, { stringData: object.stringData });
      return HARMLESS;
    },
  ),
  {
    about: 'A slow webhook times the create of the Pod report out before it is stored, and the retry creates it.',
    async play(scene) {
      const report = pod(await scene.namespace('slow-admission'), 'report');
      const client = await scene.serviceAccount('slow-admission:launcher', AGENTS.fabric8);
      await timeOutInAdmission(scene, client, report);
      await client.create(report);
      return HARMLESS;
    },
  },
];

export const timeoutStories = [
  withVariants(
    {
      name: 'timeout-then-exists',
      ns: 'batch',
      about: 'A create is answered 504 but lands. Each retry gets AlreadyExists, and the client never looks.',
      staging: HOW_TIMEOUTS_WERE_MADE,
    },
    faults,
  ),
  withVariants(
    {
      name: 'timeout-then-exists-lookalike',
      ns: 'etl',
      about: 'A create times out, and the client ends up with its object and knows it.',
      staging: HOW_TIMEOUTS_WERE_MADE,
    },
    lookalikes,
  ),
];
