import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { stripVTControlCharacters } from 'node:util';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { analyze, render } from '../src/index.ts';
import { renderTimeline } from '../src/render/text/timeline.ts';
import { wrapCommand } from '../src/render/text/wrap.ts';
import { fullReport, reportOfRuns, storedReport } from './support/full-report.js';
import { analyzeEvents, fixtureLog, folderOf, jsonLines } from './support/logs.js';
import { later, notFound, quotaConflict, request, times } from './support/made-up.js';

const textOf = (report, options) => render(report, 'text', options);
const unwrapped = (text) => text.replace(/\s+/g, ' ');
const linesOf = (text) => text.trimEnd().split('\n');
const full = fullReport();
const storm = full.incidents[0];

test.each(['demo/audit.jsonl', 'incident-plugin-quota-gke-writes-only/audit.jsonl', 'healthy/audit.jsonl.gz'])(
  'the report of %s',
  async (log) => {
    await expect(await textOf(await analyze(`fixtures/${log}`))).toMatchFileSnapshot(
      `__snapshots__/${log.split('/')[0]}.txt`,
    );
  },
);

test('the report with every optional part', async () => {
  await expect(await textOf(full)).toMatchFileSnapshot('__snapshots__/full.txt');
});

describe('the last screen', () => {
  /** The demo's incidents three times over. */
  function fifteenIncidents() {
    const { incidents, findings, ...rest } = storedReport();
    incidents[0].impact = storm.impact;
    const thrice = (items, copy) =>
      [1, 2, 3].flatMap((n) => items.map((item) => ({ ...item, id: n + item.id, ...copy(item, n) })));
    return {
      ...rest,
      findings: thrice(findings, ({ incident }, n) => ({ incident: n + incident })),
      incidents: thrice(incidents, (one, n) => ({
        findings: one.findings.map((id) => n + id),
        impact: n === 1 ? one.impact : undefined,
      })),
    };
  }

  test.each([60, 80, 120])('has the verdict, every incident and the size of the storm at %i columns', async (width) => {
    const report = fifteenIncidents();
    const screen = unwrapped(
      linesOf(await textOf(report, { width }))
        .slice(-40)
        .join('\n'),
    );
    expect(screen).toContain(report.summary.verdict);
    for (const { id } of report.incidents) expect(screen).toContain(`${id.slice(0, 6)} `);
    expect(screen).toContain(
      'Conflict: 50 succeeded later, 11 were lost and 3 have no known outcome. The incident lasted 6 s, from 07:05:47 to 07:05:53.',
    );
    expect(screen).toContain('86% of the writes came from load:first (600), load:second (300) and load:third (140).');
  });

  test('says what to do about a partial log, and what is wrong with the options', async () => {
    const text = unwrapped(await textOf(full));
    const closing = text.slice(text.lastIndexOf(full.summary.verdict));
    for (const part of [full.coverage.gaps[0].remedy.command, full.warnings[0].text]) expect(closing).toContain(part);
  });

  test('is not repeated under a report that fits on it', async () => {
    const report = { ...storedReport(), incidents: [], findings: [] };
    expect((await textOf(report)).split(report.summary.verdict)).toHaveLength(2);
  });
});

