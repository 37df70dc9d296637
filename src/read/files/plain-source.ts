import type { AuditEvent } from '../../audit/event.js';
import type { Survey, WriteScope, WriteTimes } from '../../audit/survey.js';
import type { Batch, LogSource } from '../../excerpt/excerpt.js';
import { keyAnywhere, type Selection, selector, showsClaim } from '../../excerpt/selection.js';
import { Batches, CandidateFinder } from '../../plan/candidates.js';
import type { Candidate } from '../../plan/needs.js';
import { summarise } from '../../plan/row.js';
import type { AuditRecord } from '../../records/record.js';
import { WriteTimer } from '../../sources/plain/write-times.js';
import type { FileSet } from './file-set.js';
import type { SurveyedMember } from './provenance.js';
import { type Attempt, type FileRead, readFile, readMember, settleSource } from './read.js';
import { RecordReader } from './record-reader.js';
import type { Stored } from './store.js';
import { Surveyor } from './surveyor.js';

function readRecords(attempt: Attempt, content: boolean, onRecord: (record: AuditRecord) => void) {
  const { member, timestamps } = attempt;
  return readMember(attempt, new RecordReader({ file: member.name, timestamps, content, onRecord }));
}

async function surveyMember(attempt: Attempt): Promise<SurveyedMember> {
  const surveyor = new Surveyor();
  const read = await readRecords(attempt, false, (record) => surveyor.add(record));
  const facts = surveyor.finish();
  for (const event of facts.failures) settleSource(event, read);
  return { ...read, facts };
}

/** Files with no shortcut: each question reads them all again, and parses every record. */
export class PlainSource implements LogSource {
  readonly #files: FileSet;
  readonly #surveyed: FileRead<SurveyedMember>[] = [];

  constructor(files: FileSet) {
    this.#files = files;
  }

  keepOnly(files: ReadonlySet<string>): void {
    this.#files.keepOnly(files);
  }

  async survey(): Promise<Survey> {
    if (this.#surveyed.length === 0) await this.#readAll();
    return this.#files.survey(this.#surveyed.flatMap(({ members }) => members));
  }

  async #readAll(): Promise<void> {
    const tasks = this.#files.open();
    await this.#files.arrived;
    const workplace = this.#files.workplace(1);
    for (const task of tasks) this.#surveyed.push(await readFile(task, workplace, surveyMember));
  }

  async eachRecord(visit: (record: AuditRecord) => void, content = false): Promise<void> {
    const workplace = this.#files.workplace(2);
    for (const { task, members } of this.#surveyed) {
      if (!this.#files.isIntact(task.file) || !members.some(({ name }) => this.#files.keeps(name))) continue;
      await readFile(task, workplace, (attempt) =>
        readRecords(attempt, content, (record) => {
          if (members[attempt.place]?.diagnosis || !this.#files.keeps(attempt.member.name)) return;
          settleSource(record.event, members[attempt.place] ?? { recordsAreLines: false });
          visit(record);
        }),
      );
    }
    this.#files.updateSurvey();
  }

  async #filter(wanted: (event: AuditEvent) => boolean, content = false): Promise<AuditEvent[]> {
    const events: AuditEvent[] = [];
    await this.eachRecord(({ event }) => wanted(event) && events.push(event), content);
    return events;
  }

  async fetch(selection: Selection): Promise<AuditEvent[]> {
    const claims = new Set(selection.claims);
    const claimants = claims.size > 0 ? await this.#filter((event) => showsClaim(event, claims)) : [];
    const wanted = selector(selection, new Set(claimants.map(({ object }) => keyAnywhere(object))));
    return this.#filter(wanted, selection.content);
  }

  async *bodies(candidates: readonly Candidate[]): AsyncIterable<Batch> {
    const finder = new CandidateFinder();
    await this.eachRecord((record) => finder.note(summarise(record)));
    if (!finder.toAdd) return;
    await this.eachRecord((record) => finder.add(summarise(record)));
    const { store } = this.#files;
    for (const { of, groupOf } of finder.finish(candidates)) {
      // A group's requests can stand anywhere in the log, so they wait in the store until all have been seen.
      const batches = new Batches<Stored>();
      await this.eachRecord((record) => {
        const group = groupOf(summarise(record));
        if (group === undefined) return;
        const stored = store.append(Buffer.from(JSON.stringify(record.event)));
        batches.add(group, stored, stored.length);
      }, true);
      for (const batch of batches)
        yield { of, events: batch.map((stored) => JSON.parse(store.read(stored).toString())) };
    }
  }

  async writeTimes(scopes: readonly WriteScope[]): Promise<WriteTimes[]> {
    const timer = new WriteTimer(scopes);
    await this.eachRecord(({ event }) => timer.add(event));
    return timer.finish();
  }

  async close(): Promise<void> {
    this.#files.close();
  }
}
