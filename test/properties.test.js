import fc from 'fast-check';
import { expect, test } from 'vitest';
import { analyze } from '../src/index.ts';
import { toGkeEntry } from './cluster/gke.js';
import {
  analyzeEvents,
  FIXTURES,
  fileOf,
  fixtureEvents,
  folderOf,
  jsonLines,
  rulesOn,
  withoutSources,
} from './support/logs.js';
import {
  alreadyExists,
  EPOCH,
  holding,
  notFound,
  portTaken,
  quotaConflict,
  request,
  staleVersion,
} from './support/made-up.js';
import { readRecords, reportOnRecords } from './support/oracle.js';

const RUNS = { seed: 409, endOnFailure: true, numRuns: 3 };
const firing = FIXTURES.filter((name) => !/^healthy$|^failed-creates$|-lookalike$/.test(name));
const lookalikes = FIXTURES.filter((name) => name.endsWith('-lookalike'));

test.each(firing)('%s: shuffling, splitting and duplicating change nothing', async (name) => {
  const events = fixtureEvents(name);
  const expected = withoutSources(await analyzeEvents(events));
  const rearranged = fc
    .subarray(events)
    .chain((copies) => fc.shuffledSubarray([...events, ...copies], { minLength: events.length + copies.length }));
  await fc.assert(
    fc.asyncProperty(rearranged, fc.integer({ min: 1, max: 4 }), async (records, fileCount) => {
      // Files that share no request are taken for different servers, of which one may seem to end early.
      const files = Array.from({ length: fileCount }, (_, file) => [
        file,
        jsonLines([events[0], ...records.filter((_, at) => at % fileCount === file)]),
      ]);
      const report = withoutSources(await analyze(folderOf(Object.fromEntries(files))));
      expect(report.findings).toEqual(expected.findings);
      expect(report.incidents).toEqual(expected.incidents);
      expect(report.summary).toEqual({ ...expected.summary, records: records.length + fileCount });
    }),
    RUNS,
  );
});

test.each(firing.filter((name) => !name.includes('gke')))(
  '%s: traffic on other objects changes no rule',
  async (name) => {
    const events = fixtureEvents(name);
    const { findings } = await analyzeEvents(events);
    const expected = rulesOn({ findings });
    const start = Date.parse(findings[0].firstSeen) - EPOCH;
    const namespaces = [...new Set(events.map(({ objectRef }) => objectRef?.namespace).filter(Boolean))];
    const noise = fc
      .record({
        at: fc.integer({ min: -200, max: 2000 }),
        verb: fc.constantFrom('get', 'create', 'update', 'patch', 'delete'),
        target: fc.tuple(
          fc.constantFrom('secrets', 'services', 'pods'),
          fc.constantFrom(...namespaces),
          fc.constantFrom('noise-a', 'noise-b'),
        ),
        answer: fc.constantFrom(200, 201, notFound, alreadyExists, quotaConflict, staleVersion, portTaken(32700)),
        user: fc.constantFrom('noisy', 'noisier'),
      })
      .map(({ at, verb, target, answer, user }) =>
        request(start + at, verb, target.join('/'), answer, { user, ...holding(32700) }),
      );
    await fc.assert(
      fc.asyncProperty(fc.array(noise, { minLength: 10, maxLength: 60 }), async (traffic) => {
        const found = rulesOn(await analyzeEvents([...events, ...traffic]));
        expect(found.filter((finding) => !finding.includes('/noise-'))).toEqual(expected);
      }),
      RUNS,
    );
  },
);

test.each(lookalikes)('%s: cut at any record, it yields no error', async (name) => {
  const events = fixtureEvents(name);
  for (const log of [events, events.map((event) => toGkeEntry(event))]) {
    const { records, provenance } = await readRecords(fileOf(jsonLines(log)));
    for (let cut = 1; cut < records.length; cut++) {
      for (const part of [records.slice(0, cut), records.slice(cut)]) {
        const { findings } = await reportOnRecords({ records: part, provenance });
        expect(
          findings.filter(({ severity }) => severity === 'error').map(({ title }) => `cut at ${cut}: ${title}`),
        ).toEqual([]);
      }
    }
  }
});

test('a healthy cluster, cut at any record, yields no error', async () => {
  const events = fixtureEvents('healthy').sort((a, b) => a.stageTimestamp.localeCompare(b.stageTimestamp));
  const refusals = events.flatMap(({ responseStatus, user }, at) =>
    responseStatus.code > 404 && user.username !== 'system:apiserver' ? [at + 1] : [],
  );
  await fc.assert(
    fc.asyncProperty(
      fc.oneof(fc.constantFrom(...refusals), fc.integer({ min: 1, max: events.length })),
      async (cut) => {
        expect((await analyzeEvents(events.slice(0, cut))).summary.errors).toBe(0);
      },
    ),
    { ...RUNS, numRuns: 25 },
  );
});
