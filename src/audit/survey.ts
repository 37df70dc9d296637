/** Small facts about a whole log, which reading it gathers and a slice of the log carries with it. */
import { gathered, joinedSpans, type Span } from './collections.js';
import type { AuditEvent } from './event.js';
import type { Gap } from './gap.js';
import type { ObjectRef } from './object.js';

export type Dialect = 'native' | 'GKE' | 'table rows';

/** When one file has records of one cluster, by the time at which each was logged. */
export interface Activity {
  file: string;
  cluster: string | undefined;
  earliest: number;
  latest: number;
  /** The whole seconds since the epoch that have a record, as the longest runs, in order. */
  seconds: Span[];
}

export function runsOf(seconds: Iterable<number>): Activity['seconds'] {
  return joinedSpans(
    Array.from(seconds, (second): Span => [second, second]),
    1,
  );
}

/** The times of all these parts together. */
export function joinedTimes(parts: readonly Activity[]): Omit<Activity, 'file' | 'cluster'> {
  return {
    earliest: parts.reduce((time, { earliest }) => Math.min(time, earliest), Infinity),
    latest: parts.reduce((time, { latest }) => Math.max(time, latest), -Infinity),
    seconds: joinedSpans(
      gathered(parts, ({ seconds }) => seconds),
      1,
    ),
  };
}

/** What the log holds of one verb on one resource. Subresources and requests with no answer yet do not count. */
export interface Logged {
  cluster: string | undefined;
  resource: string;
  verb: string;
  successes: boolean;
  failures: boolean;
  /** Whether any success has its request's body, and its response's. */
  requests: boolean;
  responses: boolean;
  /** Whether any success lacks its response's body. */
  bare: boolean;
}

/** Refusals that are only counted. */
export interface CountedRefusals {
  /** Any one of them. They share their cluster, resource, verb, user, code and cause, and what a filter asks about. */
  sample: AuditEvent;
  /** When each request ended, once for all its copies and stages. */
  times: number[];
}

/** The answered writes, dry runs and subresources left out, with one verb on one resource in one namespace. */
export interface WriteScope extends Omit<ObjectRef, 'name'> {
  verb: string;
  from: number;
  to: number;
}

export interface WriteTimes extends Omit<WriteScope, 'from' | 'to'> {
  user: string;
  /** When each request ended. Copies of one may repeat its time. */
  times: number[];
}

/** What an evidence file or a query's result says of the log that it was cut from. */
export interface Slice {
  /** Empty in the first version of the evidence file, whose log is taken to be whole between these two times. */
  activity: Activity[];
  earliest: number;
  latest: number;
  /** Undefined where it knows only whether there were any reads. */
  logged: Logged[] | undefined;
  reads: boolean;
  /** Present if the log is every request of one command. With `exited`, that ended by itself, and had all its answers. */
  recording?: { exited: boolean } | undefined;
  gaps: Gap[];
  /** What a query counted. Its result's own rows are among them. */
  records: number;
  routine: CountedRefusals[];
  writeTimes: WriteTimes[];
  received: boolean;
  users: string[];
  namespaces: string[];
  /** How many rows of a query's result this part stands for, and how many it says that the whole result has. */
  rows: number;
  declaredRows: number;
}

export interface SourceFile {
  /** A member of an archive is `archive.zip!/member`. */
  name: string;
  /** What it was packed in and rewritten from, outermost first. */
  layers: string[];
  /** In alphabetical order. */
  dialects: Dialect[];
  /** Every stage, duplicates included. */
  records: number;
  skipped: number;
  /** The first of the skipped records, in line order. */
  skips: { line: number; reason: string }[];
}

export interface Survey {
  files: SourceFile[];
  /** Files that are not audit logs, or that could not be read, with what they look like instead. */
  passedOver: { file: string; reason: string }[];
  activity: Activity[];
  logged: Logged[];
  /** Whether the log has the stage RequestReceived, and so can show a request that was never answered. */
  received: boolean;
  gaps: Gap[];
  /** A slice's header may come in several parts. `cluster` is that of the record that carries it, if one does. */
  slices: (Slice & { file: string; line: number; cluster: string | undefined })[];
  /** Every effective user and every namespace of an answered request. Each list may stop at `MOST_NAMES`. */
  users: string[];
  namespaces: string[];
}

export const MOST_NAMES = 100_000;
