import { configMap } from '../../clients/manifests.js';
import { createsTogether } from '../../clients/relay.js';
import { tofuModule } from '../../clients/tofu.js';
import { overlapCreates } from '../../staging/webhook.js';
import { finding, followUp, lost } from '../finding.js';
import { job, ON_QUOTA } from './job.js';

const TYPE = 'kubernetes_config_map_v1';
const ON_EXISTS = { failing: /"settings" already exists/ };
const MODES = ['left', 'right'];

const asResource = ({ metadata, data }) => ({ [TYPE]: { [metadata.name]: { metadata, data } } });

export const tofu = [
  job(
    'tofu-quota',
    'the create of a ConfigMap loses on the quota.',
    async ({ scene, ns, shell, againstQuota, ending }) => {
      const settings = configMap(ns, 'settings');
      const module = await tofuModule(scene, shell, asResource(settings));
      const refused = await againstQuota(settings, module.apply, ON_QUOTA);
      await scene.assert(settings, false);
      return [
        lost('conflict-abandoned', settings, { refused }),
        followUp(settings, /Apply the configuration again/, () => ending(settings, [module.apply])),
      ];
    },
  ),
  job('tofu-race', 'two states create one ConfigMap at once.', async ({ scene, ns, shell, ending }) => {
    const settings = configMap(ns, 'settings');
    const modules = await Promise.all(
      MODES.map((mode) => tofuModule(scene, shell, asResource({ ...settings, data: { mode } }))),
    );
    await overlapCreates(scene, settings);
    const { refused } = await shell.run(
      modules.map(({ apply }) => apply),
      { gate: createsTogether(2), ...ON_EXISTS },
    );
    const { data } = await scene.admin.read(settings);
    const loser = modules[MODES.findIndex((mode) => mode !== data.mode)];
    const isWinners = (live) => live.data.mode === data.mode;
    return [
      finding('create-race', settings, { outcome: 'exists', severity: 'error', refused }),
      followUp(settings, /would fail again/, () => shell.run(loser.apply, ON_EXISTS)),
      followUp(settings, /read it as a data source/, async () => {
        const reader = await tofuModule(scene, shell, undefined, asResource({ metadata: settings.metadata }));
        await ending(settings, [reader.apply], isWinners);
      }),
      followUp(settings, /Import it only if nobody does, and read the plan/, async () => {
        await shell.run(loser.tofu('import', `${TYPE}.settings`, `${ns}/settings`));
        await shell.run(loser.tofu('plan', '-detailed-exitcode'), { failing: new RegExp(`"${data.mode}" -> `) });
        await scene.assert(settings, isWinners);
      }),
    ];
  }),
];
