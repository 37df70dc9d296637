/**
 * The first scan makes the keys that are wanted, and the second looks each record up under the keys that it has. Time
 * is part of a key as the number of a period, so that both meet in one join on equal texts.
 */
import { MINUTE, SECOND } from '../text/time.js';
import { joined } from './clauses.js';
import type { Dialect } from './dialects.js';

export const HOUR = 60 * MINUTE;

export interface Key {
  text: string;
  /** Undefined for a key that holds for the whole log. */
  period?: number;
}

const key = (kind: string, parts: string[], period?: number): Key => ({
  text: joined(`'${kind}'`, 'cluster', ...parts),
  ...(period && { period }),
});

export const KEYS = {
  object: key('object', ['api_group', 'resource', 'namespace', 'name']),
  /** A Namespace's own writes, or one resource's deletecollections in it. */
  sweeps: (namespace: string, resource: string) => key('sweeps', [namespace, resource]),
  user: key('user', ['username'], 2 * SECOND),
  unanswered: key('unanswered', ['api_group', 'resource', 'namespace', 'username'], MINUTE),
  quota: (namespace: string) => key('quota', [namespace], SECOND / 4),
  namespace: key('namespace', ['namespace'], 5 * SECOND),
  scope: key('scope', ['api_group', 'resource', 'namespace', 'verb'], HOUR),
};

export const periodOf = (sql: Dialect, { period }: Key, time: string) => (period ? sql.quotient(time, period) : '0');

export const inPeriod = (sql: Dialect, text: string, period: string) => joined(text, sql.text(period));
