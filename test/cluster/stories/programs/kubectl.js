import { apply, diff, editFreshCopy, replace } from '../../clients/kubectl.js';
import { configMap, fixedPortService, secret } from '../../clients/manifests.js';
import { createsTogether } from '../../clients/relay.js';
import { sleep } from '../../waiting.js';
import { finding, followUp, lost } from '../finding.js';
import { job, moveToTakenPort, ON_PORT, ON_QUOTA } from './job.js';

const twice = (command) => [command, command];
const EXISTS = { outcome: 'exists', severity: 'error' };

export const kubectl = [
  job(
    'kubectl-force',
    'apply --force meets a taken port, deletes the Service and creates the old one again.',
    (context) => moveToTakenPort(context, [30005, 30006], (service) => apply(service, '--force')),
  ),
  job(
    'kubectl-quota',
    'a server-side apply of a new Secret loses on the quota.',
    async ({ scene, ns, againstQuota, ending }) => {
      const token = secret(ns, 'token');
      const refused = await againstQuota(token, apply(token, '--server-side'), ON_QUOTA);
      await scene.assert(token, false);
      return [
        lost('conflict-abandoned', token, { refused }),
        followUp(token, /--force-conflicts does not help/, () =>
          againstQuota(token, apply(token, '--server-side', '--force-conflicts'), ON_QUOTA),
        ),
        followUp(token, /the kubectl command again/, () => ending(token, [apply(token, '--server-side')])),
      ];
    },
  ),
  job('kubectl-race', 'two runs create one ConfigMap at once.', async ({ scene, ns, shell }) => {
    const [settings, next] = ['settings', 'next'].map((name) => configMap(ns, name));
    const { refused } = await shell.run(twice(apply(settings)), { gate: createsTogether(2), failing: /AlreadyExists/ });
    return [
      finding('create-race', settings, { ...EXISTS, refused }),
      followUp(settings, /kubectl apply --server-side --field-manager=NAME/, async () => {
        const runs = ['left', 'right'].map((name) =>
          apply({ ...next, data: { [name]: 'on' } }, '--server-side', `--field-manager=${name}`),
        );
        await shell.run(runs, { gate: createsTogether(2) });
        await scene.assert(next, ({ data }) => data.left === 'on' && data.right === 'on');
      }),
      followUp(settings, /under one name, the later run removes what the earlier set/, async () => {
        const shared = configMap(ns, 'shared');
        for (const name of ['left', 'right'])
          await shell.run(apply({ ...shared, data: { [name]: 'on' } }, '--server-side'));
        await scene.assert(shared, ({ data }) => data.left === undefined);
      }),
    ];
  }),
  job('kubectl-stale', 'replace is run twice with a file from before another change.', async ({ scene, ns, shell }) => {
    const settings = configMap(ns, 'settings');
    const { body: saved } = await scene.admin.create(settings);
    const [tuner] = await scene.controllers(ns, 'tuner');
    await tuner.patch(settings, { data: { theirs: 'on' } });
    const edit = (copy) => ({ ...copy, data: { ...copy.data, ours: 'on' } });
    const send = async () => (await shell.run(replace(edit(saved)), { failing: /Conflict/ })).refused;
    const refused = [...(await send()), ...(await sleep(1200).then(send))];
    return [
      lost('stale-retry', settings, { refused }),
      followUp(settings, /start from a fresh "kubectl get -o yaml", edit that/, async () => {
        await editFreshCopy(shell, settings, edit);
        await scene.assert(settings, ({ data }) => data.theirs === 'on' && data.ours === 'on');
      }),
    ];
  }),
  job('kubectl-port', 'two runs create one Service with a fixed port at once.', async ({ ns, shell, ending }) => {
    const jump = fixedPortService(ns, 'jump', 22, 30008);
    const { refused } = await shell.run(twice(apply(jump)), { gate: createsTogether(2), ...ON_PORT });
    return [
      finding('exists-masked-by-port', jump, { ...EXISTS, refused }),
      followUp(jump, /run "kubectl diff" first/, () => ending(jump, [diff(jump), apply(jump)])),
    ];
  }),
];
