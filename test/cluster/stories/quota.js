import { secret } from '../clients/manifests.js';
import { AGENTS } from '../clients/user-agents.js';
import { sleep } from '../waiting.js';
import { HARMLESS, lost } from './finding.js';
import { addQuota, createWithRetries, loseQuotaRace, whileQuotaIsContended } from './quota-race.js';
import { NOT_FOUND, repeat } from './refusals.js';

const HOW_THE_RACE_WAS_MADE = `Other clients were creating Secrets through the other two apiservers. Each create was
  repeated until it lost the race on the quota; the tries that won were deleted and are left out.`;

/** A story about one client and one Secret, in a namespace whose quota is contended. */
function oneSecret({ name, about, account, agent, object, play }) {
  const { namespace } = object.metadata;
  return {
    name,
    about,
    staging: HOW_THE_RACE_WAS_MADE,
    async play(scene) {
      await addQuota(scene, namespace, 'object-counts');
      const client = await scene.serviceAccount(account, agent);
      return whileQuotaIsContended(scene, namespace, () => play(scene, client, object));
    },
  };
}

export const quotaStories = [
  oneSecret({
    name: 'conflict-misread-as-exists',
    about: `A Python client creates the Secret builds/registry-credentials and gets 409 Conflict from the namespace's
      quota. It takes the 409 for "already exists", reads the Secret, gets 404 and stops.`,
    account: 'ci:build-setup',
    agent: AGENTS.python,
    object: secret('builds', 'registry-credentials'),
    async play(scene, client, object) {
      const conflict = await loseQuotaRace(scene, client, object);
      await client.get(object, NOT_FOUND);
      return [lost('conflict-misread-as-exists', object, { refused: [conflict] })];
    },
  }),
  oneSecret({
    name: 'conflict-misread-as-exists-lookalike',
    about: `A Python client gets a quota Conflict for the Secret reports/warehouse-login and reads it back (404). It
      then creates the Secret again, which works.`,
    account: 'ci:report-setup',
    agent: AGENTS.python,
    object: secret('reports', 'warehouse-login'),
    async play(scene, client, object) {
      await loseQuotaRace(scene, client, object);
      await client.get(object, NOT_FOUND);
      await createWithRetries(client, object);
      return HARMLESS;
    },
  }),
  oneSecret({
    name: 'conflict-abandoned',
    about: `A playbook checks for the Secret billing/database-password (404), creates it and gets 409 Conflict from the
      namespace's quota. It never sends another request, so the Secret is never made.`,
    account: 'ci:playbook',
    agent: AGENTS.python,
    object: secret('billing', 'database-password'),
    async play(scene, client, object) {
      const conflict = await loseQuotaRace(scene, client, object, { checkFirst: true });
      return [lost('conflict-abandoned', object, { refused: [conflict] })];
    },
  }),
  oneSecret({
    name: 'conflict-abandoned-lookalike',
    about: 'A controller gets a quota Conflict for the Secret mail/smtp-login, backs off and creates it on a retry.',
    account: 'operators:mail-operator',
    agent: AGENTS.controllerRuntime,
    object: secret('mail', 'smtp-login'),
    async play(scene, client, object) {
      await loseQuotaRace(scene, client, object);
      await sleep(100);
      await createWithRetries(client, object);
      return HARMLESS;
    },
  }),
];

const readBack = (client, object) => client.get(object, NOT_FOUND);
const patchInstead = (client, object) => client.patch(object, { stringData: object.stringData }, NOT_FOUND);

const PLUGIN_JOBS = [
  { podName: 'install-registry-7xk2p', secretName: 'pull-secret', misread: readBack },
  { podName: 'install-webhooks-m4q9d', secretName: 'webhook-tls', misread: patchInstead },
  { podName: 'install-metrics-b8wzn', secretName: 'metrics-token', misread: readBack },
  { podName: 'install-backup-t5hjc', secretName: 'backup-key' },
  { podName: 'install-logging-r2vfs', secretName: 'log-sink-token' },
];

export const pluginQuota = {
  name: 'incident-plugin-quota',
  about: `Five plugin Jobs start together, and each creates a Secret in the namespace plugins, where the team's
    quota team-limits counts Secrets. All five get 409 Conflict. Three take it for "already exists": two read their Secret
    (pull-secret, metrics-token) and one patches it (webhook-tls), and each gets 404. The other two retry and succeed.
    The pod plugin-runner-0 then asks for pull-secret three times and gets 404. Tokens are bound to pods, so the log
    names them.`,
  staging: HOW_THE_RACE_WAS_MADE,
  async play(scene) {
    await addQuota(scene, 'plugins', 'team-limits');
    const runner = await scene.serviceAccount('plugins:runner', AGENTS.go('runner'), { podName: 'plugin-runner-0' });
    const jobs = [];
    for (const job of PLUGIN_JOBS) {
      const client = await scene.serviceAccount('ci:provisioner', AGENTS.python, { podName: job.podName });
      jobs.push({ ...job, client, object: secret('plugins', job.secretName) });
    }

    async function install({ client, object, misread }) {
      const conflict = await loseQuotaRace(scene, client, object);
      if (!misread) {
        await sleep(100);
        await createWithRetries(client, object);
        return HARMLESS;
      }
      await misread(client, object);
      return [lost('conflict-misread-as-exists', object, { refused: [conflict] })];
    }

    const findings = await whileQuotaIsContended(scene, 'plugins', () => Promise.all(jobs.map(install)));
    await repeat(3, 1000, () => runner.get(secret('plugins', 'pull-secret'), NOT_FOUND));
    return findings.flat();
  },
};
