// One file, so that one control plane runs at a time and each is started once.

import { afterAll, beforeAll, describe } from 'vitest';
import { checkAdvice } from './checks/advice.js';
import { checkBaseline } from './checks/baseline.js';
import { checkProvoke } from './checks/provoke.js';
import { checkStories } from './checks/stories.js';
import { Cluster } from './cluster.js';
import { findBinaries, findClients, findOldBinaries } from './control-plane/binaries.js';
import {
  healthy,
  incidents,
  oldServerIncidents,
  programStories,
  refusalStories,
  successStories,
} from './stories/catalogue.js';

const ADVISED = [
  'apply-conflict',
  'stale-retry',
  'update-abandoned',
  'create-race',
  'retry-hits-own-object',
  'timeout-then-exists',
  'write-fight',
  'lost-update',
  'write-to-terminating',
];

function withCluster(start) {
  let cluster;
  beforeAll(async () => {
    cluster = await start();
  });
  afterAll(() => cluster?.close());
  return () => cluster;
}

describe('three apiservers and a controller manager', () => {
  const clusterOf = withCluster(() => Cluster.start({ ...findBinaries(), ...findClients() }));

  describe('stories', () => {
    const batches = [
      { stories: [healthy, ...refusalStories, ...incidents], atOnce: 5 },
      // These rules have windows of a few seconds, so their stories share the machine with no quota storm or real Helm.
      { stories: successStories, atOnce: 3 },
      { stories: programStories, atOnce: 3 },
    ];
    const played = checkStories(clusterOf, batches, { alsoOnGke: successStories });
    checkAdvice(clusterOf, [...programStories.map(({ name }) => name), ...ADVISED], played);
  });

  describe('a CI job with a baseline', () => checkBaseline(clusterOf));

  describe('record and provoke', () => checkProvoke(clusterOf));
});

describe.skipIf(!process.env.KUBEMORTEM_K8S_OLD_BIN)('Kubernetes 1.17, from KUBEMORTEM_K8S_OLD_BIN', () => {
  const clusterOf = withCluster(() => Cluster.start(findOldBinaries(), { old: true }));
  checkStories(clusterOf, [{ stories: oldServerIncidents }]);
});
