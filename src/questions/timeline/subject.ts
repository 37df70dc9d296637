/** What a timeline is about, and the requests that must be fetched for it. */
import { KubemortemError } from '../../audit/error.js';
import type { AuditEvent } from '../../audit/event.js';
import { type ObjectPattern, parseObjectPattern } from '../../audit/patterns.js';
import type { Selection } from '../../excerpt/selection.js';
import type { ExaminedLog } from '../../report/examined-log.js';
import { listed } from '../../text/counts.js';

/** At most one of the first three. `user` and `namespace` narrow it, or are the subject by themselves. */
export interface Subject {
  /** `resource/namespace/name`, or `resource/name` for a cluster-scoped object. Each part takes `*`. */
  object?: string | undefined;
  /** A whole audit ID, or the start of only one. */
  auditID?: string | undefined;
  port?: number | undefined;
  user?: readonly string[] | undefined;
  namespace?: readonly string[] | undefined;
}

export function objectPatternOf(object: string): ObjectPattern {
  const pattern = parseObjectPattern(object);
  if (pattern) return pattern;
  throw new KubemortemError(
    `"${object}" does not name an object`,
    'Write it as secret/NAMESPACE/NAME, or as namespace/NAME.',
  );
}

export function selectionOf(subject: Subject): Pick<Selection, 'patterns' | 'claims'> {
  const { object, auditID, port, user, namespace } = subject ?? {};
  if (port !== undefined) return { claims: [String(port)] };
  if (auditID) return { patterns: [{ auditIDPrefix: auditID }] };
  if (object !== undefined) {
    const pattern = objectPatternOf(object);
    // Fetch every object of that name, to suggest one if the resource or namespace was mistyped.
    if (!pattern.name.includes('*')) return { patterns: [{ name: [pattern.name] }] };
    const within = pattern.namespace === '' ? undefined : [pattern.namespace];
    return { patterns: [{ name: [pattern.name], resource: [pattern.resource], namespace: within }] };
  }
  if (user?.length || namespace?.length) return { patterns: [{ user, namespace }] };
  throw new KubemortemError(
    'timeline needs a subject',
    'Give --object secret/NAMESPACE/NAME, --audit-id ID, --port N, --user NAME or --namespace NAME.',
  );
}

/** The requests with this audit ID, or else with the one ID that starts so. */
export function requestsWithID(prefix: string, events: readonly AuditEvent[]): AuditEvent[] {
  const fitting = events.filter(({ auditID }) => auditID.startsWith(prefix));
  const ids = new Set(fitting.map(({ auditID }) => auditID));
  if (ids.has(prefix) || ids.size <= 1) return fitting.filter(({ auditID }) => ids.size === 1 || auditID === prefix);
  throw new KubemortemError(
    `several audit IDs start with ${prefix}: ${listed([...ids].sort())}`,
    'Give more of the ID.',
  );
}

export function describeSubject(
  { object, auditID, port, user, namespace }: Subject,
  { redactor }: ExaminedLog,
): string {
  const shown = (name: string) => redactor?.name(name) ?? name;
  const main =
    object?.split('/').map(shown).join('/') ??
    (auditID && `audit ID ${shown(auditID)}`) ??
    (port && `nodePort ${port}`);
  const users = user?.length && (redactor ? 'the user asked for' : `user ${listed(user)}`);
  const namespaces = namespace?.length && `namespace ${listed(namespace.map(shown))}`;
  const words = [
    main,
    users && `${main ? 'by ' : ''}${users}`,
    namespaces && `${main || users ? 'in ' : ''}${namespaces}`,
  ];
  return words.filter(Boolean).join(' ');
}
