// The oracle parses every record and shows the rules all of them, with no index, no plan and no screen.
import { examineLog, reportLog } from '../../src/api/report-on.ts';
import { withFiles } from '../../src/excerpt/open.ts';
import { FileSet } from '../../src/read/files/file-set.ts';
import { readFile, readMember } from '../../src/read/files/read.ts';
import { RecordReader } from '../../src/read/files/record-reader.ts';
import { Surveyor } from '../../src/read/files/surveyor.ts';
import { withEntriesJoined } from '../../src/records/split-entries.ts';

/** Every record with its bodies, and what its files say besides. */
export async function readRecords(path) {
  const files = new FileSet([path], {});
  const records = [];
  for (const task of files.open()) {
    await readFile(task, files.readContext(1), async (attempt) => {
      const own = [];
      const setup = { file: attempt.member.name, timestamps: attempt.timestamps, content: true };
      const read = await readMember(attempt, new RecordReader({ ...setup, onRecord: (record) => own.push(record) }));
      if (!read.recordsAreLines) for (const [index, { event }] of own.entries()) event.source.index = index;
      records.push(...own);
    });
  }
  files.close();
  const { files: sources, passedOver, gaps } = await withFiles([path], { strict: true }, (log) => log.survey());
  return { records, provenance: { files: sources, passedOver, gaps } };
}

function excerptOf({ records, provenance }) {
  const surveyor = new Surveyor();
  for (const record of records) surveyor.add(record);
  const all = withEntriesJoined(records.map(({ event }) => event));
  const events = all.filter(({ code }) => code !== 0);
  const writes = events.filter(({ dryRun, subresource }) => !dryRun && !subresource);
  return {
    events,
    context: all,
    counted: [],
    writeTimes: writes.map(({ object: { name: _, ...collection }, verb, client, end }) => {
      return { ...collection, verb, user: client.user, times: [end] };
    }),
    batches: ['objects', 'namespaces'].map((of) => ({ of, events })),
    survey: () => ({ ...surveyor.finish(), ...provenance }),
  };
}

/** The report on a log that is open, without the parts that `analyze` adds for questions. */
export const reportOn = async (log, options = {}) => reportLog(await examineLog(log, options), options).report;

export const reportOnRecords = (read, options) => reportOn({ excerpt: async () => excerptOf(read) }, options);

export const oracleReport = async (path, options) => reportOnRecords(await readRecords(path), options);
