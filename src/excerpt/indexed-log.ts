/** Files whose records each have a row in an index. Only the records that are asked for are parsed. */
import { type AuditEvent, isRefusal } from '../audit/event.js';
import { keyAnywhere, type ObjectRef } from '../audit/object.js';
import type { Survey } from '../audit/survey.js';
import type { Piece } from '../index/indexer.js';
import { interner } from '../index/interner.js';
import { Loader } from '../index/loader.js';
import { RowIndex } from '../index/rows.js';
import type { AlikeRows } from '../plan/groups.js';
import { type PlanOptions, planOf } from '../plan/plan.js';
import type { FileSet } from '../read/files/file-set.js';
import { joinFacts } from '../read/files/join-facts.js';
import type { FileRead } from '../read/files/read.js';
import type { RecordFacts } from '../read/files/surveyor.js';
import type { AuditLog, Excerpt } from './excerpt.js';
import { mentioning, rowsFor, rowsShowingClaims } from './look-up.js';
import { withQueryResults } from './query-results.js';
import { type Selection, selector, showsClaim } from './selection.js';

export class IndexedLog implements AuditLog {
  readonly #files: FileSet;
  readonly #reads: readonly FileRead<Piece>[];
  readonly #keeps: (file: string) => boolean;
  readonly #members: Piece[];
  readonly #facts: RecordFacts;
  readonly #rows: RowIndex;
  readonly #loader: Loader;
  readonly #intern = interner();

  constructor(files: FileSet, reads: readonly FileRead<Piece>[], keeps: (file: string) => boolean) {
    this.#files = files;
    this.#reads = reads;
    this.#keeps = keeps;
    this.#members = reads.flatMap(({ members }) => members).filter(({ name }) => keeps(name));
    this.#facts = withQueryResults(
      joinFacts(this.#members.flatMap(({ diagnosis, facts }) => (diagnosis ? [] : facts))),
    );
    this.#rows = new RowIndex(reads, files.store, keeps);
    this.#loader = new Loader(files, this.#rows);
  }

  survey(): Survey {
    return { ...this.#facts, ...this.#files.provenanceOf(this.#members, this.#keeps) };
  }

  only(files: ReadonlySet<string>): AuditLog {
    return new IndexedLog(this.#files, this.#reads, (file) => files.has(file));
  }

  async #load(rows: readonly number[], content = false): Promise<AuditEvent[]> {
    const events: AuditEvent[] = [];
    await this.#loader.load(rows, { content }, (event) => events.push(this.#intern(event)));
    return events;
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
    // Rows do not tell clusters apart, so a retry in one could seem to follow a refusal in another.
    const screened = options.screened && new Set(activity.map(({ cluster }) => cluster)).size === 1;
    const plan = planOf(this.#rows, { ...options, screened }, received);
    const samples = [...plan.counted, ...plan.quotaWrites].map(({ samples }) => samples);
    await this.#loader.prepare([plan.events, plan.context, ...samples, ...plan.batches.map(({ rows }) => rows)]);
    const events = await this.#load(plan.events);
    // A row has no room for ports, so only the parsed refusals say whose holders to look for.
    const claims = events.flatMap(({ failure }) => {
      const wanted = options.needs.some(
        ({ failures }) => failure && failures?.[failure.cause]?.context?.includes('port-holders'),
      );
      return (wanted && failure?.claim) || [];
    });
    const holders = claims.length > 0 ? await this.lookUp({ claims: [...new Set(claims)] }, new Set(plan.events)) : [];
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
      batches: plan.batches.map(({ of, rows }) => ({
        of,
        load: async () => {
          const events: AuditEvent[] = [];
          await this.#loader.load(rows, { content: true }, (event) => events.push(event));
          return events;
        },
        pack: () => this.#loader.pack(rows),
      })),
      survey: () => this.survey(),
    };
  }

  /** The Services whose bodies show one of these node ports or cluster IPs. */
  async #claimants(claims: string[]): Promise<ObjectRef[]> {
    const wanted = new Set(claims);
    const claimants: ObjectRef[] = [];
    await this.#loader.load(rowsShowingClaims(this.#rows), { mayMatter: mentioning(claims) }, (event) => {
      if (showsClaim(event, wanted)) claimants.push(event.object);
    });
    return claimants;
  }

  /** `known` are rows to leave out. */
  async lookUp(selection: Selection, known?: ReadonlySet<number>): Promise<AuditEvent[]> {
    const { claims, patterns, content, ...others } = selection;
    const claimants = claims?.length ? await this.#claimants(claims) : [];
    const rows = rowsFor(this.#rows, selection, claimants, this.#facts).filter((row) => !known?.has(row));
    const onlyPatterns = patterns && !claims && Object.keys(others).length === 0;
    const mayMatter = onlyPatterns ? mentioning(patterns.map(({ auditIDPrefix = '' }) => auditIDPrefix)) : undefined;
    const wanted = selector(selection, new Set(claimants.map(keyAnywhere)));
    const events: AuditEvent[] = [];
    await this.#loader.load(rows, { content, mayMatter }, (event) => wanted(event) && events.push(this.#intern(event)));
    return events;
  }
}
