/** Passes each of the command's requests to the cluster, or to a race, and records it. */
import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Duplex } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { PROXIED_BODY_BYTES } from '../audit/limits.js';
import { parseJson } from '../records/json.js';
import type { Race } from '../report/types.js';
import { bodyOf } from './bodies.js';
import type { Provoker } from './provoker.js';
import type { Stage } from './races.js';
import { type Exchange, now, PROXY, type Recording } from './recording.js';
import { type ApiRequest, isAboutObject, requestOf, urlOf, withBody } from './request.js';
import { failure } from './statuses.js';
import { type Answer, answerWith, isJson, type Upstream } from './upstream.js';

const TOO_LARGE = `A request had a body of over ${PROXIED_BODY_BYTES / 2 ** 20} MiB, which is more than an API server takes. It was answered 413, and not sent on.`;

/** The start of a stream, as long as that is within the limit. */
class Kept {
  #chunks: Buffer[] | undefined = [];
  #length = 0;

  readonly add = (chunk: Buffer) => {
    this.#length += chunk.length;
    if (this.#length > PROXIED_BODY_BYTES) this.#chunks = undefined;
    this.#chunks?.push(chunk);
  };

  get bytes(): Buffer | undefined {
    return this.#chunks && Buffer.concat(this.#chunks);
  }
}

/** Undefined as soon as it is over the limit. */
async function readBody(incoming: IncomingMessage): Promise<Buffer | undefined> {
  const kept = new Kept();
  let length = 0;
  for await (const chunk of incoming.iterator({ destroyOnReturn: false })) {
    kept.add(chunk);
    length += chunk.length;
    if (length > PROXIED_BODY_BYTES) break;
  }
  incoming.resume();
  return kept.bytes;
}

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

  #record(exchange: Omit<Exchange, 'end'>, hit?: { race: Race; made?: string | undefined }): void {
    const whole = { ...exchange, end: now() };
    const event = this.#recording.add(whole);
    if (!event || exchange.byProxy) return;
    if (hit) this.#provoker.noteHit(hit.race, exchange.request, event, hit.made);
    else this.#provoker.note(whole, event);
  }

  #stageFor(write: ApiRequest): Stage {
    const { pathname } = urlOf(write);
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

  /** Streams the answer, however long it is. */
  async #passOn(
    request: ApiRequest,
    start: number,
    incoming: IncomingMessage,
    outgoing: ServerResponse,
  ): Promise<void> {
    const sent = this.#upstream.open(request);
    // A write may land after its client has gone, so its answer is still recorded.
    if (request.body) sent.end(request.body.bytes);
    else {
      incoming.pipe(sent);
      outgoing.on('close', () => sent.destroy());
    }
    const response = await this.#upstream.responseTo(sent);
    const { statusCode: code = 0, headers } = response;
    const kept = isJson(response) && isAboutObject(request) ? new Kept() : undefined;
    const record = () =>
      this.#record({ request, start, answer: { code, headers, content: parseJson(kept?.bytes?.toString() ?? '') } });
    outgoing.writeHead(code, headers);
    if (kept) response.on('data', kept.add);
    else outgoing.flushHeaders();
    // It is recorded before the client has the whole answer, and so before its next request.
    await pipeline(response, outgoing, { end: false }).catch(() => outgoing.destroy());
    record();
    outgoing.end();
  }

  async serve(incoming: IncomingMessage, outgoing: ServerResponse): Promise<void> {
    const start = now();
    let request = requestOf(incoming);
    this.requests++;
    try {
      if (isAboutObject(request) && request.verb !== 'get') {
        const bytes = await readBody(incoming);
        if (!bytes) {
          const answer = answerWith(failure(413, 'RequestEntityTooLarge', `kubemortem: ${TOO_LARGE}`));
          this.warnings.add(TOO_LARGE);
          this.#record({ request, start, answer });
          return reply(outgoing, answer);
        }
        request = withBody(request, bodyOf(request, bytes));
      }
      const race = this.#provoker.raceFor(request);
      if (!race) return await this.#passOn(request, start, incoming, outgoing);
      const { answer, hit, made } = await this.#provoker.play(race, request, this.#stageFor(request));
      this.#record({ request, start, answer }, hit ? { race, made } : undefined);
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
