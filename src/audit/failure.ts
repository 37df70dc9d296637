import { textStart } from '../text/cut.js';
import { qualifiedResource } from './kinds.js';
import { isService, type ObjectRef, sameObject } from './object.js';

/** Why the server refused. */
export type Cause =
  | 'quota-conflict'
  | 'already-exists'
  | 'being-deleted'
  | 'stale-version'
  | 'object-gone'
  | 'field-manager'
  | 'port-taken'
  | 'port-invalid'
  | 'namespace-terminating'
  | 'quota-exceeded'
  | 'quota-deleted'
  | 'account-missing'
  // Told from other requests, for the table of failed writes.
  | 'quota-used-up'
  | 'webhook'
  | 'forbidden'
  | 'not-found'
  | 'invalid'
  | 'throttled'
  | 'server-error'
  | 'other';

export interface FieldConflict {
  manager: string;
  field: string;
}

export interface Failure {
  cause: Cause;
  /** Status.reason, where it is one that Kubernetes defines. */
  reason: string;
  /** Servers before 1.24 log no message outside the response body. */
  messageLogged: boolean;
  /**
   * Rebuilt from the parts that were recognised, and absent otherwise: a server's message can echo any value of the
   * request body. Classifying it again gives the same failure.
   */
  message?: string;
  quota?: { resource: string; name: string };
  /** The quota had been deleted or replaced, and was not merely changed. */
  quotaGone?: true;
  /** The node port, as a decimal string, or the cluster IP that was refused. */
  claim?: string;
  validRange?: string;
  /** The Service asks for that port twice. */
  repeated?: true;
  conflicts?: FieldConflict[];
  /** The name of the ServiceAccount that a Pod was refused for. */
  account?: string;
  /** What a 404 says is missing, where that is not the object itself. */
  missing?: 'namespace' | 'type';
}

/** What the log holds of a failed Status. */
export interface FailedStatus {
  code: number;
  reason: string;
  message: string;
}

interface FailedRequest {
  verb: string;
  subresource: string;
  object: ObjectRef;
}

type Recognised = Omit<Failure, 'reason' | 'messageLogged'>;

const REASONS = new Set(
  `AlreadyExists BadRequest Conflict Expired Forbidden Gone InternalError Invalid MethodNotAllowed NotAcceptable NotFound
  RequestEntityTooLarge ServerTimeout ServiceUnavailable Timeout TooManyRequests Unauthorized UnsupportedMediaType`.split(
    /\s+/,
  ),
);

const MODIFIED = 'the object has been modified; please apply your changes to the latest version and try again';
const GONE = /UID in (the )?precondition|uid mismatch/;
const OTHER_UID = 'the UID in the precondition does not match';
const TAKEN = 'provided port is already allocated';
const OUT_OF_RANGE = 'provided port is not in the valid range';
const IMMUTABLE = 'field is immutable';
const NO_TYPE = 'the server could not find the requested resource';
const TERMINATING = 'because it is being terminated';
/** Real messages are far shorter; a long one is mostly an echoed body. */
const LONGEST_MESSAGE = 16_384;

/** In a storm, one refusal is much like the last. */
let latest: { status: FailedStatus; request: FailedRequest; failure: Failure } | undefined;

function repeatsLatest({ code, reason, message }: FailedStatus, { verb, subresource, object }: FailedRequest): boolean {
  if (!latest) return false;
  const { status, request } = latest;
  const sameAnswer = status.code === code && status.reason === reason && status.message === message;
  return (
    sameAnswer && request.verb === verb && request.subresource === subresource && sameObject(request.object, object)
  );
}

/** The server words each of these reasons in one way, so an export without the reason has not lost it. */
const WORDINGS: [code: number, reason: string, message: RegExp][] = [
  [409, 'Conflict', /^(Operation cannot be fulfilled|Apply failed with)/],
  [409, 'AlreadyExists', /^(object is being deleted: )?\S+ "[^"]*" already exists/],
  [422, 'Invalid', /^\S+ "[^"]*" is invalid|^the server rejected our request due to an error in our request/],
  [404, 'NotFound', /^\S+ "[^"]*" not found$/],
  [500, 'InternalError', /^Internal error occurred/],
];

export function statusWorded(message: string): Omit<FailedStatus, 'message'> | undefined {
  const found = WORDINGS.find(([, , wording]) => wording.test(message));
  return found && { code: found[0], reason: found[1] };
}

function reasonShownBy(code: number, message: string): string {
  const worded = statusWorded(message);
  return worded?.code === code ? worded.reason : '';
}

