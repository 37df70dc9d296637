/** Decodes the body of a write, which is JSON, YAML or protobuf. */
import { parseJson } from '../records/json.js';
import type { ApiRequest } from './request.js';

export const PROTOBUF = 'application/vnd.kubernetes.protobuf';

export async function bodyOf(request: ApiRequest, bytes: Buffer): Promise<NonNullable<ApiRequest['body']>> {
  const type = request.headers['content-type'] ?? '';
  if (bytes.length === 0) return { bytes, content: undefined, whole: true };
  try {
    if (type.startsWith(PROTOBUF))
      return { bytes, content: (await import('./protobuf.js')).fromProtobuf(request, bytes), whole: false };
    // kubectl sends JSON as YAML, and JSON.parse is far quicker.
    const content =
      parseJson(bytes.toString()) ??
      (type.includes('yaml') ? (await import('yaml')).parse(bytes.toString(), { logLevel: 'error' }) : undefined);
    return { bytes, content, whole: true };
  } catch {
    // The server will say what is wrong with it.
    return { bytes, content: undefined, whole: false };
  }
}
