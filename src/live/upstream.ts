/** Sends requests to the cluster, through the socket of `kubectl proxy`. */
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { Agent, type ClientRequest, type IncomingHttpHeaders, type IncomingMessage, request as send } from 'node:http';
import { parseJson } from '../records/json.js';
import { PROTOBUF } from './bodies.js';
import { type ApiRequest, isAboutObject } from './request.js';
import type { Status } from './statuses.js';

/** A whole answer. `content` is undefined unless it is JSON. */
export interface Answer {
  code: number;
  headers: IncomingHttpHeaders;
  bytes: Buffer;
  content: unknown;
}

export const succeeded = ({ code }: Answer) => code < 300;

const isJson = ({ headers }: Pick<Answer, 'headers'>) =>
  headers['content-type']?.startsWith('application/json') === true;

/** Undefined as soon as the body is over the limit. The rest is then dropped as it comes. */
export function bytesOf(message: IncomingMessage, limit: number): Promise<Buffer | undefined> {
  const chunks: Buffer[] = [];
  let length = 0;
  return new Promise((resolve, reject) => {
    message.on('error', reject).on('end', () => resolve(Buffer.concat(chunks)));
    message.on('data', (chunk: Buffer) => {
      length += chunk.length;
      if (length > limit) resolve(undefined);
      else chunks.push(chunk);
    });
  });
}

export function answerWith(status: Status): Answer {
  const headers = {
    'audit-id': randomUUID(),
    'cache-control': 'no-cache, private',
    'content-type': 'application/json',
  };
  return { code: status.code, headers, bytes: Buffer.from(`${JSON.stringify(status)}\n`), content: status };
}

/** Clients that prefer protobuf take JSON too, and only JSON can be recorded. */
function forRecording({ 'accept-encoding': _, ...headers }: IncomingHttpHeaders): IncomingHttpHeaders {
  const others = headers.accept?.split(',').filter((type) => !type.includes(PROTOBUF));
  return others?.length ? { ...headers, accept: others.join(',') } : headers;
}

export class Upstream {
  readonly #socketPath: string;
  readonly #agent = new Agent({ keepAlive: true });

  constructor(socketPath: string) {
    this.#socketPath = socketPath;
  }

  /** The caller sends the body. */
  open(request: ApiRequest, signal?: AbortSignal): ClientRequest {
    // The token is for the proxy alone. kubectl adds the real credentials.
    const { authorization: _, expect: __, ...rest } = request.headers;
    const headers = { ...(isAboutObject(request) ? forRecording(rest) : rest), host: 'localhost' };
    return send({
      socketPath: this.#socketPath,
      agent: this.#agent,
      method: request.method,
      path: request.uri,
      headers,
      signal,
    });
  }

  /** Rejects when the cluster did not answer. */
  async responseTo(sent: ClientRequest): Promise<IncomingMessage> {
    const [response] = (await once(sent, 'response')) as [IncomingMessage];
    if ((response.statusCode ?? 0) < 500 || isJson(response) || response.headers['audit-id']) return response;
    // This answer is kubectl's own.
    response.resume();
    throw new Error(`kubectl proxy answered ${response.statusCode}`);
  }

  async exchange(request: ApiRequest, signal?: AbortSignal): Promise<Answer> {
    const response = await this.responseTo(this.open(request, signal).end(request.body?.bytes));
    const bytes = (await bytesOf(response, Infinity)) ?? Buffer.alloc(0);
    const content = isJson(response) ? parseJson(bytes.toString()) : undefined;
    return { code: response.statusCode ?? 0, headers: response.headers, bytes, content };
  }

  close(): void {
    this.#agent.destroy();
  }
}
