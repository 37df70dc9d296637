/**
 * A key is a text that names a group of records, such as those of one object, or of one user in two seconds. The first
 * scan lists the keys that are wanted, and the second returns each record that has one. Time is cut into numbered
 * periods, so that a single join on equal texts serves for time ranges too.
 */
import { MINUTE, SECOND } from '../text/time.js';
import { joined } from './clauses.js';
import type { Dialect } from './dialects.js';

export const HOUR = 60 * MINUTE;

export interface Key {
  text: string;
  /** The length of a period, in microseconds. Undefined for a key that covers the whole log. */
  period?: number;
}

const key = (kind: string, parts: string[], period?: number): Key => ({
  text: joined(`'${kind}'`, 'cluster', ...parts),
  ...(period && { period }),
});

export const KEYS = {
  object: key('object', ['api_group', 'resource', 'namespace', 'name']),
  /** The `object` keys of the CRD of a request's resource, and of the IPAddress of its claim. */
  definition: key('object', [
    "'apiextensions.k8s.io'",
    "'customresourcedefinitions'",
    "''",
    "resource || '.' || api_group",
  ]),
  address: key('object', ["'networking.k8s.io'", "'ipaddresses'", "''", 'claim']),
  /** The creates of ServiceAccounts in a namespace. */
  accounts: key('accounts', ['namespace']),
  /** A Namespace's own writes, or one resource's deletecollections in it. */
  sweeps: (namespace: string, resource: string) => key('sweeps', [namespace, resource]),
  user: key('user', ['username'], 2 * SECOND),
  unanswered: key('unanswered', ['api_group', 'resource', 'namespace', 'username'], MINUTE),
  quota: (namespace: string) => key('quota', [namespace], SECOND / 4),
  namespace: key('namespace', ['namespace'], 5 * SECOND),
  clusterScoped: key('namespace', ["''"], 5 * SECOND),
  scope: key('scope', ['api_group', 'resource', 'namespace', 'verb'], HOUR),
};

export const periodOf = (sql: Dialect, { period }: Key, time: string) => (period ? sql.quotient(time, period) : '0');

export const inPeriod = (sql: Dialect, text: string, period: string) => joined(text, sql.text(period));
