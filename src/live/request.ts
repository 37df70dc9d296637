/** What an HTTP request asks of the API server. */
import type { IncomingHttpHeaders, IncomingMessage } from 'node:http';
import { unescape as unescaped } from 'node:querystring';
import type { ObjectRef } from '../audit/object.js';
import { metadataOf } from '../records/bodies.js';
import { parseResourceName } from '../records/gke.js';
import { text } from '../records/json.js';

export interface ApiRequest {
  method: string;
  /** The path and the query, as sent and as parsed. */
  uri: string;
  url: URL;
  headers: IncomingHttpHeaders;
  verb: string;
  /** Its resource is empty for a path such as /version. */
  object: ObjectRef;
  subresource: string;
  /** Present once the body of a write has been read. `content` is undefined if it is in no known encoding. */
  body?: { bytes: Buffer; content: unknown; whole: boolean };
}

const WRITES: Record<string, string> = { POST: 'create', PUT: 'update', PATCH: 'patch', DELETE: 'delete' };
/** The bodies of the others, such as log, exec and proxy, are not objects, and may never end. */
const OBJECT_SUBRESOURCES = ['', 'status', 'scale'];

function verbOf(method: string, { resource, name }: ObjectRef, query: URLSearchParams): string {
  if (resource === '') return method.toLowerCase();
  if (method === 'DELETE' && name === '') return 'deletecollection';
  return WRITES[method] ?? (name !== '' ? 'get' : /^(true|1)$/i.test(query.get('watch') ?? '') ? 'watch' : 'list');
}

export function requestOf({
  method = 'GET',
  url: uri = '/',
  headers,
}: Pick<IncomingMessage, 'method' | 'url' | 'headers'>): ApiRequest {
  const url = new URL(`http://localhost${uri}`);
  const { pathname, searchParams } = url;
  const path = /^\/apis?\//.test(pathname)
    ? unescaped(pathname)
        .replace(/^\/api\//, 'core/')
        .replace(/^\/apis\//, '')
    : '';
  const { object, subresource } = parseResourceName(path);
  return { method, uri, url, headers, verb: verbOf(method, object, searchParams), object, subresource };
}

/** Whether it is a write, or a get of one object. `/watch/` is an old way to ask for a watch. */
export const isAboutObject = ({ object, verb, subresource }: ApiRequest) =>
  !['', 'watch'].includes(object.resource) &&
  verb !== 'list' &&
  verb !== 'watch' &&
  OBJECT_SUBRESOURCES.includes(subresource);

export const isApply = ({ headers }: ApiRequest) =>
  headers['content-type']?.startsWith('application/apply-patch') === true;

export const isDryRun = (request: ApiRequest) => request.url.searchParams.has('dryRun');

export const sentMetadata = ({ body }: ApiRequest, key: 'name' | 'generateName' | 'resourceVersion') =>
  text(metadataOf(body?.content)[key]);

/** A create has its name in its body. */
export function withBody(request: ApiRequest, body: NonNullable<ApiRequest['body']>): ApiRequest {
  const name = request.object.name || (request.verb === 'create' ? sentMetadata({ ...request, body }, 'name') : '');
  return { ...request, body, object: { ...request.object, name } };
}
