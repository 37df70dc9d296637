/**
 * Files with every shortcut. One pass, on several threads, leaves an index with an entry for each record and parses
 * very few. Each question then picks entries, and parses only their records. See docs/performance.md.
 */
import { repeatedAmong } from '../audit/collections.js';
import type { AuditEvent } from '../audit/event.js';
import type { ObjectRef } from '../audit/object.js';
import type { Survey, WriteScope, WriteTimes } from '../audit/survey.js';
import type { Piece } from '../index/indexer.js';
import { interner } from '../index/interner.js';
import { Kernel } from '../index/kernel.js';
import { Loader, type Loading } from '../index/loader.js';
import { lacksCopy, numberOf, type Place, RecordIndex } from '../index/rows.js';
import { indexFiles } from '../index/threads/first-pass.js';
import { Batches, CandidateFinder } from '../plan/candidates.js';
import { Groups } from '../plan/groups.js';
import type { Candidate } from '../plan/needs.js';
import { hashPair, hashText, Trait } from '../plan/row.js';
import type { FileSet } from '../read/files/file-set.js';
import type { FileRead } from '../read/files/read.js';
import { WriteTimer } from '../sources/plain/write-times.js';
import type { Batch, LogSource } from './excerpt.js';
import { mentioning, scansFor } from './look-up.js';
import { isFailedWrite, keyAnywhere, type Selection, selector, selectsNothing, showsClaim } from './selection.js';

class FastSource implements LogSource {
  readonly #files: FileSet;
  readonly #kernel: Kernel;
  readonly #loader: Loader;
  readonly #intern = interner();
  #index!: RecordIndex;
  #reads: FileRead<Piece>[] | undefined;
  #surveying: Promise<Survey> | undefined;
  #survey!: Survey;
  /** For each entry, whether an answer has held its record. */
  #returned = new Uint8Array();

  constructor(files: FileSet, kernel: Kernel) {
    this.#files = files;
    this.#kernel = kernel;
    this.#loader = new Loader(files);
  }

  keepOnly(files: ReadonlySet<string>): void {
    this.#files.keepOnly(files);
    this.#surveying = undefined;
  }

  survey(): Promise<Survey> {
    this.#surveying ??= this.#surveyKept();
    return this.#surveying;
  }

  async #surveyKept(): Promise<Survey> {
    this.#reads ??= await indexFiles(this.#files, this.#kernel).finally(() => this.#kernel.release());
    const reads = this.#reads;
    this.#survey = this.#files.survey(reads.flatMap(({ members }) => members));
    const index = new RecordIndex(reads, this.#files.store, (file) => this.#files.keeps(file));
    this.#index = index;
    this.#returned = new Uint8Array(index.size);

    // A routine failure is only counted, unless another may be a copy of it.
    const auditIDs: number[] = [];
    index.each({ traits: Trait.failedWrite }, ({ auditID }) => auditIDs.push(auditID));
    const repeated = repeatedAmong(auditIDs);
    const routine = new Groups(index);
    const places = index.places({ traits: Trait.failedWrite }, (entry) => {
      if (!(entry.traits & Trait.routine) || repeated.has(entry.auditID)) return true;
      routine.add(entry.time, hashPair(entry.kind, entry.answer), entry.namespace, entry.name, entry.user);
      return false;
    });
    const failed = ({ verb, code }: AuditEvent) => isFailedWrite(verb, code);
    this.#survey.routine = (await routine.load(this.#loader)).filter(({ sample }) => failed(sample));
    this.#survey.failures = await this.#answer(places, {}, failed);
    return this.#survey;
  }

  async #answer(places: Place[], loading: Loading, wanted: (event: AuditEvent) => boolean) {
    const events: AuditEvent[] = [];
    await this.#loader.load(places, loading, (event, place) => {
      if (!wanted(event)) return;
      events.push(this.#intern(event));
      if (!loading.content) this.#returned[numberOf(place)] = 1;
    });
    this.#files.updateSurvey();
    return events;
  }

  async fetch(selection: Selection): Promise<AuditEvent[]> {
    const { claims = [], patterns = [], content } = selection;
    const claimants: ObjectRef[] = [];
    if (claims.length > 0) {
      const wanted = new Set(claims);
      const places = this.#index.places(
        { traits: Trait.service },
        ({ traits, name }) => (traits & (name === 0 ? Trait.write : Trait.write | Trait.hasResponse)) !== 0,
      );
      await this.#loader.load(places, { mayMatter: mentioning(claims) }, (event) => {
        if (showsClaim(event, wanted)) claimants.push(event.object);
      });
    }
    const onlyPatterns = selectsNothing({ ...selection, patterns: [] });
    const mayMatter = onlyPatterns ? mentioning(patterns.map(({ auditIDPrefix = '' }) => auditIDPrefix)) : undefined;
    const index = this.#index;
    const taken = content ? new Uint8Array(index.size) : this.#returned.slice();
    const places: Place[] = [];
    for (const [among, test] of scansFor(selection, claimants, this.#survey)) {
      index.each(among, (entry) => {
        if (taken[index.number] || !test(entry)) return;
        taken[index.number] = 1;
        places.push(index.place());
      });
    }
    return this.#answer(places, { content, mayMatter }, selector(selection, new Set(claimants.map(keyAnywhere))));
  }

  async *bodies(candidates: readonly Candidate[]): AsyncIterable<Batch> {
    if (candidates.length === 0) return;
    const index = this.#index;
    const finder = new CandidateFinder();
    index.each(finder.toNote, (entry) => finder.note(entry));
    const { toAdd } = finder;
    if (toAdd) index.each(toAdd, (entry) => finder.add(entry));
    for (const { of, among, groupOf } of finder.finish(candidates)) {
      const batches = new Batches<number>();
      // Their files are unpacked again once, and not for every batch.
      const uncopied = new Map<number, Place>();
      index.each(among, (entry) => {
        const group = groupOf(entry);
        if (group === undefined) return;
        const place = index.place();
        batches.add(group, numberOf(place), place.length);
        if (lacksCopy(place)) uncopied.set(numberOf(place), place);
      });
      await this.#loader.copy([...uncopied.values()]);
      for (const numbers of batches) {
        const places = index.placesAt(numbers).map((place) => uncopied.get(numberOf(place)) ?? place);
        const events: AuditEvent[] = [];
        await this.#loader.load(places, { content: true }, (event) => events.push(event));
        yield { of, events };
      }
    }
    this.#files.updateSurvey();
  }

  async writeTimes(scopes: readonly WriteScope[]): Promise<WriteTimes[]> {
    const wanted = new Set(scopes.map(({ resource, namespace }) => hashPair(hashText(resource), hashText(namespace))));
    const writes = new Groups(this.#index);
    this.#index.each({ traits: Trait.write }, ({ traits, time, kind, resource, namespace, user }) => {
      if (!(traits & Trait.subresource) && wanted.has(hashPair(resource, namespace)))
        writes.add(time, kind, namespace, user, 0);
    });
    const timer = new WriteTimer(scopes);
    for (const { sample, times } of await writes.load(this.#loader))
      for (const end of times) timer.add({ ...sample, end });
    this.#files.updateSurvey();
    return timer.finish();
  }

  async close(): Promise<void> {
    this.#files.close();
  }
}

/** Undefined where WebAssembly cannot have its memory, as under `ulimit -v`. */
export function fastSource(files: FileSet): LogSource | undefined {
  const kernel = Kernel.borrow();
  return kernel && new FastSource(files, kernel);
}
