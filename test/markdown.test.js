import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { gfmFromMarkdown } from 'mdast-util-gfm';
import { gfm } from 'micromark-extension-gfm';
import { describe, expect, onTestFinished, test } from 'vitest';
import { analyze, render } from '../src/index.ts';
import { fullReport, reportOfRuns } from './support/full-report.js';

const MEBIBYTE = 1024 * 1024;
const SECTIONS = [
  'Summary',
  'What happened in incident 1',
  'Failure timeline',
  'Action items',
  'Other incidents',
  'Limits and method',
];
const INERT = `root heading paragraph text strong emphasis inlineCode code list listItem blockquote table tableRow
  tableCell`.split(/\s+/);
const FREE_TEXT =
  `verdict title subject because cause explanation caveats now fix user userAgent label pod cluster group
  resource namespace name auditID verb subresource reason note file format text command path value policy`.split(/\s+/);

const fixtures = readdirSync('fixtures').filter((name) => name !== 'README.md');
const demo = await analyze(['fixtures/demo']);
demo.incidents[0].impact ??= fullReport().incidents[0].impact;

const parse = (markdown) => fromMarkdown(markdown, { extensions: [gfm()], mdastExtensions: [gfmFromMarkdown()] });
const nodesOf = (node) => [node, ...(node.children ?? []).flatMap(nodesOf)];
const ofType = (node, wanted) => nodesOf(node).filter(({ type }) => type === wanted);
const textOf = (node) => node.value ?? (node.children ?? []).map(textOf).join('');
const rowsOf = (node) => ofType(node, 'tableRow').map(({ children }) => children.map(textOf));

async function sectionsOf(report) {
  const sections = {};
  let section = { children: [] };
  for (const node of parse(await render(report, 'markdown')).children) {
    if (node.depth === 2) {
      section = { children: [] };
      sections[textOf(node)] = section;
    } else section.children.push(node);
  }
  return sections;
}

function withText(report, rewrite) {
  const replace = (value) => (typeof value === 'string' ? rewrite(value) : value);
  return JSON.parse(JSON.stringify(report), (key, value) => {
    if (!FREE_TEXT.includes(key)) return value;
    return Array.isArray(value) ? value.map(replace) : replace(value);
  });
}

