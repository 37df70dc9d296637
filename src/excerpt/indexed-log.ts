/** Files whose records each have a row in an index. Only the records that are asked for are parsed. */

import { type AuditEvent, isRefusal } from '../audit/event.js';
import type { Survey } from '../audit/survey.js';
import type { Piece } from '../index/indexer.js';
import { interner } from '../index/interner.js';
import { Loader } from '../index/loader.js';
import { RowIndex } from '../index/rows.js';
import { Sieve } from '../index/threads/sieve.js';
import type { Workers } from '../index/threads/workers.js';
import type { AlikeRows } from '../plan/groups.js';
import { type PlanOptions, planOf } from '../plan/plan.js';
import type { FileSet } from '../read/files/file-set.js';
import { joinFacts } from '../read/files/join-facts.js';
import type { FileRead } from '../read/files/read.js';
import type { RecordFacts } from '../read/files/surveyor.js';
import { withEntriesJoined } from '../records/split-entries.js';
import type { AuditLog, Batch, Excerpt } from './excerpt.js';
import { mentioning, rowsFor } from './look-up.js';
import { holderRows } from './port-holders.js';
import { withQueryResults } from './query-results.js';
import { type Selection, selector } from './selection.js';

interface Indexed {
  files: FileSet;
  reads: readonly FileRead<Piece>[];
  workers: Workers;
}

export class IndexedLog implements AuditLog {
  readonly #indexed: Indexed;
  readonly #keeps: (file: string) => boolean;
  readonly #members: Piece[];
  readonly #facts: RecordFacts;
  readonly #rows: RowIndex;
  readonly #loader: Loader;
  readonly #intern = interner();

  constructor(indexed: Indexed, keeps: (file: string) => boolean) {
    const { files, reads } = indexed;
    this.#indexed = indexed;
    this.#keeps = keeps;
    this.#members = reads.flatMap(({ members }) => members).filter(({ name }) => keeps(name));
    this.#facts = withQueryResults(
      joinFacts(this.#members.flatMap(({ diagnosis, facts }) => (diagnosis ? [] : facts))),
    );
    this.#rows = new RowIndex(reads, files.store, keeps);
    this.#loader = new Loader(files, this.#rows);
  }

  survey(): Survey {
    return { ...this.#facts, ...this.#indexed.files.provenanceOf(this.#members, this.#keeps) };
  }

  only(files: ReadonlySet<string>): AuditLog {
    return new IndexedLog(this.#indexed, (file) => files.has(file));
  }

  async #load(rows: readonly number[]): Promise<AuditEvent[]> {
    const events: AuditEvent[] = [];
    await this.#loader.load(rows, {}, (event) => events.push(this.#intern(event)));
    return withEntriesJoined(events);
  }

  async *#batches(sieve: Sieve): AsyncIterable<Batch> {
    for await (const { of, rows } of sieve) {
      const events: AuditEvent[] = [];
      await this.#loader.load(rows, { content: true }, (event) => events.push(event));
      yield { of, events: withEntriesJoined(events) };
    }
  }

  /** A sample that does not parse is damage, and the next one stands for the rest. */
  async #loadSamples(groups: readonly AlikeRows[]): Promise<{ sample: AuditEvent; times: number[] }[]> {
    const waiting = new Map(
      groups.flatMap((group) => (group.samples[0] === undefined ? [] : [[group.samples[0], group]])),
    );
    if (waiting.size === 0) return [];
    const loaded: { sample: AuditEvent; times: number[] }[] = [];
    await this.#loader.load([...waiting.keys()], {}, (sample, row) => {
      loaded.push({ sample: this.#intern(sample), times: waiting.get(row)?.times ?? [] });
      waiting.delete(row);
    });
    const others = [...waiting.values()].map(({ samples, times }) => ({
      samples: samples.slice(1),
      times: times.slice(1),
    }));
    return loaded.concat(await this.#loadSamples(others));
  }

  async excerpt(options: PlanOptions): Promise<Excerpt> {
    const { received, slices, activity } = this.#facts;
    // Neither a row nor a parcel says which cluster it is from, so one cluster's write could seem to follow another's.
    const oneCluster = new Set(activity.map(({ cluster }) => cluster)).size === 1;
    const plan = planOf(this.#rows, { ...options, screened: options.screened && oneCluster }, received);
    const samples = [...plan.counted, ...plan.quotaWrites].map(({ samples }) => samples);
    await this.#loader.prepare([plan.events, plan.context, ...samples, ...plan.batches.map(({ rows }) => rows)]);
    const sieve = new Sieve(plan.batches, this.#loader, oneCluster ? this.#indexed.workers : undefined, options.window);
    await sieve.feed();
    const events = await this.#load(plan.events);
    // A row has no room for ports, so only the parsed refusals say whose holders to look for.
    const claims = events.flatMap(({ failure }) => {
      const wanted = options.needs.some(
        ({ failures }) => failure && failures?.[failure.cause]?.context?.includes('port-holders'),
      );
      return (wanted && failure?.claim) || [];
    });
    const loaded = new Set(claims.length > 0 ? plan.events : []);
    const holders = await this.#load(
      (await holderRows(this.#rows, this.#loader, claims)).filter((row) => !loaded.has(row)),
    );
    const writeTimes = (await this.#loadSamples(plan.quotaWrites)).map(
      ({ sample: { object, verb, client }, times }) => {
        const { name: _, ...collection } = object;
        return { ...collection, verb, user: client.user, times };
      },
    );
    const counted = [...(await this.#loadSamples(plan.counted)), ...slices.flatMap(({ routine }) => routine)];
    return {
      events: events.concat(holders),
      context: await this.#load(plan.context),
      counted: counted.filter(({ sample }) => isRefusal(sample)),
      writeTimes: [...writeTimes, ...slices.flatMap((slice) => slice.writeTimes)],
      batches: this.#batches(sieve),
      survey: () => this.survey(),
    };
  }

  async lookUp({ claims = [], content, ...selection }: Selection): Promise<AuditEvent[]> {
    const holders = new Set(await holderRows(this.#rows, this.#loader, claims));
    const rows = [...new Set([...holders, ...rowsFor(this.#rows, selection, this.#facts)])];
    const { patterns, ...others } = selection;
    const onlyPatterns = patterns && holders.size === 0 && Object.keys(others).length === 0;
    const mayMatter = onlyPatterns ? mentioning(patterns.map(({ auditIDPrefix = '' }) => auditIDPrefix)) : undefined;
    const wanted = selector(selection);
    const events: AuditEvent[] = [];
    await this.#loader.load(rows, { content, mayMatter }, (event, row) => {
      if (holders.has(row) || wanted(event)) events.push(this.#intern(event));
    });
    return withEntriesJoined(events);
  }
}
