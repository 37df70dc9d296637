import { beforeAll, expect, test } from 'vitest';
import { namespace, secret, withMetadata } from '../clients/manifests.js';
import { provision } from '../clients/python.js';
import { Scene } from '../scene.js';
import { contendedQuota } from '../staging/quota.js';
import { keyOf } from './expectations.js';
import { kubemortem } from './report.js';

const SECRETS = ['registry', 'database', 'webhook'];

/** One run of a CI job, in a namespace that the server names. The Secret called `victim` loses on the quota. */
async function runJob(cluster, { handling, victim }) {
  const from = cluster.mark();
  const scene = new Scene(cluster.controlPlane);
  const created = await scene.admin.create(withMetadata(namespace(), { generateName: 'e2e-' }));
  const ns = created.body.metadata.name;
  const shell = await scene.shell('ci:e2e-setup');
  const quota = await contendedQuota(scene, ns, 'secrets');
  const secrets = SECRETS.map((name) => secret(ns, name));
  const gate = victim && quota.gateAgainst(secret(ns, victim));
  const { refused, accepted } = await shell.run(provision(handling, secrets), { gate });
  const missing = [];
  for (const object of secrets)
    if (!(await scene.admin.exists(object))) missing.push(`secrets/${ns}/${object.metadata.name}`);
  const logs = await cluster.copyLogs({ from });
  return { refused, accepted, missing, logs, ...(await kubemortem(logs)) };
}

/** One job, run five times, each run gated on the report of another. */
export function checkBaseline(clusterOf) {
  const runs = {};

  async function compare(run, baseline) {
    const file = clusterOf().workspace.write(`${baseline}.json`, JSON.stringify(runs[baseline].report));
    return kubemortem(runs[run].logs, '--baseline', file);
  }

  const marks = ({ findings }) => findings.map(({ object, baseline }) => `${keyOf(object)} ${baseline}`);

  beforeAll(async () => {
    runs.buggy = await runJob(clusterOf(), { handling: 'ignore-409', victim: 'registry' });
    runs.buggyAgain = await runJob(clusterOf(), { handling: 'ignore-409', victim: 'database' });
    runs.fixed = await runJob(clusterOf(), { handling: 'by-reason', victim: 'registry' });
    runs.otherFixed = await runJob(clusterOf(), { handling: 'by-reason', victim: 'database' });
    runs.uncontended = await runJob(clusterOf(), { handling: 'ignore-409' });
  });

  test.each(['buggy', 'buggyAgain'])('%s: the run loses a Secret, and fails with no baseline', (name) => {
    const { status, report, missing } = runs[name];
    expect(missing).toHaveLength(1);
    expect(report.findings.map(({ object }) => keyOf(object))).toEqual(missing);
    expect(status).toBe(1);
  });

  test("the second buggy run passes against the first's report, though another Secret lost", async () => {
    const { status, report } = await compare('buggyAgain', 'buggy');
    expect(marks(report)).toEqual([`${runs.buggyAgain.missing[0]} known`]);
    expect(report.baseline.gone).toEqual([]);
    expect(status).toBe(0);
  });

  test('it fails against the report of a run that did not have the fault', async () => {
    const { status, report } = await compare('buggyAgain', 'fixed');
    expect(marks(report)).toEqual([`${runs.buggyAgain.missing[0]} new`]);
    expect(status).toBe(1);
  });

  test('with the client fixed the fault is handled, and the Conflict and the retry prove it', async () => {
    const { refused, accepted, missing } = runs.fixed;
    const { status, report } = await compare('fixed', 'buggy');
    expect(missing).toEqual([]);
    expect(report.baseline.gone).toMatchObject([{ rule: 'conflict-abandoned', status: 'handled' }]);
    const proof = report.baseline.gone[0].timeline.map(({ auditID }) => auditID);
    expect(proof).toEqual(expect.arrayContaining([refused[0].auditID, accepted[0].auditID]));
    expect(status).toBe(0);
  });

  test('a retry of another Secret proves nothing of the one that was lost', async () => {
    const { report } = await compare('otherFixed', 'buggy');
    expect(runs.otherFixed.refused).not.toEqual([]);
    expect(report.baseline.gone).toMatchObject([{ rule: 'conflict-abandoned', status: 'not-met' }]);
  });

  test('with no contention the fault is not met, though the client is still buggy', async () => {
    const { status, report } = await compare('uncontended', 'buggy');
    expect(runs.uncontended).toMatchObject({ refused: [], missing: [] });
    expect(report.baseline.gone).toMatchObject([{ rule: 'conflict-abandoned', status: 'not-met' }]);
    expect(status).toBe(0);
  });
}
