import { expect, test } from 'vitest';
import { analyze, render } from '../src/index.ts';
import { flatten } from '../src/render/blocks.ts';
import { contextOf } from '../src/render/render-context.ts';
import { incidentTimeline, logTimeline } from '../src/render/sections/failure-timeline.ts';
import { numberedIncidents } from '../src/render/wording/numbered-incidents.ts';
import { describeMoment } from '../src/render/wording/stages.ts';
import { fullReport, reportOfRuns } from './support/full-report.js';
import { analyzeEvents, FIXTURES } from './support/logs.js';
import { holding, notFound, quotaConflict, request, staleVersion, times } from './support/made-up.js';
import { bob, OTHER, reportAbout, taken } from './support/rule-cases.js';

function ofIncident(report, at = 0) {
  const context = contextOf(report, report.summary);
  return flatten(incidentTimeline(context, report, numberedIncidents(report)[at], 'all'))[0].moments;
}

function ofLog(report) {
  return logTimeline(contextOf(report, report.summary), report, numberedIncidents(report)).blocks[0].moments;
}

const linesOf = (moments) => moments.map((moment) => `${moment.stage}: ${describeMoment(moment)}`);
const stagesOf = (moments) => moments.map(({ stage }) => stage);

const TOKEN = 'secrets/shop/token';
const misread = [
  request(-500, 'create', 'secrets/shop/other', quotaConflict, bob),
  request(-400, 'create', 'secrets/shop/other', 201, bob),
  request(0, 'create', TOKEN, quotaConflict),
  request(20, 'patch', TOKEN, notFound),
  request(900, 'get', TOKEN, notFound, { user: 'runner' }),
];

test('tells when contention began, what was refused, the wrong step, who was affected and how it ended', async () => {
  expect(linesOf(ofIncident(await reportAbout(misread)))).toEqual([
    'began: First Conflict on ResourceQuota shop/limits',
    'refusal: alice: create Secret shop/token → 409 Conflict (loses the race on the quota)',
    'ended: Last of 2 Conflicts is answered, 504 ms after the first',
    'wrong-step: alice: patch Secret shop/token → 404 NotFound (patches what is not there, and does not create it)',
    'affected: runner: get it → 404 NotFound (another client asks for it)',
    'log-ends: It shows no repair of Secret shop/token',
  ]);
});

test('ends on the repair where there is one', async () => {
  const report = await reportAbout([...misread, request(7_200_000, 'create', TOKEN, 201, bob)]);
  expect(stagesOf(ofIncident(report)).at(-1)).toBe('recovery');
});

test('counts every try of a loop, and does not end one that outlasts the log', async () => {
  const holder = request(-9000, 'create', OTHER, 201, { ...bob, ...holding(30080) });
  const loop = times(9, (n) => taken(n * 30_000));
  const moments = ofIncident(await analyzeEvents([holder, ...loop, request(251_000, 'update', 'pods/a/b', 200)]));
  expect(stagesOf(moments)).toEqual(['cause', 'refusal', 'ongoing', 'log-ends']);
  expect(moments[1].answer).toBe('422 Invalid, 9 times until 09:04:00.000');
});

test('calls a step only suspect where its finding is only possible', async () => {
  const report = await reportAbout(misread);
  report.findings[0].confidence = 'possible';
  expect(stagesOf(ofIncident(report))).toContain('suspect-step');
  expect(stagesOf(ofIncident(report))).not.toContain('wrong-step');
});

test('gives no count for a fight whose proof is cut, and claims nothing of a repair', () => {
  expect(linesOf(ofIncident(fullReport()))).toEqual([
    'cause: shop:autoscaler: patch Deployment shop/web → 200 OK, repeatedly until 07:05:24.000 (changes it)',
    'wrong-step: shop:deployer: patch it → 200 OK, repeatedly until 07:05:25.000 (puts it back)',
  ]);
});

test('shows the delete of a forced apply, and what later became of an object that was not updated', async () => {
  const forced = await analyze('fixtures/forced-address');
  expect(ofIncident(forced).map(({ note }) => note)).toContain('deletes the live object, to force the change');
  const stale = times(3, (n) => request(n * 100, 'update', TOKEN, staleVersion, { version: '7' }));
  const report = await reportAbout([...stale, request(5000, 'delete', TOKEN, { status: 'Success', code: 200 }, bob)]);
  expect(linesOf(ofIncident(report))).toContain(
    'context: bob: delete it → 200 OK (deletes the object, without the change)',
  );
});

test('that of the log blames neither side of a fight alone', async () => {
  const report = await analyze('fixtures/write-fight', { name: ['api'] });
  expect(stagesOf(ofLog(report))).toEqual(['wrong-step', 'wrong-step', 'ended']);
});

test('runs that were judged apart share no end', () => {
  expect(stagesOf(ofLog(reportOfRuns()))).not.toContain('log-ends');
});

test('is in time order in every fixture, and that of the log has every incident', async () => {
  for (const name of FIXTURES) {
    const report = await analyze(`fixtures/${name}`);
    if (report.incidents.length === 0) continue;
    for (const moments of [ofLog(report), ...report.incidents.map((_, at) => ofIncident(report, at))]) {
      const instants = moments.map(({ time }) => time);
      expect(instants, name).toEqual(instants.toSorted());
    }
    const named = new Set(ofLog(report).flatMap(({ incident }) => incident?.name ?? []));
    expect(named.size, name).toBe(report.incidents.length > 1 ? report.incidents.length : 0);
  }
});

test.each(['text', 'markdown'])('%s has it for the log and for each incident', async (format) => {
  const report = await analyze('fixtures/demo');
  const text = (await render(report, format, { width: 160 })).replaceAll('`', '').replace(/\s+/g, ' ');
  const all = [ofLog(report), ...report.incidents.map((_, at) => ofIncident(report, at))].flat();
  expect(text).toContain('Failure timeline');
  for (const { answer, note } of all.filter((moment) => moment.note)) expect(text).toContain(`→ ${answer} (${note})`);
});
