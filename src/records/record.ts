import type { AuditEvent } from '../audit/event.js';
import type { Flaw } from '../audit/flaw.js';
import type { Dialect, Slice } from '../audit/survey.js';
import type { Columns } from './required-fields.js';
import type { TimestampReader } from './timestamps.js';

/** One audit record, in any dialect. */
export interface AuditRecord {
  dialect: Dialect;
  cluster: string | undefined;
  /** When it was logged. */
  time: number;
  event: AuditEvent;
  /** Whether it has the request's body, and the response's. */
  hasRequest: boolean;
  hasResponse: boolean;
  /** Present for a row of a table. */
  columns?: Columns;
  slice?: Slice | undefined;
}

/** A row of a query's result that says something of the whole log, and is no request. */
export interface Header extends Pick<AuditRecord, 'dialect' | 'cluster' | 'time'> {
  header: Slice;
}

export interface Surroundings {
  /** As the wrapper around the record names it. */
  cluster: string | undefined;
  timestamps: TimestampReader;
  /** Whether events are to keep their `content`. */
  content?: boolean | undefined;
}

/** Why something that is plainly an audit record cannot be used. */
export interface Unusable {
  unusable: Flaw;
  /** It may instead be what a log store extracted from a whole record that stands beside it. */
  partial?: true;
}

export const NO_TIME: Unusable = { unusable: { kind: 'unreadable-time', reason: 'record has no readable timestamp' } };

/** An entry of another Google Cloud service. */
export interface Foreign {
  service: string;
}

export type Reading = AuditRecord | Header | Unusable | Foreign;
