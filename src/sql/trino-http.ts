/** The way to a Trino server. Every request goes to the origin that the user gave, so a login reaches nobody else. */

import { unescape as percentDecoded } from 'node:querystring';
import { setTimeout as sleep } from 'node:timers/promises';
import { getProxyForUrl } from 'proxy-from-env';
import { Agent, type Dispatcher, fetch, Pool, ProxyAgent, type Response } from 'undici';
import { describeError, errorCode, KubemortemError } from '../audit/error.js';
import { parseJson } from '../records/json.js';
import { textStart } from '../text/cut.js';

export interface TrinoAccess {
  /** Such as `https://trino.example.com:8443`. */
  trino: string;
  /** By default the user in the URL, or else USER, unless a token says who it is. */
  user?: string | undefined;
  password?: string | undefined;
  token?: string | undefined;
  /** Cancels the query. The run then rejects with the signal's reason. */
  signal?: AbortSignal | undefined;
}

const LOOPBACK = /^(localhost|127\.[\d.]+|\[::1\])$/;
/** A healthy server answers within a second or two, even while the query runs. */
const LIMITS = { headersTimeout: 120_000, bodyTimeout: 120_000 };
const CANCEL_MILLISECONDS = 3000;
/** The protocol asks a client to try again on these. */
const BUSY = [429, 502, 503, 504];
const HUNG_UP = ['ECONNRESET', 'UND_ERR_SOCKET'];
const TRIES = 6;
const LONGEST_WAIT_SECONDS = 60;

/** No error shows the address as it was typed, since a password may be in it. */
function addressOf({ trino, password, token }: TrinoAccess): URL {
  const url = URL.canParse(trino) ? new URL(trino) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new KubemortemError(
      'the address of Trino is not a URL',
      'Write it as https://HOST:PORT or http://HOST:PORT.',
    );
  }
  // A password with /, ? or # in it is taken for a port and a path.
  if (url.password || (url.pathname + url.search + url.hash).includes('@')) {
    throw new KubemortemError('the address of Trino has a password in it', 'Take it out, and set TRINO_PASSWORD.');
  }
  if ((password || token) && url.protocol === 'http:' && !LOOPBACK.test(url.hostname)) {
    throw new KubemortemError(
      `a password or token is not sent to ${url.origin}, where anyone on the way could read it`,
      'Use https, or unset TRINO_PASSWORD and TRINO_TOKEN.',
    );
  }
  return url;
}

/** This machine is never reached through a proxy, which could read a login that goes over plain HTTP. */
function proxyFor(url: URL): URL | undefined {
  const proxy = LOOPBACK.test(url.hostname) ? '' : getProxyForUrl(url.href);
  if (!proxy) return undefined;
  if (/^https?:/i.test(proxy) && URL.canParse(proxy)) return new URL(proxy);
  throw new KubemortemError(
    `the proxy that HTTPS_PROXY, HTTP_PROXY or ALL_PROXY sets for ${url.origin} is not an HTTP proxy's URL`,
    `Write it as http://HOST:PORT, or add ${url.hostname} to NO_PROXY.`,
  );
}

/** When a proxy hangs up on CONNECT, undici tries again without end. An error without its code stops that. */
function tunnels(proxy: URL, options: object): Dispatcher {
  const pool = new Pool(proxy, { ...options, ...LIMITS });
  const connect = pool.connect.bind(pool);
  const fail = (error: Error) => Promise.reject(new Error(error.message || errorCode(error)));
  return Object.assign(pool, { connect: (to: Dispatcher.ConnectOptions) => connect(to).catch(fail) });
}

/** Retry-After holds seconds or a date. Without it, this is 0. */
function secondsAsked({ headers }: Response): number {
  const after = headers.get('retry-after') ?? '';
  if (/^[\d.]+$/.test(after)) return Number(after) || 0;
  // The server's own clock, since this machine's may differ.
  const now = Date.parse(headers.get('date') ?? '') || Date.now();
  return Math.ceil((Date.parse(after) - now) / 1000) || 0;
}

export class TrinoHttp {
  readonly #url: URL;
  readonly #user: string;
  readonly #secrets: (string | undefined)[];
  readonly #headers: Record<string, string>;
  readonly #dispatcher: Dispatcher;
  readonly #signal: AbortSignal | undefined;
  /** The server's origin and any proxy, for errors. */
  readonly place: string;