export function classifyFailure(status: FailedStatus, request: FailedRequest): Failure {
  if (latest && repeatsLatest(status, request)) return latest.failure;
  const message = textStart(status.message, LONGEST_MESSAGE);
  const reason = REASONS.has(status.reason) ? status.reason : reasonShownBy(status.code, message);
  const failure = Object.assign(recognise({ code: status.code, reason, message }, request), {
    reason,
    messageLogged: message !== '',
  });
  latest = { status, request, failure };
  return failure;
}

function recognise(status: FailedStatus, request: FailedRequest): Recognised {
  const { code, message } = status;
  if (message.startsWith('admission webhook')) {
    const name = /^admission webhook ("[\w.-]{1,253}")/.exec(message)?.[1];
    return { cause: 'webhook', message: `admission webhook${name ? ` ${name}` : ''} denied the request` };
  }
  if (code === 409) return conflict(status, request);
  if (code === 403) return forbidden(message);
  if (code === 404) return notFound(status, request);
  if (code === 429) return { cause: 'throttled' };
  const aboutPort = (code === 422 || code === 500) && isService(request.object) && allocation(message);
  if (aboutPort) return aboutPort;
  if (code === 422)
    return message.includes(IMMUTABLE) ? { cause: 'invalid', message: IMMUTABLE } : { cause: 'invalid' };
  if (code < 500) return { cause: 'other' };
  const webhook = /^Internal error occurred: failed calling webhook "[\w.-]{1,253}"/.exec(message)?.[0];
  return webhook ? { cause: 'server-error', message: webhook } : { cause: 'server-error' };
}

function notFound({ reason, message }: FailedStatus, { verb, object }: FailedRequest): Recognised {
  if (verb === 'create' && /^(cluster)?resourcequotas[\w.]* "[a-z0-9.-]{1,253}" not found$/.test(message))
    return { cause: 'quota-deleted', message };
  if (object.namespace !== '' && /^namespaces "[a-z0-9.-]{1,253}" not found$/.test(message))
    return { cause: 'not-found', missing: 'namespace', message };
  if (message.startsWith(NO_TYPE)) return { cause: 'not-found', missing: 'type', message: NO_TYPE };
  // A path that nothing serves is answered with no Status at all.
  return reason === '' && message === '' ? { cause: 'not-found', missing: 'type' } : { cause: 'not-found' };
}

function forbidden(message: string): Recognised {
  const [absent, account] = /serviceaccount "([a-z0-9.-]{1,253})" not found$/.exec(message) ?? [];
  if (absent && account) return { cause: 'account-missing', account, message: absent };
  if (message.includes(TERMINATING)) {
    return { cause: 'namespace-terminating', message: `unable to create new content in the namespace ${TERMINATING}` };
  }
  const exceeded = /exceeded quota: [a-z0-9.-]{1,253}/.exec(message)?.[0];
  return exceeded ? { cause: 'quota-exceeded', message: exceeded } : { cause: 'forbidden' };
}

function conflict({ reason, message }: FailedStatus, { verb, subresource, object }: FailedRequest): Recognised {
  const target = `${qualifiedResource(object)} "${object.name}"`;
  if (reason === 'AlreadyExists') {
    if (message === '') return { cause: 'already-exists' };
    return message.startsWith('object is being deleted')
      ? { cause: 'being-deleted', message: `object is being deleted: ${target} already exists` }
      : { cause: 'already-exists', message: `${target} already exists` };
  }
  if (message.startsWith('Apply failed with')) return fieldManagers(message);
  if (verb === 'create' && subresource !== '') return { cause: 'other' };
  if (message === '') {
    if (reason !== 'Conflict' || verb === 'delete') return { cause: 'other' };
    // Nothing but quota admission answers a plain create with reason Conflict.
    return { cause: verb === 'create' ? 'quota-conflict' : 'stale-version' };
  }

  const on = /^Operation cannot be fulfilled on ((?:cluster)?resourcequotas)([\w.]*) "([a-z0-9.-]{1,253})"/.exec(
    message,
  );
  const [prefix, resource = '', , name = ''] = on ?? [];
  if (prefix && (verb === 'create' || resource !== object.resource)) {
    const quota = { resource, name };
    return GONE.test(message)
      ? { cause: 'quota-conflict', quota, quotaGone: true, message: `${prefix}: ${OTHER_UID}` }
      : { cause: 'quota-conflict', quota, message: `${prefix}: ${MODIFIED}` };
  }
  const unfulfilled = `Operation cannot be fulfilled on ${target}`;
  if (GONE.test(message)) {
    return { cause: 'object-gone', message: `${unfulfilled}: ${OTHER_UID}` };
  }
  if (/the object has been modified|ResourceVersion in (the )?precondition/.test(message) && verb !== 'create') {
    return { cause: 'stale-version', message: `${unfulfilled}: ${MODIFIED}` };
  }
  return { cause: 'other' };
}

