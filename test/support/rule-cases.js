// What the tables of made-up cases share.
import { describe, expect, test } from 'vitest';
import { analyze, investigate } from '../../src/index.ts';
import { analyzeContent, fileOf, folderOf, jsonLines, verdicts } from './logs.js';
import { KUBECTL, later, portTaken, quotaConflict, request, service, staleVersion, times } from './made-up.js';
import { oracleReport } from './oracle.js';
import { inCluster, reportThroughSql, verdictOf } from './sql.js';

export const SECRET = 'secrets/shop/token';
export const WEB = 'services/shop/web';
export const OTHER = 'services/infra/ingress';
export const APP = 'deployments.apps/shop/app';
export const POD = 'pods/shop/runner';
export const bob = { user: 'bob' };
export const kubectl = { agent: KUBECTL };
export const operator = { agent: 'manager/v0.0.0 (linux/amd64) kubernetes/$Format' };
export const conflict = (at = 0, options = {}) => request(at, 'create', SECRET, quotaConflict, options);
export const taken = (at, options) =>
  request(at, 'create', WEB, portTaken(30080), { request: service(30080), ...options });
export const stale = (at, version, options) => request(at, 'update', APP, staleVersion, { version, ...options });

/** A Lease that is renewed, which gives a log its rhythm. */
export const heartbeat = (from, to, every = 2000) =>
  times(Math.floor((to - from) / every) + 1, (n) =>
    request(from + n * every, 'update', 'leases.coordination.k8s.io/kube-system/lock', 200, {
      user: 'system:kube-scheduler',
    }),
  );

/** Shows that reads are logged, and that the log went on. */
export const ending = (at = 600_000) => [
  later(at),
  ...['secrets', 'services', 'pods', 'deployments.apps'].map((resource) =>
    request(at, 'list', `${resource}/elsewhere/`, 200, { user: 'bystander' }),
  ),
];

/** The report on a log that has these events and an `ending`. */
export const reportAbout = (events, options) => analyzeContent(jsonLines([...events, ...ending()]), options);

/** The report on files, each given as its events. */
export const reportOnFiles = (files, options) =>
  analyze(folderOf(Object.fromEntries(Object.entries(files).map(([name, all]) => [name, jsonLines(all)]))), options);

/**
 * Each case is a name, a log to which an `ending` is added, and the findings. They must come from the oracle, from the
 * file, of which the plan picks what to parse, from the evidence, and through SQL.
 */
export function cases(title, table, convert = (event) => event) {
  describe(title, () => {
    test.each(table)('%s', async (_, events, ...expected) => {
      const file = fileOf(jsonLines([...events, ...ending()].map((event) => convert(event))));
      const inMemory = await oracleReport(file);
      expect(verdicts(inMemory)).toEqual(expected);
      const { report, evidence } = await investigate(file);
      expect(report.findings).toEqual(inMemory.findings);
      if (expected.length > 0) expect(verdicts(await analyzeContent(evidence()))).toEqual(expected);
    });

    test('SQL gives the same report, on a log in which each case is a cluster', async () => {
      const records = table.flatMap(([, events], at) =>
        [...events, ...ending()].map((event) => inCluster(`case-${at}`, convert(event))),
      );
      const file = fileOf(jsonLines(records));
      expect(verdictOf(await reportThroughSql(file))).toEqual(verdictOf(await analyze(file)));
    });
  });
}
