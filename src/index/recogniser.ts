/**
 * A record needs no parsing when its kind of request and its client have each been met in one that was parsed. It could
 * tell a Surveyor nothing new but its time and its namespace.
 */
import { computedOnce } from '../audit/collections.js';
import { isAnswered } from '../audit/event.js';
import { isNamespace } from '../audit/object.js';
import { CLIENT_TRAITS, hashText, type ParsedRow, Trait } from '../plan/row.js';
import type { AuditRecord } from '../records/record.js';
import { Found, Meaning } from './kernel/slots.js';
import type { Kernel } from './kernel.js';

type Origin = Pick<AuditRecord, 'dialect' | 'cluster'>;

export class Recogniser {
  readonly kernel: Kernel;
  readonly #origins: Origin[] = [];
  readonly #originNumbers = new Map<string, number>();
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

  /** Tells the kernel what its hashes mean, if it has read this record's time, name and namespace as the dialect did. */
  learn({ dialect, cluster, event }: AuditRecord, row: ParsedRow): void {
    const { exports, words, floats, found } = this.kernel;
    const described = this.#described;
    this.#described = false;
    const which = (hash: number, ...places: Found[]) => places.find((place) => words[found + place] === hash);
    const name = which(row.name, Found.none, Found.inner, Found.outer);
    const namespace = which(row.namespace, Found.none, Found.outer);
    const direct = floats[(found + Found.time) / 2] === row.end && (dialect === 'native' || dialect === 'GKE');
    if (!described || event.dryRun || !direct || name === undefined || namespace === undefined) return;

    const traits = row.traits & ~(CLIENT_TRAITS | Trait.terminating);
    const answered = isAnswered(event);
    // GKE gives even the HTTP code only through the message.
    const failed = dialect === 'GKE' ? event.failure !== undefined : (traits & Trait.failedWrite) !== 0;
    const origin = computedOnce(this.#originNumbers, `${dialect} ${cluster}`, () =>
      this.#origins.push({ dialect, cluster }),
    );
    if (failed) exports.describeAnswer();
    for (const hash of failed ? [Found.kind, Found.answer] : [Found.kind]) {
      const at = exports.remember(hash) / 4;
      words[at + Meaning.traits] = traits;
      words[at + Meaning.ifDeleting] = traits & Trait.edit ? Trait.terminating : 0;
      words[at + Meaning.first] = row.kind;
      words[at + Meaning.second] = row.resource;
      words[at + Meaning.name] = name;
      words[at + Meaning.namespace] = namespace;
      words[at + Meaning.listed] = !answered ? Found.none : isNamespace(event.object) ? name : namespace;
      words[at + Meaning.origin] = origin;
      words[at + Meaning.isDelete] = Number(event.verb.startsWith('delete'));
      words[at + Meaning.isFailure] = Number(failed);
    }
    // A Surveyor lists only the users of answered requests.
    if (!answered) return;
    const at = exports.remember(Found.client) / 4;
    words[at + Meaning.traits] = row.traits & CLIENT_TRAITS;
    words[at + Meaning.ifDeleting] = row.traits & Trait.byComponent ? 0 : Trait.terminating;
    words[at + Meaning.first] = row.user;
    words[at + Meaning.second] = row.client;
  }
}
