/** Writes what passes through the proxy as an audit log, in a private file. */
import { randomUUID } from 'node:crypto';
import { closeSync, openSync, writeFileSync } from 'node:fs';
import type { AuditEvent } from '../audit/event.js';
import { isService } from '../audit/object.js';
import { temporaryFileError } from '../read/unpack/temporary.js';
import { type Fields, fields, text } from '../records/json.js';
import { readNative } from '../records/native.js';
import { EMPTY_SLICE, writeSlice } from '../records/slice.js';
import { TimestampReader } from '../records/timestamps.js';
import { toTimestamp } from '../text/time.js';
import { type ApiRequest, isApply, isDryRun, sentMetadata } from './request.js';
import type { Answer } from './upstream.js';

/** What reports call the file. */
export const RECORDING = '(recording)';
/** The user and the agent of the requests that the proxy sends by itself. */
export const PROXY = 'kubemortem';

export const now = () => Math.round((performance.timeOrigin + performance.now()) * 1000);

export interface Exchange {
  request: ApiRequest;
  start: number;
  end: number;
  /** Undefined if none came. */
  answer: Omit<Answer, 'bytes'> | undefined;
  byProxy?: true;
}

const holdsSecrets = ({ object }: ApiRequest) =>
  object.resource === 'secrets' || object.group === 'authentication.k8s.io';

/** Of a protobuf body only parts are known, and a comparison would take the rest for removed. */
function requestObjectOf(request: ApiRequest): unknown {
  const { verb, object, body } = request;
  if (verb.startsWith('delete')) return body?.content;
  if (body?.whole) return holdsSecrets(request) ? undefined : body.content;
  return verb === 'create' && isService(object) && body?.content ? { spec: fields(body.content).spec } : undefined;
}

/** A command's query can hold the arguments of an exec. An apply is told by `force`, which only kubectl always sends. */
function uriOf(request: ApiRequest): string {
  const { pathname, searchParams } = request.url;
  const kept = new URLSearchParams(
    [...searchParams].filter(([key]) => /^(fieldManager|force|(label|field)Selector)$/.test(key)),
  );
  if (isDryRun(request)) kept.set('dryRun', 'All');
  if (isApply(request) && !kept.has('force')) kept.set('force', 'false');
  return kept.size > 0 ? `${pathname}?${kept}` : pathname;
}

export class Recording {
  readonly path: string;
  readonly #user: string;
  readonly #file: number;
  readonly #timestamps = new TimestampReader();
  #lines = 0;
  #failure: unknown;

  constructor(path: string, user: string) {
    this.path = path;
    this.#user = user;
    this.#file = openSync(path, 'w', 0o600);
  }

  #recordOf({ request, start, end, answer, byProxy }: Exchange): Fields {
    const { verb, object, subresource, headers } = request;
    const { kind, status, reason, message } = fields(answer?.content);
    const isStatus = kind === 'Status';
    return {
      auditID: text(answer?.headers['audit-id']) || randomUUID(),
      stage: answer ? 'ResponseComplete' : 'RequestReceived',
      requestURI: uriOf(request),
      verb,
      user: { username: byProxy ? PROXY : text(headers['impersonate-user']) || this.#user },
      userAgent: byProxy ? PROXY : text(headers['user-agent']),
      objectRef: object.resource
        ? { ...object, apiGroup: object.group, subresource, resourceVersion: sentMetadata(request, 'resourceVersion') }
        : undefined,
      responseStatus: answer && { ...(isStatus && { status, reason, message }), code: answer.code },
      requestObject: requestObjectOf(request),
      responseObject: holdsSecrets(request) && !isStatus ? undefined : answer?.content,
      requestReceivedTimestamp: toTimestamp(start),
      stageTimestamp: toTimestamp(end),
    };
  }

  /** A full disk must not break the command's requests, so it is told of at the end. */
  #write(record: Fields): void {
    try {
      writeFileSync(this.#file, `${JSON.stringify(record)}\n`);
      this.#lines++;
    } catch (error) {
      this.#failure ??= error;
    }
  }

  /** The function returned gives its event, which few requests need. */
  add(exchange: Exchange): () => AuditEvent | undefined {
    const record = this.#recordOf(exchange);
    this.#write(record);
    const source = { file: RECORDING, line: this.#lines };
    return () => {
      const read = readNative(record, { cluster: undefined, timestamps: this.#timestamps });
      return 'event' in read ? { ...read.event, source } : undefined;
    };
  }

  /** `first` is the proxy's check of the cluster. It goes last, to carry the header that says how the recording ended. */
  close(first: Exchange, exited: boolean): void {
    const slice = {
      ...EMPTY_SLICE,
      earliest: first.start,
      latest: now(),
      reads: true,
      logged: undefined,
      recording: { exited },
    };
    this.#write({ ...this.#recordOf(first), kubemortem: writeSlice(slice) });
    closeSync(this.#file);
    if (this.#failure) throw temporaryFileError(this.#failure);
  }
}
