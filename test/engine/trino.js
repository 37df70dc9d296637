import { execFileSync } from 'node:child_process';
import { pbkdf2Sync, randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { freePorts, LOOPBACK } from '../cluster/control-plane/ports.js';
import { Workspace } from '../cluster/control-plane/workspace.js';
import { waitFor } from '../cluster/waiting.js';

const lines = (settings) => Object.entries(settings).reduce((text, [key, value]) => `${text}${key}=${value}\n`, '');

function installation() {
  const prefix = process.env.KUBEMORTEM_TRINO ?? '';
  if (existsSync(join(prefix, 'opt/trino-server'))) return prefix;
  throw new Error(
    'Cannot find Trino. Install it with "micromamba create -y -p DIR -c conda-forge trino-server=434" and set KUBEMORTEM_TRINO=DIR.',
  );
}

/** The rows of one statement. */
export async function query(url, sql) {
  const rows = [];
  let response = await fetch(`${url}/v1/statement`, { method: 'POST', body: sql, headers: { 'X-Trino-User': 'test' } });
  for (;;) {
    const page = await response.json();
    if (page.error) throw new Error(page.error.message);
    rows.push(...(page.data ?? []));
    if (!page.nextUri) return rows;
    response = await fetch(page.nextUri);
  }
}

/** A certificate for the loopback address, one user's password, and the key that signs tokens. */
function makeLogins(workspace, prefix) {
  const keystore = ['-keystore', workspace.path('server.p12'), '-storepass', 'keystore', '-alias', 'trino'];
  const keytool = (...args) => execFileSync(join(prefix, 'bin/keytool'), [...args, ...keystore], { stdio: 'pipe' });
  keytool('-genkeypair', '-keyalg', 'EC', '-dname', 'CN=trino', '-ext', `san=ip:${LOOPBACK}`);
  const certificate = workspace.write('server.pem', keytool('-exportcert', '-rfc'));
  const [password, salt, tokenKey] = [randomBytes(12).toString('hex'), randomBytes(16), randomBytes(32)];
  const hash = pbkdf2Sync(password, salt, 1000, 64, 'sha1');
  workspace.write('passwords', `analyst:1000:${salt.toString('hex')}:${hash.toString('hex')}\n`);
  workspace.write('token.key', tokenKey.toString('base64'));
  workspace.write(
    'password.properties',
    lines({ 'password-authenticator.name': 'file', 'file.password-file': workspace.path('passwords') }),
  );
  return { certificate, user: 'analyst', password, tokenKey: tokenKey.toString('base64') };
}

/**
 * A coordinator and a worker, with the catalog `logs` over local files. `url` takes any user, and `secureUrl` wants a
 * password or a token.
 */
export async function startTrino() {
  const prefix = installation();
  const home = join(prefix, 'opt/trino-server');
  const workspace = new Workspace();
  const [port, securePort, workerPort] = await freePorts(3);
  const url = `http://${LOOPBACK}:${port}`;
  const logins = makeLogins(workspace, prefix);
  for (const folder of ['plugin', 'catalog', 'metastore']) mkdirSync(workspace.path(folder));
  // Loading every plugin takes minutes.
  for (const plugin of ['hive', 'password-authenticators'])
    symlinkSync(join(home, 'plugin', plugin), workspace.path('plugin', plugin));
  workspace.write(
    'catalog/logs.properties',
    lines({
      'connector.name': 'hive',
      'hive.metastore': 'file',
      'hive.metastore.catalog.dir': `file://${workspace.path('metastore')}`,
      'hive.ignore-absent-partitions': true,
      'hive.partition-projection-enabled': true,
      'hive.recursive-directories': true,
      'hive.security': 'allow-all',
    }),
  );
  const start = (name, settings) => {
    const config = lines({
      'discovery.uri': url,
      'plugin.dir': workspace.path('plugin'),
      'catalog.config-dir': workspace.path('catalog'),
      'internal-communication.shared-secret': logins.tokenKey,
      'http-server.log.enabled': false,
      'node.environment': 'test',
      'node.id': name,
      'node.bind-ip': LOOPBACK,
      'node.internal-address': LOOPBACK,
      ...settings,
    });
    workspace.startDaemon(name, join(prefix, 'bin/java'), [
      // The tables are small, so the optimising compiler would cost more time than it saves.
      ...[
        '-Xmx2G',
        '-XX:+UseG1GC',
        '-XX:TieredStopAtLevel=1',
        '-Djdk.attach.allowAttachSelf=true',
        '-Dfile.encoding=UTF-8',
      ],
      ...[`-Dconfig=${workspace.write(`${name}.properties`, config)}`, '-cp', join(home, 'lib/*')],
      'io.trino.server.TrinoServer',
    ]);
  };
  start('coordinator', {
    coordinator: true,
    'node-scheduler.include-coordinator': false,
    'http-server.http.port': port,
    'http-server.https.enabled': true,
    'http-server.https.port': securePort,
    'http-server.https.keystore.path': workspace.path('server.p12'),
    'http-server.https.keystore.key': 'keystore',
    'http-server.authentication.type': 'PASSWORD,JWT',
    'http-server.authentication.allow-insecure-over-http': true,
    'http-server.authentication.jwt.key-file': workspace.path('token.key'),
    'password-authenticator.config-files': workspace.path('password.properties'),
  });
  start('worker', { coordinator: false, 'http-server.http.port': workerPort });

  const ready = async () => {
    workspace.assertDaemonsRunning();
    const nodes = await query(url, "SELECT 1 FROM system.runtime.nodes WHERE state = 'active'").catch(() => []);
    return nodes.length === 2;
  };
  await waitFor('Trino to start', ready, { timeoutMs: 600_000, intervalMs: 1000 });
  await query(url, 'CREATE SCHEMA logs.audit');
  const secureUrl = `https://${LOOPBACK}:${securePort}`;
  return { url, secureUrl, ...logins, folder: workspace.folder, stop: () => workspace.close() };
}
