/** The server's messages as clients pass them on, and the few that clients word themselves. */
import { type AuditEvent, isWriteVerb } from '../../audit/event.js';

export interface Message {
  /** In text with no white space, so that it does not matter where a line was wrapped. */
  pattern: RegExp;
  label: string;
  fits(request: AuditEvent): boolean;
  /** It counts only on a line that has no other message. */
  fragment?: true;
  /** It could be about anything, and counts only where it names an object that the log knows. */
  vague?: true;
  /** A read can get this answer too, with this code or a higher one. */
  readsFrom?: number;
  /** It shows an object missing, which an earlier write that failed may explain. */
  consequence?: true;
}

const NAME = '"(?<name>[\\w.:@-]{1,253})"';
const TAKEN_PORT = '(?:nodePort:Invalidvalue:|HealthCheckNodePort)(?<port>\\d{1,10})';
const QUOTA = 'fulfilledon(?:cluster)?resourcequotas(?:\\.quota\\.openshift\\.io)?"?(?<quota>[a-z\\d.-]{1,253})';
const HELM_STORAGE = 'create:failedtocreate:Operationcannotbe';
export const HELM_RELEASE = /^sh\.helm\.release\.v1\.(.+)\.v\d+$/;

const pattern = (source: string) => new RegExp(source, 'g');
const cause = ({ failure }: AuditEvent) => failure?.cause;
const exists = (request: AuditEvent) => request.failure?.reason === 'AlreadyExists';
const conflict = (request: AuditEvent) => request.code === 409 && !exists(request);
const unexplained = (request: AuditEvent) => conflict(request) && !request.failure?.messageLogged;
const onQuota = (request: AuditEvent) => cause(request) === 'quota-conflict' || request.failure?.quota !== undefined;
const stale = (request: AuditEvent) => conflict(request) && !onQuota(request) && cause(request) !== 'field-manager';
const aboutPort = (request: AuditEvent) => cause(request) === 'port-taken' || cause(request) === 'port-invalid';

export const MESSAGES: readonly Message[] = [
  {
    pattern: pattern(`(?<=${HELM_STORAGE})${QUOTA}`),
    label: "409 Conflict on a quota, for Helm's release record",
    fits: (request) => onQuota(request) && HELM_RELEASE.test(request.object.name),
  },
  {
    pattern: pattern(`(?<!${HELM_STORAGE})${QUOTA}`),
    label: '409 Conflict on a quota',
    fits: (request) => onQuota(request) || (unexplained(request) && request.verb === 'patch'),
  },
  {
    pattern: pattern(`fulfilledon(?!(?:cluster)?resourcequotas)[\\w.-]{1,253}${NAME}`),
    label: '409 Conflict',
    fits: stale,
  },
  {
    pattern: pattern('Applyfailedwith\\d+conflict'),
    label: '409 Conflict over field ownership',
    fits: (request) => cause(request) === 'field-manager' || (unexplained(request) && request.verb === 'patch'),
  },
  { pattern: pattern(`${NAME}alreadyexists`), label: '409 AlreadyExists', fits: exists },
  {
    pattern: pattern('release:alreadyexists'),
    label: "409 AlreadyExists on Helm's release record",
    fits: (request) => exists(request) && HELM_RELEASE.test(request.object.name),
  },
  {
    pattern: pattern(`${NAME}isinvalid:(?:[^"]{0,200}?${TAKEN_PORT})?`),
    label: '422 Invalid',
    fits: (request) => request.code === 422 || aboutPort(request),
  },
  {
    pattern: pattern(`${NAME}isforbidden:(?!User"[^"]{0,500}"cannot(?:get|list|watch))`),
    label: '403 Forbidden',
    fits: ({ code, verb }) => code === 403 && (isWriteVerb(verb) || verb === 'deletecollection'),
  },
  {
    pattern: pattern(`${NAME}isforbidden:User"[^"]{0,500}"cannot(?:get|list|watch)`),
    label: '403 Forbidden',
    fits: ({ code, verb }) => code === 403 && !isWriteVerb(verb),
    readsFrom: 403,
  },
  {
    pattern: pattern('failedcallingwebhook"'),
    label: 'A failed call to a webhook',
    fits: (request) => request.code === 500 && isWriteVerb(request.verb) && !aboutPort(request),
  },
  {
    pattern: pattern('admissionwebhook"[\\w.-]{1,253}"deniedtherequest'),
    label: 'A denial by a webhook',
    fits: (request) => cause(request) === 'webhook',
  },
  {
    pattern: pattern('requestdidnotcompletewithin|etcdserver:requesttimedout|serverwasunabletoreturnaresponse'),
    label: 'A timeout',
    fits: ({ code }) => code >= 500,
    readsFrom: 500,
  },
  {
    pattern: pattern('resourcequotas"[a-z\\d.-]{1,253}"notfound'),
    label: '404 NotFound for a quota',
    fits: (request) => cause(request) === 'quota-deleted',
  },
  {
    pattern: pattern('servercouldnotfindtherequestedresource\\((?:patch|post)'),
    label: '404 NotFound for a type',
    fits: ({ code, verb, failure }) =>
      code === 404 && isWriteVerb(verb) && (failure?.missing === 'type' || !failure?.messageLogged),
  },
  {
    // A webhook's missing Service and a Pod's missing account are parts of messages above, and no answers of their own.
    pattern: pattern(`(?<!resourcequotas|:serviceaccount|timeout=\\d{1,3}s":service)${NAME}notfound`),
    label: '404 NotFound',
    fits: () => true,
    readsFrom: 404,
    vague: true,
    consequence: true,
  },
  {
    pattern: pattern(
      `${TAKEN_PORT}|(?:Invalidvalue:(?<bare>\\d{1,10}):)?provided(?:port|IP)is(?:alreadyallocated|notinthevalidrange)`,
    ),
    label: '422 Invalid',
    fits: aboutPort,
    fragment: true,
  },
  { pattern: pattern('theobjecthasbeenmodified'), label: '409 Conflict', fits: conflict, fragment: true },
  {
    // A client that misreads an answer says "already exists" of any refusal.
    pattern: /already_?exist|conflict|unprocessable|(?<![\d:.])4(?:09|22)(?![\d:])/gi,
    label: 'A refusal',
    fits: ({ code }) => code === 409 || code === 422,
    fragment: true,
    vague: true,
  },
  {
    pattern: /notfound/gi,
    label: '404 NotFound',
    fits: () => true,
    readsFrom: 404,
    fragment: true,
    vague: true,
    consequence: true,
  },
];
