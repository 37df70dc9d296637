// Usage: npm run bench [-- GROUP...]. The groups are below; `large` needs 10 GB of disk and `record` a control plane, so they run only when named.
import { deepStrictEqual, match, ok, strictEqual } from 'node:assert';
import { execFileSync } from 'node:child_process';
import { cpus } from 'node:os';
import { BEYOND_LIMITS, CORNERS } from './corners.js';
import { bigLog, cached, DEMO, DEMO_FINDINGS } from './logs.js';
import { countingLines, duckdb, kubemortem, measure, piped, warm } from './measure.js';

const MEGABYTES = Number(process.env.BENCH_MEGABYTES ?? 1000);
const ROUNDS = 9;
const REFUSED = 'select(.responseStatus.code==409 or .responseStatus.code==422)';
const GKE_REFUSED = 'select(.protoPayload.status.code==10 or .protoPayload.status.code==3)';

const analysis = (path) => kubemortem(path, '--format', 'json');
const seconds = (run) => `${run.seconds.toFixed(2)} s`;

function print(input, ours, peerName, peer, comparison = `${(ours.seconds / peer.seconds).toFixed(2)} x`) {
  console.log(
    `| ${input} | ${seconds(ours)} | ${Math.round(ours.megabytes)} MB | ${peerName} | ${peer ? seconds(peer) : ''} | ${comparison} |`,
  );
}

function checkReport({ stdout }, { records, refusedWrites }) {
  const { summary, findings } = JSON.parse(stdout);
  const found = findings.map(({ rule, object }) => `${rule} ${object.resource}/${object.namespace}/${object.name}`);
  deepStrictEqual(found.sort(), DEMO_FINDINGS.toSorted());
  deepStrictEqual([summary.records, summary.refusedWrites], [records, refusedWrites]);
}

function checkCount({ stdout, stderr }, { refusedWrites }) {
  strictEqual(
    Number(stdout),
    refusedWrites,
    `a peer counted ${stdout.trim()} refusals, not ${refusedWrites}. ${stderr}`,
  );
}

function againstDuckDb(input, log, ours, peerPath, peerName = 'DuckDB', dialect = 'native') {
  warm(log.path);
  warm(peerPath);
  const [own, peer] = measure([ours, duckdb(peerPath, dialect)], ROUNDS);
  checkReport(own, log);
  checkCount(peer, log);
  print(input, own, peerName, peer);
}

/** jq is slow enough to be given a smaller log. */
function againstJq(input, layout, filter) {
  const [log, small] = [MEGABYTES, MEGABYTES / 10].map((megabytes) => bigLog(layout, 'typical', megabytes));
  warm(log.path);
  const [own] = measure([analysis(log.path)], 3);
  const [peer] = measure([countingLines(['jq', '-c', filter, small.path])], 1);
  checkReport(own, log);
  checkCount(peer, small);
  const ratio = (peer.seconds * (log.records / small.records)) / own.seconds;
  print(input, own, 'jq, on a tenth', peer, `${ratio.toFixed(1)} x faster`);
}

const GROUPS = {
  typical() {
    const log = bigLog('native', 'typical', MEGABYTES);
    againstDuckDb('typical', log, analysis(log.path), log.path);
    againstJq('typical', 'native', REFUSED);
  },
  storm() {
    const log = bigLog('native', 'storm', MEGABYTES);
    againstDuckDb('storm', log, analysis(log.path), log.path);
  },
  busy() {
    const log = bigLog('native', 'busy', MEGABYTES);
    againstDuckDb('many busy objects, with bodies', log, analysis(log.path), log.path);
  },
  gke() {
    const log = bigLog('gke', 'typical', MEGABYTES);
    againstDuckDb('GKE JSON Lines', log, analysis(log.path), log.path, 'DuckDB', 'gke');
  },
  strict() {
    const log = bigLog('native', 'typical', MEGABYTES / 10);
    const [strict, own] = measure([[...analysis(log.path), '--strict'], analysis(log.path)], 1);
    checkReport(strict, log);
    print('a tenth of typical, with `--strict`', strict, 'without it', own);
  },
  streams() {
    const log = bigLog('native', 'typical', MEGABYTES);
    const packed = cached(`native-typical-${MEGABYTES}.json.gz`, (path) =>
      execFileSync('sh', ['-c', 'gzip -c "$0" > "$1"', log.path, path]),
    );
    againstDuckDb('typical, gzipped', log, analysis(packed), packed, 'DuckDB, gzipped');
    againstDuckDb('typical, through a pipe', log, piped(log.path, analysis('-')), packed, 'DuckDB, gzipped');
  },
  clouds() {
    againstJq('gcloud array', 'gcloud', `.[] | ${GKE_REFUSED}`);
    againstJq('EKS filter-log-events', 'eks', `.events[].message | fromjson | ${REFUSED}`);
    againstJq('AKS blob', 'aks', `.properties.log | fromjson | ${REFUSED}`);
  },
  startup() {
    const [own, bare] = measure([kubemortem(DEMO), [process.execPath, '-e', '0']], 21);
    strictEqual(own.status, 1);
    print(
      '200 records, text report',
      own,
      '`node -e 0`',
      bare,
      `${Math.round((own.seconds - bare.seconds) * 1000)} ms more`,
    );
  },
  corners() {
    const only = new RegExp(process.env.BENCH_CORNERS ?? '');
    for (const [name, size, build, findingsAt] of CORNERS.filter(([name]) => only.test(name))) {
      const [whole, part] = [size, size / 10].map((count) => [build(count)].flat());
      const commands = [kubemortem(...whole), kubemortem(...part), kubemortem(...part, '--format', 'json')];
      const [full, tenth, json] = measure(commands, 1);
      ok(full.status === 0 || full.status === 1 || full.status === 3, full.stderr);
      strictEqual(JSON.parse(json.stdout).findings.length, findingsAt(size / 10));
      print(`${size.toLocaleString('en-US')} ${name}`, full, 'a tenth of it', tenth);
    }
  },
  limits() {
    for (const [name, build, demoFollows] of BEYOND_LIMITS) {
      const [own] = measure([analysis(build())], 3);
      if (demoFollows) strictEqual(JSON.parse(own.stdout).summary.records, 200);
      match(own.stderr, /limit/);
      print(name, own, '', undefined, '');
    }
  },
  record: async () => (await import('./record.js')).measureRecord(print),
  large() {
    const logs = [10 * MEGABYTES, MEGABYTES].map((megabytes) => bigLog('native', 'typical', megabytes));
    for (const { path } of logs) warm(path);
    const [large, small] = measure(
      logs.map(({ path }) => analysis(path)),
      3,
    );
    checkReport(large, logs[0]);
    print('typical, ten times as much', large, 'kubemortem, typical', small);
  },
};

const named = process.argv.slice(2);
const unknown = named.find((name) => !Object.hasOwn(GROUPS, name));
if (unknown) throw new Error(`no group is called ${unknown}; there are ${Object.keys(GROUPS).join(', ')}`);

console.log(`${MEGABYTES} MB logs, Node ${process.versions.node}, ${cpus().length} x ${cpus()[0].model}\n`);
console.log('| Input | Time | Peak memory | Peer | Its time | Ratio |\n|---|---|---|---|---|---|');
const usual = Object.keys(GROUPS).filter((group) => group !== 'large' && group !== 'record');
for (const name of named.length > 0 ? named : usual) await GROUPS[name]();
