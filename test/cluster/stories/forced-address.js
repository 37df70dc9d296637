import { apply } from '../clients/kubectl.js';
import { plainService } from '../clients/manifests.js';
import { lost } from './finding.js';

function serviceAt(ns, name, clusterIP) {
  const service = plainService(ns, name);
  return { ...service, spec: { ...service.spec, clusterIP } };
}

export const forcedAddress = {
  name: 'forced-address',
  about: `kubectl apply --force moves the Service resolvers/cache to a cluster IP that another Service has. The patch is
    refused, kubectl deletes the Service, the create is refused too, and kubectl puts the old Service back.`,
  async play(scene) {
    const ns = await scene.namespace('resolvers');
    const shell = await scene.shell('ci:resolvers-release');
    const [holder, moved] = ['upstream', 'cache'].map((name) => serviceAt(ns, name, '10.96.0.53'));
    await shell.run(apply(holder));
    await shell.run(apply(serviceAt(ns, 'cache', '10.96.0.54')));
    const { refused } = await shell.run(apply(moved, '--force'), { failing: /already allocated/ });
    await scene.assert(moved, ({ spec }) => spec.clusterIP === '10.96.0.54');
    return [lost('port-collision', moved, { holder, refused: refused.slice(-1) })];
  },
};