test('gives one proof for each incident, and with `all` every request of every finding', async () => {
  const [short, whole] = [await textOf(full), await textOf(full, { all: true })];
  expect(short.match(/^error\[/gm)).toHaveLength(full.incidents.length);
  for (const { object, timeline, now, fix } of full.findings) {
    expect(short).toContain(object.name);
    for (const part of [...timeline.map(({ auditID }) => auditID), now, fix]) expect(unwrapped(whole)).toContain(part);
  }
});

test('stays short with thousands of findings, and says what it left out', async () => {
  const refusals = times(3000, (n) => request(n, 'create', `secrets/ns${n % 100}/s${n}`, quotaConflict));
  const report = await analyzeEvents([...refusals, later()]);
  const text = await textOf(report);
  expect(linesOf(text).length).toBeLessThan(500);
  expect(text).toMatch(/and 75 more;/);
  expect((await textOf(report, { all: true })).match(/^(error|warning)\[/gm)).toHaveLength(3000);
});

describe('one incident', () => {
  test('is shown with all its findings, by a prefix of its ID', async () => {
    const text = await textOf(full, { incident: storm.id.slice(0, 3) });
    for (const { incident, timeline } of full.findings)
      expect(text.includes(timeline[0].auditID)).toBe(incident === storm.id);
    expect(unwrapped(text)).toContain(`Only incident ${storm.id} is shown.`);
  });

  test('narrows the other formats too', async () => {
    const { incidents, findings, summary } = JSON.parse(await render(full, 'json', { incident: storm.id }));
    expect([incidents.length, findings.length, summary.errors, summary.filtered]).toEqual([1, 3, 3, 6]);
  });

  test.each([
    ['zz', 'no incident\'s ID starts with "zz"', storm.id],
    ['9', 'the IDs of 2 incidents start with "9"', /^This report has 9\w+ and 9\w+\.$/],
  ])('%j is refused, with the IDs to choose from', async (incident, message, hint) => {
    await expect(textOf(full, { incident })).rejects.toMatchObject({ message, hint: expect.stringMatching(hint) });
  });

  test('is listed with as much of its ID as tells it apart', async () => {
    const report = storedReport();
    for (const [at, incident] of report.incidents.entries()) incident.id = `aaaaaaa${at}bbbb`;
    expect((await textOf(report)).match(/^a{7}\d(?= )/gm)).toHaveLength(report.incidents.length);
  });
});

describe('the width', () => {
  test.each([60, 80, 100, 140])('of %i columns is kept to and used, whatever the names', async (width) => {
    const options = { user: 'u'.repeat(300), pod: 'p'.repeat(200) };
    const target = `widgets.${'g'.repeat(200)}/${'n'.repeat(63)}/${'x'.repeat(253)}`;
    const events = [
      request(0, 'create', target, quotaConflict, options),
      request(9, 'get', target, notFound, options),
      later(3e8),
    ];
    const folder = folderOf({
      [`${'d'.repeat(150)}/${'f'.repeat(150)}`]: jsonLines(events),
      demo: readFileSync(fixtureLog('demo')),
    });
    for (const report of [await analyze(folder), full, reportOfRuns()]) {
      for (const all of [false, true]) {
        const lines = linesOf(await textOf(report, { width, all }));
        expect(lines.filter((line) => line.length > width)).toEqual([]);
        expect(lines.some((line) => line.length > width - 5)).toBe(true);
      }
    }
  });

  test('splits no name or line number of a table', async () => {
    const report = await analyze('fixtures/failed-creates');
    const text = await textOf(report, { width: 60 });
    expect(report.failedWrites.length).toBeGreaterThan(0);
    for (const { client, source } of report.failedWrites)
      for (const word of [client.label, `audit.jsonl.gz:${source.line}`]) expect(text).toContain(word);
  });

  test('is not changed by colour', async () => {
    const colored = await textOf(full, { color: true, width: 70 });
    expect(colored).toContain('\x1b[31m');
    expect(unwrapped(stripVTControlCharacters(colored))).toBe(unwrapped(await textOf(full, { width: 70 })));
  });

  test('breaks a command only where a shell joins it again', () => {
    const word = fc.constantFrom(
      'get',
      '-n',
      'x'.repeat(90),
      `'a b ${'c'.repeat(50)}'`,
      '"d  e"',
      `'it'\\''s'`,
      `--f="${'g h'.repeat(20)}"`,
    );
    const argumentsOf = (command) => execFileSync('sh', ['-c', command], { encoding: 'utf8' });
    const property = fc.property(fc.array(word, { minLength: 1, maxLength: 8 }), (words) => {
      const command = `printf '[%s]' ${words.join(' ')}`;
      expect(argumentsOf(wrapCommand(command, 7, 40).join('\n'))).toBe(argumentsOf(command));
    });
    fc.assert(property, { seed: 1, numRuns: 40 });
  });
});

test('with several runs, opens with each fault and the runs that have it', async () => {
  const text = unwrapped(await textOf(reportOfRuns()));
  expect(text.slice(0, text.indexOf('Incident '))).toMatch(/2 of 3 runs: Secrets lost to a quota .*101 and \S*103/);
});

test('a timeline names each object, and counts repeats and changes', () => {
  const [fight, other] = full.findings;
  const repeats = { count: 40, until: '2026-12-26T00:00:01.000000Z' };
  const steps = [fight.timeline[0], { ...other.timeline[0], repeats }];
  const timeline = {
    ...full,
    subject: '',
    namesakes: [],
    findings: [],
    histories: [{ title: 'ci', steps, states: [] }],
  };
  const text = renderTimeline(timeline, { width: 72 });
  expect(linesOf(text).filter((line) => line.length > 72)).toEqual([]);
  for (const part of [
    'ci: 41 requests, 2026-12-25 07:05:20 to 2026-12-26 00:00:01',
    'Deployment shop/web: changes it spec.replicas: 2 → 5',
    `Secret plugins/${other.object.name}: loses the race on the quota; 40 times, until 2026-12-26 00:00:01.000`,
  ]) {
    expect(unwrapped(text)).toContain(part);
  }
});
