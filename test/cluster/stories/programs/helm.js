import { helmRelease } from '../../clients/helm.js';
import { configMap, fixedPortService, plainService } from '../../clients/manifests.js';
import { createsTogether } from '../../clients/relay.js';
import { finding, followUp, HARMLESS, lost } from '../finding.js';
import { awaitsDeletion, whileTerminating } from '../write-to-terminating.js';
import { hasPort, job, moveToTakenPort, ON_PORT, ON_QUOTA } from './job.js';

const UPGRADE_INSTALL = /"helm upgrade --install"/;
const hasMode = (mode) => (live) => live.data.mode === mode;

/** A job that has the release shop, and `releaseOf(name, program?)` for others. */
const helmJob = (program, name, about, play) =>
  job(`${program}-${name}`.toLowerCase(), about, (context) => {
    const releaseOf = (release, helm = program) => helmRelease(context.scene, helm, context.ns, release);
    return play({ ...context, release: releaseOf('shop'), releaseOf });
  });

const recordLost = (program) =>
  helmJob(
    program,
    'record',
    'the create of the release Secret loses on the quota, and Helm stops.',
    async (context) => {
      const { scene, ns, release, againstQuota, ending } = context;
      const [record, settings] = [release.record(1), configMap(ns, 'settings')];
      const refused = await againstQuota(record, release.install([settings]), ON_QUOTA);
      await scene.assert(record, false);
      return [
        lost('conflict-abandoned', record, { refused }),
        followUp(record, /No version of Helm retries.*"helm upgrade --install"/, () =>
          ending(settings, [release.upgrade([settings])]),
        ),
      ];
    },
  );

/** `remedy`, if any, is the advice that makes Helm retry by itself, and `retrying(context, object)` a command that follows it. */
const chartObjectLost = (program, remedy, retrying) =>
  helmJob(program, 'chart', "the write of a chart's ConfigMap loses on the quota, and Helm stops.", async (context) => {
    const { scene, ns, release, againstQuota, ending } = context;
    const [settings, next] = ['settings', 'next'].map((name) => configMap(ns, name));
    const refused = await againstQuota(settings, release.install([settings]), ON_QUOTA);
    await scene.assert(settings, false);
    return [
      lost('conflict-abandoned', settings, { refused }),
      followUp(settings, UPGRADE_INSTALL, () => ending(settings, [release.upgrade([settings])])),
      ...(remedy
        ? [
            followUp(settings, remedy, async () => {
              await againstQuota(next, retrying(context, [settings, next]));
              await scene.assert(next);
            }),
          ]
        : []),
    ];
  });

const upgradesRace = (program) =>
  helmJob(program, 'race', 'two upgrades race for the release Secret, one create after the other.', async (context) => {
    const { ns, shell, release, ending } = context;
    const upgrade = (mode) => release.upgrade([configMap(ns, 'settings', { mode })]);
    await shell.run(upgrade('first'));
    const race = { gate: createsTogether(2, { apartMs: 200 }), failing: /release: already exists/ };
    const { refused } = await shell.run([upgrade('left'), upgrade('right')], race);
    return [
      finding('create-race', release.record(2), { outcome: 'exists', severity: 'error', refused }),
      followUp(release.record(2), UPGRADE_INSTALL, () =>
        ending(configMap(ns, 'settings'), [upgrade('again')], hasMode('again')),
      ),
    ];
  });

const rolledBack = (program, flag, ports) =>
  helmJob(program, 'rollback', `an upgrade with ${flag} meets a taken port, and puts the old one back.`, (context) =>
    moveToTakenPort(context, ports, (service) => context.release.upgrade([service], flag)),
  );

const ontoTerminating = (program) =>
  helmJob(
    program,
    'terminating',
    'an upgrade changes a Service that is being deleted, and exits 0.',
    async (context) => {
      const { scene, ns, shell, release, ending } = context;
      const [web, changed] = [80, 8080].map((port) => plainService(ns, 'web', port));
      await shell.run(release.install([web]));
      const { accepted } = await whileTerminating(scene, web, () => shell.run(release.upgrade([changed])));
      return [
        lost('write-to-terminating', web, { refused: accepted.filter(({ path }) => path.includes('/services/')) }),
        followUp(web, UPGRADE_INSTALL, () => ending(web, [release.upgrade([changed])])),
        followUp(web, /--wait to "helm uninstall"/, () =>
          awaitsDeletion(scene, web, () => shell.run(release.uninstall('--wait'))),
        ),
      ];
    },
  );

export const helm3 = [
  recordLost('helm3'),
  upgradesRace('helm3'),
  rolledBack('helm3', '--atomic', [30001, 30002]),
  ontoTerminating('helm3'),
  helmJob(
    'helm3',
    'chart',
    "the create of a chart's ConfigMap loses on the quota, and Helm retries it.",
    async (context) => {
      const settings = configMap(context.ns, 'settings');
      await context.againstQuota(settings, context.release.install([settings]));
      await context.scene.assert(settings);
      return HARMLESS;
    },
  ),
  chartObjectLost('oldHelm', /from 3\.17 on: upgrade it/, ({ releaseOf }, objects) =>
    releaseOf('shop', 'helm3').upgrade(objects),
  ),
  helmJob('helm3', 'rename', 'an upgrade renames a Service and keeps its port.', async (context) => {
    const { scene, ns, shell, release, ending } = context;
    const [holder, renamed] = ['old', 'new'].map((name) => fixedPortService(ns, name, 80, 30007));
    await shell.run(release.install([holder]));
    const { refused } = await shell.run(release.upgrade([renamed]), ON_PORT);
    await scene.assert(renamed, false);
    const inTwoUpgrades = () => [release.upgrade([plainService(ns, 'new')]), release.upgrade([renamed])];
    return [
      lost('port-collision', renamed, { holder, refused }),
      followUp(renamed, /free the port in one upgrade and take it in the next/, () =>
        ending(renamed, inTwoUpgrades(), hasPort(30007)),
      ),
    ];
  }),
];

export const helm4 = [
  recordLost('helm4'),
  upgradesRace('helm4'),
  rolledBack('helm4', '--rollback-on-failure', [30003, 30004]),
  ontoTerminating('helm4'),
  chartObjectLost('helm4'),
  helmJob('helm4', 'fields', 'an upgrade is refused a field that another client has changed.', async (context) => {
    const { scene, ns, shell, release, ending } = context;
    const [first, next] = ['first', 'next'].map((mode) => configMap(ns, 'flags', { mode }));
    await shell.run(release.install([first]));
    const [tuner] = await scene.controllers(ns, 'tuner');
    await tuner.patch(first, { data: { mode: 'tuned' } });
    const { refused } = await shell.run(release.upgrade([next]), { failing: /conflict with "tuner"/ });
    await scene.assert(next, hasMode('tuned'));
    return [
      lost('apply-conflict', next, { refused }),
      followUp(next, /put the live values in the chart/, () =>
        ending(
          next,
          [release.upgrade([configMap(ns, 'flags', { mode: 'tuned', ours: 'on' })])],
          (live) => hasMode('tuned')(live) && live.data.ours === 'on',
        ),
      ),
      followUp(next, /Once agreed, --force-conflicts/, () =>
        ending(next, [release.upgrade([next], '--force-conflicts')], hasMode('next')),
      ),
    ];
  }),
];