const FOLD_TAGS = /^<details>\n<summary>[\w ,.:']+<\/summary>$|^<\/details>$/gm;
const outsideFolds = (markdown) => markdown.replace(/^<details>$.*?^<\/details>$/gms, '');

function expectInert(withFolds) {
  const markdown = withFolds.replace(FOLD_TAGS, '');
  const tree = parse(markdown);
  expect(nodesOf(tree).filter(({ type }) => !INERT.includes(type))).toEqual([]);
  // GitHub makes mentions, references, emoji and formulas of text that a Markdown parser leaves alone.
  expect(ofType(tree, 'text').filter(({ value }) => /[@#$]|\bgh-\d|:[a-z_]+:/i.test(value))).toEqual([]);
  for (const { children: rows } of ofType(tree, 'table')) {
    expect(new Set(rows.map(({ children }) => children.length)).size).toBe(1);
  }
  expect(markdown.replaceAll('<br/>', '')).not.toMatch(/<[a-z/!?]|^\s*::|##\[|[^\P{Cc}\n]|\p{Cs}/imu);
  return tree;
}

describe.each(fixtures)('%s', (name) => {
  test('keeps the verdict, every finding, its caveats and its proof, and no markup', async () => {
    const report = await analyze([`fixtures/${name}`]);
    const tree = expectInert(await render(report, 'markdown'));
    const text = textOf(tree);
    expect(text).toContain(report.summary.verdict);
    expect(text).not.toContain('undefined');
    for (const { cause } of report.incidents) expect(text).toContain(cause);
    for (const note of report.coverage.notes) expect(text).toContain(note.text);
    for (const { title, caveats, timeline } of report.findings) {
      const { auditID, source } =
        timeline.find(({ role }) => role === 'refusal') ?? timeline.find(({ role }) => role === 'wrong-step');
      expect(text).toContain(title);
      expect(rowsOf(tree)).toContainEqual(
        expect.arrayContaining([auditID, expect.stringContaining(`:${source.line}`)]),
      );
      for (const caveat of caveats) expect(text).toContain(caveat);
    }
  });
});

test('is titled by its main incident, and has the sections of a post-mortem', async () => {
  expect(textOf(parse(await render(demo, 'markdown')).children[0])).toBe(demo.incidents[0].title);
  expect(Object.keys(await sectionsOf(demo))).toEqual(SECTIONS);
});

test('outside its folds, explains only the main incident, names the others, and is short', async () => {
  const visible = outsideFolds(await render(demo, 'markdown'));
  const text = textOf(parse(visible));
  const mentions = (part) => text.split(part).length - 1;
  expect(demo.incidents.map(({ title }) => mentions(title))).toEqual([1, 1, 1, 1, 1]);
  expect(demo.incidents.map(({ cause }) => mentions(cause))).toEqual([1, 0, 0, 0, 0]);
  expect(demo.findings.flatMap(({ timeline }) => timeline).filter(({ auditID }) => mentions(auditID))).toEqual([]);
  expect(visible.split(/\s+/).length).toBeLessThanOrEqual(900);
});

test('says nothing of the size of an incident that is one write', async () => {
  const report = await analyze(['fixtures/port-collision']);
  expect(report.incidents.map(({ impact }) => impact.attempts)).toContain(1);
  expect(await render(report, 'markdown')).not.toMatch(/\b1 write\b/);
});

test('says who wrote a lost object and who asked for it', async () => {
  const rows = rowsOf((await sectionsOf(demo))[SECTIONS[1]]);
  expect(rows.find(([title]) => title.includes('plugins/pull-secret')).slice(2, 4)).toEqual([
    'ci:provisioner (pod install-registry-7xk2p)',
    'plugins:runner (pod plugin-runner-0) asked for it and got 404.',
  ]);
});

test('says how to verify each fix, by provoking the race where one fits', async () => {
  const commands = ofType(parse(await render(demo, 'markdown')), 'inlineCode').map(textOf);
  expect(commands).toContain(
    'kubemortem provoke --context TEST_CONTEXT --race quota-conflict --resource secrets -- YOUR_COMMAND',
  );
  expect(commands).toContain('kubemortem NEW_LOG --resource services');
});

test('orders the timeline, in the chosen zone', async () => {
  const report = { ...demo, settings: { ...demo.settings, timezone: 'Asia/Kolkata' } };
  const [head, ...rows] = rowsOf((await sectionsOf(report))['Failure timeline']);
  const times = rows.map(([time]) => time);
  expect(head[0]).toContain('Asia/Kolkata');
  expect(times[0]).toBe(new Date(Date.parse(demo.incidents[0].start) + 330 * 60_000).toISOString().slice(11, 23));
  expect(times).toEqual(times.toSorted());
  expect(new Set(rows.map(([, incident]) => incident).filter(Boolean)).size).toBe(demo.incidents.length);
});

test('names the cluster and the time span', async () => {
  const report = await analyze(['fixtures/incident-plugin-quota-gke']);
  const summary = textOf((await sectionsOf(report)).Summary);
  expect(summary).toContain(report.coverage.clusters[0]);
  expect(summary).toContain(`${report.summary.start.slice(0, 19).replace('T', ' ')} to `);
});

test('has no local path, and still tells files of one name apart', async () => {
  const files = [
    '/home/ada/My Logs/a/audit.log',
    '/home/ada/My Logs/b/audit.log',
    'C:\\Users\\ada\\ci.zip!/logs/x.log',
  ];
  const { runs, faults } = reportOfRuns();
  const report = { ...fullReport(), runs, faults };
  report.coverage.sources = files.map((file) => ({ ...report.coverage.sources[0], file }));
  for (const { timeline, caveats } of report.findings) {
    for (const step of timeline) step.source.file = files[1];
    caveats.push(`Damage at ${files[0]}:7 may hide it.`);
  }
  const markdown = await render(report, 'markdown');
  expect(markdown).not.toMatch(/home|\bada\b|Logs/);
  for (const name of ['`a/audit.log:7`', '`b/audit.log:301`', '`ci.zip!/logs/x.log`']) expect(markdown).toContain(name);
});

test('dates the timeline of a log that spans days', async () => {
  const report = { ...demo, summary: { ...demo.summary, end: '2099-01-02T03:04:05.000000Z' } };
  expect(rowsOf((await sectionsOf(report))['Failure timeline']).at(-1)[0]).toBe('2099-01-02 03:04:05.000');
});

test('gives each action once for the main incident and once for the rest, and each command whole', async () => {
  const findings = demo.findings.map((finding) => ({
    ...finding,
    advice: { now: { text: 'Check:', command: `kubectl get ${finding.id}` }, fix: 'Retry it.', forClients: [] },
  }));
  const { children } = parse(await render({ ...demo, findings }, 'markdown'));
  const actions = { children: children.filter((node) => node.type === 'list' && node.children[0].checked === false) };
  expect(textOf(actions).match(/Check:|Retry it/g)).toEqual(['Check:', 'Retry it', 'Check:', 'Retry it']);
  expect(ofType(actions, 'inlineCode').map(textOf).sort()).toEqual(
    findings.map(({ id }) => `kubectl get ${id}`).sort(),
  );
});

test('a command that compares times is left as it must be typed', async () => {
  const report = fullReport();
  const { remedy } = report.coverage.gaps[0];
  remedy.command = `gcloud logging read 'timestamp<="2026-12-25T07:06:00Z"' > audit.json`;
  expect(ofType(parse(await render(report, 'markdown')), 'inlineCode').map(textOf)).toContain(remedy.command);
});

test('with no findings, marks what the log is blind to', async () => {
  const report = await analyze(['fixtures/incident-plugin-quota-gke-writes-only'], { namespace: ['elsewhere'] });
  const sections = await sectionsOf(report);
  expect(Object.keys(sections)).toEqual(['Summary', 'Limits and method']);
  expect(textOf(sections.Summary)).toContain(report.summary.verdict);
  expect(ofType(sections['Limits and method'], 'strong').map(textOf)).toContain('Blind spot.');
});

describe('text from a log', () => {
  const PIECES = [
    ...'`*_~|\\<>[]()!#&$@:;"\'-+=. \n\r\t\0\u001b\u202e\ud800',
    ...['```', '<img src=x onerror=alert(1)>', '<!--', '[a](https://example.com)', '![a](b)', '[^1]', '&lt;', '\\|'],
    ...[
      'www.example.com',
      'a@example.com',
      '@someone',
      '#1',
      'GH-1',
      ':smile:',
      '1. ',
      '1) ',
      '- ',
      '# ',
      '    ',
      '---',
    ],
    ...['::error::', '##[error]', '%%{init: {}}%%', '[x] ', 'word', '1'],
  ];

  /** A report with something in every table. */
  function reportWithEveryTable() {
    const { findings, incidents, ...rest } = fullReport();
    const { runs, faults } = reportOfRuns();
    const report = { ...rest, runs, faults, findings, incidents: [incidents[0], incidents.at(-1)] };
    const [{ client, object, source, time }] = report.findings[0].timeline;
    const failed = { client, label: 'a', code: 403, objectCount: 1, objects: [object], firstSeen: time, source };
    report.failedWrites = [{ ...failed, verb: 'patch', requests: 1, message: 'a', lastSeen: time }];
    report.coverage.skipped.push({ source, reason: 'a' });
    report.coverage.passedOver.push({ file: 'a', reason: 'a' });
    report.coverage.clusters.push('one', 'another');
    return report;
  }

  test('changes no structure, in any field', async () => {
    const report = reportWithEveryTable();
    const outline = async (text) => {
      const tree = expectInert(
        await render(
          withText(report, () => text),
          'markdown',
        ),
      );
      return nodesOf(tree).flatMap(({ type }) => (type === 'text' || type === 'inlineCode' ? [] : type));
    };
    const expected = await outline('word');
    const texts = fc.array(fc.constantFrom(...PIECES), { minLength: 1, maxLength: 6 }).map((parts) => parts.join(''));
    const property = fc.asyncProperty(
      texts.filter((text) => /[^ ]/.test(text)),
      async (text) => {
        expect(await outline(text)).toEqual(expected);
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 90, examples: PIECES.map((piece) => [`${piece}a`]) });
  });

  test('is still there to be read, and a Secret body is not', async () => {
    const folder = mkdtempSync(join(tmpdir(), 'kubemortem-'));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const lines = readFileSync('fixtures/incident-plugin-quota/audit.jsonl', 'utf8').trim().split('\n');
    const records = lines.map((line) => {
      const record = JSON.parse(line.replaceAll('ci:provisioner', '@team [a](https://example.com)'));
      const body = record.objectRef?.resource === 'secrets' && { requestObject: { stringData: { key: 'CANARY' } } };
      return JSON.stringify({ ...record, ...body, userAgent: `${record.userAgent} <script>alert(1)</script>` });
    });
    writeFileSync(join(folder, 'audit.jsonl'), records.join('\n'));
    const markdown = await render(await analyze([folder]), 'markdown');
    expect(textOf(expectInert(markdown))).toContain('@team [a](https://example.com)');
    expect(markdown).not.toContain('CANARY');
  });
});

describe('stays under 1 MiB', () => {
  function multiplied(report, incidentCount, size) {
    const incidents = Array.from({ length: incidentCount }, (_, at) => ({
      ...report.incidents[0],
      findings: Array.from({ length: size }, (_, within) => `${at}-${within}`),
    }));
    const ids = incidents.flatMap(({ findings }) => findings);
    const findings = ids.map((id, at) => ({ ...report.findings[at % report.findings.length], id }));
    return { ...report, incidents, findings };
  }

  async function expectCut(report) {
    const markdown = await render(report, 'markdown');
    expect(Buffer.byteLength(markdown)).toBeLessThan(MEBIBYTE);
    expect(markdown.match(/(?<=^## ).*/gm)).toEqual(expect.arrayContaining(['Action items', 'Limits and method']));
    return markdown;
  }

  test.each([
    [50_000, 1],
    [1, 50_000],
  ])('with %i incidents of %i findings, and counts what it cut', async (incidents, size) => {
    const markdown = await expectCut(multiplied(demo, incidents, size));
    const [noun, shown] = size > 1 ? ['findings', /^\| .*\(error, /gm] : ['incidents', /^\*\*Root cause/gm];
    const cut = new RegExp(`Cut for length: ([\\d,]+) more ${noun}`).exec(markdown)[1];
    expect(markdown.match(shown).length + Number(cut.replaceAll(',', ''))).toBe(50_000);
  });

  test.each(['`', '語😀'])('with very long names of %j', async (character) => {
    const report = withText(demo, (text) => character.repeat(5000) + text);
    const crowd = Array.from({ length: 40 }, (_, at) => ({
      user: (at % 8) + character.repeat(5000),
      userAgent: '',
      label: (at % 8) + character.repeat(5000),
      pod: at + character.repeat(5000),
    }));
    for (const finding of report.findings) {
      Object.assign(finding, {
        clients: crowd,
        affected: crowd.map((client) => ({ client, firstSeen: finding.firstSeen })),
      });
    }
    expect(await expectCut(multiplied(report, 30, 3))).toMatch(/\d characters cut/);
  });
});