  constructor(server: TrinoAccess) {
    const { user, password, signal } = server;
    const token = server.token?.trim();
    this.#url = addressOf(server);
    this.#user = user || percentDecoded(this.#url.username) || (token ? '' : process.env.USER || 'kubemortem');
    if (/[^ -~\xa0-\xff]/.test(this.#user + (token ?? ''))) {
      throw new KubemortemError(
        'the user or token for Trino has a line break, or another character that HTTP cannot carry',
        'Check TRINO_USER and TRINO_TOKEN.',
      );
    }
    const basic = password && Buffer.from(`${this.#user}:${password}`).toString('base64');
    this.#secrets = [token, basic, password];
    this.#headers = {
      'X-Trino-Source': 'kubemortem',
      ...(this.#user && { 'X-Trino-User': this.#user }),
      ...((token || basic) && { Authorization: token ? `Bearer ${token}` : `Basic ${basic}` }),
    };
    const proxy = proxyFor(this.#url);
    this.#dispatcher = proxy
      ? new ProxyAgent({ uri: proxy.href, clientFactory: tunnels, ...LIMITS })
      : new Agent(LIMITS);
    this.#signal = signal;
    this.place = `${this.#url.origin}${proxy ? ` (through the proxy ${proxy.host})` : ''}`;
  }

  /** A server's words, fit for an error. It may echo the login that it was sent. */
  quote(said: string): string {
    const hidden = this.#secrets.reduce(
      (rest: string, secret) => (secret ? rest.replaceAll(secret, '***') : rest),
      said,
    );
    return textStart(hidden.replace(/\s+/g, ' ').trim().replace(/\.$/, ''), 500);
  }

  /** Starts a query, and returns its first page. */
  start(statement: string): Promise<unknown> {
    return this.#ask(new URL(`${this.#url.origin}${this.#url.pathname.replace(/\/+$/, '')}/v1/statement`), statement);
  }

  next(page: URL): Promise<unknown> {
    return this.#ask(page);
  }

  /** Cancels the query if a page is left. That may fail: Trino also drops a query that nobody asks after. */
  async close(left: URL | undefined): Promise<void> {
    if (left) await this.#send('DELETE', left, AbortSignal.timeout(CANCEL_MILLISECONDS)).catch(() => {});
    await this.#dispatcher.destroy();
  }

  /** Takes only the path from `named`: behind a load balancer, Trino may name itself by an inner host or plain HTTP. */
  async #send(method: string, named: URL, signal?: AbortSignal, body?: string) {
    const url = Object.assign(new URL(this.#url.origin), { pathname: named.pathname, search: named.search });
    const request = { method, headers: this.#headers, body, signal, dispatcher: this.#dispatcher };
    const response = await fetch(url, { ...request, redirect: 'manual' });
    return { response, body: await response.text() };
  }

  /** Asks until the server is no longer busy. */
  async #ask(url: URL, statement?: string): Promise<unknown> {
    const signal = this.#signal;
    const midway = statement === undefined;
    for (let tries = 1; ; tries++) {
      const answer = await this.#send(midway ? 'GET' : 'POST', url, signal, statement).catch((error: Error) => {
        signal?.throwIfAborted();
        while (error.cause instanceof Error) error = error.cause;
        if (midway && HUNG_UP.includes(errorCode(error) ?? '') && tries < TRIES) return undefined;
        throw this.#unanswered(error, url, midway);
      });
      if (answer?.response.ok) return parseJson(answer.body);
      const asked = answer ? secondsAsked(answer.response) : 0;
      if (answer && (!BUSY.includes(answer.response.status) || tries === TRIES || asked > LONGEST_WAIT_SECONDS)) {
        throw this.#refused(answer.response, answer.body, url, midway);
      }
      await sleep(Math.max(asked * 1000, 50 * 2 ** tries), undefined, { signal }).catch(() => signal?.throwIfAborted());
    }
  }

  #stopped(why: string, { origin }: URL): KubemortemError {
    return new KubemortemError(
      `Trino at ${this.place} stopped answering before the result was whole: ${why}`,
      origin === this.#url.origin
        ? 'Run it again.'
        : `It places the result at ${this.quote(origin)}, which was not asked. If you trust that address, give it instead.`,
    );
  }

  #unanswered(error: Error, url: URL, midway: boolean): KubemortemError {
    const code = errorCode(error) ?? '';
    const why = this.quote(describeError(error) || code);
    if (midway) return this.#stopped(why, url);
    return new KubemortemError(
      `cannot reach Trino at ${this.place}: ${why}`,
      /CERT|SIGNATURE/.test(code)
        ? "Point NODE_EXTRA_CA_CERTS at the certificate of the server's authority."
        : `Check the address, and that the server is up.${this.#dispatcher instanceof ProxyAgent ? ' NO_PROXY lists the hosts that need no proxy.' : ''}`,
    );
  }

  #refused(response: Response, body: string, url: URL, midway: boolean): KubemortemError {
    const { status, headers } = response;
    // In HTML or JSON, an echo of the login could be escaped past recognition.
    const said = /^\s*[<{["]/.test(body) ? '' : this.quote(body);
    const why = `HTTP ${status}${said && `, ${said}`}`;
    if (status === 401 || status === 403) {
      return new KubemortemError(
        `Trino at ${this.place} refused the login${this.#user && ` of ${this.#user}`}: ${why}`,
        'Set TRINO_USER and TRINO_PASSWORD, or TRINO_TOKEN, and use the https address.',
      );
    }
    const location = headers.get('location');
    if (status < 400 && location && URL.canParse(location, response.url)) {
      return new KubemortemError(
        `Trino at ${this.place} redirects to ${this.quote(new URL(location, response.url).origin)}, and no redirect is followed`,
        'If that is the coordinator, and not a login page, give its address instead.',
      );
    }
    if (BUSY.includes(status) && secondsAsked(response) > 0) {
      const message = `Trino at ${this.place} is busy, and asks for a wait of ${secondsAsked(response)} s: ${why}`;
      return new KubemortemError(message, 'Run it again after that.');
    }
    if (midway) return this.#stopped(why, url);
    return new KubemortemError(
      `Trino at ${this.place} did not take the query: ${why}`,
      "Check that this is the coordinator's address.",
    );
  }
}
