/** Passes each of the command's requests to the cluster, or to a race, and records it. */
import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Duplex } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { PROXIED_BODY_BYTES } from '../audit/limits.js';
import type { Race } from '../report/types.js';
import { bodyOf } from './bodies.js';
import type { Provoker } from './provoker.js';
import type { Stage } from './races.js';
import { type Exchange, now, PROXY, type Recording } from './recording.js';
import { type ApiRequest, isAboutObject, requestOf, withBody } from './request.js';
import { failure } from './statuses.js';
import { type Answer, answerWith, bytesOf, type Upstream } from './upstream.js';

const TOO_LARGE = `A request had a body of over ${PROXIED_BODY_BYTES / 2 ** 20} MiB, which is more than an API server takes. It was answered 413, and not sent on.`;

export function reply(outgoing: ServerResponse, { code, headers, bytes }: Answer): void {
  outgoing.writeHead(code, headers).end(bytes);
}

export class Relay {
  /** How many requests the command sent, and how many of them the cluster did not answer. */
  requests = 0;
  unanswered = 0;
  readonly warnings = new Set<string>();
  readonly #upstream: Upstream;
  readonly #recording: Recording;
  readonly #provoker: Provoker;

  constructor(upstream: Upstream, recording: Recording, provoker: Provoker) {
    this.#upstream = upstream;
    this.#recording = recording;
    this.#provoker = provoker;
  }

  #record(exchange: Omit<Exchange, 'end'> & { end?: number }, hit?: { race: Race; made?: string | undefined }): void {
    const whole = { ...exchange, end: exchange.end ?? now() };
    const eventOf = this.#recording.add(whole);
    const event = !exchange.byProxy && (hit || this.#provoker.hits.length > 0) && eventOf();
    if (!event) return;
    if (hit) this.#provoker.noteHit(hit.race, exchange.request, event, hit.made);
    else this.#provoker.note(whole, event);
  }

  #stageFor(write: ApiRequest): Stage {
    const { pathname } = write.url;
    const own = async (request: ApiRequest) => {
      const start = now();
      const answer = await this.#upstream.exchange(request);
      // A rival's create that fails is no rival, and its answer is the client's.
      if (request !== write || answer.code < 300) this.#record({ request, start, answer, byProxy: true });
      return answer;
    };
    const asClient = Object.entries(write.headers).filter(([name]) => name.startsWith('impersonate-'));
    const headers = {
      ...Object.fromEntries(asClient),
      'user-agent': PROXY,
      'content-type': 'application/merge-patch+json',
    };
    const patching = requestOf({ method: 'PATCH', url: `${pathname}?fieldManager=${PROXY}`, headers });
    return {
      forward: () => this.#upstream.exchange(write),
      sendAsRival: () => own(write),
      get: () => own(requestOf({ method: 'GET', url: pathname, headers })),
      patch: (content) =>
        own(withBody(patching, { bytes: Buffer.from(JSON.stringify(content)), content, whole: true })),
      warn: (text) => this.warnings.add(text),
    };
  }

  /** For a list, a watch or a log, which may never end. */
  async #stream(
    request: ApiRequest,
    start: number,
    incoming: IncomingMessage,
    outgoing: ServerResponse,
  ): Promise<void> {
    const sent = incoming.pipe(this.#upstream.open(request));
    outgoing.on('close', () => sent.destroy());
    const response = await this.#upstream.responseTo(sent);
    const { statusCode: code = 0, headers } = response;
    this.#record({ request, start, answer: { code, headers, content: undefined } });
    outgoing.writeHead(code, headers).flushHeaders();
    // Either end may hang up at any time.
    await pipeline(response, outgoing).catch(() => {});
  }

  /** A write may land after its client has gone, so its answer is awaited and recorded all the same. */
  async #answer(request: ApiRequest, start: number, outgoing: ServerResponse): Promise<void> {
    const race = this.#provoker.raceFor(request);
    const { answer, hit, made } = race
      ? await this.#provoker.play(race, request, this.#stageFor(request))
      : { answer: await this.#upstream.exchange(request) };
    const end = now();
    reply(outgoing, answer);
    this.#record({ request, start, end, answer }, race && hit ? { race, made } : undefined);
  }

  async serve(incoming: IncomingMessage, outgoing: ServerResponse): Promise<void> {
    const start = now();
    let request = requestOf(incoming);
    this.requests++;
    try {
      if (!isAboutObject(request)) return await this.#stream(request, start, incoming, outgoing);
      const bytes = await bytesOf(incoming, PROXIED_BODY_BYTES);
      if (bytes) {
        request = withBody(request, await bodyOf(request, bytes));
        return await this.#answer(request, start, outgoing);
      }
      const answer = answerWith(failure(413, 'RequestEntityTooLarge', `kubemortem: ${TOO_LARGE}`));
      this.warnings.add(TOO_LARGE);
      this.#record({ request, start, answer });
      reply(outgoing, answer);
    } catch {
      this.#record({ request, start, answer: undefined });
      if (outgoing.destroyed) return;
      this.unanswered++;
      reply(outgoing, answerWith(failure(503, 'ServiceUnavailable', 'kubemortem: the cluster did not answer')));
    }
  }

  /** For exec, attach and port-forward. It returns once the connection has been handed over. */
  async upgrade(incoming: IncomingMessage, client: Duplex, head: Buffer): Promise<void> {
    const [start, request] = [now(), requestOf(incoming)];
    const sent = this.#upstream.open(request).end();
    this.requests++;
    client.on('close', () => sent.destroy());
    const [response, server, serverHead] = await new Promise<[IncomingMessage?, Duplex?, Buffer?]>((resolve) => {
      sent
        .on('upgrade', (...all) => resolve(all))
        .on('response', (refusal) => resolve([refusal]))
        .on('error', () => resolve([]));
    });
    const { statusCode: code = 0, statusMessage, headers = {} } = response ?? {};
    this.#record({ request, start, answer: response && { code, headers, content: undefined } });
    if (!response) return void client.destroy();
    const { 'transfer-encoding': _, ...passed } = server ? headers : { ...headers, connection: 'close' };
    const lines = Object.entries(passed).flatMap(([name, values]) =>
      [values].flat().map((value) => `${name}: ${value}\r\n`),
    );
    client.write(`HTTP/1.1 ${code} ${statusMessage}\r\n${lines.join('')}\r\n`);
    if (serverHead) client.write(serverHead);
    server?.write(head);
    // Either end may hang up at any time.
    Promise.all([pipeline(server ?? response, client), server && pipeline(client, server)]).catch(() => {});
  }
}
