import { randomUUID } from 'node:crypto';
import { request } from 'node:https';
import { text } from 'node:stream/consumers';
import { collectionPath, objectPath } from './manifests.js';

const TIMEOUT_MS = 60_000;
const SUCCESS = [200, 201];

/**
 * One identity talking to one apiserver. Every call throws unless the answer's code is in `expect` (by default
 * 200 or 201), so a story cannot claim something that its clients did not go through.
 */
export class ApiClient {
  #options;

  /** `transcript` collects the Audit-Id of every answer. */
  constructor({ server, token, agent, transcript }) {
    this.#options = { server, token, agent, transcript };
  }

  /** The same identity with another `server` or `transcript`. */
  with(changes) {
    return new ApiClient({ ...this.#options, ...changes });
  }

  get(object, options) {
    return this.request('GET', objectPath(object), options);
  }

  async exists(object) {
    return (await this.get(object, { expect: [200, 404] })).code === 200;
  }

  list(object, options) {
    return this.request('GET', collectionPath(object), options);
  }

  create(object, options) {
    return this.request('POST', collectionPath(object), { body: object, ...options });
  }

  update(object, options) {
    return this.request('PUT', objectPath(object), { body: object, ...options });
  }

  patch(object, patch, options) {
    return this.request('PATCH', objectPath(object), { body: patch, type: 'application/merge-patch+json', ...options });
  }

  /** Server-side apply, taking over any field that another manager has. */
  apply(object, fieldManager) {
    return this.patch(object, object, { type: 'application/apply-patch+yaml', query: { fieldManager, force: true } });
  }

  /** A merge patch of /status or /scale. */
  patchSubresource(object, subresource, body, options) {
    const type = 'application/merge-patch+json';
    return this.request('PATCH', `${objectPath(object)}/${subresource}`, { body, type, ...options });
  }

  async read(object) {
    return (await this.get(object)).body;
  }

  deleteCollection(object, labelSelector) {
    return this.request('DELETE', collectionPath(object), { query: labelSelector && { labelSelector } });
  }

  delete(object, options) {
    return this.request('DELETE', objectPath(object), options);
  }

  /**
   * A create that must time out. Two timers race in the server, and when the second interrupts the first's 504 it hangs
   * up, so the Audit-Id is chosen here.
   */
  async createUntilTimeout(object, timeout) {
    const auditID = randomUUID();
    this.#options.transcript.push(auditID);
    try {
      await this.create(object, { query: { timeout }, headers: { 'audit-id': auditID }, expect: [500, 504] });
    } catch (error) {
      if (error.code !== 'ECONNRESET') throw error;
    }
    return { auditID };
  }

  async request(
    method,
    path,
    { body, query, headers: extra, type = 'application/json', expect = SUCCESS, saying } = {},
  ) {
    const { server, token, agent, transcript } = this.#options;
    const url = `${server.url}${path}${query ? `?${new URLSearchParams(query)}` : ''}`;
    const headers = { authorization: `Bearer ${token}`, 'user-agent': agent, 'content-type': type, ...extra };
    // Node sends no length with a DELETE, and the server then ignores its options.
    if (body && method === 'DELETE') headers['content-length'] = Buffer.byteLength(JSON.stringify(body));
    const response = await new Promise((resolve, reject) => {
      request(url, { method, headers, ca: server.certificate, signal: AbortSignal.timeout(TIMEOUT_MS) }, resolve)
        .on('error', reject)
        .end(body && JSON.stringify(body));
    });
    const content = await text(response);
    const answer = {
      code: response.statusCode,
      auditID: response.headers['audit-id'],
      body: response.headers['content-type']?.includes('json') ? JSON.parse(content) : content,
    };
    transcript?.push(answer.auditID);
    if (![expect].flat().includes(answer.code) || (saying && !saying.test(answer.body.message))) {
      throw new Error(`${method} ${path}: expected ${expect} ${saying ?? ''}, got ${answer.code} ${content}`);
    }
    return answer;
  }
}