function fieldManagers(message: string): Recognised {
  const conflicts: FieldConflict[] = [];
  let manager = '';
  for (const line of message.split('\n')) {
    const owner = /conflicts? with "((?:[^"\\]|\\.){0,128})".*?:(?: (\..*))?$/.exec(line);
    manager = owner?.[1] ?? manager;
    const field = owner ? owner[2] : /^- (\..*)/.exec(line)?.[1];
    if (field) conflicts.push({ manager, field: withoutValues(field) });
  }
  return { cause: 'field-manager', conflicts, message: applyMessageOf(conflicts) };
}

export function applyMessageOf(conflicts: readonly FieldConflict[]): string {
  const lines = conflicts.map(({ manager, field }) => `conflict with "${manager}": ${field}`);
  const count = `${conflicts.length} conflict${conflicts.length === 1 ? '' : 's'}`;
  return `Apply failed with ${count}: ${lines.join('\n')}`;
}

/** A path picks list items by value, as in `.env[name="X"]` or `.args[="--token=…"]`, and those come from the body. */
function withoutValues(field: string): string {
  return field.replace(/\[(?:"(?:[^"\\]|\\.)*"|[^\]"])*(?:\]|".*$|$)/g, '[*]');
}

function allocation(message: string): Recognised | undefined {
  const port = /(?:\.nodePort: Invalid value:|HealthCheck NodePort) (-?\d{1,10}): (.{0,120})/u.exec(message);
  if (port) {
    const [found, claim = '', text = ''] = port;
    const subject = found.startsWith('Health')
      ? `failed to allocate requested HealthCheck NodePort ${claim}`
      : `spec.ports[*].nodePort: Invalid value: ${claim}`;
    if (text.startsWith(TAKEN)) return { cause: 'port-taken', claim, message: `${subject}: ${TAKEN}` };
    if (text.startsWith(OUT_OF_RANGE)) {
      const validRange = /valid ports is (\d+-\d+)/.exec(text)?.[1];
      if (!validRange) return { cause: 'port-invalid', claim, message: `${subject}: ${OUT_OF_RANGE}` };
      const whole = `${subject}: ${OUT_OF_RANGE}. The range of valid ports is ${validRange}`;
      return { cause: 'port-invalid', claim, validRange, message: whole };
    }
  }
  const twice = /\.nodePort: Duplicate value: (\d{1,5})|duplicate nodePort: \{\w+ (\d{1,5})\}/.exec(message);
  if (twice) {
    const claim = twice[1] ?? twice[2] ?? '';
    return {
      cause: 'port-invalid',
      claim,
      repeated: true,
      message: `spec.ports[*].nodePort: Duplicate value: ${claim}`,
    };
  }
  if (!message.includes('provided IP is already allocated')) return undefined;
  const claim = /(?:allocate IP |allocated ip:)([\da-f.:]{2,45}?)(?:: | with)|Invalid value: "([\da-f.:]{2,45})"/
    .exec(message)
    ?.slice(1)
    .find(Boolean);
  const subject = claim ? `spec.clusterIPs: failed to allocate IP ${claim}` : 'spec.clusterIPs';
  return { cause: 'port-taken', ...(claim && { claim }), message: `${subject}: provided IP is already allocated` };
}

export const CAUSE_LABELS: Record<Cause, string> = {
  'quota-conflict': 'quota conflict',
  'already-exists': 'already exists',
  'being-deleted': 'being deleted',
  'stale-version': 'stale version',
  'object-gone': 'object gone',
  'field-manager': 'field manager',
  'port-taken': 'port or IP taken',
  'port-invalid': 'port invalid',
  'namespace-terminating': 'namespace terminating',
  'quota-exceeded': 'quota exceeded',
  'quota-deleted': 'the quota had been deleted',
  'account-missing': 'ServiceAccount missing',
  'quota-used-up': 'refused creates used the quota up',
  webhook: 'denied by a webhook',
  forbidden: 'forbidden',
  'not-found': 'namespace or type missing',
  invalid: 'invalid',
  throttled: 'throttled',
  'server-error': 'server error',
  other: 'other',
};

export function describeCause(failure: Failure | undefined): string {
  if (failure?.claim === undefined) return CAUSE_LABELS[failure?.cause ?? 'other'];
  return `${describeClaim(failure.claim)} is ${failure.cause === 'port-taken' ? 'taken' : 'invalid'}`;
}

export function isPort(claim: string): boolean {
  return /^-?\d+$/.test(claim);
}

/** "nodePort 30001" or "cluster IP 10.96.0.7" */
export function describeClaim(claim: string | undefined): string {
  return claim === undefined || !isPort(claim) ? `cluster IP ${claim ?? '(not logged)'}` : `nodePort ${claim}`;
}
