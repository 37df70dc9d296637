/** Filters choose what is reported. They never touch what is used as evidence. */
import type { Client } from '../audit/client.js';
import type { AuditEvent } from '../audit/event.js';
import { isNamespace, type ObjectRef } from '../audit/object.js';
import { fitsResource, fitsUser, matchesGlob, passes } from '../audit/patterns.js';
import type { Confidence } from '../rules/shared/rule.js';
import { MILLISECOND, SECOND } from '../text/time.js';
import { type Assessment, lastWrite } from './assess.js';
import { CONFIDENCES } from './confidence.js';

/** A date, or so long before the log's last record. */
export type Moment = Date | { secondsBeforeEnd: number };

/** Each list takes `*`, and `!` before a pattern to leave out what fits it. */
export interface Filters {
  namespace?: readonly string[] | undefined;
  resource?: readonly string[] | undefined;
  name?: readonly string[] | undefined;
  user?: readonly string[] | undefined;
  rule?: readonly string[] | undefined;
  minConfidence?: Confidence | undefined;
  since?: Moment | undefined;
  until?: Moment | undefined;
}

/** Patterns are written against real names, also when the report shows aliases. */
export type Unmask = <T extends Client | ObjectRef>(shown: T) => T;

/** Both ends are included. */
export function timeRangeOf({ since, until }: Filters, logEnd: number): { from: number; to: number } {
  const timeOf = (moment: Moment) =>
    moment instanceof Date ? moment.getTime() * MILLISECOND : logEnd - moment.secondsBeforeEnd * SECOND;
  return { from: since ? timeOf(since) : -Infinity, to: until ? timeOf(until) + MILLISECOND - 1 : Infinity };
}

export function fitsFilters({ namespace, resource, name }: Filters, object: ObjectRef): boolean {
  return (
    passes(namespace, (pattern) => matchesGlob(pattern, isNamespace(object) ? object.name : object.namespace)) &&
    passes(resource, (pattern) => fitsResource(pattern, object)) &&
    passes(name, (pattern) => matchesGlob(pattern, object.name))
  );
}

/** The filters, as they apply to one log. */
export class Filter {
  readonly #filters: Filters;
  readonly #unmask: Unmask;
  readonly #range: { from: number; to: number };
  readonly #wanted: ReadonlySet<Assessment> | undefined;

  /** `wanted` narrows the findings further. */
  constructor(filters: Filters, unmask: Unmask, logEnd: number, wanted?: ReadonlySet<Assessment>) {
    this.#wanted = wanted;
    this.#filters = filters;
    this.#unmask = unmask;
    this.#range = timeRangeOf(filters, logEnd);
  }

  get narrowsToErrors(): boolean {
    return this.#wanted !== undefined;
  }

  #showsObject(shown: ObjectRef): boolean {
    return fitsFilters(this.#filters, this.#unmask(shown));
  }

  #showsClient(client: Client): boolean {
    // A pattern such as `*db*` would fit some aliases by chance.
    const fitsAlias = (glob: string) => /^(user|system:node:node)-/.test(glob) && fitsUser(glob, client);
    return passes(this.#filters.user, (glob) => fitsAlias(glob) || fitsUser(glob, this.#unmask(client)));
  }

  showsTime(start: number, end = start): boolean {
    return end >= this.#range.from && start <= this.#range.to;
  }

  /** By its object and its user, whenever it was sent. */
  showsSubjectOf({ object, client }: AuditEvent): boolean {
    return this.#showsObject(object) && this.#showsClient(client);
  }

  showsRequest(request: AuditEvent): boolean {
    return this.showsSubjectOf(request) && this.showsTime(request.start, request.end);
  }

  showsFinding(assessment: Assessment): boolean {
    const { rule, minConfidence = 'possible' } = this.#filters;
    const { object, writes, confidence } = assessment;
    return (
      (this.#wanted?.has(assessment) ?? true) &&
      passes(rule, (pattern) => matchesGlob(pattern, assessment.rule.id)) &&
      CONFIDENCES.indexOf(confidence) <= CONFIDENCES.indexOf(minConfidence) &&
      this.#showsObject(object) &&
      writes.some(({ client }) => this.#showsClient(client)) &&
      this.showsTime(writes[0].start, lastWrite(assessment).end)
    );
  }
}
