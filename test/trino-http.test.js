// Where a Trino login goes, and how long a busy server is given. Every server and proxy is made up, on 127.0.0.1.
import { execFile, execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { connect } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { inspect } from 'node:util';
import { gzipSync } from 'node:zlib';
import { beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { rowsOf } from '../src/sql/trino.ts';
import { CLI, folderOf } from './support/logs.js';

vi.mock('node:timers/promises', () => ({ setTimeout: vi.fn(async () => {}) }));
beforeEach(() => {
  sleep.mockClear();
});

const LOGIN = { user: 'ann', password: 's3cret' };
const BASIC = `Basic ${btoa('ann:s3cret')}`;
const SECRETS = /s3cret|YW5uOnMzY3JldA/;

async function listening(server) {
  onTestFinished(() => server.close().closeAllConnections());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server.address().port;
}

/** Gives these answers in turn, each a page or a function of the response, and then 404. */
async function serving(answers = [], tls = undefined) {
  const requests = [];
  const answer = ({ method, url, headers }, response) => {
    requests.push([method, url, headers.authorization]);
    const next = answers.shift() ?? status(404);
    if (typeof next === 'function') next(response);
    else response.end(JSON.stringify({ id: 'q1', ...next }));
  };
  const port = await listening(tls ? createSecureServer(tls, answer) : createServer(answer));
  return { port, trino: `http://127.0.0.1:${port}`, requests };
}

const status = (code, headers, body) => (response) => response.writeHead(code, headers).end(body);
const ask = ({ trino }, more) => rowsOf({ trino, ...LOGIN, ...more }, 'SELECT 1');
const failure = (promise) => promise.then(expect.unreachable, (error) => error);

describe('a login goes only to the origin that was given', () => {
  test.each([
    ['http://HOST/next?n=1', '/next?n=1'],
    ['https://bob:other@HOST/next', '/next'],
    ['http://HOST//HOST/next', '//HOST/next'],
    ['odd:@HOST/next', '/@HOST/next'],
  ])('when the next page is at %s', async (nextUri, path) => {
    const other = await serving();
    const placed = (address) => address.replaceAll('HOST', `127.0.0.1:${other.port}`);
    const server = await serving([{ nextUri: placed(nextUri) }, { data: [[1]] }]);
    expect(await ask(server)).toEqual([[1]]);
    expect(server.requests[1]).toEqual(['GET', placed(path), BASIC]);
    expect(other.requests).toEqual([]);
  });

  test('when the query is cancelled, and the error names the other origin', async () => {
    const other = await serving();
    const server = await serving([{ nextUri: `${other.trino}/next` }]);
    expect((await failure(ask(server))).hint).toContain(`places the result at ${other.trino}, which was not asked`);
    expect(server.requests.at(-1)).toEqual(['DELETE', '/next', BASIC]);
    expect(other.requests).toEqual([]);
  });

  test.each([301, 302, 303, 307, 308])('when a page and the cancel are redirected with %i', async (code) => {
    const other = await serving();
    const redirect = status(code, { Location: `${other.trino}/?password=s3cret` });
    const server = await serving([{ nextUri: `${other.trino}/next` }, redirect, redirect]);
    expect((await failure(ask(server))).message).toContain(`redirects to ${other.trino}, and no redirect is followed`);
    expect(server.requests.map(([method]) => method)).toEqual(['POST', 'GET', 'DELETE']);
    expect(other.requests).toEqual([]);
  });
});

test("keeps the address's path, prefers a token, and reads a gzipped page", async () => {
  const server = await serving([status(200, { 'Content-Encoding': 'gzip' }, gzipSync('{"id":"q1","data":[["é"]]}'))]);
  expect(await ask({ trino: `${server.trino}/gateway/` }, { token: 'abc\n' })).toEqual([['é']]);
  expect(server.requests).toEqual([['POST', '/gateway/v1/statement', 'Bearer abc']]);
});

test.each([
  [{ token: 's3cret\nmore' }, [], /has a line break/],
  [{ token: 's3cret-token' }, [status(401, {}, 'bad s3cret-token')], /HTTP 401, bad \*\*\*$/],
  [{ password: 's3cret"' }, [status(400, {}, JSON.stringify({ got: 's3cret"' }))], /HTTP 400$/],
  [{}, [{ id: BASIC, error: { errorName: 'X', message: 'got s3cret' } }], /failed the query: got \*\*\*$/],
  [{}, [{ nextUri: 's3cret' }], /is not one of Trino's/],
])('no error holds a secret (%#)', async (login, answers, message) => {
  const error = await failure(ask(await serving(answers), login));
  expect(error.message).toMatch(message);
  expect(inspect(error, { depth: 10 })).not.toMatch(SECRETS);
});

test.each(['/', '?', '#'])('refuses an address whose password has %s in it', async (mark) => {
  const server = await serving();
  await expect(ask({ trino: `http://localhost:${server.port}${mark}x@127.0.0.1` })).rejects.toThrow('has a password');
  expect(server.requests).toEqual([]);
});

describe('a busy server', () => {
  const waits = () => sleep.mock.calls.map(([milliseconds]) => milliseconds);

  test.each([
    [429, '7', 7000],
    [502, '60', 60_000],
    [503, 'Thu, 01 Jan 2026 00:00:20 GMT', 20_000],
    [504, 'Wed, 31 Dec 2025 00:00:00 GMT', 100],
    [503, 'soon', 100],
  ])('that answers %i with Retry-After: %s is given %i ms', async (code, after, wait) => {
    const busy = status(code, { 'Retry-After': after, Date: 'Thu, 01 Jan 2026 00:00:00 GMT' });
    expect(await ask(await serving([busy, { data: [[1]] }]))).toEqual([[1]]);
    expect(waits()).toEqual([wait]);
  });

  test('is not waited for longer than a minute', async () => {
    const server = await serving([status(429, { 'Retry-After': '3600' })]);
    await expect(ask(server)).rejects.toThrow('is busy, and asks for a wait of 3600 s');
    expect(waits()).toEqual([]);
  });

  test('is asked six times', async () => {
    await expect(ask(await serving(Array(7).fill(status(503))))).rejects.toThrow('HTTP 503');
    expect(waits()).toEqual([100, 200, 400, 800, 1600]);
  });

  test('that hangs up is asked again for a page, but is not sent the statement twice', async () => {
    const hangUp = (response) => response.destroy();
    const answers = [];
    const server = await serving(answers);
    answers.push({ nextUri: `${server.trino}/next` }, hangUp, { data: [[1]] }, hangUp, {});
    expect(await ask(server)).toEqual([[1]]);
    await expect(ask(server)).rejects.toThrow('cannot reach Trino');
  });

  test('is no longer waited for once the run is stopped', async () => {
    const stop = new AbortController();
    const timers = await vi.importActual('node:timers/promises');
    sleep.mockImplementationOnce((...args) => {
      stop.abort(new Error('enough'));
      return timers.setTimeout(...args);
    });
    const server = await serving([status(429, { 'Retry-After': '60' })]);
    await expect(ask(server, { signal: stop.signal })).rejects.toThrow('enough');
    expect(sleep.mock.settledResults).toMatchObject([{ type: 'rejected' }]);
  });
});

describe('the command', () => {
  // To the command, trino.test is another machine. This makes every name lead to 127.0.0.1, with no look-up.
  const folder = folderOf({
    'names.cjs': `require('node:dns').lookup = (name, { all }, done) =>
      process.nextTick(done, null, all ? [{ address: '127.0.0.1', family: 4 }] : '127.0.0.1', 4);`,
  });
  const [names, key, cert] = ['names.cjs', 'key.pem', 'cert.pem'].map((name) => join(folder, name));
  const selfSigned = 'req -x509 -newkey rsa:2048 -nodes -subj /CN=trino.test -addext subjectAltName=DNS:trino.test';
  execFileSync('openssl', [...selfSigned.split(' '), '-keyout', key, '-out', cert], { stdio: 'pipe' });
  const tls = { key: readFileSync(key), cert: readFileSync(cert) };
  const reached = { error: { errorName: 'X', message: 'the server was reached' } };

  /** What it wrote to standard error. */
  function run(trino, more) {
    const env = { TRINO_USER: 'ann', TRINO_PASSWORD: 's3cret', NODE_EXTRA_CA_CERTS: cert, ...more };
    const args = ['--require', names, CLI, '--trino', trino, '--table', 'c.s.t'];
    return new Promise((resolve) =>
      execFile(process.execPath, args, { env, timeout: 30_000 }, (_error, _stdout, stderr) => resolve(stderr)),
    );
  }

  /** Tunnels to the port, or else refuses with these bytes. `seen` is all that it is sent. */
  async function proxying(port, refusal) {
    const seen = [];
    const server = createServer().on('connection', (socket) => socket.on('data', (data) => seen.push(String(data))));
    server.on('connect', (_, socket) => {
      socket.on('error', () => {});
      if (refusal !== undefined) return socket.end(refusal);
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      socket.pipe(connect(port, '127.0.0.1').on('error', () => {})).pipe(socket);
    });
    return { url: `http://bob:proxy-pass@127.0.0.1:${await listening(server)}`, seen };
  }

  test('shows a proxy only a tunnel, even if the next page is at a plain address', async () => {
    const plain = await serving();
    const server = await serving([{ nextUri: `http://trino.test:${plain.port}/next` }, reached], tls);
    const proxy = await proxying(server.port);
    const stderr = await run(`https://trino.test:${server.port}`, { HTTPS_PROXY: proxy.url, HTTP_PROXY: proxy.url });
    expect(stderr).toContain('the server was reached');
    expect(server.requests.map((request) => request[2])).toEqual([BASIC, BASIC]);
    expect(proxy.seen[0]).toContain(`CONNECT trino.test:${server.port} `);
    expect(proxy.seen[0]).toContain(btoa('bob:proxy-pass'));
    expect(proxy.seen.join('')).not.toMatch(SECRETS);
    expect(plain.requests).toEqual([]);
  });

  test.each([
    ['http://127.0.0.1', {}],
    ['http://localhost', {}],
    ['https://trino.test', { NO_PROXY: 'trino.test' }],
  ])('reaches %s with no proxy, given %j', async (host, env) => {
    const server = await serving([reached], host.startsWith('https') && tls);
    const { url, seen } = await proxying(server.port);
    const proxies = { HTTP_PROXY: url, HTTPS_PROXY: url, ALL_PROXY: url };
    expect(await run(`${host}:${server.port}`, { ...proxies, ...env })).toContain('the server was reached');
    expect(seen).toEqual([]);
  });

  test.each([
    ['http://trino.test', {}, /is not sent to http:\/\/trino.test/],
    ['http://127.0.0.1.test', { TRINO_PASSWORD: '', TRINO_TOKEN: 's3cret' }, /is not sent/],
    ['https://trino.test', { HTTPS_PROXY: 'socks5://bob:s3cret@127.0.0.1' }, /is not an HTTP proxy's URL/],
  ])('refuses %s with %j before it connects', async (host, env, message) => {
    const { url, seen } = await proxying(0, '');
    const stderr = await run(`${host}:${new URL(url).port}`, { HTTP_PROXY: url, ...env });
    expect(stderr).toMatch(message);
    expect(stderr).not.toMatch(SECRETS);
    expect(seen).toEqual([]);
  });

  test.each([
    ['wants a login', 'HTTP/1.1 407 Who\r\n\r\n', /407/],
    ['hangs up', '', /closed/],
    ["leads to a server with another's certificate", undefined, /does not match certificate/],
  ])('names a proxy that %s, but not its password', async (_, refusal, message) => {
    const server = await serving([], tls);
    const proxy = await proxying(server.port, refusal);
    const stderr = await run(`https://other.test:${server.port}`, { HTTPS_PROXY: proxy.url });
    expect(stderr).toMatch(/cannot reach Trino at \S+ \(through the proxy 127.0.0.1:\d+\)/);
    expect(stderr).toMatch(message);
    expect(stderr).not.toContain('proxy-pass');
    expect(server.requests).toEqual([]);
  });
});
