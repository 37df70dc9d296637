import { readdirSync } from 'node:fs';
import fc from 'fast-check';
import mermaid from 'mermaid';
import { SaxesParser } from 'saxes';
import { expect, test } from 'vitest';
import { analyze, render } from '../src/index.ts';

const fixtures = readdirSync('fixtures').filter((name) => name !== 'README.md');
const jumpPod = await analyze(['fixtures/incident-jump-pod']);

async function diagramsOf(report) {
  return [...(await render(report, 'markdown')).matchAll(/^```mermaid\n(.*?)^```$/gms)].map(([, diagram]) => diagram);
}

/** What Mermaid draws: the kinds of element, and the text in them. */
async function draw(diagram) {
  expect(await mermaid.parse(diagram)).toEqual({ diagramType: 'sequence', config: {}, warnings: [] });
  const drawing = { elements: new Set(), messages: 0, text: '' };
  const parser = new SaxesParser();
  parser.on('opentag', ({ name, attributes }) => {
    if (name !== 'tspan') drawing.elements.add(name);
    if (attributes.class === 'message') drawing.messages++;
  });
  parser.on('text', (text) => {
    drawing.text += text;
  });
  parser.write((await mermaid.render('diagram', diagram)).svg).close();
  return drawing;
}

function renamed(report, text) {
  const fields = ['label', 'name', 'verb', 'note', 'title', 'reason'];
  return JSON.parse(JSON.stringify(report), (key, value) => (fields.includes(key) ? text : value));
}

test.each(fixtures)('Mermaid draws the main incident of %s', async (name) => {
  const report = await analyze([`fixtures/${name}`]);
  const diagrams = await diagramsOf(report);
  expect(diagrams).toHaveLength(Math.min(report.incidents.length, 1));
  for (const diagram of diagrams) expect((await draw(diagram)).messages).toBeGreaterThanOrEqual(2);
});

test('the parser does refuse a broken diagram', async () => {
  await expect(mermaid.parse('sequenceDiagram\n  a->>')).rejects.toThrow();
});

test('requests that overlap are all sent before any is answered, and replicas get a lane each', async () => {
  const [diagram] = await diagramsOf(jumpPod);
  expect(diagram.match(/(?<=^ {2}\w+)-+(>>|x)/gm)).toEqual(['->>', '->>', '->>', '-->>', '--x', '--x']);
  expect(diagram.match(/participant c\d as .*e2e-shard-\d/g)).toHaveLength(3);
});

test('an error that retries hide is drawn with those retries', async () => {
  const [diagram] = await diagramsOf(await analyze(['fixtures/incident-operator-port']));
  expect(diagram).toMatch(/422 Invalid.*409 AlreadyExists/s);
});

test('hostile names are drawn as text, and add nothing to the diagram', async () => {
  const pieces = [
    ...'#;:%{}<>&"\'`$\\*_,+-@()',
    ...['%%{init: {"theme":"dark"}}%%', '%%', '<br/>', '<img src=x>', '#60;', '&lt;', '$$x$$', '```', '---', 'wrap:'],
    ...[
      ':nowrap:',
      'end',
      ' as ',
      ';c1->>api: forged',
      'link c1: a @ https://example.com',
      '@{"type":"queue"}',
      '語😀',
    ],
  ];
  const plain = await draw((await diagramsOf(renamed(jumpPod, 'word')))[0]);
  const texts = fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 3 }).map((parts) => parts.join(''));
  const property = fc.asyncProperty(texts, async (text) => {
    const [diagram] = await diagramsOf(renamed(jumpPod, text));
    const drawing = await draw(diagram);
    expect({ ...drawing, text: '' }).toEqual({ ...plain, text: '' });
    if (text.length < 48) expect(drawing.text.replace(/\s/g, '')).toContain(text.replace(/\s/g, ''));
    expect(diagram).not.toMatch(/%%|`|<(?!br\/>)/);
  });
  await fc.assert(property, { numRuns: 120, examples: pieces.map((piece) => [piece]) });
});

test.each(['', ' ', 'a\nc1->>api: forged', 'a\r\0\u2028\ud800'])('a name of %j breaks no line', async (text) => {
  expect((await draw((await diagramsOf(renamed(jumpPod, text)))[0])).messages).toBe(6);
});

test("a crowd with long names stays within Mermaid's size limit, and says what is not drawn", async () => {
  const long = '\u2603'.repeat(5000);
  const report = renamed(jumpPod, long);
  const [step] = report.findings[0].timeline;
  report.findings[0].timeline = Array.from({ length: 100 }, (_, at) => ({
    ...step,
    auditID: String(at),
    client: { ...step.client, pod: long + at },
  }));
  const [diagram] = await diagramsOf(report);
  const { messages, text } = await draw(diagram);
  expect(diagram.length).toBeLessThan(50_000);
  expect(text).toContain(`${100 - messages / 2} more requests not drawn`);
});
