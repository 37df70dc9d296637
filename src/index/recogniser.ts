/**
 * A record needs no parsing when its kind of request and its client have each been met in one that was parsed. It could
 * tell a Surveyor nothing new but its time and its namespace.
 */
import { computedOnce } from '../audit/collections.js';
import { isAnswered } from '../audit/event.js';
import { isNamespace } from '../audit/object.js';
import { hashText, type Summary, summarise, Trait } from '../plan/row.js';
import type { AuditRecord } from '../records/record.js';
import { Found, Meaning, Word } from './kernel/slots.js';
import type { Kernel } from './kernel.js';

type Origin = Pick<AuditRecord, 'dialect' | 'cluster'>;

export class Recogniser {
  readonly kernel: Kernel;
  readonly #origins: Origin[] = [];
  readonly #originNumbers = new Map<string, number>();
  readonly #entry = new Int32Array(Word.count);
  readonly #floats = new Float64Array(this.#entry.buffer);
  #wrapperCluster: string | undefined;
  #seed = 0;
  /** Whether the kernel's findings are of the record that will be parsed next. */
  #described = false;

  constructor(kernel: Kernel) {
    this.kernel = kernel;
    this.forget();
  }

  forget(): void {
    this.kernel.exports.forget();
    this.kernel.namespaces.length = 0;
  }

  /** Of the records that were recognised last. */
  get origin(): Origin {
    return this.#origins[(this.kernel.words[this.kernel.run - 1] as number) - 1] as Origin;
  }

  /** `skimmed` says whether the kernel has just skimmed the value. */
  recognise(skimmed: boolean, wrapperCluster: string | undefined): boolean {
    if (wrapperCluster !== this.#wrapperCluster) this.#seed = hashText(wrapperCluster ?? '');
    this.#wrapperCluster = wrapperCluster;
    const origin = skimmed ? this.kernel.exports.recognise(this.#seed) : -1;
    this.#described = origin === 0;
    return origin > 0;
  }

  /** Takes each record that was parsed, and returns its entry. */
  learn(record: AuditRecord): Int32Array {
    const { auditID, object, subresource, verb, code, failure, dryRun } = record.event;
    const summary = summarise(record);
    const kind = hashText(
      `${record.cluster} ${object.group} ${object.resource} ${subresource} ${verb} ${code} ${dryRun}`,
    );
    if (this.#described && !dryRun) this.#explain(record, summary, kind);
    this.#described = false;

    const entry = this.#entry;
    this.#floats[Word.time / 2] = summary.time;
    entry[Word.traits] = summary.traits;
    entry[Word.kind] = kind;
    entry[Word.resource] = summary.resource;
    entry[Word.user] = summary.user;
    entry[Word.client] = summary.client;
    entry[Word.namespace] = summary.namespace;
    entry[Word.name] = summary.name;
    entry[Word.auditID] = hashText(auditID);
    entry[Word.answer] = hashText(failure?.cause ?? '');
    return entry;
  }

  /** Tells the kernel what its hashes mean, if it has read the time, name and namespace as the dialect did. */
  #explain({ dialect, cluster, event }: AuditRecord, summary: Summary, kind: number): void {
    const { exports, words, floats, found } = this.kernel;
    const which = (hash: number, ...places: Found[]) => places.find((place) => words[found + place] === hash);
    const name = which(summary.name, Found.none, Found.inner, Found.outer);
    const namespace = which(summary.namespace, Found.none, Found.outer);
    const direct = floats[(found + Found.time) / 2] === summary.time && (dialect === 'native' || dialect === 'GKE');
    if (!direct || name === undefined || namespace === undefined) return;

    // GKE gives the HTTP code only through the message, so another request of this kind may not be a 404.
    const mayFail = dialect === 'GKE' && event.failure && summary.traits & Trait.write ? Trait.failedWrite : 0;
    const traits = (summary.traits & ~(Trait.byComponent | Trait.terminating)) | mayFail;
    const answered = isAnswered(event);
    const origin = computedOnce(this.#originNumbers, `${dialect} ${cluster}`, () =>
      this.#origins.push({ dialect, cluster }),
    );
    let at = exports.remember(Found.kind) / 4;
    words[at + Meaning.traits] = traits;
    words[at + Meaning.ifDeleting] = traits & Trait.edit ? Trait.terminating : 0;
    words[at + Meaning.first] = kind;
    words[at + Meaning.second] = summary.resource;
    words[at + Meaning.name] = name;
    words[at + Meaning.namespace] = namespace;
    words[at + Meaning.listed] = !answered ? Found.none : isNamespace(event.object) ? name : namespace;
    words[at + Meaning.origin] = origin;
    words[at + Meaning.isDelete] = Number(event.verb.startsWith('delete'));
    words[at + Meaning.isFailure] = traits & Trait.failedWrite;
    // A Surveyor lists only the users of answered requests.
    if (!answered) return;
    at = exports.remember(Found.client) / 4;
    words[at + Meaning.traits] = summary.traits & Trait.byComponent;
    words[at + Meaning.ifDeleting] = summary.traits & Trait.byComponent ? 0 : Trait.terminating;
    words[at + Meaning.first] = summary.user;
    words[at + Meaning.second] = summary.client;
  }
}
